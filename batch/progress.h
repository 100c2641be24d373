/* One progress for a file, made from what its loader, the filter and its exporter tell GIMP. */
#pragma once

#include "batch/work/item.h"

typedef enum {
    SG_STEP_LOAD,
    SG_STEP_DENOISE,
    SG_STEP_EXPORT,
} SgStep;

typedef struct SgProgress SgProgress;
typedef void (*SgAdvanceFunc)(SgItem *item, double progress, gpointer user_data);

/* With NULL for `advance`, GIMP shows each step's own progress. */
SgProgress *sg_progress_new(SgAdvanceFunc advance, gpointer user_data);
void sg_progress_free(SgProgress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgProgress, sg_progress_free)

/* What GIMP is told between these two counts for that step. */
void sg_progress_begin_step(SgProgress *progress, SgItem *item, SgStep step);
void sg_progress_end_step(SgProgress *progress);
