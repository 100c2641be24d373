/* Distinct patches vote for the motion that fits them clearly better, and plain ones follow the
 * nearest voters, unless their faint texture speaks against it. */
#include "engine/stack/align/regions.h"

#include "base/share.h"
#include "engine/stack/align/search.h"

#include <math.h>
#include <string.h>

#define SAMPLED_ANCHORS 256
#define LEAST_VOTERS 8
#define LEAST_MISFIT_SHARE 0.05F
#define GOOD_CORRELATION 0.7F
#define CLEAR_GAIN 0.5F /* of the cost */
#define STEPS 4
#define SETTLED_PX 0.05
#define VOTE_NANOSECONDS 600
#define LEAST_MAJORITY 2 /* votes, since one speck of dust has no say */
#define LEAST_PURITY 4   /* votes for a region within it, for each against */
#define VETO_RADIUS 3
#define VETO_LEANING (-0.04F) /* a mean, which noise alone seldom reaches */

typedef struct {
    const SgPatchLevel *level;
    SgImage frame;
    const SgWholeFit *whole;
    SgWholeFit *own;
    float *votes;
    float *leanings; /* of the patches without a vote, from -1 to 1 */
} Ballot;

static SgFit fit_under(const Ballot *ballot, const SgWholeFit *motion, const SgPatch *patch)
{
    return sg_whole_fit_patch(motion, ballot->level->gauge, ballot->frame, patch);
}

gboolean sg_may_have_regions(const SgTemplate *reference, const SgCopies *frame,
                             const SgWholeFit *whole)
{
    const SgPatchLevel *level = &reference->levels[0];
    const int step = level->anchor_count / SAMPLED_ANCHORS | 1;
    int judges = 0, misfits = 0;

    for (int i = 0; i < level->anchor_count; i += step) {
        const SgPatch *patch = level->anchors[i];

        if (!sg_patch_is_distinct(level, patch))
            continue;
        const SgFit fit = sg_whole_fit_patch(whole, level->gauge, frame->levels[0], patch);
        judges += fit.cost >= 0;
        misfits += fit.cost >= 0 && sg_fit_correlation(patch, fit) < GOOD_CORRELATION;
    }
    return misfits * step >= LEAST_VOTERS && (float)misfits > LEAST_MISFIT_SHARE * (float)judges;
}

/* 1 for the region's motion, -1 against it, or 0. */
static float vote(const Ballot *ballot, const SgPatch *patch, SgFit *fit)
{
    if (!sg_patch_is_distinct(ballot->level, patch))
        return 0;
    *fit = fit_under(ballot, ballot->own, patch);
    if (isnan(fit->cost))
        return 0;
    if (sg_fit_correlation(patch, *fit) < GOOD_CORRELATION)
        return -1;

    const float other = fit_under(ballot, ballot->whole, patch).cost;
    return fit->cost < CLEAR_GAIN * other ? 1 : other < CLEAR_GAIN * fit->cost ? -1 : 0;
}

/* Fits the motion to the anchors that vote for it. FALSE if they make no region. */
static gboolean refine(const Ballot *ballot, SgArena *arena)
{
    const SgPatchLevel *level = ballot->level;
    const SgPatch **voters = SG_ARENA_NEW(arena, const SgPatch *, level->anchor_count);
    SgFit *fits = SG_ARENA_NEW(arena, SgFit, level->anchor_count);
    float *costs = SG_ARENA_NEW(arena, float, level->anchor_count);
    SgClue *clues = SG_ARENA_NEW(arena, SgClue, 2 * level->anchor_count);

    for (int step = 0; step < STEPS; step++) {
        int count = 0;

        for (int i = 0; i < level->anchor_count; i++) {
            if (vote(ballot, level->anchors[i], &fits[count]) > 0) {
                costs[count] = fits[count].cost;
                voters[count++] = level->anchors[i];
            }
        }
        if (count < LEAST_VOTERS || !sg_patches_are_spread(level, voters, count))
            return FALSE;

        const SgUsualFit usual = sg_usual_fit(level, costs, count);
        for (int i = 0; i < 2 * count; i++)
            clues[i] = sg_fit_clue(voters[i / 2], fits[i / 2], usual, i % 2);
        if (sg_homography_refine(&ballot->own->homography, level->gauge, clues, 2 * count) <
            SETTLED_PX)
            break;
    }
    return TRUE;
}

