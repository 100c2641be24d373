/* Merging a frame into a stack's mean, with one thread for each pixel. */
#pragma once

#include "cuda/elements.cuh"
#include "stages/stack-math.h"

/* Away from the frame's edges a row's taps lie side by side, so their addresses are constants. */
template <int COLORS>
SG_INLINE void sg_warp_colors(uint8_t *memory, const SgWarpArgs *args, int x, int y)
{
    const SgPlanes *frame = &args->frame;
    const SgMeshNode node = sg_mesh_at(memory, &args->mesh, x, y);
    const int left = x + sg_floor(node.dx) - SG_WARP_LEAD,
              top = y + sg_floor(node.dy) - SG_WARP_LEAD;
    float warped[SG_MAX_COLORS] = {}, across[SG_WARP_TAPS], down[SG_WARP_TAPS];

    if (sg_rect_contains(frame->rect, left, top) &&
        sg_rect_contains(frame->rect, left + SG_WARP_TAPS - 1, top + SG_WARP_TAPS - 1)) {
#pragma unroll
        for (int i = 0; i < SG_WARP_TAPS; i++) {
            across[i] = sg_warp_tap(i, node.dx - (float)sg_floor(node.dx));
            down[i] = sg_warp_tap(i, node.dy - (float)sg_floor(node.dy));
        }
#pragma unroll
        for (int c = 0; c < COLORS; c++) {
            const float *row = sg_at(memory, frame, c, left, top);
#pragma unroll
            for (int j = 0; j < SG_WARP_TAPS; j++, row += frame->stride) {
                float sum = 0;
#pragma unroll
                for (int i = 0; i < SG_WARP_TAPS; i++)
                    sum += across[i] * __ldg(row + i);
                warped[c] += down[j] * sum;
            }
        }
    } else {
        sg_interpolate(memory, frame, COLORS, x, y, node, warped);
    }
    if (args->mean.format.type == SG_SAMPLE_U16)
        sg_warp_store(memory, args, {SG_SAMPLE_U16, COLORS, 1, 0}, x, y, node, warped);
    else
        sg_warp_store(memory, args, {SG_SAMPLE_FLOAT, COLORS, 1, 0}, x, y, node, warped);
}

SG_INLINE void sg_warp_any(uint8_t *memory, const SgWarpArgs *args, int x, int y)
{
    if (args->mean.format.colors == 1)
        sg_warp_colors<1>(memory, args, x, y);
    else
        sg_warp_colors<SG_MAX_COLORS>(memory, args, x, y);
}

/* The mean's pixel is loaded and stored whole, rather than sample by sample. */
template <typename Pixel, SgSampleType TYPE, int COLORS>
SG_INLINE void sg_blend_whole(uint8_t *memory, const SgBlendArgs *args, int x, int y)
{
    const Pixel whole = __ldg((const Pixel *)sg_pixel_at(memory, &args->mean, x, y));
    typedef decltype(whole.x) Sample;
    alignas(Pixel) Sample from[COLORS + 1], to[COLORS + 1];
    float differences[SG_MAX_COLORS] = {}, changes[SG_MAX_COLORS + 1];
    Pixel result;

    memcpy(from, &whole, sizeof whole);
#pragma unroll
    for (int c = 0; c < COLORS; c++)
        differences[c] = sg_get(memory, &args->differences, c, x, y);
    sg_blend_changes(differences, COLORS, sg_get(memory, &args->units, 0, x, y),
                     sg_get(memory, &args->penalties, 0, x, y), sg_load_sample(from, TYPE, COLORS),
                     args->variance, changes);
#pragma unroll
    for (int c = 0; c <= COLORS; c++)
        sg_add_to_sample(from, to, TYPE, c, changes[c]);
    memcpy(&result, to, sizeof result);
    *(Pixel *)sg_pixel_at(memory, &args->output, x, y) = result;
}

SG_INLINE void sg_blend_any(uint8_t *memory, const SgBlendArgs *args, int x, int y)
{
    const SgFormat format = args->mean.format;

    if (format.type == SG_SAMPLE_U16 && format.colors == 1)
        sg_blend_whole<ushort2, SG_SAMPLE_U16, 1>(memory, args, x, y);
    else if (format.type == SG_SAMPLE_U16)
        sg_blend_whole<ushort4, SG_SAMPLE_U16, SG_MAX_COLORS>(memory, args, x, y);
    else if (format.colors == 1)
        sg_blend_whole<float2, SG_SAMPLE_FLOAT, 1>(memory, args, x, y);
    else
        sg_blend_whole<float4, SG_SAMPLE_FLOAT, SG_MAX_COLORS>(memory, args, x, y);
}

SG_ELEMENT_KERNEL(warp, sg_warp_any)
SG_ELEMENT_KERNEL(weigh, sg_weigh_pixel)
SG_ELEMENT_KERNEL(blend, sg_blend_any)
