/* From the smallest level to the largest, each patch inherits a step, looks for a better one if it
 * fits badly, and is then refined together with its neighbours.
 *
 * A step that follows the noise would copy the reference's noise into the mean. So a patch leaves
 * the homography only as far as the evidence around it demands. */
#include "engine/stack/align/flow.h"

#include "base/share.h"

#include <math.h>
#include <string.h>

#define MARGIN_PX (2 * SG_PATCH) /* of the frame, around the reference's bounds */
#define FIT_NANOSECONDS 150
#define BAD_COST 3.0F   /* times the usual one */
#define BAD_SHARE 0.05F /* of the patch's energy, which a fraction of a pixel does not cost */
#define CLEAR_GAIN 0.5F /* of the cost, for another step to be taken */
#define SEARCH_RADIUS 2
#define SEARCH_ROUNDS 2
#define SIGNIFICANT 9.0F /* chi-squared, with two degrees of freedom */
#define PRIOR_PRECISION 1.0F
#define SHARP_CORRELATION 0.5F /* which single photons in the dark do not reach */
#define SHARP_STRENGTH 12.0F   /* times the noise's */
#define SAME_SHAPE 0.9F
#define AS_MUCH 0.7F /* interpolation alone costs the steps up to a quarter */
#define LEAST_SHARP_PATCHES 8

typedef struct {
    const SgPatchLevel *level;
    const SgWholeFit *whole;
    SgImage frame, mapped;
    const SgFlow *coarser; /* has no columns at the smallest level */
    SgFlow flow, before;
    SgFit *fits;    /* at the steps of `flow` */
    SgFit *unmoved; /* at no step */
    SgUsualFit usual;
    SgArena *arena;
    int count;
} Level;

SgStep sg_flow_at(const SgFlow *flow, int column, int row)
{
    if (flow->columns == 0 || flow->rows == 0)
        return (SgStep){0, 0};
    return flow->steps[CLAMP(row, 0, flow->rows - 1) * flow->columns +
                       CLAMP(column, 0, flow->columns - 1)];
}

static float distance(SgStep a, SgStep b)
{
    return fabsf(a.x - b.x) + fabsf(a.y - b.y);
}

static void map_rows(int first, int end, gpointer data)
{
    const Level *level = data;

    for (int y = first * SG_PATCH; y < end * SG_PATCH; y += SG_PATCH) {
        for (int x = 0; x < level->mapped.width; x += SG_PATCH)
            sg_homography_sample(&level->whole->homography, level->level->gauge, level->frame,
                                 level->whole->gain,
                                 (SgRect){x - MARGIN_PX, y - MARGIN_PX, SG_PATCH, SG_PATCH},
                                 sg_image_row(level->mapped, y) + x, level->mapped.width);
    }
}

static gboolean fetch(const Level *level, const SgPatch *patch, SgStep step, float *restrict values)
{
    const SgImage mapped = level->mapped;
    const float x = (float)(patch->x + MARGIN_PX) + step.x,
                y = (float)(patch->y + MARGIN_PX) + step.y;

    if (!(x >= 0 && y >= 0 && x < (float)(mapped.width - SG_PATCH) &&
          y < (float)(mapped.height - SG_PATCH)))
        return FALSE;

    const float across = x - (float)(int)x, down = y - (float)(int)y;
    const float *row = sg_image_row(mapped, (int)y) + (int)x;
    for (int j = 0; j < SG_PATCH; j++, row += mapped.width, values += SG_PATCH) {
        const float *below = row + mapped.width;

        if (across == 0 && down == 0) {
            memcpy(values, row, SG_PATCH * sizeof *values);
            continue;
        }
        for (int i = 0; i < SG_PATCH; i++)
            values[i] = (1 - down) * (row[i] + across * (row[i + 1] - row[i])) +
                        down * (below[i] + across * (below[i + 1] - below[i]));
    }
    return TRUE;
}

static SgFit fit_at(const Level *level, int index, SgStep step)
{
    const SgPatch *patch = &level->level->patches[index];
    float values[SG_PATCH_AREA];

    return fetch(level, patch, step, values) ? sg_patch_fit(patch, values)
                                             : (SgFit){NAN, NAN, {NAN, NAN}};
}

