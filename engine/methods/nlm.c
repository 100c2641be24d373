/* Non-local means (Buades, Coll and Morel 2005), with distances measured against what the profiled
 * noise alone would give at each offset. Luma compares luma alone. Chroma compares all channels,
 * since its edges mostly lie where luma's do. */
#include "engine/methods/method.h"
#include "engine/noise/spectrum.h"
#include "stages/nlm-math.h"
#include "stages/patch-math.h"

#define SIDE (SG_NLM_MAX_RADIUS + 1)
#define PATCH_SIDE SG_NLM_PATCH_SIDE
#define PASSES 2 /* luma, then chroma */

/* Tuned for PSNR: on training photos with simulated noise, then on the sets of bench/run. */
#define CHROMA_SAY 4.0F             /* in a distance, for each independent sample */
#define COARSE_CHROMA_STRENGTH 1.5F /* at full size this would blur colour edges */
#define FALLOFF 0.021F              /* halvings of the weight per squared pixel of offset */
#define COARSE_SHARPENING 1.8F      /* a smaller picture has more detail in a patch */

/* The rim has half the candidates, and must take worse ones. With this and SG_NLM_RIM_SHARE,
 * stripes that run into the edge gain 3 dB there, and photos lose nothing. */
#define RIM_SOFTENING 0.7F

/* Halvings of the weight per unit of distance beyond that of noise; tuned likewise. */
static const float sharpness[PASSES] = {7, 9};

typedef struct {
    int radii[PASSES], coarse_radii[PASSES];
    int grids; /* of patches, each moved by a pixel; their results are averaged */
} Search;

/* Chosen from bench/run's PSNR and time. */
static const Search searches[] = {
    [SG_QUALITY_FAST] = {.radii = {5, 4}, .coarse_radii = {3, 4}, .grids = 1},
    [SG_QUALITY_BALANCED] = {.radii = {10, 5}, .coarse_radii = {4, 6}, .grids = 1},
    [SG_QUALITY_BEST] = {.radii = {10, 7}, .coarse_radii = {7, 7}, .grids = 2},
};

/* One for each pass. */
typedef struct {
    SgNlmOffset offsets[SIDE * SIDE];
    /* Only the host reads the rest. */
    float channel_scale[SG_MAX_COLORS];
    SgLevels levels; /* one channel: the noise of all that are compared, relative to its mean */
    float sharpness;
} Tables;

static int count_passes(const SgScale *scale)
{
    return scale->profile->colors == 1 ? 1 : PASSES;
}

static int radius_for(const SgScale *scale, int pass)
{
    const Search *search = &searches[scale->quality];
    return (scale->index > 0 ? search->coarse_radii : search->radii)[pass];
}

/* How many independent samples a patch holds. Coarse noise leaves few, and scatters distances. */
static float degrees_of_freedom(const float *covariance)
{
    float sum = 0;
    for (int dy = 1 - PATCH_SIDE; dy < PATCH_SIDE; dy++) {
        for (int dx = 1 - PATCH_SIDE; dx < PATCH_SIDE; dx++) {
            float correlation = covariance[sg_offset_index(dx, dy, SIDE)] / covariance[0];
            sum += (float)((PATCH_SIDE - ABS(dx)) * (PATCH_SIDE - ABS(dy))) * correlation *
                   correlation;
        }
    }
    return powf(PATCH_SIDE, 4) / sum;
}

static float mean_level(const SgLevels *levels, int channel)
{
    float sum = 0;
    for (int i = 0; i < levels->count; i++)
        sum += levels->deviation[channel][i];
    return sum / (float)levels->count;
}

static gsize prepare(SgScale *scale)
{
    return count_passes(scale) * sizeof(Tables);
}

/* `expected` is the distance that noise alone gives at each offset. */
static void fill_offsets(Tables *tables, const float *expected)
{
    for (int i = 0; i < SIDE * SIDE; i++) {
        int dx = i % SIDE, dy = i / SIDE;
        float most = SG_NLM_ONE_BITS - SG_NLM_HALVING_BITS * FALLOFF * (float)(dx * dx + dy * dy);
        tables->offsets[i] =
            (SgNlmOffset){most + SG_NLM_HALVING_BITS * tables->sharpness * expected[i], most};
    }
    tables->offsets[0].most = SG_NLM_LEAST_BITS; /* a quad is not its own candidate */
}

static void fill_pass(const SgScale *scale, float covariance[][SIDE * SIDE], int pass,
                      Tables *tables)
{
    const int channels = pass ? SG_MAX_COLORS : 1;
    const SgLevels *levels = &scale->levels;
    float share[SG_MAX_COLORS] = {0}, total = 0, expected[SIDE * SIDE] = {0};

    for (int c = 0; c < channels; c++) {
        if (mean_level(levels, c) >= SG_MIN_DEVIATION)
            share[c] = degrees_of_freedom(covariance[c]) * (c > 0 ? CHROMA_SAY : 1);
        total += share[c];
    }

    *tables = (Tables){.levels.count = levels->count};
    memcpy(tables->levels.brightness, levels->brightness, sizeof levels->brightness);
    for (int c = 0; c < channels; c++) {
        if (share[c] == 0)
            continue;
        float mean = mean_level(levels, c);
        share[c] /= total;
        tables->channel_scale[c] = sqrtf(share[c] / 2) / (PATCH_SIDE * mean);
        for (int i = 0; i < levels->count; i++)
            tables->levels.deviation[0][i] += share[c] * powf(levels->deviation[c][i] / mean, 2);
        for (int i = 0; i < SIDE * SIDE; i++)
            expected[i] += share[c] * (1 - covariance[c][i] / covariance[c][0]);
    }
    for (int i = 0; i < levels->count; i++)
        tables->levels.deviation[0][i] = sqrtf(tables->levels.deviation[0][i]);
    tables->sharpness =
        total > 0 ? sharpness[pass] * (scale->index > 0 ? COARSE_SHARPENING : 1) : 0;
    fill_offsets(tables, expected);
}

