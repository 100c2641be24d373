/* BM3D (Dabov, Foi, Katkovnik and Egiazarian 2007), with the exact variance of each group's
 * coefficients under correlated noise (Mäkinen, Azzari and Foi 2020). */
#include "engine/methods/method.h"
#include "engine/noise/spectrum.h"
#include "stages/patch-math.h"

#define PASSES 2 /* hard threshold, then Wiener */
#define PENALTY_SIDE (SG_MAX_RADIUS + 1)

/* Tuned for PSNR: on training photos with simulated noise, then on the sets of bench/run. */
#define THRESHOLD 2.75F     /* in deviations; Dabov's is 2.7 */
#define WIENER_CAUTION 0.6F /* times the variance, since the pilot has lost some signal */
#define SHARED_NOISE_PENALTY                                                                       \
    0.8F                     /* of the distance that correlated noise takes from two patches       \
                              */
#define OVERLAP_PENALTY 0.5F /* in variances, for each pixel that they share */

typedef struct {
    int step, radius, group; /* all 0 for no such pass */
} Search;

typedef struct {
    Search searches[PASSES];
    int refined_channels; /* how many get the Wiener pass */
} Effort;

/* By quality, then for the picture itself or a coarser scale. Chosen from bench/run's PSNR and
 * time. */
static const Effort efforts[][2] = {
    [SG_QUALITY_FAST][0] = {.searches = {{.step = 7, .radius = 5, .group = 8},
                                         {.step = 7, .radius = 5, .group = 8}},
                            .refined_channels = 1},
    [SG_QUALITY_FAST][1] = {.searches = {{.step = 7, .radius = 3, .group = 8}},
                            .refined_channels = 0},
    [SG_QUALITY_BALANCED][0] = {.searches = {{.step = 5, .radius = 11, .group = 8},
                                             {.step = 4, .radius = 11, .group = 8}},
                                .refined_channels = 3},
    [SG_QUALITY_BALANCED][1] = {.searches = {{.step = 6, .radius = 7, .group = 8},
                                             {.step = 6, .radius = 7, .group = 8}},
                                .refined_channels = 3},
    [SG_QUALITY_BEST][0] = {.searches = {{.step = 4, .radius = 15, .group = 16},
                                         {.step = 4, .radius = 15, .group = 16}},
                            .refined_channels = 3},
    [SG_QUALITY_BEST][1] = {.searches = {{.step = 5, .radius = 7, .group = 16},
                                         {.step = 4, .radius = 7, .group = 16}},
                            .refined_channels = 3},
};

typedef struct {
    float covariances[PASSES][SG_MAX_COLORS][SG_COVARIANCE_FLOATS];
    float penalties[PASSES][PENALTY_SIDE * PENALTY_SIDE];
} Tables;

static Search search_for(const SgScale *scale, int pass)
{
    return efforts[scale->quality][scale->index > 0].searches[pass];
}

static void fill_covariances(const SgScale *scale, int channel, SgBasis basis, float *covariances)
{
    const float *spectrum = scale->profile->spectrum[channel];
    float variance = sg_spectrum_variance(spectrum, scale->index);

    sg_spectrum_patch_covariance(spectrum, basis, scale->index, SG_COVARIANCE_SIDE, covariances);
    for (int i = 0; i < SG_COVARIANCE_FLOATS; i++) {
        int pair = i / SG_PATCH_AREA;
        int apart = MAX(pair / SG_COVARIANCE_SIDE, pair % SG_COVARIANCE_SIDE);
        covariances[i] *= apart < SG_COVARIANCE_SIDE - 1 ? 1 / variance : 0;
    }
}

/* Patches that share noise look more alike than they are, and are worth less to a group. */
static void fill_penalties(const SgScale *scale, float *penalties)
{
    float luma[PENALTY_SIDE * PENALTY_SIDE];

    sg_spectrum_pixel_covariance(scale->profile->spectrum[0], scale->index, PENALTY_SIDE, luma);
    for (int i = 0; i < PENALTY_SIDE * PENALTY_SIDE; i++) {
        int overlap = MAX(SG_PATCH - i % PENALTY_SIDE, 0) * MAX(SG_PATCH - i / PENALTY_SIDE, 0);
        penalties[i] = SHARED_NOISE_PENALTY * 2 * SG_PATCH_AREA * fmaxf(luma[i] / luma[0], 0) +
                       OVERLAP_PENALTY * (float)overlap;
    }
}

