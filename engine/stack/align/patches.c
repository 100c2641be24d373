#include "engine/stack/align/patches.h"

#include "base/share.h"

#include <math.h>
#include <string.h>

#define MOST_ANCHORS 1024
#define PATCH_NANOSECONDS 600
#define QUIET_SHARE 0.25F     /* of the patches show noise alone, or are taken to */
#define QUIET_TO_MEAN 1.3F    /* from that quantile of noise's strengths to their mean */
#define HALVING_KEEPS 0.5F    /* at most, of noise's strength */
#define STRENGTH_OF_COST 0.3F /* for noise that both have, smoothed as the copies are */
#define DISTINCT 5.0F
#define NOISE_MARGIN 1.3F
/* The copies' noise is smoothed, so a patch holds this many times fewer samples than pixels. */
#define PIXELS_PER_SAMPLE 4.0F
#define LEAST_ERROR_PX 0.04F /* what interpolation and aliasing leave, even without noise */
#define LONGEST_STEP_PX 1.5F
/* The deviation of the patches' places, in the picture's length. An even spread over all has 0.29.
 */
#define LEAST_SPREAD 0.17

typedef float Lanes __attribute__((vector_size(16), aligned(4), may_alias));

/* By address: gcc 14 for Arm crashes on an unaligned vector as a parameter. */
static float total(const Lanes *lanes)
{
    return ((*lanes)[0] + (*lanes)[1]) + ((*lanes)[2] + (*lanes)[3]);
}

static float dot(const float *a, const float *b)
{
    Lanes sum = {0};

    for (int i = 0; i < SG_PATCH_AREA; i += 4)
        sum += *(const Lanes *)&a[i] * *(const Lanes *)&b[i];
    return total(&sum);
}

static void take_mean(const float *from, float *to)
{
    Lanes sum = {0};

    for (int i = 0; i < SG_PATCH_AREA; i += 4)
        sum += *(const Lanes *)&from[i];
    const float mean = total(&sum) / SG_PATCH_AREA;
    for (int i = 0; i < SG_PATCH_AREA; i++)
        to[i] = from[i] - mean;
}

static void describe(SgPatch *patch, SgImage image, int x, int y)
{
    float around[SG_PATCH + 2][SG_PATCH + 2], across[SG_PATCH_AREA], down[SG_PATCH_AREA];

    for (int j = 0; j < SG_PATCH + 2; j++) {
        for (int i = 0; i < SG_PATCH + 2; i++)
            around[j][i] = sg_image_get(image, x - 1 + i, y - 1 + j);
    }
    for (int j = 0; j < SG_PATCH; j++) {
        for (int i = 0; i < SG_PATCH; i++) {
            patch->values[j * SG_PATCH + i] = around[j + 1][i + 1];
            across[j * SG_PATCH + i] = (around[j + 1][i + 2] - around[j + 1][i]) / 2;
            down[j * SG_PATCH + i] = (around[j + 2][i + 1] - around[j][i + 1]) / 2;
        }
    }
    take_mean(patch->values, patch->values);
    take_mean(across, across);
    take_mean(down, down);

    const float angle = atan2f(2 * dot(across, down), dot(across, across) - dot(down, down)) / 2;
    const float directions[2][2] = {{cosf(angle), sinf(angle)}, {-sinf(angle), cosf(angle)}};
    for (int k = 0; k < 2; k++) {
        for (int i = 0; i < SG_PATCH_AREA; i++)
            patch->slopes[k][i] = directions[k][0] * across[i] + directions[k][1] * down[i];
        patch->strengths[k] = dot(patch->slopes[k], patch->slopes[k]);
    }
    memcpy(patch->directions, directions, sizeof directions);
    patch->energy = isnan(angle) ? NAN : dot(patch->values, patch->values);
    patch->x = x;
    patch->y = y;
}

typedef struct {
    const SgPatchLevel *level;
    SgImage image;
} Cutting;

static void describe_patches(int first, int end, gpointer data)
{
    const Cutting *job = data;
    const int columns = job->level->columns;

    for (int i = first; i < end; i++)
        describe(&job->level->patches[i], job->image, i % columns * SG_PATCH,
                 i / columns * SG_PATCH);
}

/* Patches of one value, as in a clipped sky, tell nothing of the noise. */
static float find_noise(const SgPatchLevel *level, SgArena *arena)
{
    const int all = level->columns * level->rows;
    guint8 *mark = arena->next;
    float *strengths = SG_ARENA_NEW(arena, float, all);
    gsize count = 0;

    for (const SgPatch *patch = level->patches; patch < level->patches + all; patch++) {
        if (patch->energy > 0)
            strengths[count++] = (patch->strengths[0] + patch->strengths[1]) / 2;
    }
    arena->next = mark;
    return QUIET_TO_MEAN * sg_quantile(strengths, count, QUIET_SHARE);
}

/* Corners say more than edges do. */
static float merit(const SgPatch *patch)
{
    return patch->energy > 0 ? patch->strengths[0] + 3 * patch->strengths[1] : 0;
}

