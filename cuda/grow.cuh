/* Doubling. A thread makes the four fine pixels of one coarse pixel, which share their taps. */
#pragma once

#include "cuda/kernel.cuh"
#include "stages/plane-math.h"

SG_KERNEL(sg_grow, SG_ELEMENT_BLOCK_WIDTH *SG_ELEMENT_BLOCK_HEIGHT)
{
    const SgGrowArgs *args = &command.grow;
    const SgRect block = sg_block_rect(sg_rect_divide(command.domain, 2), SG_ELEMENT_BLOCK_WIDTH,
                                       SG_ELEMENT_BLOCK_HEIGHT);
    const int c = blockIdx.z, i = block.x + threadIdx.x, j = block.y + threadIdx.y;
    float sums[4] = {}, before[4];

#pragma unroll
    for (int k = 0; k < 4; k++) {
        if (sg_rect_contains(command.domain, 2 * i + k % 2, 2 * j + k / 2))
            before[k] = *sg_at(memory, &args->fine, c, 2 * i + k % 2, 2 * j + k / 2);
    }
#pragma unroll
    for (int dy = -SG_GROW_RADIUS; dy <= SG_GROW_RADIUS; dy++) {
        float row[2] = {};
#pragma unroll
        for (int dx = -SG_GROW_RADIUS; dx <= SG_GROW_RADIUS; dx++) {
            float value = sg_read(memory, &args->coarse, c, i + dx, j + dy);
            row[0] = fmaf(sg_grow_tap(dx), value, row[0]);
            row[1] = fmaf(sg_grow_tap(-dx), value, row[1]);
        }
#pragma unroll
        for (int k = 0; k < 4; k++)
            sums[k] = fmaf(sg_grow_tap(k / 2 ? -dy : dy), row[k % 2], sums[k]);
    }
#pragma unroll
    for (int k = 0; k < 4; k++) {
        if (sg_rect_contains(command.domain, 2 * i + k % 2, 2 * j + k / 2))
            *sg_at(memory, &args->fine, c, 2 * i + k % 2, 2 * j + k / 2) =
                fmaf(args->gain[c], sums[k], before[k]);
    }
}
