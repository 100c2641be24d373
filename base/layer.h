/* How the engine gets at pixels. It calls these functions only on the thread that called it. */
#pragma once

#include "base/geometry.h"

#include <glib.h>

#define SG_MAX_SIDE_PX 524288 /* GIMP's own limit */
#define SG_MAX_MEGAPIXELS 16000

/* Fills `pixels` with `rect`, which lies inside the layer, in the layer's format. */
typedef void (*SgReadFunc)(SgRect rect, void *pixels, gsize stride_bytes, gpointer user_data);

/* Takes finished pixels in the layer's format. It must not change what the reader returns. */
typedef void (*SgWriteFunc)(SgRect rect, const void *pixels, gsize stride_bytes,
                            gpointer user_data);

typedef struct {
    int width, height;
    SgFormat format;
    SgReadFunc read;
    gpointer user_data;
} SgLayer;

/* Fails if the layer is past the limits above. */
gboolean sg_layer_check(const SgLayer *layer, GError **error);

/* A rectangle's pixels in memory. */
typedef struct {
    SgRect rect;
    const void *pixels;
    gsize stride_bytes; /* 0 for rows without padding */
} SgRaster;

/* Copies the pixels that both hold. */
void sg_raster_copy(SgRaster to, SgRaster from, gsize pixel_bytes);
