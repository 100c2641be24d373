/* What the preview does with noise profiles, beyond the engine's own needs. */
#pragma once

#include "engine/engine.h"

#define SG_MIN_AREA_PX 48

/* Measures inside one rectangle. Fails if that is too small, or holds no noise. */
gboolean sg_noise_measure_area(SgProfile *profile, const SgLayer *layer, SgRect area,
                               GError **error);

/* The width of a speck of luminance noise at half its height: 1 for white noise. */
double sg_noise_grain_px(const SgProfile *profile);
