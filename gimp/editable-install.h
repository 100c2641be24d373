/* Whether GIMP has the operation stillgrain:denoise, and putting it where GIMP looks. */
#pragma once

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
