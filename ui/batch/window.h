/* The window that follows a batch that was started from the menu. */
#pragma once

#include "batch/work/queue.h"

typedef struct SgBatchWindow SgBatchWindow;

SgBatchWindow *sg_batch_window_new(void);
void sg_batch_window_free(SgBatchWindow *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgBatchWindow, sg_batch_window_free)

const SgWatcher *sg_batch_window_get_watcher(const SgBatchWindow *window);

/* Both show that in place of the list of files, and wait until the user closes the window. */
void sg_batch_window_show_report(SgBatchWindow *window, const SgReport *report);
void sg_batch_window_show_refusal(SgBatchWindow *window, const char *message);
