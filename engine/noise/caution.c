#include "engine/noise/caution.h"

#include "engine/noise/spectrum.h"
#include "stages/plane-math.h"

#define MIDDLE_POINT 2           /* of the spectrum: 8 pixels a cycle */
#define MAX_RINGING (7.0F / 255) /* about what JPEG at quality 75 leaves beside an edge */

/* Tuned for PSNR: on training photos with simulated noise, then on the sets of bench/run. */
#define LUMA_RINGING 0.7F /* the least fine amplitude, relative to that at the middle point */
#define CHROMA_RINGING 0.3F
#define HIDDEN_COLOR 1.09F /* chroma's least amplitude at low frequencies, relative to luma's */
#define HIDDEN_COLOR_CUTOFF 0.13F      /* cycles per pixel */
#define COARSE_NOISE_LUMA_FACTOR 1.15F /* on the levels, where the noise is coarse */
#define COARSE_NOISE_CHROMA_FACTOR 1.5F
#define COARSE_SCALE_FACTOR 1.2F /* on chroma's levels after a halving */

/* A faint star is one pixel at a coarse scale, where it would lose a quarter of its light. Only in
 * linear data can that be measured, and keeping it costs under 0.1 dB. */
#define LINEAR_COARSE_LUMA_FACTOR 0.75F

/* The estimator's gains take about this many cells to rise at a step. On even noise they differ by
 * about the second from cell to cell, which should raise none. */
#define WIDENING_CELLS 2
#define GAIN_SCATTER 0.03F

/* Beside edges there is fine noise that flat areas lack: JPEG's ringing, and what the camera's own
 * noise reduction spared. */
static void add_ringing(SgProfile *profile, int channel)
{
    float *amplitude = profile->spectrum[channel];
    float least = MIN((channel == 0 ? LUMA_RINGING : CHROMA_RINGING) * amplitude[MIDDLE_POINT],
                      MAX_RINGING / profile->typical_deviation[channel]);

    for (int i = MIDDLE_POINT + 1; i < SG_SPECTRUM_POINTS; i++)
        amplitude[i] = MAX(amplitude[i], least);
    sg_profile_normalize(profile, channel);
}

/* A sensor's colours are noisy independently, so at low frequencies chroma has as much noise as
 * luma. JPEG hides that in steps between blocks of one colour. */
static void add_hidden_color(SgProfile *profile, int channel)
{
    float *amplitude = profile->spectrum[channel], *deviation = profile->levels.deviation[channel];
    float least[SG_SPECTRUM_POINTS];

    for (int i = 0; i < SG_SPECTRUM_POINTS; i++) {
        least[i] = HIDDEN_COLOR * profile->spectrum[0][i] /
                   (1 + powf(sg_spectrum_frequencies[i] / HIDDEN_COLOR_CUTOFF, 2));
        amplitude[i] = MAX(amplitude[i] * profile->typical_deviation[channel],
                           least[i] * profile->typical_deviation[0]);
    }
    float share = sqrtf(sg_spectrum_variance(least, 0));
    float total = sqrtf(sg_spectrum_variance(amplitude, 0));
    for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
        amplitude[i] /= total;
    for (int i = 0; i < profile->levels.count; i++)
        deviation[i] = MAX(deviation[i], share * profile->levels.deviation[0][i]);
}

/* Gains are blurred, so they are too low on the noisy side of a step. Each therefore rises towards
 * the highest ones nearby. */
static void widen_gains(SgGains *gains, const SgGains *measured)
{
    const SgRect grid = {0, 0, gains->columns, gains->rows};

    for (int i = 0; i < grid.width * grid.height; i++) {
        const SgRect cell = {i % grid.width, i / grid.width, 1, 1};
        const SgRect around = sg_rect_intersect(sg_rect_grow(cell, WIDENING_CELLS), grid);

        for (int y = around.y; y < sg_rect_bottom(around); y++) {
            for (int x = around.x; x < sg_rect_right(around); x++) {
                const int distance = MAX(ABS(x - cell.x), ABS(y - cell.y));
                gains->values[i] = MAX(gains->values[i], measured->values[y * grid.width + x] *
                                                             (1 - GAIN_SCATTER * (float)distance));
            }
        }
    }
}

SgProfile sg_cautious_profile(const SgProfile *measured)
{
    SgProfile profile = *measured;

    widen_gains(&profile.gains, &measured->gains);
    for (int c = 0; c < profile.colors; c++) {
        if (profile.typical_deviation[c] < SG_MIN_DEVIATION)
            continue;
        if (!profile.is_linear)
            add_ringing(&profile, c);
        if (c > 0)
            add_hidden_color(&profile, c);
    }
    return profile;
}

/* 0 for white noise, and 1 where four times as much of it survives a halving. */
static float coarseness(const float *amplitude)
{
    float white = 0;

    for (int i = 0; i < SG_SHRINK_TAPS; i++)
        white += sg_shrink_tap(i) * sg_shrink_tap(i);
    return sg_clamp(log2f(sg_spectrum_variance(amplitude, 1) / (white * white)) / 2, 0, 1);
}

SgLevels sg_cautious_levels(const SgProfile *cautious, int scale)
{
    SgLevels levels = cautious->levels;

    for (int c = 0; c < cautious->colors; c++) {
        const float *amplitude = cautious->spectrum[c];
        float factor = powf(c == 0 ? COARSE_NOISE_LUMA_FACTOR : COARSE_NOISE_CHROMA_FACTOR,
                            coarseness(amplitude));

        if (scale > 0 && c > 0)
            factor = COARSE_SCALE_FACTOR;
        else if (scale > 0 && cautious->is_linear)
            factor *= LINEAR_COARSE_LUMA_FACTOR;
        factor *= sqrtf(sg_spectrum_variance(amplitude, scale));
        for (int i = 0; i < levels.count; i++)
            levels.deviation[c][i] *= factor;
    }
    return levels;
}