static void inherit(int first, int end, gpointer data)
{
    const Level *level = data;

    for (int i = first; i < end; i++) {
        const int x = i % level->flow.columns, y = i / level->flow.columns;
        SgStep step = {0, 0};

        for (int k = 0; k < 4; k++) {
            const SgStep parent = sg_flow_at(level->coarser, x / 2 + k % 2 * (x % 2 * 2 - 1),
                                             y / 2 + k / 2 * (y % 2 * 2 - 1));
            const float weight = 2 * (k % 2 ? 0.25F : 0.75F) * (k / 2 ? 0.25F : 0.75F);

            step = (SgStep){step.x + weight * parent.x, step.y + weight * parent.y};
        }
        level->flow.steps[i] = step;
        level->unmoved[i] = fit_at(level, i, (SgStep){0, 0});
        level->fits[i] = step.x == 0 && step.y == 0 ? level->unmoved[i] : fit_at(level, i, step);
    }
}

static void find_usual(Level *level)
{
    guint8 *mark = level->arena->next;
    float *costs = SG_ARENA_NEW(level->arena, float, level->count);
    gsize count = 0;

    for (int i = 0; i < level->count; i++) {
        if (level->fits[i].cost > 0)
            costs[count++] = level->fits[i].cost;
    }
    level->usual = sg_usual_fit(level->level, costs, count);
    level->arena->next = mark;
}

/* A smaller level spreads a subject's step over its surroundings. Those get theirs back here. */
static void return_to_homography(const Level *level)
{
    guint8 *mark = level->arena->next;
    float *gains = SG_ARENA_NEW(level->arena, float, level->count);

    for (int i = 0; i < level->count; i++) {
        const float moved = level->fits[i].cost, unmoved = level->unmoved[i].cost;
        gains[i] = moved + unmoved > 0 ? (unmoved - moved) / (unmoved + moved) : 0;
    }
    sg_sum_boxes(gains, level->flow.columns, level->flow.rows, 1, 1, 1, level->arena);
    for (int i = 0; i < level->count; i++) {
        const float moved = level->fits[i].cost, unmoved = level->unmoved[i].cost;

        if (unmoved < CLEAR_GAIN * moved || (gains[i] <= 0 && !(moved < CLEAR_GAIN * unmoved))) {
            level->flow.steps[i] = (SgStep){0, 0};
            level->fits[i] = level->unmoved[i];
        }
    }
    level->arena->next = mark;
}

static gboolean is_bad(const Level *level, int index)
{
    return level->fits[index].cost >
           BAD_COST * level->usual.cost + BAD_SHARE * level->level->patches[index].energy;
}

static void try_step(const Level *level, int index, SgStep step, float *cost_to_beat)
{
    const SgFit fit = fit_at(level, index, step);

    if (fit.cost < *cost_to_beat) {
        *cost_to_beat = fit.cost;
        level->fits[index] = fit;
        level->flow.steps[index] = step;
    }
}

/* A patch that matches by chance seldom comes near the usual cost, or far below its own energy. */
static void search(int first, int end, gpointer data)
{
    const Level *level = data;
    const int side = 2 * SEARCH_RADIUS + 1;

    for (int i = first; i < end; i++) {
        const int x = i % level->flow.columns, y = i / level->flow.columns;
        const SgStep own = level->before.steps[i];

        if (!is_bad(level, i))
            continue;
        float cost = CLEAR_GAIN * MIN(level->fits[i].cost, level->level->patches[i].energy +
                                                               BAD_COST * level->usual.cost);
        for (int k = 0; k < 9; k++) {
            const SgStep other = sg_flow_at(&level->before, x + k % 3 - 1, y + k / 3 - 1);

            if (distance(other, own) > 0.5F)
                try_step(level, i, other, &cost);
        }
        if (!is_bad(level, i))
            continue;
        const SgStep middle = {roundf(level->flow.steps[i].x), roundf(level->flow.steps[i].y)};
        for (int k = 0; k < side * side; k++) {
            const int dx = k % side - SEARCH_RADIUS, dy = k / side - SEARCH_RADIUS;
            try_step(level, i, (SgStep){middle.x + (float)dx, middle.y + (float)dy}, &cost);
        }
    }
}

