#include "engine/settings/strength.h"

#include <math.h>

#define DISPLAY_GAMMA 2.2

/* A halving and a doubling together blur like a Gaussian of this deviation. */
#define COARSE_BLUR_PX 2.0

double sg_strength_for_tone(const SgSettings *settings, double tone)
{
    const double middle = (SG_SHADOW_TONE + SG_HIGHLIGHT_TONE) / 2;
    const double outwards = MIN(fabs(tone - middle) / (SG_HIGHLIGHT_TONE - middle), 1);
    const double end = (tone < middle ? settings->shadows : settings->highlights) / 100;

    return 1 + (end - 1) * outwards * outwards * (3 - 2 * outwards);
}

double sg_strength_for_frequency(const SgSettings *settings, double cycles_per_px)
{
    return 1 +
           (settings->coarse / 100 - 1) * exp(-2 * pow(G_PI * COARSE_BLUR_PX * cycles_per_px, 2));
}

double sg_tone_to_brightness(double tone, gboolean is_linear)
{
    return is_linear ? pow(MAX(tone, 0), DISPLAY_GAMMA) : tone;
}

double sg_brightness_to_tone(double brightness, gboolean is_linear)
{
    return is_linear ? pow(MAX(brightness, 0), 1 / DISPLAY_GAMMA) : brightness;
}
