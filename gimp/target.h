/* Which drawables can be denoised. A script can pass anything, whatever the menu greys out. */
#pragma once

#include <libgimp/gimp.h>

/* Returns the one drawable of the NULL-terminated array, or an error that says what to do. */
GimpDrawable *sg_target_pick(GimpDrawable **drawables, GError **error);

/* Fails if changing its pixels would cut a layer off from the file, text or shape that it shows. */
gboolean sg_target_check_own_pixels(GimpDrawable *drawable, GError **error);
