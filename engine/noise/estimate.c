/* The model: where the picture is flat, a block's energy in ring r is level(brightness)^2 *
 * ring[r]. Levels and rings are fitted in turn, each on the blocks that the other shows to be flat.
 * The thresholds were fitted on training photos with simulated noise, then adjusted on the sets of
 * bench/run. */
#include "engine/noise/estimate.h"

#include "engine/noise/flat.h"
#include "engine/noise/leveling.h"
#include "engine/noise/spectrum.h"
#include "stages/plane-math.h"

#include <stdlib.h>

#define ROUNDS 3
#define MIN_BLOCKS_PER_LEVEL 200

/* Cuts blocks, sorted by brightness, into runs of equal length. */
static SgBlockSet level_run(const SgBlocks *blocks, int channel, int index, int count)
{
    int first = blocks->count * index / count, end = blocks->count * (index + 1) / count;
    return (SgBlockSet){blocks->items + first, end - first, channel, 0, NULL};
}

/* How far apart two brightnesses are, in log. A display curve also
 * squeezes noise towards white. */
static float contrast_between(float a, float b, float floor, gboolean is_linear)
{
    float contrast = fabsf(logf((MAX(a, 0) + floor) / (MAX(b, 0) + floor)));
    if (!is_linear)
        contrast += fabsf(logf((MAX(1 - a, 0) + floor) / (MAX(1 - b, 0) + floor)));
    return contrast;
}

/* The ratio of two sets of energies varies by this factor from ring to ring. */
static float shape_difference(const SgRings a, const SgRings b)
{
    float least = G_MAXFLOAT, most = 0;
    for (int r = 0; r < SG_RINGS; r++) {
        least = MIN(least, a[r] / b[r]);
        most = MAX(most, a[r] / b[r]);
    }
    return most / least;
}

/* Some brightnesses occur only in texture. They show by having another spectrum than the others,
 * and by being louder than noise that follows brightness to the given power. */
static gboolean is_texture(const SgProfile *profile, int channel, const SgFlat *flats, int point,
                           float power)
{
    const float tolerance = 1.2F, same_shape = 1.8F, quorum = channel == 0 ? 0.1F : 0.55F;
    const SgLevels *levels = &profile->levels;
    int votes = 0;

    for (int other = 0; other < levels->count; other++) {
        float quieter = sqrtf(flats[other].variance);
        float contrast = contrast_between(levels->brightness[point], levels->brightness[other],
                                          quieter, profile->is_linear);
        votes += sqrtf(flats[point].variance) > tolerance * quieter * expf(power * contrast) &&
                 shape_difference(flats[point].rings, flats[other].rings) > same_shape;
    }
    return (float)votes > quorum * (float)levels->count;
}

/* Brightnesses that hold only texture take their level from their neighbours. */
static void measure_levels(SgProfile *profile, const SgBlocks *blocks, int channel,
                           const SgRings rings)
{
    SgLevels *levels = &profile->levels;
    SgLevels trusted = {0};
    SgFlat flats[SG_MAX_LEVEL_POINTS];
    /* A sensor's own data may have a pedestal, which makes its noise rise faster. */
    gboolean is_unprocessed = profile->is_linear || rings[SG_RINGS - 1] > rings[0] / 4;
    float power = is_unprocessed ? 1.2F : 0.5F;

    for (int i = 0; i < levels->count; i++) {
        SgBlockSet run = level_run(blocks, channel, i, levels->count);
        flats[i] = sg_find_flat(&run, rings);
    }
    for (int i = 0; i < levels->count; i++) {
        if (!is_texture(profile, channel, flats, i, power)) {
            trusted.brightness[trusted.count] = levels->brightness[i];
            trusted.deviation[0][trusted.count++] = sqrtf(flats[i].variance);
        }
    }
    for (int i = 0; i < levels->count; i++)
        levels->deviation[channel][i] = sg_level_at(&trusted, 0, levels->brightness[i]);
}

static void measure_rings(const SgProfile *profile, const SgBlocks *blocks, int channel, int scale,
                          SgRings rings)
{
    g_autofree float *variances = g_new(float, blocks->count);
    SgBlockSet set = {blocks->items, blocks->count, channel, scale, variances};

    for (int i = 0; i < set.count; i++) {
        float level = sg_level_at(&profile->levels, channel, set.blocks[i].brightness);
        variances[i] = level * level;
    }
    SgFlat flat = sg_find_flat(&set, rings);
    memcpy(rings, flat.rings, sizeof(SgRings));
}

/* The spectrum's points: the two lowest rings of each coarse scale, then the full size's rings. */
#define COARSE_POINTS (SG_SAMPLE_SCALES - 1)
G_STATIC_ASSERT(SG_SPECTRUM_POINTS == COARSE_POINTS + SG_RINGS);

static void rings_to_points(SgRings rings[SG_SAMPLE_SCALES], float *points)
{
    for (int scale = 1; scale < SG_SAMPLE_SCALES; scale++)
        points[COARSE_POINTS - scale] = rings[scale][0] + rings[scale][1];
    memcpy(points + COARSE_POINTS, rings[0], sizeof(SgRings));
}

static void predict_rings(const float *amplitude, int scale, SgRings rings)
{
    float variances[SG_PATCH_AREA], halves[SG_HALVES][SG_RINGS];

    sg_spectrum_patch_covariance(amplitude, SG_BASIS_DCT, scale, 1, variances);
    sg_average_rings(variances, halves);
    for (int r = 0; r < SG_RINGS; r++)
        rings[r] = (halves[0][r] + halves[1][r]) / 2;
}

/* Towards low frequencies, noise rises steeply at first if at all, and levels off below a knee.
 * Pictures rise ever more. So in log-log, each slope is limited by those at higher frequencies. */
