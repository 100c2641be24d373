/* Unpacking and packing. They only move memory, so what counts is many loads in flight. */
#pragma once

#include "cuda/kernel.cuh"
#include "stages/pixel-math.h"

/* Calls `work(format)`. The usual formats are constants in it, so that no branch parts the loads.
 */
template <typename Work> SG_INLINE void sg_with_format(SgFormat format, Work work)
{
    if (format.colors == SG_MAX_COLORS && format.type == SG_SAMPLE_U8)
        work(SgFormat{SG_SAMPLE_U8, SG_MAX_COLORS, format.has_alpha});
    else if (format.colors == SG_MAX_COLORS && format.type == SG_SAMPLE_U16)
        work(SgFormat{SG_SAMPLE_U16, SG_MAX_COLORS, format.has_alpha});
    else if (format.colors == SG_MAX_COLORS && format.type == SG_SAMPLE_FLOAT)
        work(SgFormat{SG_SAMPLE_FLOAT, SG_MAX_COLORS, format.has_alpha});
    else
        work(format);
}

SG_INLINE uint8_t *sg_pixel_as(uint8_t *memory, SgPixels pixels, SgFormat format, int x, int y)
{
    pixels.format = format;
    return sg_pixel_at(memory, &pixels, x, y);
}

SG_KERNEL(sg_unpack, SG_ELEMENT_BLOCK_WIDTH *SG_ELEMENT_BLOCK_HEIGHT)
{
    constexpr int RUN = SG_UNPACK_BLOCK_HEIGHT / SG_ELEMENT_BLOCK_HEIGHT;
    const SgUnpackArgs *args = &command.unpack;
    const SgRect block =
        sg_block_rect(command.domain, SG_ELEMENT_BLOCK_WIDTH, SG_UNPACK_BLOCK_HEIGHT);
    const int x = block.x + threadIdx.x, top = block.y + threadIdx.y * RUN;
    const int rows = min(sg_rect_bottom(command.domain) - top, RUN);
    float opponent[RUN][SG_MAX_COLORS];
    int are_usable = 1;

    if (!sg_rect_contains(command.domain, x, top))
        return;
    sg_with_format(args->input.format, [&](SgFormat format) {
#pragma unroll
        for (int k = 0; k < RUN; k++)
            are_usable &= sg_load_opponent(
                sg_pixel_as(memory, args->input, format, x, top + min(k, rows - 1)), format,
                opponent[k]);
    });
#pragma unroll
    for (int n = 0; n < RUN * SG_MAX_COLORS; n++) {
        const int k = n / SG_MAX_COLORS, c = n % SG_MAX_COLORS;
        if (k < rows && c < args->output.channels)
            *sg_at(memory, &args->output, c, x, top + k) = opponent[k][c];
    }
#pragma unroll 1
    for (int k = 0; k < rows && !are_usable; k++)
        sg_unpack_pixel(memory, args, x, top + k);
}
