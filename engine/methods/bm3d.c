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

static gsize prepare(G_GNUC_UNUSED SgScale *scale)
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

/* Along one side, a run of references. Their corners lie at multiples of the step once the planes
 * have moved by `shift`. */
typedef struct {
    int first, last;
    int shift;
    int last_corner; /* of any patch, after the move */
} Run;

/* A patch that sticks out of the layer holds a mirror image, and matches little. So the picture
 * itself gets a second run, of one reference that ends on the edge. Returns how many there are. */
static int find_runs(int length, int step, int scale, Run runs[2])
{
    const int least_corner = 3; /* so that the smallest layer offers 4 x 4 patches: a full group */
    const int corner = MAX(length - SG_PATCH, 0), last = sg_divide_up(corner, step);
    const int shift = last * step - corner;

    if (shift == 0 || scale > 0 || corner < least_corner) {
        runs[0] = (Run){.last = last, .last_corner = MAX(last * step, least_corner)};
        return 1;
    }
    runs[0] = (Run){.last = last - 1, .last_corner = corner};
    runs[1] = (Run){.first = last, .last = last, .shift = shift, .last_corner = last * step};
    return 2;
}

/* Those of the runs that can add to `output`, which has moved with them. */
static SgRect find_references(Search search, Run across, Run down, SgRect output)
{
    const SgRect reach = sg_rect_grow(output, search.radius);
    const int step = search.step;

    return sg_rect_intersect(
        sg_rect_between(sg_divide_up(MAX(reach.x - SG_PATCH + 1, 0), step),
                        sg_divide_up(MAX(reach.y - SG_PATCH + 1, 0), step),
                        (sg_rect_right(reach) - 1) / step + 1,
                        (sg_rect_bottom(reach) - 1) / step + 1),
        sg_rect_between(across.first, down.first, across.last + 1, down.last + 1));
}

/* Applies the strength, and keeps each channel within the range that the integer sums can hold. */
static void assume_levels(const SgScale *scale, SgNoiseMapArgs *map, float unit[SG_MAX_COLORS])
{
    map->levels = scale->levels;
    map->gains = scale->gains;
    sg_strength_shape_levels(&scale->strength, &map->levels);
    for (int c = 0; c < scale->profile->colors; c++) {
        float *deviation = map->levels.deviation[c];
        float lowest = G_MAXFLOAT, highest = 0;

        for (int i = 0; i < map->levels.count; i++) {
            deviation[i] *= scale->strength.factor;
            highest = MAX(highest, deviation[i]);
            if (deviation[i] >= SG_MIN_DEVIATION)
                lowest = MIN(lowest, deviation[i]);
        }
        unit[c] = 1;
        if (highest < SG_MIN_DEVIATION)
            continue; /* the map's bounds stay 0 */
        unit[c] = map->most[c] = MIN(highest * scale->highest_gain, lowest * SG_MAX_LEVEL_RANGE);
        map->least[c] = unit[c] / SG_MAX_LEVEL_RANGE;
        for (int i = 0; i < map->levels.count; i++)
            deviation[i] = MAX(deviation[i], lowest);
    }
}

static SgPlanes new_sums(SgProgram *program, SgRect rect, int channels)
{
    SgPlanes sums = sg_program_new_planes(program, rect, channels);
    sg_program_add(program, (SgCommand){SG_STAGE_CLEAR, rect, .clear = {sums}});
    return sums;
}

/* Adds the groups of these runs to the filter's sums. */
static void record_groups(SgProgram *program, const SgScale *scale, Run across, Run down,
                          SgNoiseMapArgs map, SgFilterArgs filter)
{
    const Search search = search_for(scale, filter.wiener);
    SgPlanes *moved[] = {&filter.noisy, &filter.pilot, &filter.removed, &filter.weights};

    for (gsize i = 0; i < G_N_ELEMENTS(moved); i++) {
        moved[i]->rect.x += across.shift;
        moved[i]->rect.y += down.shift;
    }

    const SgRect references = find_references(search, across, down, filter.removed.rect);
    const gsize bytes = sg_rect_area(references) * search.group * sizeof(SgMatch);
    if (bytes == 0)
        return;
    g_assert(7 * search.step + SG_PATCH + 2 * search.radius <= SG_MAX_REACH);
    filter.grid = (SgPatchGrid){.step = search.step,
                                .radius = search.radius,
                                .group = search.group,
                                .last_x = across.last_corner,
                                .last_y = down.last_corner,
                                .references = references,
                                .matches = sg_program_allocate(program, bytes)};
    map.guide = filter.pilot;
    map.map = filter.noise_map = sg_program_new_planes(program, references, filter.noisy.channels);

    SgOffset penalties =
        offsetof(Tables, penalties) + filter.wiener * sizeof((Tables *)NULL)->penalties[0];
    SgMatchArgs match = {map.guide, map.map, filter.grid, scale->tables + penalties};

    sg_program_add(program, (SgCommand){SG_STAGE_NOISE_MAP, references, .noise_map = map});
    sg_program_add(program, (SgCommand){SG_STAGE_MATCH, references, .match = match});
    sg_program_add(program, (SgCommand){SG_STAGE_FILTER, references, .filter = filter});
}

/* Returns the filter's arguments, whose sums cover `output`. */
static SgFilterArgs record_pass(SgProgram *program, const SgScale *scale, int pass, SgPlanes noisy,
                                SgPlanes guide, SgRect output)
{
    const int step = search_for(scale, pass).step;
    SgRect corners = sg_rect_between(output.x - SG_PATCH + 1, output.y - SG_PATCH + 1,
                                     sg_rect_right(output), sg_rect_bottom(output));
    SgNoiseMapArgs map = {.colors = scale->profile->colors, .step = step};
    SgFilterArgs filter = {.noisy = noisy, .pilot = guide, .wiener = pass > 0};
    Run across[2], down[2];
    const int columns = find_runs(scale->layer.width, step, scale->index, across);
    const int rows = find_runs(scale->layer.height, step, scale->index, down);

    assume_levels(scale, &map, filter.unit);
    filter.removed = new_sums(program, output, noisy.channels);
    filter.weights = new_sums(program, corners, noisy.channels);
    filter.covariances = scale->tables + offsetof(Tables, covariances) +
                         pass * sizeof((Tables *)NULL)->covariances[0];
    filter.variance_factor = filter.wiener ? WIENER_CAUTION : THRESHOLD * THRESHOLD;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++)
            record_groups(program, scale, across[column], down[row], map, filter);
    }
    return filter;
}

static void record_resolve(SgProgram *program, const SgFilterArgs *filter, SgPlanes output,
                           int first, int end)
{
    SgResolveArgs args = {.noisy = sg_planes_take(filter->noisy, first, end),
                          .removed = sg_planes_take(filter->removed, first, end),
                          .weights = sg_planes_take(filter->weights, first, end),
                          .output = sg_planes_take(output, first, end)};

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
            record_pass(program, scale, 1, sg_planes_take(noisy, 0, refined), pilot, output.rect);
        record_resolve(program, &filter, output, 0, refined);
    }
}

const SgMethod sg_bm3d_method = {
    .cpu_nanoseconds = {115, 380, 1000},
    .uses_patches = TRUE,
    .prepare = prepare,
    .fill_tables = fill_tables,
    .input_rect = input_rect,
    .record = record,
};
