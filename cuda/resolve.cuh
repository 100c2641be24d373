/* BM3D's weighted mean. The weights lie at patch corners, and a separable filter spreads them. */
#pragma once

#include "cuda/copy.cuh"
#include "stages/patch-math.h"

SG_KERNEL(sg_resolve, SG_ELEMENT_BLOCK_WIDTH *SG_ELEMENT_BLOCK_HEIGHT)
{
    constexpr int margin = SG_PATCH - 1, rows = SG_RESOLVE_BLOCK_HEIGHT + margin;
    constexpr int RUN = SG_RESOLVE_BLOCK_HEIGHT / SG_ELEMENT_BLOCK_HEIGHT;
    __shared__ float corners[rows][SG_ELEMENT_BLOCK_WIDTH + margin];
    __shared__ float row_sums[rows][SG_ELEMENT_BLOCK_WIDTH];
    const SgResolveArgs *args = &command.resolve;
    const SgRect block =
        sg_block_rect(command.domain, SG_ELEMENT_BLOCK_WIDTH, SG_RESOLVE_BLOCK_HEIGHT);
    const int c = blockIdx.z, x = block.x + threadIdx.x, first = threadIdx.y * RUN;
    float noisy[RUN], removed[RUN];

    sg_fetch_window<SG_ELEMENT_BLOCK_HEIGHT>(
        memory, &args->weights, c, {block.x - margin, block.y - margin, block.width + margin, rows},
        [&](int column, int row) { return &corners[row][column]; });
#pragma unroll
    for (int k = 0; k < RUN; k++) {
        if (sg_rect_contains(command.domain, x, block.y + first + k)) {
            noisy[k] = sg_get(memory, &args->noisy, c, x, block.y + first + k);
            removed[k] = sg_get(memory, &args->removed, c, x, block.y + first + k);
        }
    }
    sg_wait_for_copies();
    __syncthreads();
    for (int row = threadIdx.y; row < rows; row += SG_ELEMENT_BLOCK_HEIGHT) {
        float sum = 0;
#pragma unroll
        for (int i = 0; i < SG_PATCH; i++)
            sum = fmaf(sg_window(i), (float)__float_as_int(corners[row][threadIdx.x + i]), sum);
        row_sums[row][threadIdx.x] = sum;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < RUN; k++) {
        float weight = 0;
#pragma unroll
        for (int i = 0; i < SG_PATCH; i++)
            weight = fmaf(sg_window(i), row_sums[first + k + i][threadIdx.x], weight);
        if (sg_rect_contains(command.domain, x, block.y + first + k))
            *sg_at(memory, &args->output, c, x, block.y + first + k) =
                sg_resolve_value(noisy[k], __float_as_int(removed[k]), weight, args->unit[c]);
    }
}
