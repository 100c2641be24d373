#include "batch/work/queue.h"

#include "base/i18n.h"
#include "batch/disk/claim.h"
#include "batch/disk/paths.h"
#include "batch/work/existing.h"
#include "batch/work/meter.h"
#include "batch/work/resume.h"

#include <glib/gstdio.h>

#define RETRY_US 100000
#define SHOW_INTERVAL_US 100000

struct SgQueue {
    const SgRequest *request;
    const SgWatcher *watcher;
    SgReport *report;
    SgBatchPlan plan;
    GQueue waiting;
    guint taken_count;
    SgMeter meter;
    gint64 shown_us;
    double planning_seconds;
    gboolean is_stopped;
};

static double seconds_since(gint64 start_us)
{
    return (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
}

static void announce(const SgQueue *queue, SgItem *item)
{
    item->is_finished = TRUE;
    if (queue->watcher)
        queue->watcher->finish(item, queue->watcher->user_data);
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

/* Gives one error in place of the same one for every file. */
static gboolean make_output_folder(const SgQueue *queue, GError **error)
{
    if (queue->plan.has_one_output)
        return TRUE;
    g_autofree char *folder = sg_path_make_absolute(queue->request->output);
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

static void list_work(SgQueue *queue)
{
    g_autoptr(GPtrArray) order = sg_batch_plan_order(&queue->plan);

    for (guint i = 0; i < order->len; i++) {
        SgItem *item = order->pdata[i];
        if (item->outcome == SG_OUTCOME_NOT_TRIED && sg_existing_screen(&queue->plan, item)) {
            item->place = i;
            g_queue_push_tail(&queue->waiting, item);
            sg_meter_add(&queue->meter, item);
        } else {
            announce(queue, item);
        }
    }
}

SgQueue *sg_queue_new(const SgRequest *request, const SgWatcher *watcher, SgReport *report,
                      GError **error)
{
    gint64 start_us = g_get_monotonic_time();
    g_autoptr(SgQueue) queue = g_new(SgQueue, 1);
    SgBatchPlan *plan = &queue->plan;

    *queue = (SgQueue){request, watcher, .report = report};
    if (!sg_batch_plan_init(plan, request, error))
        return NULL;
    report->items = g_ptr_array_ref(plan->items);
    report->reconstructs = request->reconstructs;
    if (!check_any_picture(report, request->is_recursive, error))
        return NULL;
    plan->resumes_from_us = sg_resume_find(plan, request);
    list_work(queue);
    if (queue->waiting.length > 0) {
        if (!make_output_folder(queue, error))
            return NULL;
        sg_resume_begin(plan, request);
    }
    /* First too, since leftovers may be what fills the disk. */
    sweep_output_folders(plan->items);
    queue->planning_seconds = seconds_since(start_us);
    return g_steal_pointer(&queue);
}

void sg_queue_free(SgQueue *queue)
{
    if (queue->meter.start_us != 0)
        sweep_output_folders(queue->plan.items);
    g_queue_clear(&queue->waiting);
    sg_batch_plan_clear(&queue->plan);
    g_free(queue);
}

const SgBatchPlan *sg_queue_get_plan(const SgQueue *queue)
{
    return &queue->plan;
}

SgWorkload sg_queue_survey(SgQueue *queue)
{
    SgWorkload load = {queue->waiting.length, 0, queue->meter.cost,
                       .largest = queue->waiting.head->data,
                       .may_convert_pixels = queue->request->settings.depth != 0};

    for (const GList *link = queue->waiting.head; link; link = link->next) {
        SgItem *item = link->data;
        load.pixels += sg_item_guess_pixels(item);
        load.may_convert_pixels |= sg_item_may_convert_pixels(item);
        if (item->input_bytes > load.largest->input_bytes)
            load.largest = item;
    }
    load.usual_share =
        (double)load.pixels / load.count / (double)sg_item_guess_pixels(load.largest);
    sg_item_weigh(load.largest, (int)queue->request->settings.depth);
    load.pixels += load.largest->pixels - sg_item_guess_pixels(load.largest);
    return load;
}

static gboolean awaits(const SgItem *item, const SgItem *other)
{
    return other && !other->is_finished && other->place < item->place;
}

SgItem *sg_queue_peek(SgQueue *queue)
{
    gint64 now_us = g_get_monotonic_time();

    for (GList *link = queue->waiting.head, *next; link && !queue->is_stopped; link = next) {
        SgItem *item = link->data;
        next = link->next;
        if (item->retry_us > now_us || awaits(item, item->maker) || awaits(item, item->twin))
            continue;
        if ((!item->maker && !item->twin) ||
            sg_existing_judge(&queue->plan, item) != SG_VERDICT_SETTLED)
            return item;
        g_queue_delete_link(&queue->waiting, link);
        sg_meter_finish(&queue->meter, item);
        announce(queue, item);
    }
    return NULL;
}

static void show(SgQueue *queue, const SgItem *item)
{
    const SgWatcher *watcher = queue->watcher;
    g_autofree char *text = watcher ? sg_meter_to_text(&queue->meter) : NULL;

    queue->shown_us = g_get_monotonic_time();
    if (watcher &&
        !watcher->show(item, text, sg_meter_get_fraction(&queue->meter), watcher->user_data))
        queue->is_stopped = TRUE;
}

void sg_queue_take(SgQueue *queue, SgItem *item)
{
    g_queue_remove(&queue->waiting, item);
    queue->taken_count++;
    sg_meter_move(&queue->meter, item, 0);
    show(queue, item);
}

void sg_queue_advance(SgQueue *queue, SgItem *item, double progress)
{
    /* A step can count up several times, once for each layer. */
    sg_meter_move(&queue->meter, item, MAX(progress, item->progress));
    if (g_get_monotonic_time() - queue->shown_us > SHOW_INTERVAL_US)
        show(queue, item);
}

void sg_queue_finish(SgQueue *queue, SgItem *item)
{
    queue->taken_count--;
    queue->is_stopped |= item->dooms_the_rest;
    sg_meter_finish(&queue->meter, item);
    sg_report_note_device(queue->report, item);
    announce(queue, item);
}

void sg_queue_put_first(SgQueue *queue, SgItem *item)
{
    queue->taken_count--;
    sg_meter_move(&queue->meter, item, 0);
    g_queue_push_head(&queue->waiting, item);
}

void sg_queue_put_back(SgQueue *queue, SgItem *item)
{
    sg_queue_put_first(queue, item);
    g_queue_push_tail(&queue->waiting, g_queue_pop_head(&queue->waiting));
    item->retry_us = g_get_monotonic_time() + RETRY_US;
}

gboolean sg_queue_is_stopped(const SgQueue *queue)
{
    return queue->is_stopped;
}

guint sg_queue_count_waiting(const SgQueue *queue)
{
    return queue->is_stopped ? 0 : queue->waiting.length;
}

gboolean sg_queue_is_done(const SgQueue *queue)
{
    return queue->taken_count == 0 && sg_queue_count_waiting(queue) == 0;
}

void sg_queue_close(SgQueue *queue)
{
    gint64 start_us = queue->meter.start_us;

    for (SgItem *item; (item = g_queue_pop_head(&queue->waiting));)
        announce(queue, item);
    if (sg_report_count(queue->report, SG_OUTCOME_NOT_TRIED) == 0)
        sg_resume_end(&queue->plan, queue->request);
    queue->report->seconds = queue->planning_seconds + (start_us ? seconds_since(start_us) : 0);
}
