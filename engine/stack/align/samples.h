/* Rows of a frame's stored samples as floats. */
#pragma once

#include "base/geometry.h"

#include <glib.h>

#define SG_ROW_CHUNK 512 /* pixels that fit on a thread's stack */

/* A whole frame in memory. */
typedef struct {
    int width, height;
    SgFormat format;
    guint8 *pixels; /* rows without padding */
} SgHeldFrame;

static inline guint8 *sg_held_pixel(const SgHeldFrame *frame, int x, int y)
{
    return frame->pixels + ((gsize)y * frame->width + x) * sg_pixel_bytes(frame->format);
}

/* One sample. Beyond the frame's edges it is mirrored. */
float sg_held_sample(const SgHeldFrame *frame, int x, int y, int color);

/* Gives `count` pixels with all their channels. The colours of a missing one are NaN. Returns
 * whether there was one. */
gboolean sg_samples_load(const void *pixels, SgFormat format, int count, float *values);
