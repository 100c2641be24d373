#include "engine/run/memory-layer.h"

static void read_rect(SgRect rect, void *pixels, gsize stride_bytes, gpointer user_data)
{
    const SgMemoryLayer *memory = user_data;
    SgRaster input = {{0, 0, memory->layer.width, memory->layer.height}, memory->input, 0};
    sg_raster_copy((SgRaster){rect, pixels, stride_bytes}, input,
                   sg_pixel_bytes(memory->layer.format));
}

static void write_rect(SgRect rect, const void *pixels, gsize stride_bytes, gpointer user_data)
{
    const SgMemoryLayer *memory = user_data;
    SgRaster output = {{0, 0, memory->layer.width, memory->layer.height}, memory->output, 0};
    sg_raster_copy(output, (SgRaster){rect, pixels, stride_bytes},
                   sg_pixel_bytes(memory->layer.format));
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