static gsize table_bytes(G_GNUC_UNUSED const SgScale *scale)
{
    return sizeof(Tables);
}

static void fill_tables(const SgScale *scale, void *memory)
{
    Tables *tables = memory;

    for (int pass = 0; pass < PASSES; pass++) {
        for (int c = 0; c < scale->profile->colors; c++)
            fill_covariances(scale, c, sg_pass_basis(pass), tables->covariances[pass][c]);
    }
    fill_penalties(scale, tables->penalties[0]);
    memset(tables->penalties[1], 0, sizeof tables->penalties[1]); /* the pilot has no noise */
}

/* A pixel is covered by the matches of references up to a radius and a patch away, and those read
 * a radius further. */
static int pass_halo(Search search)
{
    return search.group ? 2 * search.radius + SG_PATCH - 1 : 0;
}

static SgRect input_rect(const SgScale *scale, SgRect output)
{
    return sg_rect_grow(output, pass_halo(search_for(scale, 0)) + pass_halo(search_for(scale, 1)));
}

/* The last corner along a side: the first on the grid whose patch reaches the edge. */
static int last_reference(int length, int step)
{
    return sg_divide_up(MAX(length - SG_PATCH, 0), step) * step;
}

/* The references that can add to `output`. */
static SgPatchGrid new_grid(SgProgram *program, const SgScale *scale, Search search, SgRect output)
{
    const int least_last = 3; /* so that the smallest layer offers 4 x 4 patches: a full group */
    int step = search.step;
    int last_x = last_reference(scale->layer.width, step);
    int last_y = last_reference(scale->layer.height, step);
    SgRect reach = sg_rect_grow(output, search.radius);
    SgRect references = sg_rect_between(sg_divide_up(MAX(reach.x - SG_PATCH + 1, 0), step),
                                        sg_divide_up(MAX(reach.y - SG_PATCH + 1, 0), step),
                                        MIN(sg_rect_right(reach) - 1, last_x) / step + 1,
                                        MIN(sg_rect_bottom(reach) - 1, last_y) / step + 1);
    gsize bytes = sg_rect_area(references) * search.group * sizeof(SgMatch);

    g_assert(7 * step + SG_PATCH + 2 * search.radius <= SG_MAX_REACH);
    return (SgPatchGrid){.step = step,
                         .radius = search.radius,
                         .group = search.group,
                         .last_x = MAX(last_x, least_last),
                         .last_y = MAX(last_y, least_last),
                         .references = references,
                         .matches = sg_program_allocate(program, bytes)};
}

/* Applies the sliders, and keeps each channel within the range that the integer sums can hold. */
static void assume_levels(const SgScale *scale, SgLevels *levels, float unit[SG_MAX_COLORS])
{
    *levels = scale->levels;
    for (int c = 0; c < scale->profile->colors; c++) {
        float *deviation = levels->deviation[c];
        float lowest = G_MAXFLOAT, highest = 0;

        for (int i = 0; i < levels->count; i++) {
            deviation[i] *= scale->strength[c];
            highest = MAX(highest, deviation[i]);
            if (deviation[i] >= SG_MIN_DEVIATION)
                lowest = MIN(lowest, deviation[i]);
        }
        unit[c] = highest < SG_MIN_DEVIATION ? 1 : MIN(highest, lowest * SG_MAX_LEVEL_RANGE);
        for (int i = 0; i < levels->count; i++)
            deviation[i] = highest < SG_MIN_DEVIATION ? 0 : CLAMP(deviation[i], lowest, unit[c]);
    }
}