/* A step that no neighbour shares is a chance match. */
static void drop_loners(int first, int end, gpointer data)
{
    const Level *level = data;

    for (int i = first; i < end; i++) {
        const int x = i % level->flow.columns, y = i / level->flow.columns;
        float across[9], down[9];
        int friends = 0;

        for (int k = 0; k < 9; k++) {
            const SgStep other = sg_flow_at(&level->before, x + k % 3 - 1, y + k / 3 - 1);

            across[k] = other.x;
            down[k] = other.y;
            friends += distance(other, level->before.steps[i]) < 1.5F;
        }
        if (friends > 2)
            continue;
        level->flow.steps[i] = (SgStep){sg_quantile(across, 9, 0.5F), sg_quantile(down, 9, 0.5F)};
        level->fits[i] = fit_at(level, i, level->flow.steps[i]);
    }
}

static void refit(int first, int end, gpointer data)
{
    const Level *level = data;

    for (int i = first; i < end; i++) {
        if (distance(level->flow.steps[i], level->before.steps[i]) > 0)
            level->fits[i] = fit_at(level, i, level->flow.steps[i]);
    }
}

static void remember(const Level *level)
{
    memcpy(level->before.steps, level->flow.steps, level->count * sizeof(SgStep));
}

/* The normal equations of a step. */
typedef struct {
    float xx, xy, yy, x, y;
} Evidence;

static Evidence weigh_patch(const Level *level, int index)
{
    Evidence sum = {0};

    for (int k = 0; k < 2; k++) {
        const SgClue clue =
            sg_fit_clue(&level->level->patches[index], level->fits[index], level->usual, k);
        const float u = clue.direction[0], v = clue.direction[1], weight = clue.precision;

        if (weight > 0)
            sum = (Evidence){sum.xx + weight * u * u, sum.xy + weight * u * v,
                             sum.yy + weight * v * v, sum.x + weight * u * clue.shift,
                             sum.y + weight * v * clue.shift};
    }
    return sum;
}

/* Wide neighbourhoods go first, since they see the least steps. */
static void refine(Level *level)
{
    static const int radii[] = {6, 3, 1, 0};
    guint8 *mark = level->arena->next;
    Evidence *own = SG_ARENA_NEW(level->arena, Evidence, level->count);
    Evidence *pooled = SG_ARENA_NEW(level->arena, Evidence, level->count);

    remember(level);
    for (int i = 0; i < level->count; i++)
        own[i] = weigh_patch(level, i);
    for (gsize r = 0; r < G_N_ELEMENTS(radii); r++) {
        memcpy(pooled, own, level->count * sizeof *own);
        sg_sum_boxes((float *)pooled, level->flow.columns, level->flow.rows,
                     sizeof *pooled / sizeof(float), radii[r], radii[r], level->arena);
        for (int i = 0; i < level->count; i++) {
            const Evidence all = pooled[i];
            const double xx = all.xx + PRIOR_PRECISION, yy = all.yy + PRIOR_PRECISION;
            const double inverse = 1 / (xx * yy - (double)all.xy * all.xy);
            const float x = (float)(inverse * (yy * all.x - (double)all.xy * all.y));
            const float y = (float)(inverse * (xx * all.y - (double)all.xy * all.x));
            const float score = x * all.x + y * all.y;

            if (!(score > SIGNIFICANT))
                continue;
            const SgStep step = {x * (1 - SIGNIFICANT / score), y * (1 - SIGNIFICANT / score)};
            level->flow.steps[i].x += step.x;
            level->flow.steps[i].y += step.y;
            own[i].x -= own[i].xx * step.x + own[i].xy * step.y;
            own[i].y -= own[i].xy * step.x + own[i].yy * step.y;
        }
    }
    level->arena->next = mark;
    sg_share(level->count, FIT_NANOSECONDS, refit, level);
}

/* Of the reference's steps between neighbouring pixels, the share that the frame has too. If they
 * are mere noise it has others, but as large. NaN if the patch is even in that direction. */
