/* The mean of the frames so far. Its pixels are as SgWarpArgs describes them.
 *
 * Merging a frame reads the old mean around each tile, so the new one cannot take its place. The
 * rows therefore lie in a ring, and the new ones go where old ones are no longer needed. */
#pragma once

#include "base/layer.h"
#include "engine/stack/align/samples.h"

typedef struct {
    SgLayer layer; /* reads the present mean */
    guint8 *ring;
    int spare_rows, first_row;
} SgMean;

SgFormat sg_mean_format(SgFormat reference);

/* The reference alone, as a mean. */
void sg_mean_convert(const SgHeldFrame *reference, SgRect rect, guint8 *pixels, gsize stride_bytes);

/* Starts from the reference. Row y of the next mean spoils row y - `spare_rows` of the present one.
 * The structure must stay where it is. */
gboolean sg_mean_init(SgMean *mean, const SgHeldFrame *reference, int spare_rows, GError **error);
void sg_mean_clear(SgMean *mean);

guint8 *sg_mean_pixel(const SgMean *mean, int x, int y);
/* The variance of a pixel's noise, where the reference's is 1. 0 for a missing one. */
float sg_mean_variance(SgFormat format, const guint8 *pixel);

void sg_mean_write_next(const SgMean *mean, SgRaster pixels);
/* Once all of the next mean is written. */
void sg_mean_advance(SgMean *mean);
