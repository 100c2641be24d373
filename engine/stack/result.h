/* What lies behind an SgMerged. */
#pragma once

#include "engine/stack/mean.h"
#include "engine/stack/stack.h"

typedef struct {
    SgMerged merged;
    SgHeldFrame reference;
    SgMean mean;
    SgProfile own_noise; /* as the reference alone shows it */
    float differing;     /* the share of that variance which the frames differ by */
    float pair_share;    /* and that merged.noise has, if it was measured on a pair; or 0 */
    float *variances;    /* those of merged.noise */
} SgStackResult;

/* With room for the reference's pixels, and with its layer set up. */
SgStackResult *sg_stack_result_new(const SgStackJob *job, int reference, GError **error);

/* A layer that reads from the frame. */
SgLayer sg_held_frame_layer(const SgHeldFrame *frame);
