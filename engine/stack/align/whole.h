/* Aligning a frame as a whole, and telling whether it shows the reference's scene at all. */
#pragma once

#include "engine/stack/align/copies.h"
#include "engine/stack/align/patches.h"

/* What every frame is aligned with. */
typedef struct {
    SgCopies copies;
    SgPatchLevel levels[SG_MAX_COPY_LEVELS];
} SgTemplate;

typedef struct {
    SgHomography homography;
    float gain; /* gives the frame's levels the reference's contrast */
    gboolean is_related;
    gboolean is_doubtful; /* nothing in the reference is distinct, so it only passes for related */
} SgWholeFit;

SgWholeFit sg_align_whole(const SgTemplate *reference, const SgCopies *frame, SgArena *arena);

/* How well one of the reference's patches matches the frame under that motion. */
SgFit sg_whole_fit_patch(const SgWholeFit *whole, SgGauge gauge, SgImage frame,
                         const SgPatch *patch);
