/* A device for work that comes in bursts. It starts with the first job, and is given back once the
 * default main context has run for a few seconds without one. */
#pragma once

#include "engine/engine.h"

#define SG_RUNNER_IDLE_SECONDS 5

typedef struct SgRunner SgRunner;

SgRunner *sg_runner_new(void);
void sg_runner_free(SgRunner *runner);

/* As sg_denoise(), but even a named card's fault only moves the work to the CPU, until the next
 * burst. `auto` chooses from the size of the whole layer. */
gboolean sg_runner_denoise(SgRunner *runner, const SgJob *job, GError **error);
