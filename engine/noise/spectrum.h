/* From a noise spectrum to the statistics that the methods need.
 *
 * `amplitude` is a profile's spectrum. `scale` counts the halvings of the image: the results are
 * for the noise that is left after them, in that scale's pixels. */
#pragma once

#include "engine/noise/profile.h"
#include "stages/patch-math.h"

/* Fills float[side][side] with the covariance of two pixels, by |dy| and |dx|. */
void sg_spectrum_pixel_covariance(const float *amplitude, int scale, int side, float *covariance);

/* Fills float[side][side][8][8] with the covariance of each coefficient of two patches. */
void sg_spectrum_patch_covariance(const float *amplitude, SgBasis basis, int scale, int side,
                                  float *covariance);

float sg_spectrum_variance(const float *amplitude, int scale);

/* The spectrum of that noise, relative to its own deviation. */
void sg_spectrum_shrink(const float *amplitude, int scale, float *shrunk);
