#include "engine/stack/mean.h"

#include "base/allocate.h"
#include "base/share.h"
#include "stages/pixel-math.h"

#include <string.h>

#define CONVERSION_NANOSECONDS 4 /* for a pixel */
#define BYTES_PER_NANOSECOND 8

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
            sg_samples_store(values, format.type, count * (own.colors + 1),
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
             job.raster.rect.width * sg_pixel_bytes(job.mean->layer.format) / BYTES_PER_NANOSECOND,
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

typedef struct {
    SgRaster from, to;
    const SgHeldFrame *reference;
    SgFormat format;
} Exporting;

static void restore_sample(const guint8 *from, SgSampleType from_type, guint8 *to,
                           SgSampleType to_type, int index)
{
    const gsize bytes = sg_sample_bytes(to_type);
    const float value = sg_load_sample(from, from_type, index);

    if (from_type == to_type)
        memcpy(to + index * bytes, from + index * bytes, bytes);
    else
        sg_samples_store(&value, to_type, 1, to + index * bytes);
}

SG_INLINE void drop_deviations(float *values, int colors, int count)
{
    for (int x = 0; x < count; x++) {
        for (int c = 0; c < colors; c++)
            values[x * colors + c] = values[x * (colors + 1) + c];
    }
}

static void export_chunk(const Exporting *job, const guint8 *from, const guint8 *original,
                         int count, guint8 *to)
{
    const SgFormat own = job->reference->format, format = job->format, mean = sg_mean_format(own);
    const int channels = own.colors + own.has_alpha;
    float values[SG_ROW_CHUNK * (SG_MAX_COLORS + 1)];
    const gboolean has_missing = sg_samples_load(from, mean, count, values);

    if (channels == 1)
        drop_deviations(values, 1, count);
    else if (channels == SG_MAX_COLORS)
        drop_deviations(values, SG_MAX_COLORS, count);
    sg_samples_store(values, format.type, count * channels, to);
    for (int x = 0; (has_missing || own.has_alpha) && x < count; x++) {
        const gboolean is_missing = has_missing && isnan(values[(gsize)x * channels]);

        for (int c = is_missing ? 0 : own.colors; c < channels; c++)
            restore_sample(original, own.type, to, format.type, x * channels + c);
    }
}

static void export_rows(int first, int end, gpointer data)
{
    const Exporting *job = data;
    const SgRect rect = job->to.rect;
    const gsize mean_bytes = sg_pixel_bytes(sg_mean_format(job->reference->format));

    for (int y = first; y < end; y++) {
        for (int x = 0; x < rect.width; x += SG_ROW_CHUNK)
            export_chunk(
                job, (const guint8 *)job->from.pixels + y * job->from.stride_bytes + x * mean_bytes,
                sg_held_pixel(job->reference, rect.x + x, rect.y + y),
                MIN(SG_ROW_CHUNK, rect.width - x),
                (guint8 *)job->to.pixels + y * job->to.stride_bytes +
                    x * sg_pixel_bytes(job->format));
    }
}

void sg_mean_export(SgRaster from, const SgHeldFrame *reference, SgFormat format, SgRaster to)
{
    sg_share(to.rect.height, (gsize)CONVERSION_NANOSECONDS * to.rect.width, export_rows,
             &(Exporting){from, to, reference, format});
}
