/* One progress for a whole batch, made from what its loaders, filter and exporters report. */
#pragma once

#include "batch/item.h"

/* Who follows a batch. */
typedef struct {
    /* `text` counts the files and tells the time left. Returns FALSE to stop after this file. */
    gboolean (*show)(const SgItem *item, const char *text, double fraction, gpointer user_data);
    /* Once for each item, when it is settled or given up. May be NULL. */
    void (*finish)(const SgItem *item, gpointer user_data);
    gpointer user_data;
} SgWatcher;

typedef enum {
    SG_STEP_LOAD,
    SG_STEP_DENOISE,
    SG_STEP_EXPORT,
} SgStep;

typedef struct SgProgress SgProgress;

/* `work` holds the items that are to be denoised. Without a watcher, GIMP shows each step's own
 * progress. */
SgProgress *sg_progress_new(const SgWatcher *watcher, const GPtrArray *work);
void sg_progress_free(SgProgress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgProgress, sg_progress_free)

void sg_progress_begin_step(SgProgress *progress, const SgItem *item, SgStep step);
void sg_progress_finish_item(SgProgress *progress, const SgItem *item);

gboolean sg_progress_is_stopped(const SgProgress *progress);
guint64 sg_progress_bytes_left(const SgProgress *progress);