static void choose_anchors(SgPatchLevel *level, SgArena *arena)
{
    const SgRect grid = {0, 0, level->columns, level->rows};
    int side = 1;

    while (sg_rect_area(sg_rect_divide(grid, side)) > MOST_ANCHORS)
        side++;
    const SgRect groups = sg_rect_divide(grid, side);
    level->anchors = SG_ARENA_NEW(arena, const SgPatch *, sg_rect_area(groups));
    for (int i = 0; i < (int)sg_rect_area(groups); i++) {
        const SgRect group = sg_rect_intersect(
            sg_rect_multiply((SgRect){i % groups.width, i / groups.width, 1, 1}, side), grid);
        const SgPatch *best = NULL;

        for (int y = group.y; y < sg_rect_bottom(group); y++) {
            for (int x = group.x; x < sg_rect_right(group); x++) {
                const SgPatch *patch = &level->patches[y * level->columns + x];
                best = merit(patch) > (best ? merit(best) : 0) ? patch : best;
            }
        }
        if (best)
            level->anchors[level->anchor_count++] = best;
    }
}

SgPatchLevel sg_patch_level_new(SgImage image, SgGauge gauge, const SgPatchLevel *finer,
                                SgArena *arena)
{
    SgPatchLevel level = {gauge, image.width / SG_PATCH, .rows = image.height / SG_PATCH};

    level.patches = SG_ARENA_NEW(arena, SgPatch, level.columns * level.rows);
    sg_share(level.columns * level.rows, PATCH_NANOSECONDS, describe_patches,
             &(Cutting){&level, image});
    level.noise = find_noise(&level, arena);
    if (finer)
        level.noise = MIN(level.noise, HALVING_KEEPS * finer->noise);
    choose_anchors(&level, arena);
    return level;
}

gboolean sg_patch_is_distinct(const SgPatchLevel *level, const SgPatch *patch)
{
    return patch->energy > 0 && patch->strengths[0] > DISTINCT * level->noise;
}

gboolean sg_patches_are_spread(const SgPatchLevel *level, const SgPatch **patches, int count)
{
    for (int axis = 0; axis < 2; axis++) {
        double sum = 0, squares = 0;

        for (int i = 0; i < count; i++) {
            const double place = axis ? patches[i]->y / (2 * level->gauge.center.y)
                                      : patches[i]->x / (2 * level->gauge.center.x);
            sum += place;
            squares += place * place;
        }
        if (squares / count - pow(sum / count, 2) > LEAST_SPREAD * LEAST_SPREAD)
            return TRUE;
    }
    return FALSE;
}

SgFit sg_patch_fit(const SgPatch *patch, const float values[SG_PATCH_AREA])
{
    float own[SG_PATCH_AREA], differences[SG_PATCH_AREA];

    take_mean(values, own);
    for (int i = 0; i < SG_PATCH_AREA; i++)
        differences[i] = own[i] - patch->values[i];
    return (SgFit){isnan(patch->energy) ? NAN : dot(differences, differences),
                   dot(own, own),
                   {dot(differences, patch->slopes[0]), dot(differences, patch->slopes[1])}};
}

float sg_fit_correlation(const SgPatch *patch, SgFit fit)
{
    const float scale = 2 * sqrtf(patch->energy) * sqrtf(fit.energy);
    return scale > 0 ? (patch->energy + fit.energy - fit.cost) / scale : 0;
}

SgUsualFit sg_usual_fit(const SgPatchLevel *level, float *costs, gsize count)
{
    const float cost = sg_quantile(costs, count, 0.5F);
    return (SgUsualFit){cost, MIN(level->noise, STRENGTH_OF_COST * cost)};
}

/* Noise adds to a patch's strength, but pulls nowhere. So only the strength beyond it counts. */
SgClue sg_fit_clue(const SgPatch *patch, SgFit fit, SgUsualFit usual, int direction)
{
    const float strength = patch->strengths[direction];
    const float signal = strength - NOISE_MARGIN * usual.noise;
    SgClue clue = {(float)patch->x + SG_PATCH / 2.0F, (float)patch->y + SG_PATCH / 2.0F,
                   .direction = {patch->directions[direction][0], patch->directions[direction][1]}};

    if (!(signal > 0 && fit.cost >= 0))
        return clue;

    const float lever = MAX(strength - usual.noise, strength / 2);
    const float explained = fit.pulls[direction] / strength * fit.pulls[direction];
    const float variance = MAX(fit.cost - explained, usual.cost / 2) *
                           (PIXELS_PER_SAMPLE / SG_PATCH_AREA) * (strength / signal) / lever;
    clue.shift = CLAMP(-fit.pulls[direction] / lever, -LONGEST_STEP_PX, LONGEST_STEP_PX);
    clue.precision = 1 / (variance + LEAST_ERROR_PX * LEAST_ERROR_PX);
    return clue;
}