static float lean(const Ballot *ballot, const SgPatch *patch)
{
    const float own = fit_under(ballot, ballot->own, patch).cost;
    const float other = fit_under(ballot, ballot->whole, patch).cost;

    return own + other > 0 ? (other - own) / (other + own) : 0;
}

static void cast_votes(int first, int end, gpointer data)
{
    const Ballot *ballot = data;
    SgFit fit;

    for (int i = first; i < end; i++) {
        const SgPatch *patch = &ballot->level->patches[i];

        ballot->votes[i] = vote(ballot, patch, &fit);
        ballot->leanings[i] = ballot->votes[i] == 0 ? lean(ballot, patch) : 0;
    }
}

/* The smallest neighbourhood with a majority decides. FALSE if the voters are mingled. */
static gboolean count_votes(const SgRegion *region, const float *votes, SgArena *arena)
{
    const int count = region->columns * region->rows;
    float *sums = SG_ARENA_NEW(arena, float, count);
    int within[2] = {0};

    memset(region->votes, 0, count * sizeof *region->votes);
    for (int radius = 2; radius < MAX(region->columns, region->rows); radius += radius / 2) {
        memcpy(sums, votes, count * sizeof *sums);
        sg_sum_boxes(sums, region->columns, region->rows, 1, radius, radius, arena);
        for (int i = 0; i < count; i++) {
            if (region->votes[i] == 0 && fabsf(sums[i]) >= LEAST_MAJORITY)
                region->votes[i] = sums[i];
        }
    }
    for (int i = 0; i < count; i++)
        within[votes[i] > 0] += region->votes[i] > 0 && votes[i] != 0;
    return within[1] >= MAX(LEAST_VOTERS, LEAST_PURITY * within[0]);
}

static void apply_vetoes(const SgRegion *region, float *leanings, SgArena *arena)
{
    const int area = (2 * VETO_RADIUS + 1) * (2 * VETO_RADIUS + 1);

    sg_sum_boxes(leanings, region->columns, region->rows, 1, VETO_RADIUS, VETO_RADIUS, arena);
    for (int i = 0; i < region->columns * region->rows; i++) {
        if (leanings[i] < VETO_LEANING * (float)area)
            region->votes[i] = 0;
    }
}

gboolean sg_region_find(SgRegion *region, SgRegionKind kind, const SgTemplate *reference,
                        const SgCopies *frame, const SgWholeFit *whole, SgArena *arena)
{
    const SgPatchLevel *level = &reference->levels[0];
    const int count = level->columns * level->rows;
    const Ballot ballot = {level,
                           frame->levels[0],
                           whole,
                           &region->fit,
                           SG_ARENA_NEW(arena, float, count),
                           SG_ARENA_NEW(arena, float, count)};

    *region = (SgRegion){*whole, level->columns, level->rows, SG_ARENA_NEW(arena, float, count)};
    region->fit.homography = sg_homography_rigid(level->gauge, 0, (SgSpot){0, 0});
    if (kind == SG_REGION_SKY && !sg_search_moving_points(reference->copies.levels[0], ballot.frame,
                                                          level->gauge, &region->fit.homography))
        return FALSE;
    if (!refine(&ballot, arena))
        return FALSE;
    sg_share(count, VOTE_NANOSECONDS, cast_votes, (gpointer)&ballot);
    if (!count_votes(region, ballot.votes, arena))
        return FALSE;
    apply_vetoes(region, ballot.leanings, arena);
    return TRUE;
}

gboolean sg_region_contains(const SgRegion *region, int column, int row)
{
    return region->votes[CLAMP(row, 0, region->rows - 1) * region->columns +
                         CLAMP(column, 0, region->columns - 1)] > 0;
}
