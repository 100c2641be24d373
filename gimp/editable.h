/* "Keep editable": the operation stillgrain:denoise as a non-destructive filter on a layer.
 * Call from the plug-in's main thread only. */
#pragma once

#include "engine/engine.h"

#include <libgimp/gimp.h>

/* The drawable's topmost visible filter of ours, or NULL. */
GimpDrawableFilter *sg_editable_find(GimpDrawable *drawable);

/* Overwrites the preset's values in `settings` with the filter's. */
void sg_editable_read(GimpDrawableFilter *filter, SgSettings *settings);

/* Whether the drawable's own pixels are what `filter` gets, or with NULL what a new one would. */
gboolean sg_editable_is_lowest(GimpDrawable *drawable, GimpDrawableFilter *filter);

/* GIMP records no undo step when a plug-in changes a filter. It does when one is replaced, but that
 * would lose a filter's selection and its place below others. */
gboolean sg_editable_can_undo(GimpDrawable *drawable, GimpDrawableFilter *filter);

/* Gives `filter` these settings, or with NULL adds one through the selection as one undo step. The
 * device is not stored, nor a profile's path. Nothing is computed here. */
gboolean sg_editable_apply(GimpDrawable *drawable, GimpDrawableFilter *filter,
                           const SgSettings *settings, GError **error);
