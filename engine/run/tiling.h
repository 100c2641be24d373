/* Streams a rectangle through one back end, tile by tile. */
#pragma once

#include "engine/run/pipeline.h"
#include "engine/run/plan.h"
#include "stages/backend.h"

/* The state of a job, which may pass from one back end to another. */
typedef struct {
    const SgJob *job;
    const SgPlan *plan;
    GArray *remaining; /* SgRect: what is not yet written */
    guint64 written_pixels;
    SgJobCost cost;
} SgWork;

/* Takes from `remaining` what it writes. On failure the rest stays there. */
gboolean sg_tiling_run(SgBackend *backend, SgWork *work, GError **error);
