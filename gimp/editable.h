/* "Keep editable": the operation stillgrain:denoise as a non-destructive filter on a layer.
 * Call from the plug-in's main thread only. */
#pragma once

#include "engine/engine.h"

#include <libgimp/gimp.h>

typedef enum {
    SG_EDITABLE_READY,
    SG_EDITABLE_INSTALLABLE, /* offer sg_editable_install() */
    SG_EDITABLE_UNAVAILABLE,
} SgEditableState;

/* Unless it is ready, `reason` gets a translated sentence for the user, to be freed. */
SgEditableState sg_editable_check(GimpDrawable *drawable, char **reason);

/* Copies the operation from the plug-in's folder to GEGL's user folder. From then on the reason
 * that sg_editable_check() gives is that GIMP must be restarted. */
gboolean sg_editable_install(GError **error);

/* Adds the filter, through the selection, as one undo step. It stores the settings but for the
 * device, and unless `sigma` is given, the profile's text. Nothing is computed here. */
gboolean sg_editable_add(GimpDrawable *drawable, const SgSettings *settings,
                         const SgProfile *profile, GError **error);