static void fill_tables(const SgScale *scale, void *tables)
{
    float covariance[SG_MAX_COLORS][SIDE * SIDE] = {0};

    for (int c = 0; c < scale->profile->colors; c++)
        sg_spectrum_pixel_covariance(scale->profile->spectrum[c], scale->index, SIDE,
                                     covariance[c]);
    for (int pass = 0; pass < count_passes(scale); pass++)
        fill_pass(scale, covariance, pass, (Tables *)tables + pass);
}

/* The noise map's windows reach past the patches, but never past a search. At the rim, a pixel may
 * lie in a corner of its patch. */
static SgRect input_rect(const SgScale *scale, SgRect output)
{
    int radius = MAX(radius_for(scale, 0), radius_for(scale, 1));

    return sg_rect_bounding(
        sg_nlm_window(sg_rect_divide(output, 2), radius + searches[scale->quality].grids - 1),
        sg_rect_grow(output, radius + SG_NLM_PATCH_SIDE - 1));
}

/* The stage knows one grid, so the planes move under it. */
static SgRect move(SgRect rect, int grid)
{
    return (SgRect){rect.x + grid, rect.y + grid, rect.width, rect.height};
}

/* Returns the stage's arguments. */
static SgNlmArgs record_pass(SgProgram *program, const SgScale *scale, const Tables *tables,
                             int pass, SgNlmArgs args)
{
    const int step = SG_NLM_MAP_STEP;
    const float strength =
        scale->strength.factor * (pass && scale->index > 0 ? COARSE_CHROMA_STRENGTH : 1);
    const SgRect quads = sg_rect_divide(args.output.rect, 2);
    const SgRect centres = {2 * quads.x, 2 * quads.y, 2 * quads.width + 1, 2 * quads.height + 1};
    const SgRect windows =
        sg_rect_divide(sg_rect_intersect(centres, move(scale->layer, args.earlier_results)), step);
    SgNoiseMapArgs map = {.guide = args.noisy,
                          .map = sg_program_new_planes(program, windows, 1),
                          .step = step,
                          .shift = (step - SG_PATCH) / 2,
                          .colors = scale->profile->colors,
                          .levels = tables->levels,
                          .gains = scale->gains,
                          .least = {1 / SG_MAX_LEVEL_RANGE},
                          .most = {G_MAXFLOAT}};

    sg_strength_shape_levels(&scale->strength, &map.levels);
    args.noise_map = map.map;
    args.offsets = scale->tables + pass * sizeof *tables + offsetof(Tables, offsets);
    args.sharpness = tables->sharpness;
    if (pass == 0)
        args.noisy.channels = 1;
    if (tables->sharpness > 0) {
        args.radius = radius_for(scale, pass);
        for (int c = 0; c < SG_MAX_COLORS; c++)
            args.channel_scale[c] = tables->channel_scale[c] / strength;
    }
    sg_program_add(program, (SgCommand){SG_STAGE_NOISE_MAP, windows, .noise_map = map});
    sg_program_add(program, (SgCommand){SG_STAGE_NLM, quads, .nlm = args});
    return args;
}

static void record_rim(SgProgram *program, const SgScale *scale, SgNlmArgs args)
{
    args.sharpness *= RIM_SOFTENING;

    const SgNlmRimArgs rim = {args, scale->layer.width, scale->layer.height};
    const SgRect squares = sg_rect_divide(args.output.rect, SG_NLM_RIM_SIDE);

    if (MIN(rim.width, rim.height) >= PATCH_SIDE && sg_nlm_is_at_rim(&rim, squares))
        sg_program_add(program, (SgCommand){SG_STAGE_NLM_RIM, squares, .nlm_rim = rim});
}

static void record(SgProgram *program, const SgScale *scale, const void *tables, SgPlanes noisy,
                   SgPlanes output)
{
    for (int pass = 0; pass < (noisy.channels == 1 ? 1 : PASSES); pass++) {
        const Tables *own = (const Tables *)tables + pass;
        SgNlmArgs args = {.noisy = noisy, .output = output};
        const SgNlmArgs unmoved = record_pass(program, scale, own, pass, args);

        for (int grid = 1; grid < searches[scale->quality].grids; grid++) {
            args.noisy.rect = move(noisy.rect, grid);
            args.output.rect = move(output.rect, grid);
            args.earlier_results = grid;
            record_pass(program, scale, own, pass, args);
        }
        if (scale->index == 0)
            record_rim(program, scale, unmoved);
    }
}

const SgMethod sg_nlm_method = {
    .cpu_nanoseconds = {170, 300, 750},
    .uses_patches = TRUE,
    .prepare = prepare,
    .fill_tables = fill_tables,
    .input_rect = input_rect,
    .record = record,
};
