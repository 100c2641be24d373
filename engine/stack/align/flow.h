/* What a homography leaves: parallax, a lens's distortion, a rolling shutter and moving subjects.
 */
#pragma once

#include "engine/stack/align/whole.h"

typedef struct {
    float x, y;
} SgStep;

/* For each patch of a level, the step in its pixels to take before the homography. */
typedef struct {
    int columns, rows;
    SgStep *steps;
    /* At level 0: what the frame has of the reference's finest detail, in its worst direction. */
    float sharpness;
} SgFlow;

SgFlow sg_align_patches(const SgTemplate *reference, const SgCopies *frame, const SgWholeFit *whole,
                        SgArena *arena);

/* That of the nearest patch. */
SgStep sg_flow_at(const SgFlow *flow, int column, int row);
