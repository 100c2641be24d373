#include "ui/preview/preview.h"

#include "engine/engine.h"
#include "ui/preview/order.h"
#include "ui/preview/pace.h"

#include <string.h>

#define QUALITY_COUNT (SG_QUALITY_BEST + 1)
#define CELL_OVERHEAD_BYTES 256 /* most of a cell that is shrunk to a few pixels */

/* All that the worker's thread touches. Between a task's start and its end, only it does. */
typedef struct {
    SgDevice *device;
    SgArea area;
    SgRegionJob region;
    SgProfile profile;
    SgDeviceStatus status;
    GArray *devices;
    GError *error;
} Desk;

struct SgPreview {
    const SgSubject *subject;
    SgPreviewListener listener;
    SgPreviewState state;
    SgCache *cache;
    SgWorker *worker;
    Desk desk;
    gboolean is_ending;

    SgSettings settings;
    SgProfile given, measured, localized; /* the last is the first, fitted to this layer */
    gboolean needs_new_device;
    guint device_count; /* 0 before the first settings */
    SgVersion wanted[SG_METHOD_COUNT], finished[SG_METHOD_COUNT];
    SgPace paces[SG_METHOD_COUNT][QUALITY_COUNT];

    SgRect cells_on_view, area_to_measure;
    int level;
    gboolean has_all_methods, has_area;

    /* The region that is being computed, if any. */
    SgRect running_place;
    SgMethodId running_method;
    SgRecipe running_recipe, reused_recipe;
    int running_level;
};

static void advance(SgPreview *preview);

static const SgCell *keep_cell(SgPreview *preview, SgCell *cell)
{
    sg_cache_add(preview->cache, cell->key, cell, cell->bytes + CELL_OVERHEAD_BYTES);
    return cell;
}

/* Changes that are there at a finer level are shrunk. */
static const SgCell *find_cell(SgPreview *preview, SgCellKey key)
{
    const SgCell *cell = sg_cache_find(preview->cache, key);

    for (SgCellKey finer = key; !cell && key.recipe != SG_RECIPE_ORIGINAL && finer.level-- > 0;)
        cell = sg_cache_find(preview->cache, finer);
    return cell && cell->key.level < key.level
               ? keep_cell(preview, sg_cell_shrink_changes(cell, key.level))
               : cell;
}

static SgRecipe make_recipe(const SgPreview *preview, const char *noise, const SgSettings *settings)
{
    g_autofree char *key = sg_settings_key(settings, SG_DECIDES_CHANGES);
    g_autofree char *text =
        g_strdup_printf("stillgrain %u %s %s", preview->device_count, noise, key);
    return g_quark_from_string(text);
}

static void update_recipes(SgPreview *preview)
{
    SgSettings settings = preview->settings;
    const SgProfile *profile = preview->state.profile;
    g_autofree char *noise =
        profile
            ? g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)profile, sizeof *profile)
            : g_strdup("");

    for (settings.method = 0; settings.method < SG_METHOD_COUNT; settings.method++) {
        SgSettings rest = settings;

        rest.luminance = rest.color = 0;
        preview->wanted[settings.method] =
            (SgVersion){make_recipe(preview, noise, &settings), make_recipe(preview, noise, &rest),
                        settings.luminance, settings.color};
    }
}

/* Another device rounds differently, so what the last one made is no longer the result. */
static void forget_device(SgPreview *preview)
{
    preview->state.device = (SgDeviceStatus){0};
    memset(preview->paces, 0, sizeof preview->paces);
    preview->device_count++;
}

static void run_measuring(SgWorker *worker, gpointer data)
{
    Desk *desk = &((SgPreview *)data)->desk;
    g_auto(SgSettings) automatic;

    sg_settings_init(&automatic);
    sg_profile_obtain(&desk->profile, &automatic, sg_worker_get_layer(worker), &desk->error);
}

static void run_area(SgWorker *worker, gpointer data)
{
    Desk *desk = &((SgPreview *)data)->desk;
    sg_noise_measure_area(&desk->area, sg_worker_get_layer(worker), &desk->error);
}

static void ask_device(Desk *desk)
{
    sg_device_get_status(desk->device, &desk->status, desk->error ? NULL : &desk->error);
}

