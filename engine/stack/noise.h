/* The noise that a finished mean has left, for the denoiser. */
#pragma once

#include "engine/noise/profile.h"
#include "engine/stack/mean.h"

/* `noise` is the reference's, and becomes SgMerged's. Returns the memory that it then points to.
 * `differing` is the share of its variance that the frames were found to differ by. */
float *sg_mean_measure_noise(const SgMean *mean, float differing, SgProfile *noise, GError **error);
