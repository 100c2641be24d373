/* What `shadows`, `highlights` and `coarse` make of `luminance` and `color`, as factors on them. */
#pragma once

#include "engine/settings/settings.h"

/* Tones are as the eye sees them, from 0 for black to 1 for white. Up to the first, `shadows` acts
 * in full, and from the second on, `highlights`. Half way between them neither does. */
#define SG_SHADOW_TONE 0.15
#define SG_HIGHLIGHT_TONE 0.85

double sg_strength_for_tone(const SgSettings *settings, double tone);
double sg_strength_for_frequency(const SgSettings *settings, double cycles_per_px);

/* The brightness that a layer stores for a tone, and the reverse. */
double sg_tone_to_brightness(double tone, gboolean is_linear);
double sg_brightness_to_tone(double brightness, gboolean is_linear);