static void run_starting(G_GNUC_UNUSED SgWorker *worker, gpointer data)
{
    Desk *desk = &((SgPreview *)data)->desk;

    ask_device(desk);
    desk->devices = sg_device_list(NULL);
}

static void run_region(SgWorker *worker, gpointer data)
{
    Desk *desk = &((SgPreview *)data)->desk;

    sg_region_job_run(&desk->region, worker, desk->device, &desk->error);
    ask_device(desk);
}

/* Every task ends here. */
static void end_task(gboolean is_cancelled, gpointer data)
{
    SgPreview *preview = data;
    Desk *desk = &preview->desk;

    if (!is_cancelled && !preview->state.error)
        preview->state.error = g_steal_pointer(&desk->error);
    g_clear_error(&desk->error);
    if (desk->status.name && !preview->needs_new_device) {
        if (preview->state.device.is_gpu && !desk->status.is_gpu)
            forget_device(preview);
        preview->state.device = desk->status;
    }
    desk->status = (SgDeviceStatus){0};
    if (preview->is_ending)
        return;
    advance(preview);
    preview->listener.on_change(preview->listener.user_data);
}

static void end_measuring(gboolean is_cancelled, gpointer data)
{
    SgPreview *preview = data;

    preview->state.measured = is_cancelled || preview->desk.error ? NULL : &preview->measured;
    preview->measured = preview->desk.profile;
    end_task(is_cancelled, preview);
}

static void end_area(gboolean is_cancelled, gpointer data)
{
    SgPreview *preview = data;
    g_autoptr(GError) error = g_steal_pointer(&preview->desk.error);
    SgArea area = preview->desk.area;

    end_task(is_cancelled, preview);
    if (!is_cancelled)
        preview->listener.on_area(error ? NULL : &area, error, preview->listener.user_data);
}

static void end_starting(gboolean is_cancelled, gpointer data)
{
    SgPreview *preview = data;

    g_clear_pointer(&preview->state.devices, g_array_unref);
    preview->state.devices = g_steal_pointer(&preview->desk.devices);
    end_task(is_cancelled || preview->needs_new_device, preview);
}

/* Gives the cell up if what it was to reuse has left the cache. */
static void finish_cell(SgPreview *preview, SgReuse reuse, SgCell *cell)
{
    if (reuse) {
        SgCellKey key = cell->key;

        key.recipe = preview->reused_recipe;
        const SgCell *finished = find_cell(preview, key);
        if (!finished) {
            sg_cell_free(cell);
            return;
        }
        sg_reuse_complete_cell(reuse, finished, cell);
    }
    keep_cell(preview, cell);
}

static void end_region(gboolean is_cancelled, gpointer data)
{
    SgPreview *preview = data;
    SgRegionJob *job = &preview->desk.region;

    if (!is_cancelled && job->cells) {
        while (job->cells->len > 0)
            finish_cell(preview, job->reuse,
                        g_ptr_array_steal_index(job->cells, job->cells->len - 1));
        sg_pace_learn(&preview->paces[job->settings.method][job->settings.quality], job);
        preview->state.finished_jobs++;
    }
    sg_region_job_clear(job);
    preview->running_place = (SgRect){0};
    end_task(is_cancelled, preview);
}

static SgReuse find_reuse(SgPreview *preview, SgMethodId method, SgRect place)
{
    SgReuse reuse = sg_reuse_between(&preview->finished[method], &preview->wanted[method]);

    if (preview->subject->layer->format.colors == 1)
        return SG_REUSE_NOTHING;
    preview->reused_recipe = preview->finished[method].recipe;
    for (int i = 0; reuse && i < place.width * place.height; i++) {
        SgCellKey key = {preview->reused_recipe, preview->level, place.x + i % place.width,
                         place.y + i / place.width};
        if (!find_cell(preview, key))
            reuse = SG_REUSE_NOTHING;
    }
    return reuse;
}

