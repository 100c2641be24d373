/* The stages that the shared headers define element by element. */
#pragma once

#include "cuda/kernel.cuh"
#include "stages/ct-math.h"
#include "stages/nlm-math.h"
#include "stages/tensor-math.h"

#define SG_BOUNDED_ELEMENT_KERNEL(stage, function, blocks)                                         \
    SG_KERNEL(sg_##stage, SG_ELEMENT_BLOCK_WIDTH *SG_ELEMENT_BLOCK_HEIGHT, blocks)                 \
    {                                                                                              \
        SgRect block =                                                                             \
            sg_block_rect(command.domain, SG_ELEMENT_BLOCK_WIDTH, SG_ELEMENT_BLOCK_HEIGHT);        \
        int x = block.x + threadIdx.x, y = block.y + threadIdx.y;                                  \
        if (sg_rect_contains(command.domain, x, y))                                                \
            function(memory, &command.stage, x, y);                                                \
    }

#define SG_ELEMENT_KERNEL(stage, function) SG_BOUNDED_ELEMENT_KERNEL(stage, function, 0)

/* Left alone, sm_75 would spill to fit a fourth block. */
SG_BOUNDED_ELEMENT_KERNEL(noise_map, sg_noise_map_point, __CUDA_ARCH__ == 750 ? 3 : 0)
SG_ELEMENT_KERNEL(pack, sg_pack_pixel)
SG_ELEMENT_KERNEL(shrink, sg_shrink_pixel)
SG_ELEMENT_KERNEL(fade, sg_fade_pixel)
SG_ELEMENT_KERNEL(spare, sg_spare_pixel)
SG_ELEMENT_KERNEL(ramp, sg_ramp_element)
SG_ELEMENT_KERNEL(clear, sg_clear_element)
SG_ELEMENT_KERNEL(leave, sg_leave_pixel)
