/* Measuring the noise in an area that the user marks. */
#pragma once

#include "engine/engine.h"

#define SG_MIN_AREA_PX 48

/* Measures inside one rectangle. Fails if that is too small, or holds no noise. */
gboolean sg_noise_measure_area(SgProfile *profile, const SgLayer *layer, SgRect area,
                               GError **error);
