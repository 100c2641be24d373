#include "batch/run.h"

#include "base/error.h"
#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "batch/existing.h"
#include "batch/output.h"
#include "batch/resume.h"
#include "engine/engine.h"
#include "gimp/apply.h"
#include "gimp/target.h"

#include <glib/gstdio.h>

/* To guess the size of the whole job from the files that are not open yet. A JPEG's figure. */
#define PIXELS_PER_BYTE 3
#define WAIT_US 100000
#define MAX_CARD_RETRIES 3

typedef struct {
    const SgRequest *request;
    const SgSettings *settings;
    const SgWatcher *watcher;
    const SgBatchPlan *plan;
    SgProgress *progress;
    SgReport *report;
    SgDevice *device; /* from the first layer on */
    int card_retries;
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

/* A card that failed on one file may do the next. The report keeps the last fault. */
static void review_device(Run *run)
{
    SgReport *report = run->report;
    SgDeviceStatus status;

    if (!run->device || !sg_device_get_status(run->device, &status, NULL))
        return;
    g_free(report->device_name);
    report->device_name = g_strdup(status.name);
    if (status.warn || !report->device_warns) {
        g_free(report->device_note);
        report->device_note = g_strdup(status.note);
        report->device_warns = status.warn;
    }
    if (status.warn && run->card_retries++ < MAX_CARD_RETRIES)
        g_clear_pointer(&run->device, sg_device_free);
}

static gboolean denoise_file(Run *run, SgItem *item, const SgClaim *claim, GError **error)
{
    g_auto(SgPicture) picture = {.path = item->input};

    if (!sg_claim_check_space(claim, error) || !sg_output_load_input(&picture, item, claim, error))
        return FALSE;
    sg_progress_begin_step(run->progress, item, SG_STEP_DENOISE);
    gboolean is_denoised = denoise_picture(run, item, &picture, error);
    review_device(run);
    if (!is_denoised)
        return FALSE;
    sg_progress_begin_step(run->progress, item, SG_STEP_EXPORT);
    return sg_output_write(&picture, item, run->request->export_quality, claim, error);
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
    g_autoptr(SgClaim) claim = sg_claim_new(item->input, item->output, &error);
    if (!claim && g_error_matches(error, G_IO_ERROR, G_IO_ERROR_BUSY))
        return FALSE;
    /* Another run may have written it since we last looked. */
    if (claim && sg_existing_decide(run->plan, item, run->settings, claim) &&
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

/* An input that may be another's output comes after that other. */
static GPtrArray *list_work(const Run *run)
{
    GPtrArray *work = g_ptr_array_new();

    for (int round = 0; round < 2; round++) {
        for (guint i = 0; i < run->plan->items->len; i++) {
            SgItem *item = run->plan->items->pdata[i];
            if ((item->maker != NULL) != round)
                continue;
            if (item->outcome == SG_OUTCOME_NOT_TRIED && sg_existing_screen(run->plan, item) &&
                check_not_given_up(run->request, item))
                g_ptr_array_add(work, item);
            else
                announce(run, item);
        }
    }
    return work;
}

gboolean sg_batch_run(const SgRequest *request, const SgSettings *settings,
                      const SgWatcher *watcher, SgReport *report, GError **error)
{
    gint64 start_us = g_get_monotonic_time();
    g_auto(SgBatchPlan) plan = {0};
    Run run = {request, settings, watcher, &plan, .report = report};
    SgProfile profile;

    if ((sg_settings_have_profile(settings) &&
         !sg_profile_from_settings(&profile, settings, error)) ||
        !sg_batch_plan_init(&plan, request, error))
        return FALSE;
    report->items = g_ptr_array_ref(plan.items);
    if (!check_any_picture(report, request->is_recursive, error))
        return FALSE;
    plan.resumes_from_us = sg_resume_find(&plan, request, settings);
    g_autoptr(GPtrArray) work = list_work(&run);
    if (work->len > 0 && !make_output_folder(request, error))
        return FALSE;
    if (work->len > 0)
        sg_resume_begin(&plan, request, settings);

    /* First too, since leftovers may be what fills the disk. */
    sweep_output_folders(plan.items);
    work_through(&run, work);
    sweep_output_folders(plan.items);
    if (sg_report_count(report, SG_OUTCOME_NOT_TRIED) == 0)
        sg_resume_end(&plan, request);
    g_clear_pointer(&run.device, sg_device_free);
    report->seconds = seconds_since(start_us);
    return TRUE;
}
