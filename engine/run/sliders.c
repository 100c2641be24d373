/* The amount at a place is the product of the sliders that reach it. Up to 1, it fades the change.
 * Above, it raises the noise that the method assumes. */
#include "engine/run/sliders.h"

#include "engine/settings/strength.h"
#include "stages/plane-math.h"

/* What a method leaves adds to the faded noise in squares, so a straight fade seems to act early:
 * in a real night sky, half the change removed 59% of what all of it did. This evens that out. */
#define FADE_BEND 0.15F

/* A run at half the size differs from the usual one at any strength. So it comes in over this much
 * of `coarse`, and the slider has no jump. */
#define HALVED_RUN_ONSET 0.5F

#define TONE_POINTS (SG_MAX_LEVEL_POINTS - 1) /* odd, so that one lies on the middle tone */
#define MAX_RUNS 4                            /* luma and chroma, each fine and coarse */

SgSliders sg_sliders_from(const SgSettings *settings, gboolean is_linear)
{
    SgSliders sliders = {
        .amounts = {(float)settings->luminance / 100, (float)settings->color / 100},
        .tones = {.count = 1, .deviation = {{1}}},
        .coarse = (float)settings->coarse / 100,
        .sharpen = (float)settings->sharpen / 100};

    if (settings->shadows != 100 || settings->highlights != 100) {
        sliders.tones.count = TONE_POINTS;
        for (int i = 0; i < TONE_POINTS; i++) {
            const double tone =
                SG_SHADOW_TONE + (SG_HIGHLIGHT_TONE - SG_SHADOW_TONE) * i / (TONE_POINTS - 1);
            sliders.tones.brightness[i] = (float)sg_tone_to_brightness(tone, is_linear);
            sliders.tones.deviation[0][i] = (float)sg_strength_for_tone(settings, tone);
        }
    }
    return sliders;
}

/* The low frequencies of `rect`, at half the size. */
static SgRect coarse_rect(SgRect layer, SgRect rect)
{
    return sg_rect_intersect(sg_rect_grow(sg_rect_divide(rect, 2), SG_GROW_RADIUS),
                             sg_rect_divide(layer, 2));
}

static SgRect faded_rect(const SgSliders *sliders, SgRect layer, SgRect rect)
{
    if (sliders->coarse == 1)
        return rect;
    return sg_rect_intersect(
        sg_rect_grow(sg_rect_multiply(coarse_rect(layer, rect), 2), SG_SHRINK_TAPS / 2 - 1), layer);
}

SgRect sg_sliders_source(const SgSliders *sliders, SgRect layer, SgRect rect)
{
    return sg_rect_intersect(sg_rect_grow(faded_rect(sliders, layer, rect),
                                          sliders->sharpen > 0 ? SG_SHARPEN_RADIUS : 0),
                             layer);
}

static gboolean needs_strength(const SgSliders *sliders, float amount)
{
    for (int i = 0; i < sliders->tones.count; i++) {
        if (amount * sliders->tones.deviation[0][i] > 1)
            return TRUE;
    }
    return FALSE;
}

static SgStrength strength_for(const SgSliders *sliders, float amount)
{
    SgStrength strength = {.factor = 1};

    if (sliders->tones.count == 1) {
        strength.factor = MAX(amount, 1);
    } else if (needs_strength(sliders, amount)) {
        strength.by_tone = sliders->tones;
        for (int i = 0; i < strength.by_tone.count; i++)
            strength.by_tone.deviation[0][i] = MAX(amount * sliders->tones.deviation[0][i], 1);
    }
    return strength;
}

static SgLevels shares_for(const SgSliders *sliders, float amount)
{
    SgLevels shares = sliders->tones;

    for (int i = 0; i < shares.count; i++) {
        const float wanted = MIN(amount * shares.deviation[0][i], 1);
        shares.deviation[0][i] = wanted * (1 - FADE_BEND * (1 - wanted));
    }
    return shares;
}

typedef struct {
    const SgSliders *sliders;
    const SgRuns *runs;
    int count;
    struct {
        float amount; /* 0 for all that need no strength */
        int scale;
        SgPlanes result;
    } recorded[MAX_RUNS];
} Finishing;

/* A method's luma and chroma each depend on the other's level, so each strength gets a run of its
 * own. */
