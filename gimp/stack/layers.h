/* Which of an image's layers are a stack's frames, and where its result goes. */
#pragma once

#include "gimp/stack/frames.h"

/* Several drawables, with the visible layers of any group among them, or else all visible layers
 * but earlier results. They come as the Layers dialog lists them, unless `keeps_order`. */
SgFrames *sg_stack_layers_find(GimpImage *image, GimpDrawable **drawables, gboolean keeps_order,
                               int reference, GError **error);

/* Not in the image yet, so that a cancelled run leaves no trace there. */
GimpLayer *sg_stack_layer_prepare(GimpImage *image, const SgFrames *frames, const SgMerged *merged,
                                  GError **error);

/* Above all of the frames, in one undo step. */
gboolean sg_stack_layer_insert(GimpImage *image, GimpLayer *layer, const SgFrames *frames,
                               GError **error);
