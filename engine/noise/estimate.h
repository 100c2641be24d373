#pragma once

#include "engine/noise/profile.h"
#include "engine/noise/sample/sample.h"

/* Measures the noise in the layer's flattest parts. A layer that offers none, such as a drawing or
 * one under 8 pixels wide, gets a profile of no noise. The levels are those where `gains` is 1.
 * With `looks_past_screen`, only the highest frequencies count. */
gboolean sg_estimate_profile(SgProfile *profile, const SgSample *sample, const SgGains *gains,
                             gboolean looks_past_screen, GError **error);
