/* Fast orthonormal 8-point transforms, over whatever the includer defines as SgLane: a float or a
 * vector of floats. Both gcc and nvcc compile this header. */
#pragma once

#include "stages/patch-math.h"

/* SG_COS_N is cos(N * pi / 16) / 2. */
#define SG_COS_1 0.49039264F
#define SG_COS_2 0.46193977F
#define SG_COS_3 0.41573481F
#define SG_COS_4 0.35355339F
#define SG_COS_5 0.27778512F
#define SG_COS_6 0.19134172F
#define SG_COS_7 0.09754516F

/* The odd half of the DCT. Its matrix is symmetric, so it serves both directions. With fused
 * multiply-adds, the plain product costs no more than a factored one. */
SG_INLINE void sg_dct_odd(SgLane odd[4])
{
    SgLane a = odd[0], b = odd[1], c = odd[2], d = odd[3];
    odd[0] = SG_COS_1 * a + SG_COS_3 * b + SG_COS_5 * c + SG_COS_7 * d;
    odd[1] = SG_COS_3 * a - SG_COS_7 * b - SG_COS_1 * c - SG_COS_5 * d;
    odd[2] = SG_COS_5 * a - SG_COS_1 * b + SG_COS_7 * c + SG_COS_3 * d;
    odd[3] = SG_COS_7 * a - SG_COS_5 * b + SG_COS_3 * c - SG_COS_1 * d;
}

SG_INLINE void sg_dct(SgLane v[8])
{
    SgLane odd[4] = {v[0] - v[7], v[1] - v[6], v[2] - v[5], v[3] - v[4]};
    SgLane s0 = v[0] + v[7], s1 = v[1] + v[6], s2 = v[2] + v[5], s3 = v[3] + v[4];
    SgLane outer = (s0 + s3) * SG_COS_4, inner = s1 + s2;

    sg_dct_odd(odd);
    v[0] = outer + SG_COS_4 * inner;
    v[4] = outer - SG_COS_4 * inner;
    v[2] = SG_COS_2 * (s0 - s3) + SG_COS_6 * (s1 - s2);
    v[6] = SG_COS_6 * (s0 - s3) - SG_COS_2 * (s1 - s2);
    v[1] = odd[0];
    v[3] = odd[1];
    v[5] = odd[2];
    v[7] = odd[3];
}

SG_INLINE void sg_inverse_dct(SgLane v[8])
{
    SgLane odd[4] = {v[1], v[3], v[5], v[7]};
    SgLane mean = v[0] * SG_COS_4;
    SgLane outer = mean + SG_COS_4 * v[4], inner = mean - SG_COS_4 * v[4];
    SgLane p = SG_COS_2 * v[2] + SG_COS_6 * v[6], q = SG_COS_6 * v[2] - SG_COS_2 * v[6];
    SgLane s0 = outer + p, s1 = inner + q, s2 = inner - q, s3 = outer - p;

    sg_dct_odd(odd);
    v[0] = s0 + odd[0];
    v[7] = s0 - odd[0];
    v[1] = s1 + odd[1];
    v[6] = s1 - odd[1];
    v[2] = s2 + odd[2];
    v[5] = s2 - odd[2];
    v[3] = s3 + odd[3];
    v[4] = s3 - odd[3];
}

SG_INLINE void sg_haar(SgLane v[8])
{
    SgLane fine[4] = {v[0] - v[1], v[2] - v[3], v[4] - v[5], v[6] - v[7]};
    SgLane a = v[0] + v[1], b = v[2] + v[3], c = v[4] + v[5], d = v[6] + v[7];
    SgLane left = (a + b) * SG_COS_4, right = c + d;

    v[0] = left + SG_COS_4 * right;
    v[1] = left - SG_COS_4 * right;
    v[2] = (a - b) * 0.5F;
    v[3] = (c - d) * 0.5F;
    for (int i = 0; i < 4; i++)
        v[4 + i] = fine[i] * (2 * SG_COS_4);
}

SG_INLINE void sg_inverse_haar(SgLane v[8])
{
    SgLane fine[4] = {v[4], v[5], v[6], v[7]};
    SgLane left = (v[0] + v[1]) * SG_COS_4, right = (v[0] - v[1]) * SG_COS_4;
    SgLane pairs[4] = {left + 0.5F * v[2], left - 0.5F * v[2], right + 0.5F * v[3],
                       right - 0.5F * v[3]};

    for (size_t i = 0; i < 4; i++) {
        v[2 * i] = pairs[i] + (2 * SG_COS_4) * fine[i];
        v[2 * i + 1] = pairs[i] - (2 * SG_COS_4) * fine[i];
    }
}

SG_INLINE void sg_transform(SgBasis basis, SgLane v[8])
{
    if (basis == SG_BASIS_DCT)
        sg_dct(v);
    else
        sg_haar(v);
}

SG_INLINE void sg_inverse_transform(SgBasis basis, SgLane v[8])
{
    if (basis == SG_BASIS_DCT)
        sg_inverse_dct(v);
    else
        sg_inverse_haar(v);
}

/* The Walsh-Hadamard transform of an array of any arithmetic type, in natural order. Done twice, it
 * multiplies by `size`. */
#define SG_WALSH(type, v, size)                                                                    \
    SG_UNROLL                                                                                      \
    for (int bit = 1; bit < (size); bit *= 2) {                                                    \
        SG_UNROLL                                                                                  \
        for (int g = 0; g < (size); g++) {                                                         \
            if (g & bit) {                                                                         \
                type difference = (v)[g - bit] - (v)[g];                                           \
                (v)[g - bit] += (v)[g];                                                            \
                (v)[g] = difference;                                                               \
            }                                                                                      \
        }                                                                                          \
    }
