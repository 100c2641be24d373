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
#define MIN_BLOCKS_PER_LEVEL 200
#define MIN_ENERGY (SG_MIN_DEVIATION * SG_MIN_DEVIATION / 4)
#define MIN_AMPLITUDE 0.01F

typedef float Rings[SG_RINGS];

typedef struct {
    const SgBlock *blocks;
    int count;
    int channel, scale;
    const float *variances; /* what each block's energies are divided by; NULL for 1 */
} Blocks;

/* Weights that make a block's score 1 when its energies equal `rings`. Rings that hold little of
 * the noise count for little: in a JPEG they are mostly rounding. */
static void find_weights(const Rings rings, int channel, Rings weights)
{
    float strongest = 0, total = 0;
    for (int r = 0; r < SG_RINGS; r++)
        strongest = MAX(strongest, rings[r]);
    float rp = channel ? T(ringpowc, 0) : T(ringpow, -1.5), eps = channel ? T(epsc, 0.45) : T(eps, 0.015);
    for (int r = 0; r < SG_RINGS; r++) {
        weights[r] = powf(r + 1, rp) / (rings[r] + eps * strongest);
        total += weights[r] * rings[r];
    }
    for (int r = 0; r < SG_RINGS; r++)
        weights[r] /= total;
}

static float energy(const Blocks *set, int index, int half, int ring)
{
    float value = set->blocks[index].energy[set->channel][half][ring];
    return set->variances ? value / set->variances[index] : value;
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
    float share;    /* of the halves that are flat */
    Rings rings;    /* their mean energies */
} Flat;

/* An edge can hide from one half, but noise does not differ so much. */
static float half_ratio(const Blocks *set) { return set->channel ? T(hrc, 3.6) : T(hr, 2.3); }

/* Starts from the flattest few, and takes in more for as long as they score like noise. Returns
 * the last bin taken. */
static int find_flat_bins(const Blocks *set, const Rings weights, float *variance)
{
    g_autofree int *counts = g_new0(int, BINS);
    g_autofree double *sums = g_new0(double, BINS);
    float least_share = set->scale ? (set->channel ? T(leastcc, 0.25) : T(leastcy, 0.02)) : set->channel ? T(leastc, 0.5) : T(least, 0.08);
    int least = MAX((int)(MIN(least_share, 0.95F) * SG_HALVES * set->count), MIN_BLOCKS), count = 0;
    float reach = set->channel ? T(tc, 0.75) : T(t, 1.1), ratio = half_ratio(set);
    double sum = 0;
    int bin = 0;

    for (int i = 0; i < set->count; i++) {
        float scores[SG_HALVES] = {score(set, i, 0, weights), score(set, i, 1, weights)};
        for (int half = 0; half < SG_HALVES; half++) {
            counts[bin_of(scores[half])]++;
            sums[bin_of(scores[half])] += MIN(scores[!half], ratio * scores[half]);
        }
    }
    for (; bin < BINS && (count < least || bin <= bin_of(reach * (float)(sum / count))); bin++) {
        count += counts[bin];
        sum += sums[bin];
    }
    *variance = (float)(sum / count);
    return bin - 1;
}

/* `expected` is the noise's shape, as far as it is known. */
static Flat find_flat(const Blocks *set, const Rings expected)
{
    Rings weights;
    Flat flat = {0};
    int count = 0;

    find_weights(expected, set->channel, weights);
    int last_bin = find_flat_bins(set, weights, &flat.variance);
    float most = half_ratio(set) * flat.variance;
    for (int i = 0; i < set->count; i++) {
        float scores[SG_HALVES] = {score(set, i, 0, weights), score(set, i, 1, weights)};
        for (int half = 0; half < SG_HALVES; half++) {
            if (bin_of(scores[!half]) > last_bin || scores[half] > most)
                continue;
            for (int r = 0; r < SG_RINGS; r++)
                flat.rings[r] += energy(set, i, half, r);
            count++;
        }
    }
    for (int r = 0; r < SG_RINGS; r++)
        flat.rings[r] = MAX(flat.rings[r] / (float)MAX(count, 1), MIN_ENERGY);
    flat.share = (float)count / (float)(SG_HALVES * set->count);
    return flat;
}

