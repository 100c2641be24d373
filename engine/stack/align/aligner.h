/* Finds how each frame relates to the reference, in place and in tone. It works on small copies, on
 * the CPU, so that every device gets the same answer. */
#pragma once

#include "engine/stack/align/copies.h"
#include "stages/stages.h"

typedef struct SgAligner SgAligner;

typedef struct {
    gboolean is_related;  /* without it, the rest means nothing */
    gboolean is_doubtful; /* the reference shows only noise, or only texture */
    gboolean has_holes;
    float sharpness;         /* the share of the reference's fine detail that the frame has */
    double shift_x, shift_y; /* of the centre, in pixels */
    double radians;          /* clockwise */

    /* As SgMesh has them, with a noise of 1. They can be a task's tables, and last until the next
     * frame. */
    SgMeshNode *nodes;
    int columns, rows, shift;
    float tones[SG_MAX_COLORS * SG_TONE_TERMS];
} SgAlignment;

/* All the memory that it will ever need is taken here. */
SgAligner *sg_aligner_new(const SgHeldFrame *reference, GError **error);
void sg_aligner_free(SgAligner *aligner);

/* From now on it is blind to these, whose list must last. */
void sg_aligner_ignore(SgAligner *aligner, const SgHeldFrame *reference, SgHotPixels hot);

/* For a frame of the reference's size and colours. */
SgAlignment sg_aligner_align(SgAligner *aligner, const SgHeldFrame *frame);
