/* The model: where the picture is flat, a block's energy in ring r is level(brightness)^2 * ring[r].
 * Levels and rings are fitted in turn, each on the blocks that the other shows to be flat. */
#include "engine/estimate.h"

#include "engine/method.h"
#include "engine/plane-math.h"
#include "engine/sampling.h"
#include "engine/spectrum.h"
#include "engine/tune.h"

#define ROUNDS 3
#define MIN_BLOCKS 16
#define MIN_BLOCKS_PER_LEVEL 400
#define MIN_AMPLITUDE 0.01F

typedef float Rings[SG_RINGS];

typedef struct {
    const SgBlock *blocks;
    int count;
    int channel;
    const float *variances; /* what each block's energies are divided by; NULL for 1 */
} Blocks;

/* Weights that make a block's score 1 when its energies equal `rings`. Rings that hold little of
 * the noise count for little: in a JPEG they are mostly rounding. */
static void find_weights(const Rings rings, Rings weights)
{
    float strongest = 0, total = 0;
    for (int r = 0; r < SG_RINGS; r++)
        strongest = MAX(strongest, rings[r]);
    for (int r = 0; r < SG_RINGS; r++) {
        weights[r] = powf(r + 1, T(ringpow, 0)) / (rings[r] + T(eps, 0.1) * strongest);
        total += weights[r] * rings[r];
    }
    for (int r = 0; r < SG_RINGS; r++)
        weights[r] /= total;
}

static float score(const Blocks *set, int index, int half, const Rings weights)
{
    float sum = 0;
    for (int r = 0; r < SG_RINGS; r++)
        sum += weights[r] * set->blocks[index].energy[set->channel][half][r];
    return set->variances ? sum / set->variances[index] : sum;
}

/* Scores are binned by their float bits: 16 bins an octave, over the whole range. */
#define BIN_SHIFT 19
#define BINS (1 << (31 - BIN_SHIFT))

static int bin_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits >> BIN_SHIFT) % BINS;
}

typedef struct {
    float variance; /* the score of pure noise */
    int last_bin;   /* halves that score up to here are flat */
    float share;    /* of the halves that are */
} Flat;

#define MAX_HALF_RATIO 6 /* an edge can hide from one half, but noise does not differ so much */

/* Starts from the flattest few, and takes in more for as long as they score like noise. */
static Flat find_flat(const Blocks *set, const Rings weights)
{
    g_autofree int *counts = g_new0(int, BINS);
    g_autofree double *sums = g_new0(double, BINS);
    int least = MAX((int)(T(least, 0.03) * SG_HALVES * set->count), MIN_BLOCKS), count = 0;
    float reach = set->channel ? T(tc, 1.0) : T(t, 1.0);
    double sum = 0;
    int bin = 0;

    for (int i = 0; i < set->count; i++) {
        float scores[SG_HALVES] = {score(set, i, 0, weights), score(set, i, 1, weights)};
        for (int half = 0; half < SG_HALVES; half++) {
            counts[bin_of(scores[half])]++;
            sums[bin_of(scores[half])] += MIN(scores[!half], MAX_HALF_RATIO * scores[half]);
        }
    }
    for (; bin < BINS && (count < least || bin <= bin_of(reach * (float)(sum / count))); bin++) {
        count += counts[bin];
        sum += sums[bin];
    }
    return (Flat){(float)(sum / count), bin - 1, (float)count / (float)(SG_HALVES * set->count)};
}

/* Replaces `rings` by the mean energies of the flat blocks. Returns the share of those. */
static float measure_rings(const Blocks *set, Rings rings)
{
    Rings weights;
    double sums[SG_RINGS] = {0};
    int count = 0;

    find_weights(rings, weights);
    Flat flat = find_flat(set, weights);
    for (int i = 0; i < set->count; i++) {
        float scores[SG_HALVES] = {score(set, i, 0, weights), score(set, i, 1, weights)};
        for (int half = 0; half < SG_HALVES; half++) {
            if (bin_of(scores[!half]) > flat.last_bin ||
                scores[half] > MAX_HALF_RATIO * flat.variance)
                continue;
            for (int r = 0; r < SG_RINGS; r++)
                sums[r] += set->blocks[i].energy[set->channel][half][r] / set->variances[i];
            count++;
        }
    }
    for (int r = 0; r < SG_RINGS && count > 0; r++)
        rings[r] = MAX((float)(sums[r] / count), 1e-8F);
    return flat.share;
}

