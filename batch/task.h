/* One file on its way through GIMP. Whichever step fails settles the item. */
#pragma once

#include "batch/lane.h"
#include "batch/progress.h"
#include "batch/work/plan.h"

typedef struct {
    SgItem *item;
    SgProgress *progress;
    gint64 start_us;
    SgClaim *claim;
    SgPicture picture;
    SgCopy *copy; /* may be NULL */
} SgTask;

/* Claims the output and loads the input. Gives NULL if that has settled the item, or, with the item
 * still not tried, while another run has the claim. */
SgTask *sg_task_begin(const SgBatchPlan *plan, SgItem *item, const SgSettings *settings,
                      SgProgress *progress);
void sg_task_free(SgTask *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgTask, sg_task_free)

/* One or the other: sg_lane_denoise() or merging a stack, or sg_lane_collect() for its copy. */
gboolean sg_task_denoise(SgTask *task, SgLane *lane);
gboolean sg_task_collect(SgTask *task, SgLane *lane);

/* Settles the item in any case. */
void sg_task_export(SgTask *task, int quality);

/* In the place of both steps, if the plan `reconstructs`. */
void sg_task_reconstruct(SgTask *task, SgLane *lane);
