#include "engine/noise/ceiling.h"

#include "engine/noise/spectrum.h"
#include "stages/tensor-math.h"

/* Over the network's levels. On training photos with simulated noise a lower one gains a little,
 * but then noise that the network does not know stays too. */
#define HEADROOM 1.5F

#define BISECTIONS 10

/* Texture only adds to noise, and most at some frequencies. So cut the spectrum's top off, until
 * `share` of the deviation is left. */
static void cut_spectrum(float *amplitude, float share)
{
    float cut[SG_SPECTRUM_POINTS], low = 0, high = 0;

    for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
        high = MAX(high, amplitude[i]);
    for (int round = 0; round < BISECTIONS; round++) {
        const float top = (low + high) / 2;

        for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
            cut[i] = MIN(amplitude[i], top);
        if (sg_spectrum_variance(cut, 0) > share * share)
            high = top;
        else
            low = top;
    }

    const float total = sqrtf(sg_spectrum_variance(cut, 0));
    for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
        amplitude[i] = cut[i] / total;
}

/* The factor that brings that channel under the ceiling. The network has one level for the chroma,
 * and sees grey as three equal colours. */
static float find_factor(const SgProfile *profile, int channel, int point)
{
    const SgLevels *levels = &profile->levels;
    const float ceiling =
        HEADROOM * sg_level_at(&profile->network.levels, channel > 0, levels->brightness[point]);
    const float level =
        channel > 0
            ? hypotf(levels->deviation[1][point], levels->deviation[2][point]) / (float)G_SQRT2
            : levels->deviation[0][point] * (profile->colors == 1 ? SG_GREY_LUMA : 1);

    return level > ceiling ? ceiling / level : 1;
}

void sg_profile_lower_to_network(SgProfile *profile)
{
    const SgLevels *levels = &profile->levels;
    SgLevels lowered = *levels;

    if (!*profile->network.model_id)
        return;
    for (int c = 0; c < profile->colors; c++) {
        float before = 0, after = 0;

        for (int i = 0; i < levels->count; i++) {
            lowered.deviation[c][i] *= find_factor(profile, c, i);
            before += levels->deviation[c][i];
            after += lowered.deviation[c][i];
        }
        if (after < before) {
            cut_spectrum(profile->spectrum[c], after / before);
            profile->typical_deviation[c] = after / (float)levels->count;
        }
    }
    profile->levels = lowered;
}

void sg_profile_overrule_network(SgProfile *profile)
{
    if (*profile->network.model_id && find_factor(profile, 0, profile->levels.count / 2) < 1)
        profile->network = (SgNetworkNoise){0};
}