static void start_region(SgPreview *preview, SgMethodId method, SgRect place)
{
    SgRegionJob *job = &preview->desk.region;

    *job = (SgRegionJob){.profile = *preview->state.profile,
                         .merged = preview->subject->merged,
                         .recipe = preview->running_recipe = preview->wanted[method].recipe,
                         .place = preview->running_place = place,
                         .level = preview->running_level = preview->level,
                         .reuse = find_reuse(preview, method, place)};
    sg_settings_copy(&job->settings, &preview->settings, SG_EVERYWHERE);
    sg_reuse_trim_settings(job->reuse, &job->settings);
    job->settings.method = preview->running_method = method;
    sg_worker_start(preview->worker, (SgTask){run_region, end_region, preview});
}

static gboolean is_on_view(const SgPreview *preview, SgMethodId method)
{
    return preview->has_all_methods || (int)method == preview->settings.method;
}

/* Returns how many of the method's cells are missing, and starts on them if it may. */
static gsize work_on_method(SgPreview *preview, SgMethodId method, gboolean may_start)
{
    const SgRect view = preview->cells_on_view;
    g_autofree guint8 *is_missing = g_malloc(sg_rect_area(view));
    gsize missing = 0;

    for (gsize i = 0; i < sg_rect_area(view); i++) {
        SgCellKey key = {preview->wanted[method].recipe, preview->level,
                         view.x + (int)(i % view.width), view.y + (int)(i / view.width)};
        is_missing[i] = !find_cell(preview, key);
        missing += is_missing[i];
    }
    if (missing == 0)
        preview->finished[method] = preview->wanted[method];
    if (missing > 0 && may_start && sg_worker_is_idle(preview->worker)) {
        const SgPace *pace = &preview->paces[method][preview->settings.quality];
        SgRect region = sg_order_next_region(is_missing, view.width, view.height,
                                             sg_pace_cells_per_job(pace, preview->level));
        start_region(preview, method,
                     (SgRect){view.x + region.x, view.y + region.y, region.width, region.height});
    }
    return missing;
}

static void start_preparing(SgPreview *preview)
{
    SgPreviewState *state = &preview->state;
    Desk *desk = &preview->desk;

    /* As for the largest job: a card starts while the noise is measured, and nobody waits. */
    if (preview->needs_new_device && !state->error) {
        g_clear_pointer(&desk->device, sg_device_free);
        desk->device = sg_device_new(&preview->settings, G_MAXUINT64, &state->error);
        preview->needs_new_device = !desk->device;
    }
    if (preview->has_area) {
        preview->has_area = FALSE;
        desk->area.rect = preview->area_to_measure;
        sg_worker_start(preview->worker, (SgTask){run_area, end_area, preview});
    } else if (!state->error && !state->profile) {
        sg_worker_start(preview->worker, (SgTask){run_measuring, end_measuring, preview});
    } else if (!state->error && !state->device.name) {
        sg_worker_start(preview->worker, (SgTask){run_starting, end_starting, preview});
    }
}

static gboolean is_running_region_stale(const SgPreview *preview)
{
    return sg_rect_area(preview->running_place) > 0 &&
           (preview->running_recipe != preview->wanted[preview->running_method].recipe ||
            !is_on_view(preview, preview->running_method) ||
            preview->running_level > preview->level ||
            !sg_rect_area(sg_rect_intersect(preview->running_place, preview->cells_on_view)));
}

/* NULL while the layer is still to be measured. */
static const SgProfile *find_profile(SgPreview *preview)
{
    if (preview->settings.sigma > 0)
        return &preview->given;
    if (!preview->state.measured)
        return NULL;
    if (!sg_settings_have_profile(&preview->settings))
        return &preview->measured;
    preview->localized = preview->given;
    sg_profile_localize(&preview->localized, &preview->measured);
    return &preview->localized;
}

