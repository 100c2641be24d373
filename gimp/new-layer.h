/* "New layer": the result in a copy of the layer, just above it. */
#pragma once

#include <libgimp/gimp.h>

/* Why this drawable can have no layer above it, translated. NULL if it can. */
const char *sg_new_layer_get_objection(GimpDrawable *source);

/* A copy that is not in the image yet, so that a cancelled run leaves no trace there. Insert it,
 * or delete it with gimp_item_delete(). */
GimpDrawable *sg_new_layer_prepare(GimpDrawable *source, GError **error);

/* It becomes the selected layer. */
gboolean sg_new_layer_insert(GimpDrawable *copy, GimpDrawable *source, GError **error);
