/* GEGL buffers as the engine's readers and writers. Pixels keep the buffer's own format. */
#pragma once

#include "base/layer.h"

#include <gegl.h>

/* Fails on a format other than grey or RGB with straight alpha. */
gboolean sg_pixels_describe(const Babl *format, SgFormat *description, GError **error);

/* Must not move once it is open. */
typedef struct {
    SgLayer layer; /* for the engine */
    GeglBuffer *buffer;
    SgRect held; /* what was read ahead */
    guint8 *held_pixels;
} SgSource;

/* Takes over a buffer whose origin is (0, 0), also on failure. Fails as the above does. */
gboolean sg_source_open(SgSource *source, GeglBuffer *buffer, GError **error);
void sg_source_clear(SgSource *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgSource, sg_source_clear)

/* Fetches a bounded number of the first rows that a job on `rect` will read. Call it once. */
void sg_source_read_ahead(SgSource *source, SgRect rect);

/* An SgWriteFunc whose user data is a GeglBuffer in the layer's format. */
void sg_pixels_write(SgRect rect, const void *pixels, gsize stride_bytes, gpointer buffer);
