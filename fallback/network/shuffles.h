/* Moving values between a vector's lanes. */
#pragma once

#include "fallback/vector.h"

G_STATIC_ASSERT(SG_MAX_LEVEL_POINTS == 16);

SG_INLINE SgFloats sg_look_up(const float table[SG_MAX_LEVEL_POINTS], SgInts indices)
{
#if SG_LANES == 16
    return _mm512_permutexvar_ps((__m512i)indices, sg_load(table));
#elif SG_LANES == 8
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(sg_load(table), (__m256i)indices),
                            _mm256_permutevar8x32_ps(sg_load(table + 8), (__m256i)indices),
                            (SgFloats)(indices > 7));
#else
    return (SgFloats){table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
#endif
}

/* Interleaves the first halves of two vectors, and their second halves. */
#if SG_LANES == 16
#define SG_FIRST_HALVES 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define SG_SECOND_HALVES 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#elif SG_LANES == 8
#define SG_FIRST_HALVES 0, 8, 1, 9, 2, 10, 3, 11
#define SG_SECOND_HALVES 4, 12, 5, 13, 6, 14, 7, 15
#else
#define SG_FIRST_HALVES 0, 4, 1, 5
#define SG_SECOND_HALVES 2, 6, 3, 7
#endif

/* A square of SG_LANES floats a side. Each round turns the bits of row and column by one. */
SG_INLINE void sg_transpose(const float *from, gsize from_stride, float *to, gsize to_stride)
{
    SgFloats rows[SG_LANES], next[SG_LANES];

    SG_UNROLL
    for (gsize i = 0; i < SG_LANES; i++)
        rows[i] = sg_load(from + i * from_stride);
    SG_UNROLL
    for (int round = 1; round < SG_LANES; round *= 2) {
        SG_UNROLL
        for (gsize i = 0; i < SG_LANES / 2; i++) {
            const SgFloats upper = rows[i], lower = rows[i + SG_LANES / 2];

            next[2 * i] = __builtin_shufflevector(upper, lower, SG_FIRST_HALVES);
            next[2 * i + 1] = __builtin_shufflevector(upper, lower, SG_SECOND_HALVES);
        }
        SG_UNROLL
        for (gsize i = 0; i < SG_LANES; i++)
            rows[i] = next[i];
    }
    SG_UNROLL
    for (gsize i = 0; i < SG_LANES; i++)
        sg_store(to + i * to_stride, rows[i]);
}
