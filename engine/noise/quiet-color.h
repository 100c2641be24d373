/* Finds out whether red, green or blue has far less noise than the others. The methods work on
 * mixtures of the three, and would blur such a channel by more than its noise. */
#pragma once

#include "engine/noise/profile.h"
#include "engine/noise/sample/sample.h"

/* Fills the `color_shares` of a profile whose spectrum is measured. Each quiet channel gets its
 * share of the noise's variance, and each other one 1. If none is quiet, all get 0. */
void sg_measure_color_shares(SgProfile *profile, const SgSample *sample);

gboolean sg_has_quiet_color(const SgProfile *profile);
