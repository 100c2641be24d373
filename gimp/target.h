/* Which drawables can be denoised. A script can pass anything, whatever the menu greys out. */
#pragma once

#include "engine/engine.h"

#include <libgimp/gimp.h>

typedef struct {
    GimpDrawable *drawable;
    GimpDrawableFilter *filter; /* its editable filter, if that is what is changed */
    SgRect bounds;              /* the part of the drawable to denoise */
    const SgMerged *merged;     /* NULL, or the stack that it is the reference of */
} SgTarget;

/* Returns the one drawable of the NULL-terminated array, or an error that says what to do. */
GimpDrawable *sg_target_pick(GimpDrawable **drawables, GError **error);

/* Fails if changing its pixels would cut a layer off from the file, text or shape that it shows. */
gboolean sg_target_check_own_pixels(GimpDrawable *drawable, GError **error);
