/* GEGL buffers as the engine's readers and writers. Pixels keep the buffer's own format. */
#pragma once

#include "engine/layer.h"

#include <gegl.h>

/* Describes a buffer whose origin is (0, 0). The layer borrows it. Fails on a format other than
 * grey or RGB with straight alpha. */
gboolean sg_pixels_as_layer(GeglBuffer *buffer, SgLayer *layer, GError **error);

/* An SgWriteFunc whose user data is a GeglBuffer in the layer's format. */
void sg_pixels_write(SgRect rect, const void *pixels, gsize stride_bytes, gpointer buffer);
