/* The dialog that asks for a batch's files and settings. */
#pragma once

#include <libgimp/gimp.h>

/* Returns whether the user confirmed. The argument "output" then names a folder. */
gboolean sg_batch_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config);
