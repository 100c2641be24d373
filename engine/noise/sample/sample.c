#include "engine/noise/sample/sample.h"

#include "base/allocate.h"
#include "engine/noise/sample/screen.h"

#include <math.h>

#define PROBE_PX 64
G_STATIC_ASSERT(2 * PROBE_PX == SG_SAMPLE_WINDOW);

/* Reads what the layer has of a square into `storage`, and moves that on. */
static SgSampleWindow read_square(const SgLayer *layer, int x, int y, int side, uint8_t **storage)
{
    const SgRect rect = sg_rect_intersect((SgRect){x / side * side, y / side * side, side, side},
                                          (SgRect){0, 0, layer->width, layer->height});
    const gsize pixel_bytes = sg_pixel_bytes(layer->format);
    const SgSampleWindow window = {rect.x, rect.y, rect.width, rect.height, *storage};

    layer->read(rect, window.pixels, rect.width * pixel_bytes, layer->user_data);
    *storage += pixel_bytes * side * side;
    return window;
}

/* The start of one of `count` probes that lie evenly along `tiles` of GIMP's. */
static int probe_start(int index, int count, int tiles)
{
    return (2 * index + 1) * tiles / count * PROBE_PX;
}

SgSample *sg_sample_read(const SgLayer *layer, GError **error)
{
    const int side = SG_SAMPLE_WINDOW, most = SG_MAX_SAMPLE_WINDOWS;
    const int across = sg_divide_up(layer->width, side), down = sg_divide_up(layer->height, side);
    const gboolean is_whole = across * down <= most;
    const int even_rows = (int)lround(sqrt((double)most * down / across));
    const int rows = is_whole ? down : CLAMP(even_rows, 1, MIN(down, most));
    const int columns = MIN(across, most / rows);
    const gsize window_bytes = sg_pixel_bytes(layer->format) * side * side;
    SgSample *sample =
        sg_allocate(sizeof *sample + window_bytes * rows * columns * (is_whole ? 1 : 2), error);

    if (!sample)
        return NULL;
    *sample = (SgSample){layer->format, layer->width, .layer_height = layer->height};
    if (!is_whole)
        sample->probe_spacing_px =
            PROBE_PX * MAX((float)across / (float)columns, (float)down / (float)rows);

    uint8_t *storage = (uint8_t *)sample->storage;
    for (int i = 0; i < 4 * rows * columns; i++) {
        const int x = probe_start(i / 4 % columns * 2 + i % 2, 2 * columns, across);
        const int y = probe_start(i / 4 / columns * 2 + i / 2 % 2, 2 * rows, down);

        /* A window is the tile of its first probe, which GIMP then sends only once. */
        if (i % 4 == 0)
            sample->windows[sample->count++] = read_square(layer, x, y, side, &storage);
        if (is_whole && i % 4 == 0)
            sample->probes[sample->probe_count++] = sample->windows[i / 4];
        else if (!is_whole && x < layer->width && y < layer->height)
            sample->probes[sample->probe_count++] = read_square(layer, x, y, PROBE_PX, &storage);
    }
    sample->is_screened = sg_find_screen(sample);
    return sample;
}
