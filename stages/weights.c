#include "stages/weights.h"

#include "stages/tensor-math.h"

#include <string.h>

/* A cast to _Float16 is a slow library call on baseline x86-64. Weights are far from overflow. */
static uint16_t half_bits(float value)
{
    const float rebiased = value * 0x1p-112F;
    uint32_t bits = 0;

    memcpy(&bits, &rebiased, sizeof bits);
    return (uint16_t)((bits >> 16 & 0x8000) | ((bits & 0x7fffffff) + 0x1000) >> 13);
}

SG_INLINE void pack_squares(const SgWeightBlock *block, SgPrecision precision, void *packed)
{
    const int taps = sg_convolution_taps(block->kind);
    const float *value = block->values;

    for (int o = 0; o < SG_BLOCK; o++) {
        for (int i = 0; i < block->inputs; i++) {
            for (int tap = 0; tap < taps; tap++, value++) {
                size_t to = sg_weight_square(taps, block->inputs, 0, tap, i / SG_BLOCK) +
                            sg_weight_place(precision, o, i % SG_BLOCK);
                if (precision == SG_PRECISION_HALF)
                    ((uint16_t *)packed)[to] = half_bits(*value);
                else
                    ((float *)packed)[to] = *value;
            }
        }
    }
}

size_t sg_float_square_bytes(const SgWeightBlock *block)
{
    return sizeof(float) * SG_BLOCK * block->inputs * sg_convolution_taps(block->kind);
}

static size_t half_bytes(const SgWeightBlock *block)
{
    return sg_float_square_bytes(block) / 2;
}

void sg_float_square_pack(const SgWeightBlock *block, void *packed)
{
    pack_squares(block, SG_PRECISION_FLOAT, packed);
}

static void pack_halves(const SgWeightBlock *block, void *packed)
{
    pack_squares(block, SG_PRECISION_HALF, packed);
}

const SgNetworkFormat sg_float_squares = {SG_PRECISION_FLOAT, sg_float_square_bytes,
                                          .pack = sg_float_square_pack};
const SgNetworkFormat sg_half_squares = {SG_PRECISION_HALF, half_bytes, .pack = pack_halves};