/* Cuts blocks, sorted by brightness, into runs of equal length. */
static Blocks level_run(const GArray *blocks, int channel, int index, int count)
{
    int first = (int)(blocks->len * index / count), end = (int)(blocks->len * (index + 1) / count);
    return (Blocks){&g_array_index(blocks, SgBlock, first), end - first, channel, NULL};
}

/* An axis on which the noise's logarithm changes with a slope of 1 at most. A display curve also
 * squeezes noise towards white. */
static float contrast_between(float a, float b, float floor, gboolean is_linear)
{
    float contrast = fabsf(logf((MAX(a, 0) + floor) / (MAX(b, 0) + floor)));
    if (!is_linear)
        contrast += fabsf(logf((MAX(1 - a, 0) + floor) / (MAX(1 - b, 0) + floor)));
    return contrast;
}

/* Some brightnesses occur only in texture. They show by being louder than the others allow, and
 * take their level from their neighbours. */
static void measure_levels(SgProfile *profile, const GArray *blocks, int channel, const Rings rings)
{
    SgLevels *levels = &profile->levels;
    SgLevels trusted = {0};
    Flat flats[SG_MAX_LEVEL_POINTS];
    Rings weights;

    find_weights(rings, weights);
    for (int i = 0; i < levels->count; i++) {
        Blocks run = level_run(blocks, channel, i, levels->count);
        flats[i] = find_flat(&run, weights);
    }
    for (int i = 0; i < levels->count; i++) {
        float deviation = MAX(sqrtf(flats[i].variance), SG_MIN_DEVIATION / 2);
        float slope = flats[i].share > T(conf, 0.25) ? T(slope1, 1) : T(slope0, 0.5);
        gboolean is_texture = FALSE;

        for (int other = 0; other < levels->count; other++) {
            float quieter = MAX(sqrtf(flats[other].variance), SG_MIN_DEVIATION / 2);
            float contrast = contrast_between(levels->brightness[i], levels->brightness[other],
                                              quieter, profile->is_linear);
            is_texture |= deviation > T(tol, 1.3) * quieter * expf(slope * contrast);
        }
        if (!is_texture) {
            trusted.brightness[trusted.count] = levels->brightness[i];
            trusted.deviation[0][trusted.count++] = deviation;
        }
    }
    for (int i = 0; i < levels->count; i++)
        levels->deviation[channel][i] = sg_level_at(&trusted, 0, levels->brightness[i]);
}

static float measure_scale(const SgProfile *profile, const GArray *blocks, int channel, Rings rings)
{
    g_autofree float *variances = g_new(float, blocks->len);
    Blocks set = {(const SgBlock *)blocks->data, (int)blocks->len, channel, variances};

    for (int i = 0; i < set.count; i++) {
        float level = sg_level_at(&profile->levels, channel, set.blocks[i].brightness);
        variances[i] = level * level;
    }
    return measure_rings(&set, rings);
}

/* The spectrum's points: the two lowest rings of each coarse scale, then the full size's rings. */
#define COARSE_POINTS (SG_SAMPLE_SCALES - 1)
G_STATIC_ASSERT(SG_SPECTRUM_POINTS == COARSE_POINTS + SG_RINGS);

static void rings_to_points(Rings rings[SG_SAMPLE_SCALES], float *points)
{
    for (int scale = 1; scale < SG_SAMPLE_SCALES; scale++)
        points[COARSE_POINTS - scale] = rings[scale][0] + rings[scale][1];
    memcpy(points + COARSE_POINTS, rings[0], sizeof(Rings));
}

static void predict_rings(const float *amplitude, int scale, Rings rings)
{
    float variances[SG_PATCH_AREA], halves[SG_HALVES][SG_RINGS];

    sg_spectrum_patch_covariance(amplitude, scale, 1, variances);
    sg_average_rings(variances, halves);
    for (int r = 0; r < SG_RINGS; r++)
        rings[r] = (halves[0][r] + halves[1][r]) / 2;
}

/* Noise levels off towards low frequencies, while pictures keep rising. So each step down may be
 * only a part of the steepest one before it. */
static void limit_rise(float *amplitude, int channel)
{
    float steepest = 0;
    for (int i = SG_SPECTRUM_POINTS - 2; i >= 0; i--) {
        float span = logf(sg_spectrum_frequencies[i + 1] / sg_spectrum_frequencies[i]);
        float slope = logf(amplitude[i] / amplitude[i + 1]) / span;
        if (i <= T(limfrom, 2))
            slope = MIN(slope, (channel ? T(risec, 0.7) : T(rise, 0.5)) * steepest + (channel ? T(basec, 0.2) : T(base, 0.1)));
        amplitude[i] = amplitude[i + 1] * expf(slope * span);
        steepest = i >= 2 ? MAX(steepest, slope) : MAX(slope, 0);
    }
}

