/* The PTX that the convolutions need, with what sm_75 has in place of the newer instructions. */
#pragma once

#include "cuda/copy.cuh"

/* Four 8 x 8 matrices of halves; each lane names one row. */
SG_INLINE uint4 sg_load_matrices(const uint4 *row)
{
    uint4 m;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
                 : "r"(sg_shared_address(row))
                 : "memory");
    return m;
}

SG_INLINE void sg_multiply_add_8(float4 &sums, unsigned upper, unsigned lower, unsigned b)
{
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
        : "r"(upper), "r"(lower), "r"(b));
}

/* Adds a 16 x 16 matrix times a 16 x 8 one. */
SG_INLINE void sg_multiply_add(float4 &sums, uint4 a, unsigned b_first, unsigned b_second)
{
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_first), "r"(b_second));
#else
    sg_multiply_add_8(sums, a.x, a.y, b_first);
    sg_multiply_add_8(sums, a.z, a.w, b_second);
#endif
}
