/* The weights as convolve.c and ends.c read them: squares, with 16 taps in place of a 3x3's nine.
 */
#include "fallback/cpu-stages.h"

#include "stages/tensor-math.h"

size_t sg_winograd_bytes(const SgWeightBlock *block)
{
    if (block->kind != SG_CONVOLUTION_3X3)
        return sg_float_square_bytes(block);
    return sizeof(float) * SG_BLOCK * block->inputs * SG_WINOGRAD_TAPS;
}

/* G g of F(2x2, 3x3), in Lavin and Gray 2016. */
SG_INLINE void transform(const float *taps, size_t step, float *to, size_t to_step)
{
    to[0] = taps[0];
    to[to_step] = (taps[0] + taps[2 * step] + taps[step]) / 2;
    to[2 * to_step] = (taps[0] + taps[2 * step] - taps[step]) / 2;
    to[3 * to_step] = taps[2 * step];
}

void sg_winograd_pack(const SgWeightBlock *block, void *packed)
{
    const size_t inputs = block->inputs, tap_floats = inputs * SG_BLOCK;

    if (block->kind != SG_CONVOLUTION_3X3) {
        sg_float_square_pack(block, packed);
        return;
    }
    for (size_t i = 0; i < inputs; i++) {
        float taps[SG_WINOGRAD_TAPS][SG_BLOCK], rows[4][3];

        for (size_t o = 0; o < SG_BLOCK; o++) {
            for (size_t x = 0; x < 3; x++)
                transform(block->values + (o * inputs + i) * 9 + x, 3, (float *)rows + x, 3);
            for (size_t y = 0; y < 4; y++)
                transform(rows[y], 1, (float *)taps + 4 * y * SG_BLOCK + o, SG_BLOCK);
        }
        for (size_t tap = 0; tap < SG_WINOGRAD_TAPS; tap++)
            memcpy((float *)packed + tap * tap_floats + i * SG_BLOCK, taps[tap], sizeof taps[tap]);
    }
}

const SgNetworkFormat sg_winograd_squares = {SG_PRECISION_FLOAT, sg_winograd_bytes,
                                             .pack = sg_winograd_pack};
