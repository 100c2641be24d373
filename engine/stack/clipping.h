/* Noise that is cut off at black or white does not average to nothing, so a mean of such frames has
 * grey blacks. A denoiser can see that in one frame, but no longer in their mean. */
#pragma once

#include "engine/stack/mean.h"

/* Takes that back, if the reference shows such noise. */
void sg_mean_undo_clipping(const SgMean *mean, const SgHeldFrame *reference);
