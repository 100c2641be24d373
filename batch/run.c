#include "batch/run.h"

#include "base/error.h"
#include "base/i18n.h"
#include "batch/claim.h"
#include "batch/formats/export.h"
#include "batch/formats/paths.h"
#include "engine/engine.h"
#include "gimp/apply.h"
#include "gimp/target.h"

#include <glib/gstdio.h>

/* To guess the size of the whole job from the files that are not open yet. A JPEG's figure. */
#define PIXELS_PER_BYTE 3
#define WAIT_US 100000

typedef struct {
    const SgRequest *request;
    const SgSettings *settings;
    const SgWatcher *watcher;
    const SgBatchPlan *plan;
    SgProgress *progress;
    SgDevice *device; /* from the first layer on */
    gboolean is_hopeless;
} Run;

static double seconds_since(gint64 start_us)
{
    return (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
}

static gboolean denoise_layer(Run *run, SgItem *item, GimpDrawable *layer, GError **error)
{
    SgRect rect = {0, 0, gimp_drawable_get_width(layer), gimp_drawable_get_height(layer)};
    SgNoiseFigures noise;

    if (!run->device) {
        guint64 later_bytes = sg_progress_bytes_left(run->progress) - item->input_bytes;
        run->device =
            sg_device_new(run->settings, sg_rect_area(rect) + PIXELS_PER_BYTE * later_bytes, error);
    }
    if (!run->device || !sg_apply_render(layer, rect, run->settings, run->device, &noise, error) ||
        !sg_apply_commit(layer, rect, error))
        return FALSE;
    /* GIMP would keep this second copy of the layer while it exports. */
    gimp_drawable_free_shadow(layer);
    item->luminance_noise = noise.luminance;
    item->color_noise = noise.color;
    return TRUE;
}

/* Each layer on its own, down to the lowest, whose noise the item keeps. */
static gboolean denoise_picture(Run *run, SgItem *item, const SgPicture *picture, GError **error)
{
    guint denoised_count = 0, left_count = 0;

    for (guint i = 0; i < picture->layers->len; i++) {
        GimpDrawable *layer[] = {picture->layers->pdata[i], NULL};
        if (gimp_item_is_group(GIMP_ITEM(*layer)))
            continue;
        /* Its subtypes draw themselves, from text, a shape or a linked file. */
        if (G_OBJECT_TYPE(*layer) != GIMP_TYPE_LAYER || !sg_target_pick(layer, NULL))
            left_count++;
        else if (denoise_layer(run, item, *layer, error))
            denoised_count++;
        else
            return FALSE;
    }
    if (denoised_count == 0) {
        g_set_error_literal(error, SG_ERROR, SG_ERROR_LAYER,
                            _("Its layers are all locked, or hold text or shapes."));
        return FALSE;
    }
    if (denoised_count > 1)
        sg_item_note(item, _("Each layer or page was denoised on its own."));
    if (left_count > 0)
        sg_item_note(item, _("Layers that are locked or hold text or shapes stay as they were."));
    return TRUE;
}

/* Exporters do not check their last write, and never name a full disk as the cause. */
static gboolean write_output(Run *run, SgItem *item, const SgPicture *picture, const SgClaim *claim,
                             GError **error)
{
    g_autofree char *draft = sg_claim_name_draft(claim, item->output_format->extensions[0]);
    g_autoptr(GError) failure = NULL;
    SgFileFacts written;

    if (sg_export(picture, item, run->request->export_quality, draft, &failure) &&
        !sg_inspect(draft, &written, &failure))
        g_prefix_error_literal(&failure, _("GIMP wrote a bad output. "));
    if (!sg_claim_check_space(claim, error))
        return FALSE;
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    return sg_claim_publish(claim, draft, error);
}

static gboolean denoise_file(Run *run, SgItem *item, const SgClaim *claim, GError **error)
{
    g_auto(SgPicture) picture = {0};

    if (!sg_claim_check_space(claim, error) || !sg_picture_load(&picture, item, error) ||
        !sg_export_check(&picture, item, error))
        return FALSE;
    sg_progress_begin_step(run->progress, item, SG_STEP_DENOISE);
    if (!denoise_picture(run, item, &picture, error))
        return FALSE;
    sg_progress_begin_step(run->progress, item, SG_STEP_EXPORT);
    return write_output(run, item, &picture, claim, error);
}

static gboolean dooms_the_rest(const GError *error)
{
    return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE) ||
           g_error_matches(error, SG_ERROR, SG_ERROR_NO_DRIVER) ||
           g_error_matches(error, SG_ERROR, SG_ERROR_DEVICE);
}

