/* Tensors in fixed point, and the arithmetic of convolutions in integers. Sums are exact, and all
 * rounding is defined here, so every instruction set gives the same bits.
 *
 * A convolution's input is rounded to steps that make nearly all values fit 8 bits. The rest are
 * not clipped, since they are the edges and the stuck pixels: kernels take longer where they occur.
 */
#pragma once

#include "stages/stages.h"

#include <math.h>

/* Fixed-point values count the local noise in these steps. They reach four times the head's bound,
 * and are several times finer than a convolution's input. */
#define SG_FIXED_ONE 512.0F
#define SG_NARROWING_ONE 32768.0F
#define SG_MAX_NARROWING 16384

/* With these bounds, which embed_models.py checks, the kernels' numbers fit their registers. */
#define SG_MAX_INTEGER_INPUTS 256
#define SG_MAX_INTEGER_WEIGHT 64

/* Sums are kept times this, modulo 2^32, as Winograd's transform gives them. To wrap, a sum would
 * have to be as large as 500,000 steps times the largest weight. */
#define SG_SUM_FACTOR 64U

/* In any precision. */
SG_INLINE size_t sg_tensor_value_bytes(const SgTensor *tensor)
{
    return tensor->precision == SG_PRECISION_FLOAT ? sizeof(float) : sizeof(int16_t);
}

/* All channels at (x, y), which must lie inside the tensor. */
SG_INLINE int16_t *sg_fixed_at(uint8_t *memory, const SgTensor *tensor, int x, int y)
{
    const int cell = (y - tensor->rect.y) * tensor->rect.width + x - tensor->rect.x;
    return (int16_t *)(memory + tensor->offset) + (size_t)cell * tensor->channels;
}

SG_INLINE int16_t sg_saturate(int value)
{
    return (int16_t)sg_max(sg_min(value, INT16_MAX), INT16_MIN);
}

/* A value as a convolution's input. Compilers know this form of a rounded product. */
SG_INLINE int16_t sg_narrow(int16_t value, int16_t narrowing)
{
    return (int16_t)(((value * narrowing >> 14) + 1) >> 1);
}

/* What a kept sum is worth in fixed point, for weights whose step is 1. */
SG_INLINE float sg_sum_step(int narrowing)
{
    return SG_NARROWING_ONE / SG_SUM_FACTOR / (float)narrowing;
}

/* `factor` is that times the weights' step. The product must not be fused with the sum. */
SG_INLINE int16_t sg_integer_result(uint32_t sum, float factor, float bias, int16_t addend,
                                    int relu)
{
    const int16_t value =
        sg_saturate((int)rintf((float)(int32_t)(SG_SUM_FACTOR * sum) * factor + bias));
    return sg_saturate(sg_max(value + addend, relu ? 0 : INT16_MIN));
}
