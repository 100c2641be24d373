#include "engine/noise/sample.h"

#include "base/allocate.h"

#include <math.h>

#define GOLDEN_RATIO 0.6180339887

SgSample *sg_sample_read(const SgLayer *layer, GError **error)
{
    const int side = SG_SAMPLE_WINDOW, columns = sg_divide_up(layer->width, side);
    const gint64 places = (gint64)columns * sg_divide_up(layer->height, side);
    const int count = (int)MIN(places, SG_MAX_SAMPLE_WINDOWS);
    const gsize window_bytes = sg_pixel_bytes(layer->format) * side * side;
    SgSample *sample = sg_allocate(sizeof *sample + count * window_bytes, error);

    if (!sample)
        return NULL;
    sample->format = layer->format;
    sample->layer_width = layer->width;
    sample->layer_height = layer->height;
    sample->count = count;
    for (int i = 0; i < sample->count; i++) {
        /* One window from each run of them in reading order, at an offset that does not repeat. */
        gint64 first = places * i / sample->count, end = places * (i + 1) / sample->count;
        gint64 place = first + (gint64)(fmod(i * GOLDEN_RATIO, 1) * (double)(end - first));
        SgRect rect = sg_rect_intersect(
            (SgRect){(int)(place % columns) * side, (int)(place / columns) * side, side, side},
            (SgRect){0, 0, layer->width, layer->height});
        gsize stride_bytes = rect.width * sg_pixel_bytes(layer->format);

        sample->windows[i] = (SgSampleWindow){rect.x, rect.y, rect.width, rect.height,
                                              (uint8_t *)sample->storage + i * window_bytes};
        layer->read(rect, sample->windows[i].pixels, stride_bytes, layer->user_data);
    }
    return sample;
}
