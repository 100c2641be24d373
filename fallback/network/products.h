/* The product of a few cells' inputs with one block's weights, in single precision. */
#pragma once

#include "fallback/vector.h"

#define SG_VECTORS (SG_BLOCK / SG_LANES)
#define SG_ROWS (12 / SG_VECTORS) /* of a product, whose sums fill 12 registers */

typedef union {
    SgFloats vectors[SG_VECTORS];
    float values[SG_BLOCK];
} SgBlock;

/* Each of the input's `blocks` has its SG_ROWS rows together, and lies `stride` after the last. */
SG_INLINE void sg_multiply(const SgBlock *inputs, gsize stride, int blocks, const SgBlock *weights,
                           SgBlock *sums)
{
    SgFloats totals[SG_ROWS][SG_VECTORS] = {0};

    for (int b = 0; b < blocks; b++, inputs += stride, weights += SG_BLOCK) {
#pragma GCC unroll 4
        for (int i = 0; i < SG_BLOCK; i++) {
            SG_UNROLL
            for (int k = 0; k < SG_ROWS * SG_VECTORS; k++)
                totals[k / SG_VECTORS][k % SG_VECTORS] +=
                    inputs[k / SG_VECTORS].values[i] * weights[i].vectors[k % SG_VECTORS];
        }
    }
    SG_UNROLL
    for (int k = 0; k < SG_ROWS * SG_VECTORS; k++)
        sums[k / SG_VECTORS].vectors[k % SG_VECTORS] = totals[k / SG_VECTORS][k % SG_VECTORS];
}

/* SG_STAGE_CONVOLVE, where the input or the output is in fixed point. */
SgStageFunc SG_VECTOR(convolve_end);
