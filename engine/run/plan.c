/* For BM3D and NLM, each scale is denoised by itself, and the coarser result then replaces the
 * finer one's lowest frequencies, as in Facciolo, Pierazzo and Morel 2017. Patches cannot see noise
 * that is coarser than they are; at half the size they can. */
#include "engine/run/plan.h"

#include "base/allocate.h"
#include "engine/noise/caution.h"
#include "engine/noise/quiet-color.h"
#include "stages/plane-math.h"

/* The coarser result's share in those frequencies. A mean of the two beats either. Tuned
 * for PSNR on the sets of bench/run. */
#define COARSE_LUMA_SHARE 0.7F
#define COARSE_CHROMA_SHARE 0.87F

/* Within this many pixels, every method's grids come to their worst phase. */
#define GRID_PERIOD_PX 240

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
    SgRect wanted;   /* the finished pixels that the finer scale, or the sliders, ask for */
    SgRect denoised; /* those, and what is halved to compare with the coarser scale */
    SgRect noisy;
} ScaleRects;

/* What packing reads. */
static SgRect packed_rect(const SgPlan *plan, SgRect tile)
{
    return grow_inside(&plan->scales[0], tile, plan->grain > 0 ? SG_GRAIN_RADIUS : 0);
}

/* What the sliders read of a run. */
static SgRect run_rect(const SgPlan *plan, SgRect tile)
{
    return sg_sliders_source(&plan->sliders, plan->scales[0].layer, packed_rect(plan, tile));
}

static void find_rects(const SgPlan *plan, SgRect tile, ScaleRects rects[SG_MAX_SCALES])
{
    const int last = plan->scale_count - 1;

    rects[0].wanted = grow_inside(&plan->scales[0], run_rect(plan, tile),
                                  plan->spares_colors ? SG_SPARE_RADIUS : 0);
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

static SgRect input_rect(const SgTileTask *task, G_GNUC_UNUSED int input, SgRect tile)
{
    const SgPlan *plan = (const SgPlan *)task;
    ScaleRects rects[SG_MAX_SCALES];
    find_rects(plan, tile, rects);
    return grow_inside(&plan->scales[0], rects[0].noisy, SG_FILL_RADIUS);
}

/* One tile's commands in the making. */
typedef struct {
    const SgPlan *plan;
    SgProgram *program;
    ScaleRects rects[SG_MAX_SCALES];
    SgRect run_rect;
    SgPlanes noisy[SG_MAX_SCALES];
} Recording;

static void record_pyramid(Recording *tile, SgPixels pixels)
{
    SgPlanes *noisy = tile->noisy;

    for (int s = 0; s < tile->plan->scale_count; s++)
        noisy[s] = sg_program_new_planes(tile->program, tile->rects[s].noisy, pixels.format.colors);
    sg_program_add(tile->program,
                   (SgCommand){SG_STAGE_UNPACK, noisy[0].rect, .unpack = {pixels, noisy[0]}});
    for (int s = 1; s < tile->plan->scale_count; s++)
        sg_program_add(tile->program, (SgCommand){SG_STAGE_SHRINK, noisy[s].rect,
                                                  .shrink = {noisy[s - 1], noisy[s], FALSE}});
}

static SgPlanes record_sparing(const Recording *tile, SgPlanes denoised)
{
    SgSpareArgs args = {.noisy = tile->noisy[0],
                        .denoised = denoised,
                        .output =
                            sg_program_new_planes(tile->program, tile->run_rect, SG_MAX_COLORS)};

    memcpy(args.shares, tile->plan->profile.color_shares, sizeof args.shares);
    sg_program_add(tile->program, (SgCommand){SG_STAGE_SPARE, tile->run_rect, .spare = args});
    return args.output;
}

/* Denoises the first `channels` from the scale `first` on, and returns that scale's planes. */
static SgPlanes record_run(gconstpointer recording, const SgStrength *strength, int channels,
                           int first)
{
    const Recording *tile = recording;
    const SgPlan *plan = tile->plan;
    const ScaleRects *rects = tile->rects;
    const int last = first > 0 || plan->method->uses_patches ? plan->scale_count - 1 : 0;
    /* A run at half the size is there to remove blotches, so it takes all of the coarser result. */
    const float luma_share = first > 0 ? 1 : COARSE_LUMA_SHARE;
    const float chroma_share = first > 0 ? 1 : COARSE_CHROMA_SHARE;
    SgProgram *program = tile->program;
    SgPlanes denoised[SG_MAX_SCALES] = {0};

    for (int s = first; s <= last; s++) {
        SgScale scale = plan->scales[s];

        scale.strength = *strength;
        denoised[s] = sg_program_new_planes(program, rects[s].denoised, channels);
        gsize mark = program->used;
        plan->method->record(program, &scale, plan->task.tables + scale.tables,
                             sg_planes_take(tile->noisy[s], 0, channels), denoised[s]);
        program->used = mark;
    }
    for (int s = last; s > first; s--) {
        SgShrinkArgs difference = {denoised[s - 1], denoised[s], TRUE};
        SgGrowArgs correction = {
            denoised[s], denoised[s - 1], {luma_share, chroma_share, chroma_share}};
        sg_program_add(program,
                       (SgCommand){SG_STAGE_SHRINK, rects[s].wanted, .shrink = difference});
        sg_program_add(program,
                       (SgCommand){SG_STAGE_GROW, rects[s - 1].wanted, .grow = correction});
    }
    return plan->spares_colors && first == 0 ? record_sparing(tile, denoised[0]) : denoised[first];
}

static void record(const SgTileTask *task, SgProgram *program, const SgPixels *inputs,
                   SgPixels output)
{
    const SgPlan *plan = (const SgPlan *)task;
    Recording tile = {.plan = plan, .program = program, .run_rect = run_rect(plan, output.rect)};

    find_rects(plan, output.rect, tile.rects);
    record_pyramid(&tile, inputs[0]);

    const SgRuns runs = {.program = program,
                         .layer = plan->scales[0].layer,
                         .noisy = {tile.noisy[0], tile.noisy[1]},
                         .can_skip_chroma = plan->method->uses_patches && !plan->spares_colors,
                         .record = record_run,
                         .data = &tile};
    SgPackArgs pack = {.input = inputs[0],
                       .output = output,
                       .noisy = tile.noisy[0],
                       .denoised =
                           sg_sliders_record(&plan->sliders, &runs, packed_rect(plan, output.rect)),
                       .grain = plan->grain,
                       .writes_changes = plan->writes_changes};
    sg_program_add(program, (SgCommand){SG_STAGE_PACK, output.rect, .pack = pack});
}

/* All that needs no noise, which is enough for input_rect(). */
static void lay_out(SgPlan *plan, const SgSettings *settings, SgRect layer)
{
    plan->method = sg_method_get(settings->method);
    plan->sliders = sg_sliders_from(settings, plan->measured.is_linear);
    plan->grain = plan->writes_changes ? 1 : (float)settings->grain / 100;
    plan->scale_count = plan->method->uses_patches || plan->sliders.coarse > 1 ? SG_MAX_SCALES : 1;
    for (int s = 0; s < plan->scale_count; s++)
        plan->scales[s] = (SgScale){.index = s,
                                    .layer = sg_rect_divide(layer, 1 << s),
                                    .method = settings->method,
                                    .quality = settings->quality,
                                    .profile = &plan->profile};
}

int sg_halo_px(const SgSettings *settings)
{
    const int middle = 1 << 12;
    SgPlan plan = {.spares_colors = TRUE};
    int halo = 0;

    lay_out(&plan, settings, (SgRect){0, 0, 2 * middle, 2 * middle});
    for (int x = middle; x < middle + GRID_PERIOD_PX; x++) {
        SgRect read = input_rect(&plan.task, 0, (SgRect){x, x, 1, 1});
        halo = MAX(halo, MAX(x - read.x, sg_rect_right(read) - 1 - x));
    }
    return halo;
}

static char *key_of(const SgJob *job, const SgNetworkFormat *format)
{
    const SgLayer *layer = job->layer;
    g_autofree char *settings = sg_settings_key(
        job->settings, SG_DECIDES_CHANGES | (job->writes_changes ? 0 : SG_DECIDES_PACKING));

    return g_strdup_printf("%s%d %p %d %d %d %d", settings, job->writes_changes,
                           (const void *)format, layer->width, layer->height, layer->format.type,
                           layer->format.has_alpha);
}

/* The profile stands for the rest of the layer's format. */
gboolean sg_plan_fits(const SgPlan *plan, const SgJob *job, const SgNetworkFormat *format)
{
    g_autofree char *key = key_of(job, format);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): other bits only cost a new plan
    return memcmp(&plan->measured, job->profile, sizeof(SgProfile)) == 0 &&
           g_str_equal(plan->key, key);
}

