#include "engine/run/memory-layer.h"

#include <string.h>

static gsize row_start(const SgLayer *layer, SgRect rect, gsize row)
{
    return ((rect.y + row) * layer->width + rect.x) * sg_pixel_bytes(layer->format);
}

static void read_rect(SgRect rect, void *pixels, gsize stride_bytes, gpointer user_data)
{
    const SgMemoryLayer *memory = user_data;
    for (gsize row = 0; row < (gsize)rect.height; row++)
        memcpy((uint8_t *)pixels + row * stride_bytes,
               (const uint8_t *)memory->input + row_start(&memory->layer, rect, row),
               rect.width * sg_pixel_bytes(memory->layer.format));
}

static void write_rect(SgRect rect, const void *pixels, gsize stride_bytes, gpointer user_data)
{
    SgMemoryLayer *memory = user_data;
    for (gsize row = 0; row < (gsize)rect.height; row++)
        memcpy((uint8_t *)memory->output + row_start(&memory->layer, rect, row),
               (const uint8_t *)pixels + row * stride_bytes,
               rect.width * sg_pixel_bytes(memory->layer.format));
}

void sg_memory_layer_init(SgMemoryLayer *memory, int width, int height, SgFormat format,
                          const void *input, void *output)
{
    *memory = (SgMemoryLayer){{width, height, format, read_rect, memory}, input, output};
}

SgJob sg_memory_layer_job(SgMemoryLayer *memory, const SgSettings *settings,
                          const SgProfile *profile)
{
    return (SgJob){.settings = settings,
                   .profile = profile,
                   .layer = &memory->layer,
                   .rect = {0, 0, memory->layer.width, memory->layer.height},
                   .write = write_rect,
                   .user_data = memory};
}
