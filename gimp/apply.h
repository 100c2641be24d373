/* Denoising one drawable for good. Call from the plug-in's main thread only. */
#pragma once

#include "base/geometry.h"
#include "engine/engine.h"

#include <libgimp/gimp.h>

/* On the scale of `sigma`. */
typedef struct {
    double luminance, color;
    gboolean lacks_even_area;
} SgNoiseFigures;

SgNoiseFigures sg_noise_figures_of(const SgProfile *profile);

/* Call it before any use of a drawable's pixels, and again after the tile cache was enlarged. It
 * loads none of GEGL's operations. */
void sg_apply_start_gegl(void);

/* The part of the drawable that the selection touches. FALSE if it misses the drawable. */
gboolean sg_apply_get_rect(GimpDrawable *drawable, SgRect *rect);

/* Denoises that rectangle into the drawable's shadow buffer, with progress. The noise is measured
 * on the whole drawable, which stays as it is. */
gboolean sg_apply_render(GimpDrawable *drawable, SgRect rect, const SgSettings *settings,
                         SgDevice *device, SgNoiseFigures *noise, GError **error);

/* Puts what was rendered into the drawable, through the selection, as one undo step. */
gboolean sg_apply_commit(GimpDrawable *drawable, SgRect rect, GError **error);