/* A block's coefficients leak across frequencies, so correct the spectrum until it predicts what
 * was measured. Points below `first_point` were not measured. */
static void fit_spectrum(Rings measured[SG_SAMPLE_SCALES], int first_point, float *amplitude)
{
    const int corrections = 4;
    float target[SG_SPECTRUM_POINTS];

    rings_to_points(measured, target);
    for (int round = 0; round < corrections; round++) {
        Rings predicted[SG_SAMPLE_SCALES];
        float points[SG_SPECTRUM_POINTS];

        for (int scale = 0; scale < SG_SAMPLE_SCALES; scale++)
            predict_rings(amplitude, scale, predicted[scale]);
        rings_to_points(predicted, points);
        for (int i = SG_SPECTRUM_POINTS - 1; i >= 0; i--)
            amplitude[i] = i < first_point ? amplitude[i + 1]
                                           : amplitude[i] * sqrtf(target[i] / points[i]);
    }
}

static void measure_channel(SgProfile *profile, GArray *blocks[SG_SAMPLE_SCALES], int channel)
{
    float *amplitude = profile->spectrum[channel], *deviation = profile->levels.deviation[channel];
    Rings rings[SG_SAMPLE_SCALES];
    int first_point = COARSE_POINTS;

    for (int scale = 0; scale < SG_SAMPLE_SCALES; scale++)
        predict_rings(amplitude, scale, rings[scale]);
    for (int round = 0; round < ROUNDS; round++) {
        measure_levels(profile, blocks[0], channel, rings[0]);
        measure_scale(profile, blocks[0], channel, rings[0]);
    }
    for (int scale = 1; scale < SG_SAMPLE_SCALES && blocks[scale]->len >= MIN_BLOCKS; scale++) {
        for (int round = 0; round < 2; round++)
            measure_scale(profile, blocks[scale], channel, rings[scale]);
        first_point--;
    }
    fit_spectrum(rings, first_point, amplitude);
    limit_rise(amplitude, channel);

    float total = sqrtf(sg_spectrum_variance(amplitude, 0)), sum = 0;
    for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
        amplitude[i] = MAX(amplitude[i] / total, MIN_AMPLITUDE);
    for (int i = 0; i < profile->levels.count; i++) {
        deviation[i] *= total;
        sum += deviation[i];
    }
    profile->typical_deviation[channel] = sum / (float)profile->levels.count;
}

static int compare_brightness(gconstpointer a, gconstpointer b)
{
    float first = ((const SgBlock *)a)->brightness, second = ((const SgBlock *)b)->brightness;
    return (first > second) - (first < second);
}

/* Points at the blocks' quantiles suit any range, from night skies to HDR. */
static void place_levels(SgLevels *levels, GArray *blocks)
{
    g_array_sort(blocks, compare_brightness);
    levels->count = CLAMP((int)blocks->len / MIN_BLOCKS_PER_LEVEL, 1, T(points, SG_MAX_LEVEL_POINTS));
    for (int i = 0; i < levels->count; i++) {
        Blocks run = level_run(blocks, 0, i, levels->count);
        levels->brightness[i] = run.blocks[run.count / 2].brightness;
        if (i > 0)
            levels->brightness[i] =
                MAX(levels->brightness[i], nextafterf(levels->brightness[i - 1], G_MAXFLOAT));
    }
}

void sg_estimate_profile(SgProfile *profile, const SgLayer *layer)
{
    GArray *blocks[SG_SAMPLE_SCALES];

    for (int scale = 0; scale < SG_SAMPLE_SCALES; scale++)
        blocks[scale] = g_array_new(FALSE, FALSE, sizeof(SgBlock));
    sg_sample_blocks(layer, blocks);
    sg_profile_init_white(profile, layer->format, 0);
    if (blocks[0]->len >= MIN_BLOCKS) {
        place_levels(&profile->levels, blocks[0]);
        for (int c = 0; c < profile->colors; c++)
            measure_channel(profile, blocks, c);
    }
    for (int scale = 0; scale < SG_SAMPLE_SCALES; scale++)
        g_array_unref(blocks[scale]);
}
