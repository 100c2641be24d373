/* BM3D (Dabov, Foi, Katkovnik and Egiazarian 2007), with the exact variance of each group's
 * coefficients under correlated noise (Mäkinen, Azzari and Foi 2020). */
#include "engine/method.h"
#include "engine/patch-math.h"
#include "engine/spectrum.h"
#include "engine/tune.h"

#define PASSES 2 /* hard threshold, then Wiener */
#define PENALTY_SIDE (SG_MAX_RADIUS + 1)

typedef struct {
    int step, radius, group;
} Search;

static const Search searches[][PASSES] = {
    [SG_QUALITY_FAST] = {{6, 7, 8}, {6, 7, 8}},
    [SG_QUALITY_BALANCED] = {{4, 11, 8}, {4, 11, 8}},
    [SG_QUALITY_BEST] = {{3, 19, 16}, {3, 19, 16}},
};

typedef struct {
    float covariances[SG_MAX_COLORS][SG_COVARIANCE_FLOATS];
    float penalties[PASSES][PENALTY_SIDE * PENALTY_SIDE];
} Tables;

static Search search_for(const SgScale *scale, int pass)
{
    Search search = searches[scale->quality][pass];
    if (pass) { search.step = T(step2, search.step); search.radius = T(r2, search.radius); search.group = T(g2, search.group); }
    else { search.step = T(step1, search.step); search.radius = T(r1, search.radius); search.group = T(g1, search.group); }
    if (scale->index > 0)
        search.radius = MIN(search.radius, T(rc, 7));
    return search;
}

static void fill_tables(const SgScale *scale, void *memory)
{
    Tables *tables = memory;
    float luma[PENALTY_SIDE * PENALTY_SIDE];

    for (int c = 0; c < scale->profile->colors; c++) {
        const float *spectrum = scale->profile->spectrum[c];
        float variance = sg_spectrum_variance(spectrum, scale->index);
        sg_spectrum_patch_covariance(spectrum, scale->index, SG_COVARIANCE_SIDE,
                                     tables->covariances[c]);
        for (int i = 0; i < SG_COVARIANCE_FLOATS; i++) {
            int pair = i / SG_PATCH_AREA;
            int apart = MAX(pair / SG_COVARIANCE_SIDE, pair % SG_COVARIANCE_SIDE);
            tables->covariances[c][i] *= apart < SG_COVARIANCE_SIDE - 1 ? 1 / variance : 0;
        }
    }
    sg_spectrum_pixel_covariance(scale->profile->spectrum[0], scale->index, PENALTY_SIDE, luma);
    for (int i = 0; i < PENALTY_SIDE * PENALTY_SIDE; i++) {
        float shared = 2 * SG_PATCH_AREA * fmaxf(luma[i] / luma[0], 0);
        float length = hypotf(i % PENALTY_SIDE, i / PENALTY_SIDE);
        float overlap = sg_max(8 - i % PENALTY_SIDE, 0) * sg_max(8 - i / PENALTY_SIDE, 0);
        tables->penalties[0][i] = T(pen1, 0.8) * shared + T(len1, 0) * length + T(ov1, 0.5) * overlap;
        tables->penalties[1][i] = T(pen2, 0) * shared + T(len2, 0) * length + T(ov2, 0) * overlap;
    }
}

/* A pixel is covered by the matches of references up to a radius and a patch away, and those read
 * a radius further. */
static int pass_halo(Search search)
{
    return 2 * search.radius + SG_PATCH - 1;
}

static int halo_px(const SgScale *scale)
{
    return pass_halo(search_for(scale, 0)) + pass_halo(search_for(scale, 1));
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

static void record_pass(SgProgram *program, const SgScale *scale, int pass, SgPlanes noisy,
                        SgPlanes guide, SgPlanes output)
{
    gsize mark = program->used;
    SgPatchGrid grid = new_grid(program, scale, search_for(scale, pass), output.rect);
    SgRect corners = sg_rect_between(output.rect.x - SG_PATCH + 1, output.rect.y - SG_PATCH + 1,
                                     sg_rect_right(output.rect), sg_rect_bottom(output.rect));
    SgNoiseMapArgs map = {.guide = guide, .step = grid.step};
    SgFilterArgs filter = {.noisy = noisy, .pilot = guide, .grid = grid, .wiener = pass > 0};

    assume_levels(scale, &map.levels, filter.unit);
    map.map = filter.noise_map = sg_program_new_planes(program, grid.references, noisy.channels);
    filter.removed = new_sums(program, output.rect, noisy.channels);
    filter.weights = new_sums(program, corners, noisy.channels);
    filter.covariances = scale->tables + offsetof(Tables, covariances);
    filter.variance_factor = filter.wiener ? T(mu, 0.48) : T(lam, 2.9) * T(lam, 2.9);

    SgOffset penalties = offsetof(Tables, penalties) + pass * sizeof((Tables *)NULL)->penalties[0];
    SgMatchArgs match = {guide, map.map, grid, scale->tables + penalties};
    SgResolveArgs resolve = {noisy, filter.removed, filter.weights, output, {0}};
    memcpy(resolve.unit, filter.unit, sizeof resolve.unit);

    sg_program_add(program, (SgCommand){SG_STAGE_NOISE_MAP, grid.references, .noise_map = map});
    sg_program_add(program, (SgCommand){SG_STAGE_MATCH, grid.references, .match = match});
    sg_program_add(program, (SgCommand){SG_STAGE_FILTER, grid.references, .filter = filter});
    sg_program_add(program, (SgCommand){SG_STAGE_RESOLVE, output.rect, .resolve = resolve});
    program->used = mark;
}

static void record(SgProgram *program, const SgScale *scale, G_GNUC_UNUSED const void *tables,
                   SgPlanes noisy, SgPlanes output)
{
    SgRect needed = sg_rect_grow(output.rect, pass_halo(search_for(scale, 1)));
    SgPlanes pilot =
        sg_program_new_planes(program, sg_rect_intersect(needed, scale->layer), noisy.channels);

    record_pass(program, scale, 0, noisy, noisy, pilot);
    record_pass(program, scale, 1, noisy, pilot, output);
}

const SgMethod sg_bm3d_method = {
    .cpu_nanoseconds = {60, 150, 700},
    .table_bytes = sizeof(Tables),
    .fill_tables = fill_tables,
    .halo_px = halo_px,
    .record = record,
};
