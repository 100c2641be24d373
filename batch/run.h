/* A batch from start to end. */
#pragma once

#include "batch/plan.h"
#include "batch/progress.h"
#include "batch/report.h"
#include "engine/engine.h"

/* Fails only if nothing can be begun; what happens to each file is in the report. A bad file does
 * not stop the others, but a full disk or the loss of a named card does. `watcher` may be NULL. */
gboolean sg_batch_run(const SgRequest *request, const SgSettings *settings,
                      const SgWatcher *watcher, SgReport *report, GError **error);
