#include "engine/stack/mean.h"

#include "base/allocate.h"
#include "base/share.h"
#include "stages/pixel-math.h"

#include <string.h>

#define CONVERSION_NANOSECONDS 4 /* for a pixel */

/* Each frame rounds the mean anew, which 16 bits bear only if the frames have 8. */
SgFormat sg_mean_format(SgFormat reference)
{
    return (SgFormat){reference.type == SG_SAMPLE_U8 ? SG_SAMPLE_U16 : SG_SAMPLE_FLOAT,
                      reference.colors, TRUE, reference.is_linear};
}

SG_INLINE void add_deviations(const float *restrict from, int colors, int channels, int count,
                              float *restrict to)
{
    for (int x = 0; x < count; x++, from += channels, to += colors + 1) {
        const gboolean is_there = !isnan(from[0]);

        for (int c = 0; c < colors; c++)
            to[c] = is_there ? from[c] : 0;
        to[colors] = (float)is_there;
    }
}

static void store(const float *restrict values, SgSampleType type, int count,
                  void *restrict samples)
{
    for (int i = 0; type == SG_SAMPLE_U16 && i < count; i++)
        ((uint16_t *)samples)[i] = (uint16_t)(int)(values[i] * UINT16_MAX + 0.5F);
    if (type == SG_SAMPLE_FLOAT)
        memcpy(samples, values, count * sizeof *values);
}

void sg_mean_convert(const SgHeldFrame *reference, SgRect rect, guint8 *pixels, gsize stride_bytes)
{
    const SgFormat own = reference->format, format = sg_mean_format(own);
    float loaded[SG_ROW_CHUNK * (SG_MAX_COLORS + 1)], values[SG_ROW_CHUNK * (SG_MAX_COLORS + 1)];

    for (int y = 0; y < rect.height; y++, pixels += stride_bytes) {
        for (int x = 0; x < rect.width; x += SG_ROW_CHUNK) {
            const int count = MIN(SG_ROW_CHUNK, rect.width - x);

            sg_samples_load(sg_held_pixel(reference, rect.x + x, rect.y + y), own, count, loaded);
            if (own.colors == 1)
                add_deviations(loaded, 1, 1 + own.has_alpha, count, values);
            else
                add_deviations(loaded, SG_MAX_COLORS, SG_MAX_COLORS + own.has_alpha, count, values);
            store(values, format.type, count * (own.colors + 1),
                  pixels + x * sg_pixel_bytes(format));
        }
    }
}

guint8 *sg_mean_pixel(const SgMean *mean, int x, int y)
{
    const int rows = mean->layer.height + mean->spare_rows;
    const gsize row = (mean->first_row + y + rows) % rows;

    return mean->ring + (row * mean->layer.width + x) * sg_pixel_bytes(mean->layer.format);
}

float sg_mean_variance(SgFormat format, const guint8 *pixel)
{
    const float deviation = sg_load_sample(pixel, format.type, format.colors);
    return deviation * deviation;
}

typedef struct {
    const SgMean *mean;
    SgRaster raster;
    gboolean is_writing;
} Copying;

static void copy_rows(int first, int end, gpointer data)
{
    const Copying *job = data;
    const SgRect rect = job->raster.rect;
    const gsize bytes = rect.width * sg_pixel_bytes(job->mean->layer.format);

    for (int y = first; y < end; y++) {
        guint8 *row = (guint8 *)job->raster.pixels + y * job->raster.stride_bytes;

        if (job->is_writing)
            memcpy(sg_mean_pixel(job->mean, rect.x, rect.y + y - job->mean->spare_rows), row,
                   bytes);
        else
            memcpy(row, sg_mean_pixel(job->mean, rect.x, rect.y + y), bytes);
    }
}

static void copy(Copying job)
{
    sg_share(job.raster.rect.height,
             job.raster.rect.width * sg_pixel_bytes(job.mean->layer.format) /
                 SG_BYTES_PER_NANOSECOND,
             copy_rows, &job);
}

static void read_mean(SgRect rect, void *pixels, gsize stride_bytes, gpointer mean)
{
    copy((Copying){mean, {rect, pixels, stride_bytes}, FALSE});
}

void sg_mean_write_next(const SgMean *mean, SgRaster pixels)
{
    copy((Copying){mean, pixels, TRUE});
}

void sg_mean_advance(SgMean *mean)
{
    mean->first_row =
        (mean->first_row + mean->layer.height) % (mean->layer.height + mean->spare_rows);
}

typedef struct {
    const SgMean *mean;
    const SgHeldFrame *reference;
} Starting;

static void start_rows(int first, int end, gpointer data)
{
    const Starting *job = data;
    const SgLayer *layer = &job->mean->layer;

    sg_mean_convert(job->reference, (SgRect){0, first, layer->width, end - first},
                    sg_mean_pixel(job->mean, 0, first),
                    layer->width * sg_pixel_bytes(layer->format));
}

gboolean sg_mean_init(SgMean *mean, const SgHeldFrame *reference, int spare_rows, GError **error)
{
    const int width = reference->width, height = reference->height;

    *mean = (SgMean){{width, height, sg_mean_format(reference->format), read_mean, mean},
                     .spare_rows = MIN(spare_rows, height)};
    mean->ring = sg_allocate(
        sg_pixel_bytes(mean->layer.format) * width * (height + mean->spare_rows), error);
    if (mean->ring)
        sg_share(height, (gsize)CONVERSION_NANOSECONDS * width, start_rows,
                 &(Starting){mean, reference});
    return mean->ring != NULL;
}

void sg_mean_clear(SgMean *mean)
{
    g_clear_pointer(&mean->ring, g_free);
}
