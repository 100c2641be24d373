/* The stages that the shared headers define element by element. */
#pragma once

#include "cuda/kernel.cuh"
#include "stages/ct-math.h"
#include "stages/nlm-math.h"
#include "stages/tensor-math.h"

#define SG_ELEMENT_KERNEL(stage, function)                                                         \
    SG_KERNEL(sg_##stage, SG_ELEMENT_BLOCK_WIDTH *SG_ELEMENT_BLOCK_HEIGHT)                         \
    {                                                                                              \
        SgRect block =                                                                             \
            sg_block_rect(command.domain, SG_ELEMENT_BLOCK_WIDTH, SG_ELEMENT_BLOCK_HEIGHT);        \
        int x = block.x + threadIdx.x, y = block.y + threadIdx.y;                                  \
        if (sg_rect_contains(command.domain, x, y))                                                \
            function(memory, &command.stage, x, y);                                                \
    }

SG_ELEMENT_KERNEL(unpack, sg_unpack_pixel)
SG_ELEMENT_KERNEL(pack, sg_pack_pixel)
SG_ELEMENT_KERNEL(shrink, sg_shrink_pixel)
SG_ELEMENT_KERNEL(fade, sg_fade_pixel)
SG_ELEMENT_KERNEL(spare, sg_spare_pixel)
SG_ELEMENT_KERNEL(ramp, sg_ramp_element)
SG_ELEMENT_KERNEL(noise_map, sg_noise_map_point)
SG_ELEMENT_KERNEL(clear, sg_clear_element)
SG_ELEMENT_KERNEL(nlm_rim, sg_nlm_rim_square)
SG_ELEMENT_KERNEL(enter, sg_enter_cell)
SG_ELEMENT_KERNEL(leave, sg_leave_pixel)
