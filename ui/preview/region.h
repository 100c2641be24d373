/* One job of the engine for the preview: a method's changes to a region of cells. */
#pragma once

#include "engine/engine.h"
#include "ui/preview/cell.h"
#include "ui/preview/reuse.h"
#include "ui/preview/worker.h"

typedef struct {
    SgSettings settings; /* owned */
    SgProfile profile;
    const SgMerged *merged; /* the subject's */
    SgRecipe recipe;
    SgRect place; /* in cells */
    int level;
    SgReuse reuse; /* the settings are trimmed for it */

    GPtrArray *cells; /* SgCell; NULL after a failure */
    double seconds, kernel_seconds;
    guint64 read_pixels, written_pixels;
} SgRegionJob;

/* On the worker's thread. Fills in the second half of the structure. */
gboolean sg_region_job_run(SgRegionJob *job, SgWorker *worker, SgDevice *device, GError **error);

void sg_region_job_clear(SgRegionJob *job);