static float compare_steps(const Level *level, const SgPatch *patch, const float *values, int dx,
                           int dy)
{
    float shared = 0, own = 0, other = 0;

    for (int y = 0; y < SG_PATCH - dy; y++) {
        for (int x = MAX(-dx, 0); x < SG_PATCH - MAX(dx, 0); x++) {
            const int from = y * SG_PATCH + x, to = from + dy * SG_PATCH + dx;
            const float step = patch->values[to] - patch->values[from];

            shared += step * (values[to] - values[from]);
            own += step * step;
            other += (values[to] - values[from]) * (values[to] - values[from]);
        }
    }
    return own > SHARP_STRENGTH * level->level->noise ? MAX(shared, other) / own : NAN;
}

/* A lamp that dims keeps its shape, and takes as much from the whole patch as from its steps. */
static gboolean is_only_fainter(const SgPatch *patch, SgFit fit, float share_of_steps)
{
    return sg_fit_correlation(patch, fit) > SAME_SHAPE &&
           share_of_steps > AS_MUCH * sqrtf(fit.energy / patch->energy);
}

static float measure_sharpness(const Level *level)
{
    static const int directions[][2] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};
    const SgPatchLevel *patches = level->level;
    float *shares = SG_ARENA_NEW(level->arena, float, patches->anchor_count), least = 1;

    for (gsize d = 0; d < G_N_ELEMENTS(directions); d++) {
        gsize count = 0;

        for (int i = 0; i < patches->anchor_count; i++) {
            const SgPatch *patch = patches->anchors[i];
            const gssize index = patch - patches->patches;
            float values[SG_PATCH_AREA];

            if (!sg_patch_is_distinct(patches, patch) ||
                !(sg_fit_correlation(patch, level->fits[index]) > SHARP_CORRELATION) ||
                !fetch(level, patch, level->flow.steps[index], values))
                continue;
            shares[count] = compare_steps(level, patch, values, directions[d][0], directions[d][1]);
            if (is_only_fainter(patch, level->fits[index], shares[count]))
                shares[count] = 1;
            count += !isnan(shares[count]);
        }
        if (count >= LEAST_SHARP_PATCHES)
            least = fminf(least, sg_quantile(shares, count, 0.6F));
    }
    return least;
}

static void align_level(Level *level, gboolean is_last)
{
    SgArena *arena = level->arena;
    guint8 *mark = arena->next;

    level->mapped = sg_image_new(arena, level->flow.columns * SG_PATCH + 2 * MARGIN_PX,
                                 level->flow.rows * SG_PATCH + 2 * MARGIN_PX);
    level->before = level->flow;
    level->before.steps = SG_ARENA_NEW(arena, SgStep, level->count);
    level->fits = SG_ARENA_NEW(arena, SgFit, level->count);
    level->unmoved = SG_ARENA_NEW(arena, SgFit, level->count);
    sg_share(level->mapped.height / SG_PATCH, (gsize)level->mapped.width * SG_PATCH * 4, map_rows,
             level);
    sg_share(level->count, FIT_NANOSECONDS, inherit, level);
    return_to_homography(level);
    find_usual(level);
    for (int round = 0; round < SEARCH_ROUNDS; round++) {
        remember(level);
        sg_share(level->count, FIT_NANOSECONDS, search, level);
    }
    remember(level);
    sg_share(level->count, FIT_NANOSECONDS / 3, drop_loners, level);
    refine(level);
    if (is_last) {
        refine(level);
        level->flow.sharpness = measure_sharpness(level);
    }
    arena->next = mark;
}

SgFlow sg_align_patches(const SgTemplate *reference, const SgCopies *frame, const SgWholeFit *whole,
                        SgArena *arena)
{
    SgFlow flow = {0};

    for (int i = frame->count - 1; i >= 0; i--) {
        const SgPatchLevel *patches = &reference->levels[i];
        const int count = patches->columns * patches->rows;
        Level level = {
            .level = patches,
            .whole = whole,
            .frame = frame->levels[i],
            .coarser = &flow,
            .flow = {patches->columns, patches->rows, SG_ARENA_NEW(arena, SgStep, count), 1},
            .arena = arena,
            .count = count};

        if (count > 0)
            align_level(&level, i == 0);
        flow = level.flow;
    }
    return flow;
}
