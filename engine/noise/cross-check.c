#include "engine/noise/cross-check.h"

#include "engine/noise/sample/pattern.h"
#include "engine/noise/spectrum.h"
#include "stages/tensor-math.h"

#include <stdlib.h>

/* How far the levels may exceed the network's. On training photos with simulated noise, PSNR rises
 * as these fall to 1. The rest is room for noise, or a gain, that the network underrates. */
#define LUMA_HEADROOM 1.25F
#define CHROMA_HEADROOM 1.15F

/* The fit trusts the quietest blocks, so the gains' errors lower it by up to about this much. More
 * would let a network that takes a screen for noise mislead it. */
#define MAX_LIFT 1.15F

/* On a screen the fit takes the noise to be white. Where the network finds this much more, it is
 * either right about coarse noise, or counts the screen. The pattern's floor tells which: on
 * simulated prints and weaves, a sound estimate lies between these shares of it. */
#define FAR_ABOVE_FIT 1.3F
#define MIN_OF_FLOOR 0.6F
#define MAX_OF_FLOOR 1.5F

#define MAX_TOTAL_OF_NOISE 1.4F /* relative to the floor, which noise alone about equals */

/* In the quietest third of a picture's squares, Gaussian noise has a kurtosis of about 2.9 and
 * deviations within a ratio of 1.2. The clean textures of cbsd68 start at 3.3 and 1.4. */
#define MAX_KURTOSIS 3.2F
#define MAX_SPREAD 1.4F
#define SQUARE 16
#define MIN_SQUARES 48
#define MAX_WINDOWS 24

/* The skies of clean photos hold up to about this much that the network does not count. */
#define VISIBLE_TEXTURE (2.0F / 255)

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

typedef struct {
    float deviation, kurtosis;
} Roughness;

/* Of each pixel's luma less its four neighbours' mean. Fails for one value, or a missing pixel. */
static gboolean measure_square(const SgSampleWindow *window, SgFormat format, int left, int top,
                               Roughness *roughness)
{
    const int count = (SQUARE - 2) * (SQUARE - 2);
    float luma[SQUARE][SQUARE], opponent[SG_MAX_COLORS];
    double squares = 0, fourths = 0;

    for (int i = 0; i < SQUARE * SQUARE; i++) {
        const gsize at = (gsize)(top + i / SQUARE) * window->width + left + i % SQUARE;

        if (!sg_load_opponent(window->pixels + at * sg_pixel_bytes(format), format, opponent))
            return FALSE;
        luma[i / SQUARE][i % SQUARE] = opponent[0];
    }
    for (int i = 0; i < count; i++) {
        const int x = 1 + i % (SQUARE - 2), y = 1 + i / (SQUARE - 2);
        const double step =
            luma[y][x] - (luma[y - 1][x] + luma[y + 1][x] + (luma[y][x - 1] + luma[y][x + 1])) / 4;

        squares += step * step;
        fourths += step * step * step * step;
    }
    if (fourths == 0)
        return FALSE;
    *roughness =
        (Roughness){(float)sqrt(squares / count), (float)(count * fourths / squares / squares)};
    return TRUE;
}

static int compare_deviations(gconstpointer a, gconstpointer b)
{
    const float first = ((const Roughness *)a)->deviation,
                second = ((const Roughness *)b)->deviation;
    return (first > second) - (first < second);
}

/* Noise sets a floor under every square, which is the same everywhere and has light tails. */
static gboolean has_gaussian_floor(const SgSample *sample)
{
    const int windows = MIN(sample->count, MAX_WINDOWS), across = SG_SAMPLE_WINDOW / SQUARE;
    g_autofree Roughness *squares = g_new(Roughness, (gsize)windows * across * across);
    int count = 0, light = 0;

    for (int i = 0; i < windows; i++) {
        const SgSampleWindow *window = &sample->windows[i * sample->count / windows];

        for (int top = 0; top + SQUARE <= window->height; top += SQUARE) {
            for (int left = 0; left + SQUARE <= window->width; left += SQUARE)
                count += measure_square(window, sample->format, left, top, &squares[count]);
        }
    }
    if (count < MIN_SQUARES)
        return FALSE;
    qsort(squares, count, sizeof *squares, compare_deviations);
    for (int i = 0; i < count / 3; i++)
        light += squares[i].kurtosis < MAX_KURTOSIS;
    return 2 * light > count / 3 &&
           squares[count / 3].deviation < MAX_SPREAD * squares[count / 20].deviation;
}

SgMeanLevels sg_find_mean_luma_levels(const SgProfile *profile)
{
    const SgLevels *levels = &profile->levels;
    const float gain = profile->colors == 1 ? SG_GREY_LUMA : 1;
    SgMeanLevels sums = {0};

    for (int i = 0; i < levels->count; i++) {
        sums.fitted += gain * levels->deviation[0][i];
        sums.learned += sg_level_at(&profile->network.levels, 0, levels->brightness[i]);
    }
    return (SgMeanLevels){sums.fitted / (float)levels->count, sums.learned / (float)levels->count};
}

static gboolean has_pattern(const SgSample *sample)
{
    const SgPattern pattern = sg_measure_pattern(sample);
    return pattern.total > MAX_TOTAL_OF_NOISE * pattern.floor;
}

SgVerdict sg_cross_check(const SgProfile *profile, const SgSample *sample)
{
    /* Beside a subject, the floor would be that of the ground. */
    if (!*profile->network.model_id || profile->gains.ground_gain > 0)
        return SG_VERDICT_SOUND;

    const SgMeanLevels means = sg_find_mean_luma_levels(profile);
    if (means.fitted > LUMA_HEADROOM * means.learned) {
        /* A weave is as even as noise, and unless it was found as a screen, the fit counts it. */
        return has_gaussian_floor(sample) && (sample->is_screened || !has_pattern(sample))
                   ? SG_VERDICT_NETWORK_MISLED
                   : SG_VERDICT_SOUND;
    }
    if (!sample->is_screened || means.learned <= FAR_ABOVE_FIT * means.fitted)
        return SG_VERDICT_SOUND;

    const float share = means.learned / sg_measure_pattern(sample).floor;
    if (share > MAX_OF_FLOOR)
        return SG_VERDICT_NETWORK_MISLED;
    return share > MIN_OF_FLOOR ? SG_VERDICT_FIT_TOO_FINE : SG_VERDICT_SOUND;
}

gboolean sg_lacks_even_area(const SgProfile *profile, const SgSample *sample)
{
    if (*profile->network.model_id) {
        const SgMeanLevels means = sg_find_mean_luma_levels(profile);
        if (means.fitted > LUMA_HEADROOM * means.learned + VISIBLE_TEXTURE)
            return TRUE;
    }
    return sample->is_screened;
}

void sg_profile_overrule_network(SgProfile *profile)
{
    if (*profile->network.model_id && find_factor(profile, 0, profile->levels.count / 2) < 1)
        profile->network = (SgNetworkNoise){0};
}
