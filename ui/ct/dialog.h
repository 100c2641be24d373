/* The dialog of Stillgrain Reconstruct Slice. */
#pragma once

#include "ui/ct/worker.h"

#include <libgimp/gimp.h>

/* Keeps the worker at the config's settings. Returns whether the user confirmed them. */
gboolean sg_slice_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config,
                             SgSliceWorker *worker);
