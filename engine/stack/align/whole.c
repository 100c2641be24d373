#include "engine/stack/align/whole.h"

#include "base/share.h"
#include "engine/stack/align/search.h"

#include <math.h>

#define FIRST_STEPS 8 /* at most, at the level of the guess */
#define STEPS 3
#define SETTLED_PX 0.1
#define FIT_NANOSECONDS 400
#define POINT_LEVEL_PIXELS 500000

#define LEAST_CORRELATION 0.6F /* of patches that match */
#define LEAST_JUDGES 6         /* distinct patches, for a level to have a say */
#define LEAST_LEVEL_PATCHES 64 /* with fewer, the homography can make unrelated ones match */
#define RELATED_SHARE 0.35F    /* of the distinct patches; chance gives up to half of it */
#define CERTAIN_SHARE 0.8F
#define CLEARLY_LIKER 0.1F
#define MOST_GAIN 16.0F

typedef struct {
    const SgTemplate *reference;
    const SgCopies *frame;
    SgWholeFit fit;
    float agreement;   /* the best level's share of patches that match; negative if none can tell */
    gboolean is_local; /* the patches that match lie close together */
    int level;
    const SgPatch **matches;
    SgFit *fits; /* by anchor */
    float *numbers;
    SgClue *clues;
} Attempt;

SgFit sg_whole_fit_patch(const SgWholeFit *whole, SgGauge gauge, SgImage frame,
                         const SgPatch *patch)
{
    float values[SG_PATCH_AREA];

    sg_homography_sample(&whole->homography, gauge, frame, whole->gain,
                         (SgRect){patch->x, patch->y, SG_PATCH, SG_PATCH}, values, SG_PATCH);
    return sg_patch_fit(patch, values);
}

static void fit_anchors(int first, int end, gpointer data)
{
    const Attempt *attempt = data;
    const SgPatchLevel *level = &attempt->reference->levels[attempt->level];
    const SgImage frame = attempt->frame->levels[attempt->level];

    for (int i = first; i < end; i++)
        attempt->fits[i] =
            sg_whole_fit_patch(&attempt->fit, level->gauge, frame, level->anchors[i]);
}

/* Before the frame is aligned, only the patches' energies can be compared. Afterwards what they
 * have in common is a better guide, since noise and flicker add nothing to it. */
static void match_contrast(Attempt *attempt, const SgPatchLevel *level, gboolean is_aligned)
{
    gsize count = 0;

    for (int i = 0; i < level->anchor_count; i++) {
        const SgPatch *patch = level->anchors[i];
        const SgFit fit = attempt->fits[i];
        const float correlation = is_aligned ? sg_fit_correlation(patch, fit) : 1;

        if (sg_patch_is_distinct(level, patch) && fit.energy > 0 && correlation > LEAST_CORRELATION)
            attempt->numbers[count++] = sqrtf(patch->energy / fit.energy) / correlation;
    }
    if (count >= LEAST_JUDGES)
        attempt->fit.gain *= sg_quantile(attempt->numbers, count, 0.5F);
    attempt->fit.gain = CLAMP(attempt->fit.gain, 1 / MOST_GAIN, MOST_GAIN);
}

static double take_step(Attempt *attempt, const SgPatchLevel *level)
{
    gsize count = 0;
    int clue_count = 0;

    sg_share(level->anchor_count, FIT_NANOSECONDS, fit_anchors, attempt);
    for (int i = 0; i < level->anchor_count; i++) {
        if (attempt->fits[i].cost >= 0)
            attempt->numbers[count++] = attempt->fits[i].cost;
    }

    const SgUsualFit usual = sg_usual_fit(level, attempt->numbers, count);
    for (int i = 0; i < 2 * level->anchor_count; i++) {
        attempt->clues[clue_count] =
            sg_fit_clue(level->anchors[i / 2], attempt->fits[i / 2], usual, i % 2);
        clue_count += attempt->clues[clue_count].precision > 0;
    }
    return sg_homography_refine(&attempt->fit.homography, level->gauge, attempt->clues, clue_count);
}

