/* A whole batch in this GIMP, for a script or the dialog. */
#pragma once

#include "batch/work/queue.h"

/* Fails as sg_queue_new() does. */
gboolean sg_batch_run(const SgRequest *request, const SgWatcher *watcher, SgReport *report,
                      GError **error);
