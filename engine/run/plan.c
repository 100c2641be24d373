/* For BM3D and NLM, each scale is denoised by itself, and the coarser result then replaces the
 * finer one's lowest frequencies, as in Facciolo, Pierazzo and Morel 2017. Patches cannot see noise
 * that is coarser than they are; at half the size they can. */
#include "engine/run/plan.h"

#include "base/allocate.h"
#include "engine/noise/caution.h"
#include "stages/plane-math.h"

/* The coarser result's share in those frequencies. A mean of the two beats either. */
#define COARSE_LUMA_SHARE 0.7F
#define COARSE_CHROMA_SHARE 0.87F

static SgPlanKey key_of(const SgJob *job, SgPrecision precision)
{
    const SgSettings *settings = job->settings;

    return (SgPlanKey){.method = settings->method,
                       .quality = settings->quality,
                       .precision = precision,
                       .luminance = (float)settings->luminance / 100,
                       .color = (float)settings->color / 100,
                       .grain = job->writes_changes ? 1 : (float)settings->grain / 100,
                       .width = job->layer->width,
                       .height = job->layer->height,
                       .format = job->layer->format,
                       .writes_changes = job->writes_changes,
                       .profile = *job->profile};
}

gboolean sg_plan_fits(const SgPlan *plan, const SgJob *job, SgPrecision precision)
{
    SgPlanKey key = key_of(job, precision);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): other bits only cost a new plan
    return memcmp(&plan->key, &key, sizeof key) == 0;
}

SgPlan *sg_plan_new(const SgJob *job, SgPrecision precision, GError **error)
{
    g_autoptr(SgPlan) plan = g_new0(SgPlan, 1);
    const SgPlanKey *key = &plan->key;
    const SgProfile *profile = job->profile;
    const SgMethod *method = sg_method_get(job->settings->method);

    plan->key = key_of(job, precision);
    plan->method = method;
    plan->format = key->format;
    plan->output_format = key->writes_changes ? sg_change_format(key->format) : key->format;
    plan->profile = method->uses_patches ? sg_cautious_profile(profile) : *profile;
    plan->scale_count = method->uses_patches ? SG_MAX_SCALES : 1;

    for (int s = 0; s < plan->scale_count; s++) {
        plan->scales[s] = (SgScale){
            .index = s,
            .layer = sg_rect_divide((SgRect){0, 0, key->width, key->height}, 1 << s),
            .method = key->method,
            .quality = key->quality,
            .precision = precision,
            .profile = &plan->profile,
            .levels =
                method->uses_patches ? sg_cautious_levels(&plan->profile, s) : profile->levels,
            .strength = {key->luminance, key->color, key->color},
            .tables = plan->table_bytes,
        };
        plan->table_bytes += sg_memory_align(method->table_bytes(&plan->scales[s]));
    }
    plan->tables = sg_allocate(plan->table_bytes, error);
    if (!plan->tables)
        return NULL;
    memset(plan->tables, 0, plan->table_bytes);
    for (int s = 0; s < plan->scale_count; s++)
        method->fill_tables(&plan->scales[s], plan->tables + plan->scales[s].tables);
    return g_steal_pointer(&plan);
}

void sg_plan_free(SgPlan *plan)
{
    g_free(plan->tables);
    g_free(plan);
}

static SgRect grow_inside(const SgScale *scale, SgRect rect, int margin)
{
    return sg_rect_intersect(sg_rect_grow(rect, margin), scale->layer);
}

/* What halving reads at `scale` to give `coarse`. */
static SgRect shrink_source(const SgScale *scale, SgRect coarse)
{
    return grow_inside(scale, sg_rect_multiply(coarse, 2), SG_SHRINK_TAPS / 2 - 1);
}

typedef struct {
    SgRect wanted;   /* the finished pixels that the finer scale, or packing, asks for */
    SgRect denoised; /* those, and what is halved to compare with the coarser scale */
    SgRect noisy;
} ScaleRects;

static void find_rects(const SgPlan *plan, SgRect tile, ScaleRects rects[SG_MAX_SCALES])
{
    const int last = plan->scale_count - 1;

    rects[0].wanted =
        grow_inside(&plan->scales[0], tile, plan->key.grain > 0 ? SG_GRAIN_RADIUS : 0);
    for (int s = 1; s <= last; s++)
        rects[s].wanted =
            grow_inside(&plan->scales[s], sg_rect_divide(rects[s - 1].wanted, 2), SG_GROW_RADIUS);

    for (int s = last; s >= 0; s--) {
        const SgScale *scale = &plan->scales[s];
        rects[s].denoised = s < last ? shrink_source(scale, rects[s + 1].wanted) : rects[s].wanted;
        rects[s].noisy =
            sg_rect_intersect(plan->method->input_rect(scale, rects[s].denoised), scale->layer);
        if (s < last)
            rects[s].noisy =
                sg_rect_bounding(rects[s].noisy, shrink_source(scale, rects[s + 1].noisy));
    }
}

SgRect sg_plan_input_rect(const SgPlan *plan, SgRect tile)
{
    ScaleRects rects[SG_MAX_SCALES];
    find_rects(plan, tile, rects);
    return grow_inside(&plan->scales[0], rects[0].noisy, SG_FILL_RADIUS);
}

void sg_plan_record(const SgPlan *plan, SgProgram *program, SgRect tile, SgOffset input,
                    SgOffset output)
{
    SgPixels pixels = {input, sg_plan_input_rect(plan, tile), plan->format};
    ScaleRects rects[SG_MAX_SCALES];
    SgPlanes noisy[SG_MAX_SCALES] = {0}, denoised[SG_MAX_SCALES] = {0};

    find_rects(plan, tile, rects);
    for (int s = 0; s < plan->scale_count; s++) {
        const SgScale *scale = &plan->scales[s];
        noisy[s] = sg_program_new_planes(program, rects[s].noisy, plan->format.colors);
        denoised[s] = sg_program_new_planes(program, rects[s].denoised, plan->format.colors);
        if (s == 0)
            sg_program_add(
                program, (SgCommand){SG_STAGE_UNPACK, noisy[0].rect, .unpack = {pixels, noisy[0]}});
        else
            sg_program_add(program, (SgCommand){SG_STAGE_SHRINK, noisy[s].rect,
                                                .shrink = {noisy[s - 1], noisy[s], FALSE}});
        gsize mark = program->used;
        plan->method->record(program, scale, plan->tables + scale->tables, noisy[s], denoised[s]);
        program->used = mark;
    }
    for (int s = plan->scale_count - 1; s > 0; s--) {
        SgShrinkArgs difference = {denoised[s - 1], denoised[s], TRUE};
        SgGrowArgs correction = {denoised[s],
                                 denoised[s - 1],
                                 {COARSE_LUMA_SHARE, COARSE_CHROMA_SHARE, COARSE_CHROMA_SHARE}};
        sg_program_add(program,
                       (SgCommand){SG_STAGE_SHRINK, rects[s].wanted, .shrink = difference});
        sg_program_add(program,
                       (SgCommand){SG_STAGE_GROW, rects[s - 1].wanted, .grow = correction});
    }
    SgPackArgs pack = {pixels,          {output, tile, plan->output_format},
                       noisy[0],        denoised[0],
                       plan->key.grain, plan->key.writes_changes};
    sg_program_add(program, (SgCommand){SG_STAGE_PACK, tile, .pack = pack});
}
