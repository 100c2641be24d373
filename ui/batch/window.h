/* The window that follows a batch that was started from the menu. */
#pragma once

#include "batch/progress.h"

typedef struct SgBatchWindow SgBatchWindow;

SgBatchWindow *sg_batch_window_new(void);
void sg_batch_window_free(SgBatchWindow *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgBatchWindow, sg_batch_window_free)

const SgWatcher *sg_batch_window_get_watcher(const SgBatchWindow *window);

/* Shows the text in place of the list of files, and waits until the user closes the window. */
void sg_batch_window_conclude(SgBatchWindow *window, const char *heading, const char *text);
