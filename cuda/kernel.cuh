/* What all kernels share. */
#pragma once

#include "cuda/blocks.h"

#define SG_ALL_LANES 0xffffffffU

#if __CUDA_ARCH__ >= 700
#define SG_IN_PLACE __grid_constant__
#else
#define SG_IN_PLACE
#endif

/* For kernels with many registers. Other cards lack the shared memory for a third block, so there
 * the spills that it costs would buy nothing. */
#if __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1200
#define SG_LARGE_BLOCKS 3
#else
#define SG_LARGE_BLOCKS 2
#endif

template <int COUNT> struct SgCommands {
    SgCommand at[COUNT];
};

/* From sm_90 on, a kernel starts while the one before it ends. Until this call it may read only the
 * job's tables, and write nothing. */
SG_INLINE void sg_await_earlier_kernel()
{
#if __CUDA_ARCH__ >= 10 * SG_OVERLAP_CAPABILITY
    asm volatile("griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/* A kernel for `count` successive commands, whose threads all call the above themselves. */
#define SG_EAGER_KERNEL(name, count, ...)                                                          \
    extern "C" __global__ void __launch_bounds__(__VA_ARGS__)                                      \
        name(uint8_t *memory, const SG_IN_PLACE SgCommands<count> commands)

/* Every kernel takes the device's memory and its command. launch.c finds it by name. After that
 * come its threads, and perhaps how many blocks should fit a multiprocessor. */
#define SG_KERNEL(name, ...)                                                                       \
    SG_INLINE void name##_body(uint8_t *memory, const SgCommand &command);                         \
    SG_EAGER_KERNEL(name, 1, __VA_ARGS__)                                                          \
    {                                                                                              \
        sg_await_earlier_kernel();                                                                 \
        name##_body(memory, commands.at[0]);                                                       \
    }                                                                                              \
    SG_INLINE void name##_body(uint8_t *memory, const SgCommand &command)

/* This block's part of the domain, at its full size even where that sticks out. */
SG_INLINE SgRect sg_block_rect(SgRect domain, int width, int height)
{
    return {domain.x + (int)blockIdx.x * width, domain.y + (int)blockIdx.y * height, width, height};
}
