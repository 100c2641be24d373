/* The dialog of Merge Frames. */
#pragma once

#include "gimp/stack/frames.h"

/* Merges the frames, and lets the user edit `config` and choose another reference. The caller gets
 * what was on view, and the preview's device or NULL, also after a failure. If the user cancels, it
 * fails with SG_ERROR_CANCELLED. */
gboolean sg_stack_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config,
                             const SgFrames *frames, SgMerged **merged, SgDevice **device,
                             GError **error);
