/* What all kernels share. */
#pragma once

#include "cuda/blocks.h"

#define SG_ALL_LANES 0xffffffffU

/* Every kernel takes the device's memory and its command. launch.c finds it by name. After that
 * come its threads, and perhaps how many blocks should fit a multiprocessor. */
#define SG_KERNEL(name, ...)                                                                       \
    extern "C" __global__ void __launch_bounds__(__VA_ARGS__)                                      \
        name(uint8_t *memory, const __grid_constant__ SgCommand command)

/* This block's part of the domain, at its full size even where that sticks out. */
SG_INLINE SgRect sg_block_rect(SgRect domain, int width, int height)
{
    return {domain.x + (int)blockIdx.x * width, domain.y + (int)blockIdx.y * height, width, height};
}