/* Brings the state up to date, and gives an idle worker the most urgent task. */
static void advance(SgPreview *preview)
{
    const SgSettings *settings = &preview->settings;
    SgPreviewState *state = &preview->state;
    gsize missing = 0, wanted = 0;

    if (preview->device_count == 0)
        return;
    if (!state->profile && !state->error)
        state->profile = find_profile(preview);
    update_recipes(preview);
    if (is_running_region_stale(preview))
        sg_worker_cancel(preview->worker);
    if (sg_worker_is_idle(preview->worker))
        start_preparing(preview);

    /* The table has the slowest method last. */
    for (const SgChoice *method = sg_setting_find("method")->choices; method->name; method++) {
        if (is_on_view(preview, method->id)) {
            missing += work_on_method(preview, method->id, state->profile && !state->error);
            wanted += sg_rect_area(preview->cells_on_view);
        }
    }
    state->progress = wanted ? 1 - (double)missing / (double)wanted : 1;
    state->expected_seconds = sg_pace_expected_seconds(
        &preview->paces[settings->method][settings->quality], preview->subject);
}

SgPreview *sg_preview_new(const SgSubject *subject, SgPreviewListener listener)
{
    SgPreview *preview = g_new0(SgPreview, 1);

    preview->subject = subject;
    preview->listener = listener;
    if (subject->merged) {
        preview->measured = subject->merged->noise;
        preview->state.measured = &preview->measured;
    }
    preview->cache = sg_cache_new((GDestroyNotify)sg_cell_free);
    preview->worker = sg_worker_new(subject->layer);
    return preview;
}

SgDevice *sg_preview_end(SgPreview *preview)
{
    preview->is_ending = TRUE;
    sg_worker_free(preview->worker);

    SgDevice *device = preview->desk.device;
    if (preview->needs_new_device)
        g_clear_pointer(&device, sg_device_free);
    sg_cache_free(preview->cache);
    sg_settings_clear(&preview->settings);
    g_clear_pointer(&preview->state.devices, g_array_unref);
    g_clear_error(&preview->state.error);
    g_free(preview);
    return device;
}

void sg_preview_set_settings(SgPreview *preview, const SgSettings *settings)
{
    SgPreviewState *state = &preview->state;

    g_clear_error(&state->error);
    if (preview->device_count == 0 || g_strcmp0(settings->device, preview->settings.device) != 0) {
        preview->needs_new_device = TRUE;
        forget_device(preview);
    }
    state->profile = NULL;
    sg_profile_read_given(&preview->given, settings, preview->subject->layer->format,
                          &state->error);
    preview->given.gains.residual = preview->measured.gains.residual;
    sg_settings_copy(&preview->settings, settings, SG_EVERYWHERE);
    advance(preview);
}

void sg_preview_set_view(SgPreview *preview, SgRect rect, int level, gboolean has_all_methods)
{
    const SgFormat format = preview->subject->layer->format;
    SgRect selected = sg_rect_intersect(rect, preview->subject->bounds);
    SgRect cells = sg_rect_area(selected) ? sg_rect_divide(selected, SG_CELL_PX) : (SgRect){0};

    if (memcmp(&cells, &preview->cells_on_view, sizeof cells) == 0 && level == preview->level &&
        has_all_methods == preview->has_all_methods)
        return;
    preview->cells_on_view = cells;
    preview->level = level;
    preview->has_all_methods = has_all_methods;

    /* The originals, with their selection, take at most as much as three sets of changes. */
    gsize sets = (has_all_methods ? SG_METHOD_COUNT : 1) + 3;
    gsize pixels = sg_rect_area(sg_rect_grow(rect, SG_CELL_PX)) >> (2 * level);
    gsize bytes_on_view = pixels * sets * sg_change_bytes(format);
    sg_cache_set_budget(preview->cache, MAX(SG_CACHE_BYTES, bytes_on_view + SG_CACHE_BYTES / 4));
    advance(preview);
}

void sg_preview_measure_area(SgPreview *preview, SgRect area)
{
    preview->area_to_measure = area;
    preview->has_area = TRUE;
    advance(preview);
}

const SgPreviewState *sg_preview_get_state(const SgPreview *preview)
{
    return &preview->state;
}

SgRecipe sg_preview_get_recipe(const SgPreview *preview, SgMethodId method)
{
    return preview->wanted[method].recipe;
}

const SgCell *sg_preview_get_cell(SgPreview *preview, SgCellKey key)
{
    const SgCell *found = find_cell(preview, key);

    if (found || key.recipe != SG_RECIPE_ORIGINAL)
        return found;
    return keep_cell(preview,
                     sg_cell_read_original(preview->subject, key.level, key.column, key.row));
}
