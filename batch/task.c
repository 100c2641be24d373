#include "batch/task.h"

#include "base/error.h"
#include "batch/output.h"
#include "batch/picture/likeness.h"
#include "batch/slices.h"
#include "batch/stack.h"
#include "batch/work/existing.h"

static gboolean dooms_the_rest(const GError *error)
{
    return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE) ||
           g_error_matches(error, SG_ERROR, SG_ERROR_NO_DRIVER) ||
           g_error_matches(error, SG_ERROR, SG_ERROR_DEVICE);
}

/* Returns whether there was no error. */
static gboolean end_step(const SgTask *task, const GError *error)
{
    sg_progress_end_step(task->progress);
    if (error) {
        sg_item_settle(task->item, SG_OUTCOME_FAILED, "%s", error->message);
        task->item->dooms_the_rest = dooms_the_rest(error);
    }
    return !error;
}

/* Another run may have written the output since the queue looked. */
static gboolean is_to_be_written(const SgTask *task, const SgBatchPlan *plan,
                                 const SgSettings *settings)
{
    SgItem *item = task->item;
    SgVerdict verdict = sg_existing_judge(plan, item);

    if (verdict == SG_VERDICT_UNMARKED)
        sg_existing_settle_unmarked(
            item, sg_looks_denoised(item->input, item->output, settings, task->claim));
    return verdict == SG_VERDICT_WRITE;
}

/* A stack's picture is its reference, which only merging finds. */
static gboolean load(SgTask *task, const SgBatchPlan *plan, GError **error)
{
    if (plan->reconstructs)
        return sg_slices_load_sinograms(&task->picture, task->item, task->claim, error);
    return task->item->frames ||
           sg_output_load_input(&task->picture, task->item, task->claim, error);
}

SgTask *sg_task_begin(const SgBatchPlan *plan, SgItem *item, const SgSettings *settings,
                      SgProgress *progress)
{
    g_autoptr(SgTask) task = g_new(SgTask, 1);
    g_autoptr(GError) error = NULL;

    *task = (SgTask){item, progress, g_get_monotonic_time(),
                     sg_claim_new(item->input, item->output, &error),
                     .picture = {item->input, .depth = (int)settings->depth}};
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_BUSY))
        return NULL;
    sg_progress_begin_step(progress, item, SG_STEP_LOAD);
    gboolean is_loaded = task->claim && is_to_be_written(task, plan, settings) &&
                         sg_claim_check_space(task->claim, &error) && load(task, plan, &error);
    return end_step(task, error) && is_loaded ? g_steal_pointer(&task) : NULL;
}

void sg_task_free(SgTask *task)
{
    g_clear_pointer(&task->claim, sg_claim_free);
    g_clear_pointer(&task->copy, sg_copy_free);
    sg_picture_clear(&task->picture);
    g_free(task);
}

gboolean sg_task_denoise(SgTask *task, SgLane *lane)
{
    g_autoptr(GError) error = NULL;

    sg_progress_begin_step(task->progress, task->item, SG_STEP_DENOISE);
    if (task->item->frames)
        sg_stack_merge_files(lane, task->item, &task->picture, task->claim, &error);
    else
        sg_lane_denoise(lane, task->item, &task->picture, &error);
    return end_step(task, error);
}

gboolean sg_task_collect(SgTask *task, SgLane *lane)
{
    g_autoptr(GError) error = NULL;

    sg_lane_collect(lane, task->item, &error);
    return end_step(task, error);
}

static void succeed(const SgTask *task)
{
    task->item->outcome = SG_OUTCOME_DENOISED;
    task->item->seconds = (double)(g_get_monotonic_time() - task->start_us) / G_USEC_PER_SEC;
}

void sg_task_export(SgTask *task, int quality)
{
    g_autoptr(GError) error = NULL;
    SgItem *item = task->item;

    sg_progress_begin_step(task->progress, item, SG_STEP_EXPORT);
    gboolean has_result = !task->copy || sg_copy_store(task->copy, &error);
    g_clear_pointer(&task->copy, sg_copy_free);
    if (has_result && sg_output_write(&task->picture, item, quality, task->claim, &error))
        succeed(task);
    end_step(task, error);
}

void sg_task_reconstruct(SgTask *task, SgLane *lane)
{
    g_autoptr(GError) error = NULL;

    sg_progress_begin_step(task->progress, task->item, SG_STEP_DENOISE);
    if (sg_slices_write(lane, task->item, &task->picture, task->claim, &error))
        succeed(task);
    end_step(task, error);
}