static SgPlanes new_sums(SgProgram *program, SgRect rect, int channels)
{
    SgPlanes sums = sg_program_new_planes(program, rect, channels);
    sg_program_add(program, (SgCommand){SG_STAGE_CLEAR, rect, .clear = {sums}});
    return sums;
}

/* Returns the filter's arguments, whose sums cover `output`. */
static SgFilterArgs record_pass(SgProgram *program, const SgScale *scale, int pass, SgPlanes noisy,
                                SgPlanes guide, SgRect output)
{
    SgPatchGrid grid = new_grid(program, scale, search_for(scale, pass), output);
    SgRect corners = sg_rect_between(output.x - SG_PATCH + 1, output.y - SG_PATCH + 1,
                                     sg_rect_right(output), sg_rect_bottom(output));
    SgNoiseMapArgs map = {.guide = guide, .colors = scale->profile->colors, .step = grid.step};
    SgFilterArgs filter = {.noisy = noisy, .pilot = guide, .grid = grid, .wiener = pass > 0};

    assume_levels(scale, &map.levels, filter.unit);
    map.map = filter.noise_map = sg_program_new_planes(program, grid.references, noisy.channels);
    filter.removed = new_sums(program, output, noisy.channels);
    filter.weights = new_sums(program, corners, noisy.channels);
    filter.covariances = scale->tables + offsetof(Tables, covariances) +
                         pass * sizeof((Tables *)NULL)->covariances[0];
    filter.variance_factor = filter.wiener ? WIENER_CAUTION : THRESHOLD * THRESHOLD;

    SgOffset penalties = offsetof(Tables, penalties) + pass * sizeof((Tables *)NULL)->penalties[0];
    SgMatchArgs match = {guide, map.map, grid, scale->tables + penalties};

    sg_program_add(program, (SgCommand){SG_STAGE_NOISE_MAP, grid.references, .noise_map = map});
    sg_program_add(program, (SgCommand){SG_STAGE_MATCH, grid.references, .match = match});
    sg_program_add(program, (SgCommand){SG_STAGE_FILTER, grid.references, .filter = filter});
    return filter;
}

static SgPlanes take_channels(SgPlanes planes, int first, int end)
{
    planes.offset += sizeof(float) * first * planes.rect.height * planes.stride;
    planes.channels = end - first;
    return planes;
}

static void record_resolve(SgProgram *program, const SgFilterArgs *filter, SgPlanes output,
                           int first, int end)
{
    SgResolveArgs args = {.noisy = take_channels(filter->noisy, first, end),
                          .removed = take_channels(filter->removed, first, end),
                          .weights = take_channels(filter->weights, first, end),
                          .output = take_channels(output, first, end)};

    if (first == end)
        return;
    memcpy(args.unit, filter->unit + first, (end - first) * sizeof *args.unit);
    sg_program_add(program, (SgCommand){SG_STAGE_RESOLVE, output.rect, .resolve = args});
}

static void record(SgProgram *program, const SgScale *scale, G_GNUC_UNUSED const void *tables,
                   SgPlanes noisy, SgPlanes output)
{
    int refined = MIN(efforts[scale->quality][scale->index > 0].refined_channels, noisy.channels);
    SgRect needed =
        sg_rect_intersect(sg_rect_grow(output.rect, pass_halo(search_for(scale, 1))), scale->layer);
    SgPlanes pilot = sg_program_new_planes(program, needed, refined);
    gsize mark = program->used;
    SgFilterArgs filter = record_pass(program, scale, 0, noisy, noisy, needed);

    record_resolve(program, &filter, pilot, 0, refined);
    record_resolve(program, &filter, output, refined, noisy.channels);
    program->used = mark;
    if (refined > 0) {
        filter =
            record_pass(program, scale, 1, take_channels(noisy, 0, refined), pilot, output.rect);
        record_resolve(program, &filter, output, 0, refined);
    }
}

const SgMethod sg_bm3d_method = {
    .cpu_nanoseconds = {115, 380, 1000},
    .uses_patches = TRUE,
    .table_bytes = table_bytes,
    .fill_tables = fill_tables,
    .input_rect = input_rect,
    .record = record,
};
