/* The settings table as arguments of a GIMP procedure. */
#pragma once

#include "engine/engine.h"

#include <libgimp/gimp.h>

/* Appends the settings of `scope` in the table's order. Declare them last, so that the procedure's
 * arguments only ever grow at their end. */
void sg_arguments_declare(GimpProcedure *procedure, SgScope scope);

/* Overwrites those values of the initialised `settings`, then checks them. */
gboolean sg_arguments_read(GimpProcedureConfig *config, SgSettings *settings, SgScope scope,
                           GError **error);

/* The other way, also for a filter's config. It tells of its changes only once it has them all. */
void sg_arguments_write(gpointer config, const SgSettings *settings, SgScope scope);
