/* The settings that GIMP keeps for the filter's procedure between runs. */
#pragma once

#include "engine/engine.h"
#include "gimp/target.h"

/* Makes the last run's settings fit this one: another picture's noise is dropped, and a dialog for
 * an editable filter starts from that filter's settings. GEGL must be started. */
void sg_remembered_adapt(GimpProcedureConfig *config, const SgTarget *target, GimpRunMode run_mode);

/* Keeps the noise that came with an edited filter from being remembered. It need not name its
 * picture, and would then be taken for a choice that is meant for a series. */
void sg_remembered_drop_filter_noise(GimpProcedureConfig *config);

/* Overwrites the initialised `settings` with what GIMP's "Save Settings" button has stored. FALSE
 * if it has stored nothing that can be read. */
gboolean sg_remembered_read_saved(GimpProcedureConfig *config, SgSettings *settings);
