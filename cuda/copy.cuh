/* Copies from global to shared memory that run while the thread goes on. sm_75 copies at once. */
#pragma once

#include "cuda/kernel.cuh"

SG_INLINE unsigned sg_shared_address(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

/* Fills with zeros what is not wanted. `from` must be valid either way. */
SG_INLINE void sg_copy_async(uint4 *to, const uint4 *from, bool is_wanted)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(sg_shared_address(to)),
                 "l"(from), "r"(is_wanted ? 16 : 0)
                 : "memory");
#else
    *to = is_wanted ? __ldg(from) : uint4{};
#endif
}

SG_INLINE void sg_copy_async(float *to, const float *from)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(sg_shared_address(to)), "l"(from)
                 : "memory");
#else
    *to = __ldg(from);
#endif
}

/* Starts moving a multiple of 16 bytes into the L2 cache, on cards that can. */
SG_INLINE void sg_prefetch(const void *from, int bytes)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes));
#endif
}

/* Waits for this thread's copies. */
SG_INLINE void sg_wait_for_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* Ends a group of copies. The next waits for all groups but the last so many. */
SG_INLINE void sg_end_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

template <int LEFT_IN_FLIGHT> SG_INLINE void sg_wait_for_groups()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(LEFT_IN_FLIGHT) : "memory");
#endif
}

/* The whole block starts copying `rect` of one channel, a warp to a row, to where
 * `place(column, row)` points. Outside the planes it mirrors. */
template <int WARPS, typename Place>
SG_INLINE void sg_fetch_window(uint8_t *memory, const SgPlanes *planes, int channel, SgRect rect,
                               Place place)
{
    const SgRect bounds = planes->rect;
    const bool mirrors_rows = rect.y < bounds.y || sg_rect_bottom(rect) > sg_rect_bottom(bounds);

    for (int column = threadIdx.x; column < rect.width; column += SG_WARP) {
        const float *top = sg_at(memory, planes, channel,
                                 sg_mirror(rect.x + column, bounds.x, bounds.width), bounds.y);
        if (mirrors_rows) {
            for (int row = threadIdx.y; row < rect.height; row += WARPS)
                sg_copy_async(place(column, row),
                              top + sg_mirror(rect.y + row - bounds.y, 0, bounds.height) *
                                        planes->stride);
            continue;
        }
        const float *from = top + (rect.y + (int)threadIdx.y - bounds.y) * planes->stride;
#pragma unroll 4
        for (int row = threadIdx.y; row < rect.height; row += WARPS, from += WARPS * planes->stride)
            sg_copy_async(place(column, row), from);
    }
}
