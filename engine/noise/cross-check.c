#include "engine/noise/cross-check.h"

#include "engine/noise/spectrum.h"
#include "stages/tensor-math.h"

/* How far the levels may exceed the network's. On training photos with simulated noise, PSNR rises
 * as these fall to 1. The rest is room for noise, or a gain, that the network underrates. */
#define LUMA_HEADROOM 1.25F
#define CHROMA_HEADROOM 1.15F

/* The fit trusts the quietest blocks, so the gains' errors lower it by up to about this much. More
 * would let a network that takes a screen for noise mislead it. */
#define MAX_LIFT 1.15F

/* Taking camera noise to be white, as on a screen, lowers the fit by up to about this much. */
#define FAR_BELOW 2.5F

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

/* The factor for one point. The network has one level for the chroma, and sees grey as three equal
 * colours. */
static float find_factor(const SgProfile *profile, int channel, int point)
{
    const SgLevels *levels = &profile->levels;
    const float learned =
        sg_level_at(&profile->network.levels, channel > 0, levels->brightness[point]);
    const float ceiling = learned * (channel > 0 ? CHROMA_HEADROOM : LUMA_HEADROOM);
    const float level =
        channel > 0
            ? hypotf(levels->deviation[1][point], levels->deviation[2][point]) / (float)G_SQRT2
            : levels->deviation[0][point] * (profile->colors == 1 ? SG_GREY_LUMA : 1);

    if (level > ceiling)
        return ceiling / level;
    return level * MAX_LIFT <= learned ? MAX_LIFT : MAX(learned / level, 1);
}

void sg_profile_follow_network(SgProfile *profile)
{
    const SgLevels *levels = &profile->levels;
    SgLevels moved = *levels;

    if (!*profile->network.model_id)
        return;
    for (int c = 0; c < profile->colors; c++) {
        float before = 0, after = 0;

        for (int i = 0; i < levels->count; i++) {
            moved.deviation[c][i] *= find_factor(profile, c, i);
            before += levels->deviation[c][i];
            after += moved.deviation[c][i];
        }
        if (after < before)
            cut_spectrum(profile->spectrum[c], after / before);
        profile->typical_deviation[c] = after / (float)levels->count;
    }
    profile->levels = moved;
}

gboolean sg_profile_is_far_below_network(const SgProfile *profile)
{
    const SgLevels *levels = &profile->levels;
    const float gain = profile->colors == 1 ? SG_GREY_LUMA : 1;
    float fitted = 0, learned = 0;

    for (int i = 0; i < levels->count && *profile->network.model_id; i++) {
        fitted += gain * levels->deviation[0][i];
        learned += sg_level_at(&profile->network.levels, 0, levels->brightness[i]);
    }
    return learned > FAR_BELOW * fitted;
}

void sg_profile_overrule_network(SgProfile *profile)
{
    if (*profile->network.model_id && find_factor(profile, 0, profile->levels.count / 2) < 1)
        profile->network = (SgNetworkNoise){0};
}
