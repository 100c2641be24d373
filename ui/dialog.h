/* The filter's dialog, generated from the settings table. */
#pragma once

#include <libgimp/gimp.h>

/* Lets the user edit `config`. Returns FALSE if they cancel. */
gboolean sg_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config);