static void limit_rise(float *amplitude, int channel)
{
    const float *frequencies = sg_spectrum_frequencies;
    const int knee = channel == 0 ? 3 : 2; /* chroma is blurred more */
    const float decay = channel == 0 ? 1.5F : 0.4F;
    float allowed = 0, steepest = 0;

    for (int i = SG_SPECTRUM_POINTS - 2; i >= 0; i--) {
        float span = logf(frequencies[i + 1] / frequencies[i]);
        float slope = logf(amplitude[i] / amplitude[i + 1]) / span;

        allowed *= expf(-decay * span);
        if (i < knee)
            slope = sg_clamp(slope, 0, allowed + MIN(steepest / 10, 0.3F));
        else if (channel == 0 && i < SG_SPECTRUM_POINTS - 2)
            slope = MIN(slope, 1.3F * steepest + 0.05F);
        amplitude[i] = amplitude[i + 1] * expf(slope * span);
        allowed = MAX(allowed, slope);
        steepest = MAX(steepest, slope);
    }
}

/* A block's coefficients leak across frequencies, so correct the spectrum until it predicts what
 * was measured. Points below `first_point` were not measured. */
static void fit_spectrum(SgRings measured[SG_SAMPLE_SCALES], int first_point, int channel,
                         float *amplitude)
{
    const int corrections = 4;
    float target[SG_SPECTRUM_POINTS];

    rings_to_points(measured, target);
    for (int round = 0; round < corrections; round++) {
        SgRings predicted[SG_SAMPLE_SCALES];
        float points[SG_SPECTRUM_POINTS];

        for (int scale = 0; scale < SG_SAMPLE_SCALES; scale++)
            predict_rings(amplitude, scale, predicted[scale]);
        rings_to_points(predicted, points);
        for (int i = SG_SPECTRUM_POINTS - 1; i >= 0; i--)
            amplitude[i] =
                i < first_point ? amplitude[i + 1] : amplitude[i] * sqrtf(target[i] / points[i]);
        limit_rise(amplitude, channel);
    }
}

static void measure_channel(SgProfile *profile, const SgBlocks blocks[SG_SAMPLE_SCALES],
                            int channel)
{
    float *amplitude = profile->spectrum[channel];
    SgRings rings[SG_SAMPLE_SCALES];
    int first_point = COARSE_POINTS;

    for (int scale = 0; scale < SG_SAMPLE_SCALES; scale++)
        predict_rings(amplitude, scale, rings[scale]);
    for (int round = 0; round < ROUNDS; round++) {
        measure_levels(profile, &blocks[0], channel, rings[0]);
        measure_rings(profile, &blocks[0], channel, 0, rings[0]);
    }
    for (int scale = 1; scale < SG_SAMPLE_SCALES && blocks[scale].count >= SG_MIN_BLOCKS; scale++) {
        for (int round = 0; round < 2; round++)
            measure_rings(profile, &blocks[scale], channel, scale, rings[scale]);
        first_point--;
    }
    fit_spectrum(rings, first_point, channel, amplitude);
    sg_profile_normalize(profile, channel);
}

/* Ties go by place, since each system's qsort() would leave them in another order. */
static int compare_brightness(gconstpointer a, gconstpointer b)
{
    const SgBlock *first = a, *second = b;

    if (first->brightness != second->brightness)
        return first->brightness > second->brightness ? 1 : -1;
    if (first->y != second->y)
        return first->y > second->y ? 1 : -1;
    return (first->x > second->x) - (first->x < second->x);
}

/* Points at the blocks' quantiles suit any range, from night skies to HDR. */
static void place_levels(SgLevels *levels, SgBlocks *blocks)
{
    qsort(blocks->items, blocks->count, sizeof *blocks->items, compare_brightness);
    levels->count = CLAMP(blocks->count / MIN_BLOCKS_PER_LEVEL, 1, SG_MAX_LEVEL_POINTS);
    for (int i = 0; i < levels->count; i++) {
        SgBlockSet run = level_run(blocks, 0, i, levels->count);
        levels->brightness[i] = run.blocks[run.count / 2].brightness;
        if (i > 0)
            levels->brightness[i] =
                MAX(levels->brightness[i], nextafterf(levels->brightness[i - 1], G_MAXFLOAT));
    }
}

/* A screen hides the noise at all but the highest frequencies, so take it to be white. */
static void look_past_screen(SgBlocks blocks[SG_SAMPLE_SCALES])
{
    for (SgBlock *block = blocks[0].items; block < blocks[0].items + blocks[0].count; block++) {
        for (int i = 0; i < SG_MAX_COLORS * SG_HALVES; i++) {
            float *rings = block->energy[i / SG_HALVES][i % SG_HALVES];
            for (int r = 0; r < SG_RINGS - 1; r++)
                rings[r] = rings[SG_RINGS - 1];
        }
    }
    for (int scale = 1; scale < SG_SAMPLE_SCALES; scale++)
        blocks[scale].count = 0;
}

gboolean sg_estimate_profile(SgProfile *profile, const SgSample *sample, const SgGains *gains,
                             gboolean looks_past_screen, GError **error)
{
    SgBlocks blocks[SG_SAMPLE_SCALES];
    g_autofree void *storage = sg_sample_blocks(sample, blocks, error);

    if (!storage)
        return FALSE;
    sg_level_blocks(blocks, gains);
    if (looks_past_screen)
        look_past_screen(blocks);
    sg_profile_init_white(profile, sample->format, 0);
    if (blocks[0].count >= SG_MIN_BLOCKS) {
        place_levels(&profile->levels, &blocks[0]);
        for (int c = 0; c < profile->colors; c++)
            measure_channel(profile, blocks, c);
    }
    return TRUE;
}
