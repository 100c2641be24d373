/* Works through a queue with several GIMPs, the jobs. Each is told one file at a time, and claims
 * it as any run would, so that a job can die and other runs can share the folder. */
#pragma once

#include "batch/work/queue.h"

/* `asked_count` is the value of --jobs. Fails if a signal or the loss of all GIMPs leaves the queue
 * unfinished. No file is then half written. */
gboolean sg_crew_work(SgQueue *queue, const SgRequest *request, guint asked_count, SgReport *report,
                      GError **error);
