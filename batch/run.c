/* libgimp makes one call at a time, from one thread. So this thread loads and exports, while each
 * device denoises another picture on a thread of its own. */
#include "batch/run.h"

#include "base/machine.h"
#include "batch/task.h"
#include "batch/work/devices.h"

#define WAIT_US 10000

typedef struct {
    SgLane *lane;
    SgTask *task; /* NULL while it is free */
} Seat;

typedef struct {
    const SgRequest *request;
    SgQueue *queue;
    SgProgress *progress;
    Seat *seats;
    guint seat_count;
    guint64 most_shared_bytes; /* a file that needs more has GIMP to itself, and is not copied */
    SgTask *loaded;
    GQueue denoised;
} Run;

static void finish(const Run *run, SgTask *task)
{
    SgItem *item = task->item;

    sg_task_free(task);
    sg_queue_finish(run->queue, item);
}

static void pass_on(Run *run, SgTask *task, gboolean is_denoised)
{
    if (is_denoised)
        g_queue_push_tail(&run->denoised, task);
    else
        finish(run, task);
}

static void serve_seat(Run *run, Seat *seat)
{
    double fraction = 0;

    if (seat->task && sg_lane_wait(seat->lane, 0, &fraction)) {
        SgTask *task = g_steal_pointer(&seat->task);
        pass_on(run, task, sg_task_collect(task, seat->lane));
    }
    if (seat->task || !run->loaded)
        return;

    SgTask *task = g_steal_pointer(&run->loaded);
    if (sg_queue_is_stopped(run->queue)) {
        sg_queue_put_first(run->queue, task->item);
        sg_task_free(task);
    } else if (task->copy) {
        seat->task = task;
        sg_lane_start(seat->lane, task->copy);
    } else {
        pass_on(run, task, sg_task_denoise(task, seat->lane));
    }
}

static gboolean export_one(Run *run)
{
    SgTask *task = g_queue_pop_head(&run->denoised);

    if (task) {
        sg_task_export(task, run->request->export_quality);
        finish(run, task);
    }
    return task != NULL;
}

static const Seat *find_busy_seat(const Run *run)
{
    for (guint i = 0; i < run->seat_count; i++) {
        if (run->seats[i].task)
            return &run->seats[i];
    }
    return NULL;
}

static gboolean load_one(Run *run)
{
    const SgSettings *settings = &run->request->settings;
    SgItem *item = run->loaded ? NULL : sg_queue_peek(run->queue);
    if (!item)
        return FALSE;
    gboolean shares = sg_item_weigh(item, (int)settings->depth) <= run->most_shared_bytes;
    if (!shares && find_busy_seat(run))
        return FALSE;

    sg_queue_take(run->queue, item);
    run->loaded = sg_task_begin(sg_queue_get_plan(run->queue), item, settings, run->progress);
    if (run->loaded && shares)
        run->loaded->copy = sg_copy_fetch(&run->loaded->picture);
    else if (!run->loaded && item->outcome == SG_OUTCOME_NOT_TRIED)
        sg_queue_put_back(run->queue, item); /* in case the run that has it is killed */
    else if (!run->loaded)
        sg_queue_finish(run->queue, item);
    return TRUE;
}

static void wait_a_moment(const Run *run)
{
    const Seat *seat = find_busy_seat(run);
    double fraction = 0;

    if (!seat) {
        g_usleep(WAIT_US);
    } else if (!sg_lane_wait(seat->lane, WAIT_US, &fraction)) {
        sg_progress_begin_step(run->progress, seat->task->item, SG_STEP_DENOISE);
        gimp_progress_update(fraction);
        sg_progress_end_step(run->progress);
    }
}

static void advance(SgItem *item, double progress, gpointer queue)
{
    sg_queue_advance(queue, item, progress);
}

static void work_through(SgQueue *queue, const SgRequest *request, gboolean is_watched)
{
    g_autoptr(SgProgress) progress = sg_progress_new(is_watched ? advance : NULL, queue);
    g_auto(GStrv) devices = sg_devices_expand(request->settings.device);
    SgWorkload load = sg_queue_survey(queue);
    guint seat_count = MIN(g_strv_length(devices), load.count);
    g_autofree Seat *seats = g_new0(Seat, seat_count);
    SgMachine machine = sg_machine_measure();
    /* One picture more than there are seats is in GIMP at a time, and their copies weigh less than
     * yet another. */
    guint64 share_bytes = load.count > 1 ? machine.memory_bytes / (seat_count + 2) : 0;
    Run run = {request, queue, progress, seats, seat_count, .most_shared_bytes = share_bytes};

    for (guint i = 0; i < seat_count; i++)
        seats[i].lane = sg_lane_new(&request->settings, devices[i], load.pixels);
    while (!sg_queue_is_done(queue)) {
        for (guint i = 0; i < seat_count; i++)
            serve_seat(&run, &seats[i]);
        if (!export_one(&run) && !load_one(&run) && !sg_queue_is_done(queue))
            wait_a_moment(&run);
    }
    for (guint i = 0; i < seat_count; i++)
        sg_lane_free(seats[i].lane);
}

gboolean sg_batch_run(const SgRequest *request, const SgWatcher *watcher, SgReport *report,
                      GError **error)
{
    g_autoptr(SgQueue) queue = sg_queue_new(request, watcher, report, error);

    if (!queue)
        return FALSE;
    if (!sg_queue_is_done(queue))
        work_through(queue, request, watcher != NULL);
    sg_queue_close(queue);
    return TRUE;
}