/* Cuts blocks, sorted by brightness, into runs of equal length. */
static Blocks level_run(const GArray *blocks, int channel, int index, int count)
{
    int first = (int)(blocks->len * index / count), end = (int)(blocks->len * (index + 1) / count);
    return (Blocks){&g_array_index(blocks, SgBlock, first), end - first, channel, 0, NULL};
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

/* The ratio of two sets of energies varies by this factor from ring to ring. */
static float shape_difference(const Rings a, const Rings b)
{
    float least = G_MAXFLOAT, most = 0;
    for (int r = 0; r < SG_RINGS; r++) {
        least = MIN(least, a[r] / b[r]);
        most = MAX(most, a[r] / b[r]);
    }
    return most / least;
}

/* Some brightnesses occur only in texture. They show by being louder than the others allow, and
 * take their level from their neighbours. */
static void measure_levels(SgProfile *profile, const GArray *blocks, int channel, const Rings rings)
{
    SgLevels *levels = &profile->levels;
    SgLevels trusted = {0};
    Flat flats[SG_MAX_LEVEL_POINTS];

    for (int i = 0; i < levels->count; i++) {
        Blocks run = level_run(blocks, channel, i, levels->count);
        flats[i] = find_flat(&run, rings);
    }
    float tol = channel ? T(tolc, 1.35) : T(tol, 1.3), shape = T(shape, 1.8), quorum = channel ? T(quorumc, 0.55) : T(quorum, 0.1);
    for (int i = 0; i < levels->count; i++) {
        float deviation = sqrtf(MAX(flats[i].variance, MIN_ENERGY));
        gboolean conf = flats[i].share > T(conf, 0.25);
        float slope = conf ? T(slope1, 0.6) : T(slope0, 0.35);
        int votes = 0;

        for (int other = 0; other < levels->count; other++) {
            float quieter = sqrtf(MAX(flats[other].variance, MIN_ENERGY));
            float contrast = contrast_between(levels->brightness[i], levels->brightness[other],
                                              quieter, profile->is_linear);
            votes += deviation > tol * quieter * expf(slope * contrast) &&
                     shape_difference(flats[i].rings, flats[other].rings) > shape;
        }
        if (votes <= quorum * levels->count) {
            trusted.brightness[trusted.count] = levels->brightness[i];
            trusted.deviation[0][trusted.count++] = deviation;
        }
    }
    for (int i = 0; i < levels->count; i++)
        levels->deviation[channel][i] = sg_level_at(&trusted, 0, levels->brightness[i]);
    float mean = 0, pull = channel ? T(pullc, 0.5) : T(pull, 0);
    for (int i = 0; i < levels->count; i++)
        mean += levels->deviation[channel][i] / levels->count;
    for (int i = 0; i < levels->count; i++)
        levels->deviation[channel][i] = MAX(levels->deviation[channel][i], pull * mean);
}

static void measure_rings(const SgProfile *profile, const GArray *blocks, int channel, int scale, Rings rings)
{
    g_autofree float *variances = g_new(float, blocks->len);
    Blocks set = {(const SgBlock *)blocks->data, (int)blocks->len, channel, scale, variances};

    for (int i = 0; i < set.count; i++) {
        float level = sg_level_at(&profile->levels, channel, set.blocks[i].brightness);
        variances[i] = level * level;
    }
    Flat flat = find_flat(&set, rings);
    memcpy(rings, flat.rings, sizeof(Rings));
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
    const float *frequencies = sg_spectrum_frequencies;
    float allowed = 0;

    for (int i = SG_SPECTRUM_POINTS - 2; i >= 0; i--) {
        float span = logf(frequencies[i + 1] / frequencies[i]);
        float slope = logf(amplitude[i] / amplitude[i + 1]) / span;
        allowed *= expf(-span * (channel ? T(risec, 0.4) : T(rise, 1.3)));
        if (i <= (channel ? 1 : 2))
            slope = CLAMP(slope, MIN(allowed * (channel ? T(lowc, 0) : T(low, 0.1)), allowed), allowed + (channel ? T(basec, 0.4) : T(base, 0.3)));
        amplitude[i] = amplitude[i + 1] * expf(slope * span);
        allowed = MAX(allowed, slope);
    }
}

/* A block's coefficients leak across frequencies, so correct the spectrum until it predicts what
 * was measured. Points below `first_point` were not measured. */
static void fit_spectrum(Rings measured[SG_SAMPLE_SCALES], int first_point, int channel, float *amplitude)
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
        limit_rise(amplitude, channel);
    }
}

static void normalize(SgProfile *profile, int channel)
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

static void measure_channel(SgProfile *profile, GArray *blocks[SG_SAMPLE_SCALES], int channel)
{
    float *amplitude = profile->spectrum[channel], *deviation = profile->levels.deviation[channel];
    Rings rings[SG_SAMPLE_SCALES];
    int first_point = COARSE_POINTS;

    for (int scale = 0; scale < SG_SAMPLE_SCALES; scale++)
        predict_rings(amplitude, scale, rings[scale]);
    for (int round = 0; round < ROUNDS; round++) {
        measure_levels(profile, blocks[0], channel, rings[0]);
        measure_rings(profile, blocks[0], channel, 0, rings[0]);
    }
    for (int scale = 1; scale < SG_SAMPLE_SCALES && blocks[scale]->len >= MIN_BLOCKS; scale++) {
        for (int round = 0; round < 2; round++)
            measure_rings(profile, blocks[scale], channel, scale, rings[scale]);
        first_point--;
    }
    fit_spectrum(rings, first_point, channel, amplitude);

    float fl = amplitude[2] * (channel ? T(floorc, 0.3) : T(floor, 0.7));
    for (int i = 3; i < SG_SPECTRUM_POINTS; i++)
        amplitude[i] = MAX(amplitude[i], fl * powf(0.125F / sg_spectrum_frequencies[i], T(floorp, 0)));
    normalize(profile, channel);
    if (channel > 0) {
        float least[SG_SPECTRUM_POINTS];
        for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
            least[i] = T(ck, 1.1) * profile->spectrum[0][i] / (1 + powf(sg_spectrum_frequencies[i] / T(cf, 0.13), 2));
        float share = sqrtf(sg_spectrum_variance(least, 0));
        for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
            amplitude[i] = MAX(amplitude[i] * profile->typical_deviation[channel], least[i] * profile->typical_deviation[0]);
        float total = sqrtf(sg_spectrum_variance(amplitude, 0));
        for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
            amplitude[i] /= total;
        for (int i = 0; i < profile->levels.count; i++)
            deviation[i] = MAX(deviation[i], share * profile->levels.deviation[0][i]);
        normalize(profile, channel);
    }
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