/* Patches that the frame does not reach count half against it, or a sliver of overlap would do. */
static void judge(Attempt *attempt, const SgPatchLevel *level)
{
    float judges = 0;
    int matches = 0;

    if (level->columns * level->rows < LEAST_LEVEL_PATCHES)
        return;
    for (int i = 0; i < level->anchor_count; i++) {
        if (!sg_patch_is_distinct(level, level->anchors[i]))
            continue;
        judges += attempt->fits[i].cost >= 0 ? 1 : 0.5F;
        if (sg_fit_correlation(level->anchors[i], attempt->fits[i]) > LEAST_CORRELATION)
            attempt->matches[matches++] = level->anchors[i];
    }
    if (judges >= LEAST_JUDGES && (float)matches / judges > attempt->agreement) {
        attempt->agreement = (float)matches / judges;
        attempt->is_local = matches > 0 && !sg_patches_are_spread(level, attempt->matches, matches);
    }
}

static void follow_guess(Attempt *attempt, SgHomography guess, int first_level)
{
    attempt->fit = (SgWholeFit){guess, .gain = 1};
    attempt->agreement = -1;
    for (attempt->level = first_level; attempt->level >= 0; attempt->level--) {
        const SgPatchLevel *level = &attempt->reference->levels[attempt->level];

        if (attempt->level == first_level) {
            sg_share(level->anchor_count, FIT_NANOSECONDS, fit_anchors, attempt);
            match_contrast(attempt, level, FALSE);
        }
        for (int i = attempt->level == first_level ? FIRST_STEPS : STEPS; i > 0; i--) {
            if (take_step(attempt, level) < SETTLED_PX)
                break;
        }
        judge(attempt, level);
        if (attempt->level > 1) /* on the finer ones, a shake would pass for low contrast */
            match_contrast(attempt, level, TRUE);
    }
}

/* The mean correlation of all anchors, plain ones too, at a small level where noise hides little.
 */
static float measure_likeness(Attempt *attempt)
{
    const SgPatchLevel *levels = attempt->reference->levels;
    float sum = 0;

    attempt->level = attempt->frame->count - 1;
    while (attempt->level > 0 && levels[attempt->level].anchor_count < LEAST_LEVEL_PATCHES)
        attempt->level--;

    const SgPatchLevel *level = &levels[attempt->level];
    sg_share(level->anchor_count, FIT_NANOSECONDS, fit_anchors, attempt);
    for (int i = 0; i < level->anchor_count; i++)
        sum += sg_fit_correlation(level->anchors[i], attempt->fits[i]);
    return sum / (float)MAX(level->anchor_count, 1);
}

static void keep_better(Attempt *best, SgHomography guess, int first_level)
{
    Attempt other = *best;

    follow_guess(&other, guess, first_level);
    if (other.agreement <= best->agreement)
        return;
    /* A subject may have all the distinct patches, and still most of the picture moves otherwise.
     */
    if (other.is_local && measure_likeness(best) > measure_likeness(&other) + CLEARLY_LIKER)
        best->agreement = other.agreement;
    else
        *best = other;
}

SgWholeFit sg_align_whole(const SgTemplate *reference, const SgCopies *frame, SgArena *arena)
{
    const SgImage *images = reference->copies.levels;
    const SgPatchLevel *levels = reference->levels;
    const int top = frame->count - 1,
              fine = top > 0 && sg_image_area(images[0]) > POINT_LEVEL_PIXELS;
    const SgHomography still = sg_homography_rigid(levels[0].gauge, 0, (SgSpot){0, 0});
    guint8 *mark = arena->next;
    SgHomography guess = still;
    int most = 0;

    for (int i = 0; i <= top; i++)
        most = MAX(most, levels[i].anchor_count);
    Attempt best = {reference, frame, .fits = SG_ARENA_NEW(arena, SgFit, most)};
    best.numbers = SG_ARENA_NEW(arena, float, most);
    best.matches = SG_ARENA_NEW(arena, const SgPatch *, most);
    best.clues = SG_ARENA_NEW(arena, SgClue, 2 * most);

    const gboolean has_shift =
        sg_search_shift(images[top], frame->levels[top], levels[top].gauge, arena, &guess);
    follow_guess(&best, guess, top);
    if (best.agreement < CERTAIN_SHARE &&
        sg_search_points(images[fine], frame->levels[fine], levels[fine].gauge, &guess))
        keep_better(&best, guess, MIN(fine + 1, top));
    if (best.agreement < RELATED_SHARE && has_shift)
        keep_better(&best, still, top);
    arena->next = mark;

    best.fit.is_doubtful = best.agreement < 0;
    best.fit.is_related = best.fit.is_doubtful || best.agreement >= RELATED_SHARE;
    return best.fit;
}
