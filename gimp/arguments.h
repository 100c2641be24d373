/* The settings table as arguments of a GIMP procedure. */
#pragma once

#include "engine/engine.h"

#include <libgimp/gimp.h>

/* Appends one argument for each setting, in the table's order. */
void sg_arguments_declare(GimpProcedure *procedure);

/* Overwrites every value of the initialised `settings`, then checks them. */
gboolean sg_arguments_read(GimpProcedureConfig *config, SgSettings *settings, GError **error);

/* The other way. `config` tells of its changes only once it has them all. */
void sg_arguments_write(GimpProcedureConfig *config, const SgSettings *settings);
