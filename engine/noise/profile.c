#include "engine/noise/profile.h"

#include "base/error.h"
#include "base/i18n.h"
#include "engine/noise/spectrum.h"
#include "stages/plane-math.h"

#include <math.h>

#define WHITE 255.0
#define MIN_AMPLITUDE 0.01F
#define MAX_GRAIN_RADIUS 8

void sg_profile_init_white(SgProfile *profile, SgFormat format, double sigma)
{
    *profile =
        (SgProfile){.colors = format.colors, .is_linear = format.is_linear, .levels.count = 1};
    for (int c = 0; c < format.colors; c++) {
        profile->levels.deviation[c][0] = profile->typical_deviation[c] = (float)(sigma / WHITE);
        for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
            profile->spectrum[c][i] = 1;
    }
}

void sg_profile_normalize(SgProfile *profile, int channel)
{
    float *amplitude = profile->spectrum[channel], *deviation = profile->levels.deviation[channel];
    float total = sqrtf(sg_spectrum_variance(amplitude, 0)), sum = 0;

    for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
        amplitude[i] = MAX(amplitude[i] / total, MIN_AMPLITUDE);
    for (int i = 0; i < profile->levels.count; i++) {
        deviation[i] *= total;
        sum += deviation[i];
    }
    profile->typical_deviation[channel] = sum / (float)profile->levels.count;
}

/* The geometric mean of the luma's ratio, at the brightnesses that `chosen` knows. */
static float level_ratio(const SgLevels *own, const SgLevels *chosen)
{
    float sum = 0;

    for (int i = 0; i < chosen->count; i++)
        sum += logf((sg_level_at(own, 0, chosen->brightness[i]) + SG_MIN_DEVIATION) /
                    (sg_level_at(chosen, 0, chosen->brightness[i]) + SG_MIN_DEVIATION));
    return expf(sum / (float)chosen->count);
}

float sg_profile_ratio(const SgProfile *profile, const SgProfile *other)
{
    return *profile->network.model_id && *other->network.model_id
               ? level_ratio(&profile->network.levels, &other->network.levels)
               : level_ratio(&profile->levels, &other->levels);
}

void sg_profile_localize(SgProfile *profile, const SgProfile *measured)
{
    profile->gains = measured->gains;
    sg_gains_rebase(&profile->gains, sg_profile_ratio(measured, profile));
    memcpy(profile->color_shares, measured->color_shares, sizeof profile->color_shares);
}

gboolean sg_profile_check_format(const SgProfile *profile, SgFormat format, GError **error)
{
    if (profile->colors != format.colors) {
        g_set_error_literal(
            error, SG_ERROR, SG_ERROR_PROFILE,
            profile->colors == 1
                ? _("The noise profile is for gray layers, but this one is RGB. Measure a new one.")
                : _("The noise profile is for RGB layers, but this one is gray. Measure a new "
                    "one."));
        return FALSE;
    }
    if (!profile->is_linear != !format.is_linear) {
        g_set_error_literal(
            error, SG_ERROR, SG_ERROR_PROFILE,
            profile->is_linear
                ? _("The noise profile is for linear encoding, but this layer is non-linear. "
                    "Measure a new one, or convert the image under Image > Encoding.")
                : _("The noise profile is for non-linear encoding, but this layer is linear. "
                    "Measure a new one, or convert the image under Image > Encoding."));
        return FALSE;
    }
    return TRUE;
}

double sg_profile_luminance_noise(const SgProfile *profile)
{
    return WHITE * profile->typical_deviation[0];
}

double sg_profile_color_noise(const SgProfile *profile)
{
    return WHITE * hypotf(profile->typical_deviation[1], profile->typical_deviation[2]) / G_SQRT2;
}

double sg_profile_grain_px(const SgProfile *profile)
{
    float covariance[MAX_GRAIN_RADIUS * MAX_GRAIN_RADIUS];

    sg_spectrum_pixel_covariance(profile->spectrum[0], 0, MAX_GRAIN_RADIUS, covariance);
    for (int dx = 1; dx < MAX_GRAIN_RADIUS; dx++) {
        double half = covariance[0] / 2.0, before = covariance[dx - 1], after = covariance[dx];
        if (after <= half)
            return 2 * (dx - 1 + (before - half) / (before - after));
    }
    return 2 * (MAX_GRAIN_RADIUS - 1);
}
