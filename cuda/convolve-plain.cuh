/* Convolutions in single precision, a thread to a cell and block. Tests hold tensor cores to it. */
#pragma once

#include "cuda/kernel.cuh"
#include "stages/tensor-math.h"

SG_KERNEL(sg_convolve, SG_ELEMENT_BLOCK_WIDTH *SG_ELEMENT_BLOCK_HEIGHT)
{
    const SgConvolveArgs *args = &command.convolve;
    const SgRect part =
        sg_block_rect(command.domain, SG_ELEMENT_BLOCK_WIDTH, SG_ELEMENT_BLOCK_HEIGHT);
    const int x = part.x + threadIdx.x, y = part.y + threadIdx.y, block = blockIdx.z;
    const int taps = sg_convolution_taps(args->kind);
    const int is_up = args->kind == SG_CONVOLUTION_UP, is_down = args->kind == SG_CONVOLUTION_DOWN;
    float sums[SG_BLOCK] = {};

    if (!sg_rect_contains(command.domain, x, y))
        return;
    for (int tap = 0; tap < taps; tap++) {
        int from_x = is_up ? x : is_down ? 2 * x + tap % 2 : x + tap % 3 - 1;
        int from_y = is_up ? y : is_down ? 2 * y + tap / 2 : y + tap / 3 - 1;
        const float *weights = (const float *)(memory + args->weights) +
                               sg_weight_square(taps, args->input.channels, block, tap, 0);

        for (int i = 0;
             i < args->input.channels && sg_rect_contains(args->input.rect, from_x, from_y); i++) {
            float input = ((const float *)sg_tensor_at(memory, &args->input, i / SG_BLOCK, from_x,
                                                       from_y))[i % SG_BLOCK];
            for (int o = 0; o < SG_BLOCK; o++)
                sums[o] = fmaf(input, weights[i * SG_BLOCK + o], sums[o]);
        }
        if (is_up) {
            sg_convolve_store(memory, args, block, 2 * x + tap % 2, 2 * y + tap / 2, sums);
            for (float &sum : sums)
                sum = 0;
        }
    }
    if (!is_up)
        sg_convolve_store(memory, args, block, x, y, sums);
}