SgPlan *sg_plan_new(const SgJob *job, const SgNetworkFormat *format, GError **error)
{
    g_autoptr(SgPlan) plan = g_new0(SgPlan, 1);
    const SgLayer *layer = job->layer;
    SgTileTask *task = &plan->task;

    task->output_format = job->writes_changes ? sg_change_format(layer->format) : layer->format;
    task->input_rect = input_rect;
    task->record = record;
    plan->key = key_of(job, format);
    plan->measured = *job->profile;
    plan->writes_changes = job->writes_changes;
    lay_out(plan, job->settings, (SgRect){0, 0, layer->width, layer->height});

    const SgMethod *method = plan->method;
    plan->profile = method->uses_patches ? sg_cautious_profile(job->profile) : *job->profile;
    plan->spares_colors = sg_has_quiet_color(job->profile);

    const SgGains *gains = &plan->profile.gains;
    task->table_bytes = sg_memory_align(sg_gains_table_bytes(gains)); /* they come first */
    for (SgScale *scale = plan->scales; scale < plan->scales + plan->scale_count; scale++) {
        scale->network_format = format;
        scale->levels = method->uses_patches || scale->index > 0
                            ? sg_cautious_levels(&plan->profile, scale->index)
                            : plan->profile.levels;
        scale->gains = sg_gains_map(gains, 0, scale->index);
        scale->highest_gain = sg_gains_highest(gains);
        scale->tables = task->table_bytes;
        task->table_bytes += sg_memory_align(method->prepare(scale));
    }
    task->tables = sg_allocate(task->table_bytes, error);
    if (!task->tables)
        return NULL;
    memset(task->tables, 0, task->table_bytes);
    sg_gains_fill_table(gains, (float *)task->tables);
    for (int s = 0; s < plan->scale_count; s++)
        method->fill_tables(&plan->scales[s], task->tables + plan->scales[s].tables);
    return g_steal_pointer(&plan);
}

void sg_plan_free(SgPlan *plan)
{
    for (int s = 0; s < plan->scale_count; s++)
        g_free(plan->scales[s].prepared);
    g_free(plan->task.tables);
    g_free(plan->key);
    g_free(plan);
}