static SgPlanes run_for(Finishing *finishing, float amount, gboolean is_chroma, int scale)
{
    const SgSliders *sliders = finishing->sliders;
    const SgRuns *runs = finishing->runs;
    const float key = needs_strength(sliders, amount) ? amount : 0;
    const int channels = !is_chroma && runs->can_skip_chroma ? 1 : runs->noisy[0].channels;

    if (amount == 0 && (is_chroma || sliders->sharpen == 0 || scale > 0))
        return runs->noisy[scale];
    for (int i = 0; i < finishing->count; i++) {
        if (finishing->recorded[i].amount == key && finishing->recorded[i].scale == scale &&
            finishing->recorded[i].result.channels >= channels)
            return finishing->recorded[i].result;
    }

    const SgStrength strength = strength_for(sliders, amount);
    finishing->recorded[finishing->count].amount = key;
    finishing->recorded[finishing->count].scale = scale;
    return finishing->recorded[finishing->count++].result =
               runs->record(runs->data, &strength, channels, scale);
}

static SgPlanes record_faded(Finishing *finishing, float factor, SgRect rect, int scale)
{
    const SgSliders *sliders = finishing->sliders;
    const SgRuns *runs = finishing->runs;
    const SgPlanes output = sg_program_new_planes(runs->program, rect, runs->noisy[0].channels);

    /* Chroma comes first, since its run may serve the luma too. */
    for (int is_chroma = output.channels > 1; is_chroma >= 0; is_chroma--) {
        const float amount = factor * sliders->amounts[is_chroma];
        const SgFadeArgs args = {.noisy = runs->noisy[scale],
                                 .denoised = run_for(finishing, amount, is_chroma, scale),
                                 .output = output,
                                 .is_chroma = is_chroma,
                                 .shares = shares_for(sliders, amount),
                                 .sharpen = is_chroma || scale > 0 ? 0 : sliders->sharpen};
        sg_program_add(runs->program, (SgCommand){SG_STAGE_FADE, rect, .fade = args});
    }
    return output;
}

/* The picture at half the size, with the amount that is asked for the blotches. Below 1, the run
 * that is there will do. Above, a network would not see far enough at full size. */
static SgPlanes record_halved(Finishing *finishing, SgRect faded, SgRect low)
{
    const float coarse = finishing->sliders->coarse;
    SgProgram *program = finishing->runs->program;

    if (coarse > 1)
        return record_faded(finishing, coarse, low, 1);

    const SgPlanes whole = record_faded(finishing, coarse, faded, 0);
    const SgPlanes halved = sg_program_new_planes(program, low, whole.channels);
    sg_program_add(program, (SgCommand){SG_STAGE_SHRINK, low, .shrink = {whole, halved, FALSE}});
    return halved;
}

/* Gives `fine` its low frequencies from that picture. */
static void record_blotches(Finishing *finishing, SgPlanes fine, SgRect rect)
{
    const SgRuns *runs = finishing->runs;
    const SgPlanes low = record_halved(finishing, fine.rect, coarse_rect(runs->layer, rect));
    const float excess = finishing->sliders->coarse - 1;
    const float gain = excess > 0 ? MIN(excess / HALVED_RUN_ONSET, 1) : 1;

    sg_program_add(runs->program,
                   (SgCommand){SG_STAGE_SHRINK, low.rect, .shrink = {fine, low, TRUE}});
    sg_program_add(runs->program,
                   (SgCommand){SG_STAGE_GROW, rect, .grow = {low, fine, {gain, gain, gain}}});
}

static gboolean takes_one_run_as_it_is(const SgSliders *sliders, int colors)
{
    return sliders->amounts[0] >= 1 &&
           (colors == 1 || sliders->amounts[1] == sliders->amounts[0]) &&
           sliders->tones.count == 1 && sliders->coarse == 1 && sliders->sharpen == 0;
}

SgPlanes sg_sliders_record(const SgSliders *sliders, const SgRuns *runs, SgRect rect)
{
    Finishing finishing = {.sliders = sliders, .runs = runs};
    const int colors = runs->noisy[0].channels;

    if (takes_one_run_as_it_is(sliders, colors))
        return run_for(&finishing, sliders->amounts[0], colors > 1, 0);

    const SgPlanes fine = record_faded(&finishing, 1, faded_rect(sliders, runs->layer, rect), 0);
    if (sliders->coarse != 1)
        record_blotches(&finishing, fine, rect);
    return fine;
}