/* Returns FALSE, and leaves the item as it is, while another run works on it. */
static gboolean try_item(Run *run, SgItem *item)
{
    g_autoptr(GError) error = NULL;
    gint64 start_us = g_get_monotonic_time();

    sg_progress_begin_step(run->progress, item, SG_STEP_LOAD);
    g_autoptr(SgClaim) claim = sg_claim_new(item->output, &error);
    if (!claim && g_error_matches(error, G_IO_ERROR, G_IO_ERROR_BUSY))
        return FALSE;
    /* Another run may have written it since we last looked. */
    if (claim && sg_batch_plan_check_output(run->plan, item) &&
        denoise_file(run, item, claim, &error)) {
        item->outcome = SG_OUTCOME_DENOISED;
        item->seconds = seconds_since(start_us);
    } else if (error) {
        sg_item_settle(item, SG_OUTCOME_FAILED, "%s", error->message);
        run->is_hopeless = dooms_the_rest(error);
    }
    return TRUE;
}

static void announce(const Run *run, const SgItem *item)
{
    if (run->watcher && run->watcher->finish)
        run->watcher->finish(item, run->watcher->user_data);
}

/* What another run holds goes to the back of the queue, in case that run is killed. */
static void work_through(Run *run, const GPtrArray *work)
{
    g_autoptr(SgProgress) progress = sg_progress_new(run->watcher, work);
    GQueue queue = G_QUEUE_INIT;
    guint busy_in_a_row = 0;

    run->progress = progress;
    for (guint i = 0; i < work->len; i++)
        g_queue_push_tail(&queue, work->pdata[i]);
    for (SgItem *item; (item = g_queue_pop_head(&queue));) {
        if (run->is_hopeless || sg_progress_is_stopped(progress) || try_item(run, item)) {
            busy_in_a_row = 0;
            sg_progress_finish_item(progress, item);
            announce(run, item);
        } else {
            g_queue_push_tail(&queue, item);
            if (++busy_in_a_row >= queue.length)
                g_usleep(WAIT_US);
        }
    }
    run->progress = NULL;
}

static void sweep_output_folders(const GPtrArray *items)
{
    g_autoptr(GHashTable) swept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < items->len; i++) {
        const SgItem *item = items->pdata[i];
        g_autofree char *folder = item->output ? g_path_get_dirname(item->output) : NULL;
        if (folder && g_hash_table_add(swept, g_strdup(folder)))
            sg_claim_sweep(folder);
    }
}

static gboolean check_not_given_up(const SgRequest *request, SgItem *item)
{
    g_autofree char *uri = g_filename_to_uri(item->output, NULL, NULL);
    if (!uri || !g_strv_contains(request->given_up, uri))
        return TRUE;
    sg_item_settle(item, SG_OUTCOME_FAILED,
                   _("GIMP ended on it twice, perhaps for lack of memory."));
    return FALSE;
}

/* Gives one error in place of the same one for every file. */
static gboolean make_output_folder(const SgRequest *request, GError **error)
{
    if (sg_paths_name_one_output(request->inputs, request->output))
        return TRUE;
    g_autofree char *folder = sg_path_make_absolute(request->output);
    return g_mkdir_with_parents(folder, 0777) == 0 ? sg_path_check_writable(folder, error)
                                                   : sg_path_fail_to_write_in(folder, error);
}

static gboolean check_any_picture(const SgReport *report, gboolean is_recursive, GError **error)
{
    if (sg_report_count(report, SG_OUTCOME_IGNORED) < report->items->len)
        return TRUE;
    g_autofree char *known = sg_file_format_list(TRUE);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                is_recursive ? _("There is no picture among the inputs. A batch reads: %s.")
                             : _("There is no picture among the inputs. \"recursive\" includes "
                                 "folders. A batch reads: %s."),
                known);
    return FALSE;
}

static void report_device(SgDevice *device, SgReport *report)
{
    SgDeviceStatus status;

    if (device && sg_device_get_status(device, &status, NULL)) {
        report->device_name = g_strdup(status.name);
        report->device_note = g_strdup(status.note);
        report->device_warns = status.warn;
    }
}

gboolean sg_batch_run(const SgRequest *request, const SgSettings *settings,
                      const SgWatcher *watcher, SgReport *report, GError **error)
{
    gint64 start_us = g_get_monotonic_time();
    g_auto(SgBatchPlan) plan = {0};
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    Run run = {.request = request, .settings = settings, .watcher = watcher, .plan = &plan};
    SgProfile profile;

    if ((sg_settings_have_profile(settings) &&
         !sg_profile_from_settings(&profile, settings, error)) ||
        !sg_batch_plan_init(&plan, request, error))
        return FALSE;
    report->items = g_ptr_array_ref(plan.items);
    if (!check_any_picture(report, request->is_recursive, error))
        return FALSE;
    for (guint i = 0; i < plan.items->len; i++) {
        SgItem *item = plan.items->pdata[i];
        if (item->outcome == SG_OUTCOME_NOT_TRIED && sg_batch_plan_check_output(&plan, item) &&
            check_not_given_up(request, item))
            g_ptr_array_add(work, item);
        else
            announce(&run, item);
    }
    if (work->len > 0 && !make_output_folder(request, error))
        return FALSE;

    /* First too, since leftovers may be what fills the disk. */
    sweep_output_folders(plan.items);
    work_through(&run, work);
    sweep_output_folders(plan.items);
    report_device(run.device, report);
    g_clear_pointer(&run.device, sg_device_free);
    report->seconds = seconds_since(start_us);
    return TRUE;
}
