/* The products that four warps of sm_90 make together, while their threads go on. */
#pragma once

#include "cuda/network/tile.cuh"

namespace convolve::group
{

#define SG_FOUR_SUMS(v) "+f"(v.x), "+f"(v.y), "+f"(v.z), "+f"(v.w)
#define SG_BLOCK_SUMS(pair) SG_FOUR_SUMS(pair[0]), SG_FOUR_SUMS(pair[1])

/* The sums of so many blocks of channels, as operands and in an instruction's text. */
#define SG_SUMS_3(d) SG_BLOCK_SUMS((d)[0]), SG_BLOCK_SUMS((d)[1]), SG_BLOCK_SUMS((d)[2])
#define SG_SUMS_4(d) SG_SUMS_3(d), SG_BLOCK_SUMS((d)[3])
#define SG_SUMS_6(d) SG_SUMS_3(d), SG_SUMS_3(d + 3)
#define SG_SUMS_9(d) SG_SUMS_6(d), SG_SUMS_3(d + 6)
#define SG_SUMS_12(d) SG_SUMS_9(d), SG_SUMS_3(d + 9)
#define SG_TEN(n)                                                                                  \
    "%" #n "0, %" #n "1, %" #n "2, %" #n "3, %" #n "4, %" #n "5, %" #n "6, %" #n "7, %" #n         \
    "8, %" #n "9, "
#define SG_TEXT_3 SG_TEN() SG_TEN(1) "%20, %21, %22, %23"
#define SG_TEXT_4 SG_TEN() SG_TEN(1) SG_TEN(2) "%30, %31"
#define SG_TEXT_6                                                                                  \
    SG_TEXT_4 ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define SG_TEXT_9 SG_TEXT_6 ", %48, %49, " SG_TEN(5) SG_TEN(6) "%70, %71"
#define SG_TEXT_12                                                                                 \
    SG_TEXT_9 ", %72, %73, %74, %75, %76, %77, %78, %79, " SG_TEN(8) "%90, %91, %92, %93, %94, "   \
                                                                     "%95"

/* Adds 64 cells times the squares of `blocks` blocks. `b` describes the squares, and `a` either
 * describes the cells or holds the warp's 16. */
#define SG_PRODUCT(blocks, channels, Cells, operands, ...)                                         \
    SG_INLINE void multiply_add(float4(&d)[blocks][2], Cells a, uint64_t b)                        \
    {                                                                                              \
        asm volatile("wgmma.mma_async.sync.aligned.m64n" #channels                                 \
                     "k16.f32.f16.f16 {" SG_TEXT_##blocks "}, " operands ";"                       \
                     : SG_SUMS_##blocks(d)                                                         \
                     : __VA_ARGS__, "l"(b));                                                       \
    }

SG_PRODUCT(3, 48, uint4, "{%24, %25, %26, %27}, %28, 1, 1, 1, 0", "r"(a.x), "r"(a.y), "r"(a.z),
           "r"(a.w))
SG_PRODUCT(4, 64, uint4, "{%32, %33, %34, %35}, %36, 1, 1, 1, 0", "r"(a.x), "r"(a.y), "r"(a.z),
           "r"(a.w))
SG_PRODUCT(3, 48, uint64_t, "%24, %25, 1, 1, 1, 0, 0", "l"(a))
SG_PRODUCT(6, 96, uint64_t, "%48, %49, 1, 1, 1, 0, 0", "l"(a))
SG_PRODUCT(9, 144, uint64_t, "%72, %73, 1, 1, 1, 0, 0", "l"(a))
SG_PRODUCT(12, 192, uint64_t, "%96, %97, 1, 1, 1, 0, 0", "l"(a))

/* Rows of 32 bytes with the 32-byte swizzle, which is what piece() does; 256 bytes to 8 rows.
 * Adding 1 moves on by a piece. */
SG_INLINE uint64_t describe(const void *rows)
{
    return sg_shared_address(rows) >> 4 | 1ULL << 16 | (256ULL >> 4) << 32 | 3ULL << 62;
}

/* Lets the products see what this thread has put into shared memory. */
SG_INLINE void publish()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

SG_INLINE void begin_products()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

SG_INLINE void end_products()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int LEFT_IN_FLIGHT> SG_INLINE void await_products()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(LEFT_IN_FLIGHT) : "memory");
}

/* Keeps the compiler from moving a use of the sums across the calls above. */
template <int BLOCKS> SG_INLINE void pin(float4 (&sums)[BLOCKS][2])
{
#pragma unroll
    for (int b = 0; b < BLOCKS; b++)
        asm volatile("" : SG_BLOCK_SUMS(sums[b])::"memory");
}

} // namespace convolve::group
