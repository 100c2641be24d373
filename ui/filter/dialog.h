/* The filter's dialog. */
#pragma once

#include "engine/engine.h"
#include "gimp/target.h"

#include <libgimp/gimp.h>

/* What the preview worked with. The final run takes it over, and so gives the same pixels. */
typedef struct {
    SgDevice *device; /* the caller's to free; may be NULL */
    gboolean has_profile;
    SgProfile profile;
} SgHandover;

/* Lets the user edit `config`. If the user cancels, it fails with SG_ERROR_CANCELLED. */
gboolean sg_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config,
                       const SgTarget *target, SgHandover *handover, GError **error);
