/* The weights as the integer kernels read them. */
#include "fallback/integer/integer.h"

#include "stages/tensor-math.h"

#include <string.h>

static gsize count_run_lines(const SgWeightBlock *block, gsize operand_bytes)
{
    return sg_run_lines((gsize)sg_square_side(block->kind) * block->inputs, operand_bytes);
}

static gsize count_plain_bytes(const SgWeightBlock *block, gsize operand_bytes)
{
    return SG_LINE_BYTES * sg_phase_count(block->kind) *
           (1 + sg_square_side(block->kind) * count_run_lines(block, operand_bytes));
}

SG_INLINE void pack_plain(const SgWeightBlock *block, gsize operand_bytes, uint8_t *packed)
{
    const gsize side = sg_square_side(block->kind), taps = sg_convolution_taps(block->kind);
    const gsize inputs = block->inputs, group = 4 / operand_bytes;
    const gsize run_bytes = SG_LINE_BYTES * count_run_lines(block, operand_bytes);

    memset(packed, 0, count_plain_bytes(block, operand_bytes));
    for (gsize tap = 0; tap < taps; tap++) {
        uint8_t *phase = packed + tap / (side * side) * (SG_LINE_BYTES + side * run_bytes);
        uint8_t *run = phase + SG_LINE_BYTES + tap / side % side * run_bytes;

        for (gsize o = 0; o < SG_BLOCK; o++) {
            for (gsize i = 0, k = tap % side * inputs; i < inputs; i++, k++) {
                const int8_t weight = block->whole[(o * inputs + i) * taps + tap];
                const gsize at = (k / group * SG_BLOCK + o) * group + k % group;

                ((int32_t *)phase)[o] += weight;
                if (operand_bytes == 2)
                    ((int16_t *)run)[at] = (int16_t)weight;
                else
                    ((int8_t *)run)[at] = weight;
            }
        }
    }
}

#define LINE_WORDS (2 * SG_BLOCK)
typedef int16_t Line[LINE_WORDS];

/* 24 G g of F(4x4, 3x3), in Lavin and Gray 2016. */
SG_INLINE void transform(Line *restrict taps, gsize step, Line *restrict to, gsize to_step,
                         int last_factor)
{
    for (int k = 0; k < LINE_WORDS; k++) {
        const int a = taps[0][k], b = taps[step][k], c = taps[2 * step][k];

        to[0][k] = (int16_t)(6 * a);
        to[to_step][k] = (int16_t)(-4 * (a + b + c));
        to[2 * to_step][k] = (int16_t)(-4 * (a - b + c));
        to[3 * to_step][k] = (int16_t)(a + 2 * b + 4 * c);
        to[4 * to_step][k] = (int16_t)(a - 2 * b + 4 * c);
        to[5 * to_step][k] = (int16_t)(last_factor * c);
    }
}

/* By tap, then pair of inputs. The very last tap would overflow, so it is halved, and the kernel
 * doubles its input. */
static void pack_winograd(const SgWeightBlock *block, Line *packed)
{
    const gsize inputs = block->inputs, pairs = inputs / 2;

    for (gsize pair = 0; pair < pairs; pair++) {
        Line taps[9], rows[SG_TILE_SIDE * 3];

        for (gsize k = 0; k < LINE_WORDS; k++) {
            for (gsize tap = 0; tap < 9; tap++)
                taps[tap][k] = (int16_t)block->whole[(k / 2 * inputs + 2 * pair + k % 2) * 9 + tap];
        }
        for (gsize x = 0; x < 3; x++)
            transform(taps + x, 3, rows + x, 3, 24);
        for (gsize y = 0; y < SG_TILE_SIDE; y++)
            transform(rows + 3 * y, 1, packed + y * SG_TILE_SIDE * pairs + pair, pairs,
                      y == SG_TILE_SIDE - 1 ? 12 : 24);
    }
}

static size_t count_word_bytes(const SgWeightBlock *block)
{
    if (block->kind == SG_CONVOLUTION_3X3)
        return sizeof(Line[SG_TILE_TAPS]) * block->inputs / 2;
    return count_plain_bytes(block, 2);
}

static void pack_words(const SgWeightBlock *block, void *packed)
{
    if (block->kind == SG_CONVOLUTION_3X3)
        pack_winograd(block, packed);
    else
        pack_plain(block, 2, packed);
}

static size_t count_bytes(const SgWeightBlock *block)
{
    return count_plain_bytes(block, 1);
}

static void pack_bytes(const SgWeightBlock *block, void *packed)
{
    pack_plain(block, 1, packed);
}

static gsize count_chunks(const SgWeightBlock *block)
{
    return sg_divide_up(block->inputs, SG_CHUNK);
}

static size_t count_amx_bytes(const SgWeightBlock *block)
{
    return SG_LINE_BYTES * sg_phase_count(block->kind) +
           count_chunks(block) * SG_CHUNK * SG_BLOCK * sg_convolution_taps(block->kind);
}

/* A chunk's two halves are interleaved, as the kernel leaves its inputs. */
static void pack_for_amx(const SgWeightBlock *block, void *packed)
{
    const gsize taps = sg_convolution_taps(block->kind), phases = sg_phase_count(block->kind);
    const gsize inputs = block->inputs, tap_bytes = count_chunks(block) * SG_CHUNK * SG_BLOCK;

    memset(packed, 0, count_amx_bytes(block));
    for (gsize tap = 0; tap < taps; tap++) {
        uint8_t *phase = (uint8_t *)packed + tap % phases * (SG_LINE_BYTES + tap_bytes);
        int8_t *lines = (int8_t *)phase + SG_LINE_BYTES + tap / phases * tap_bytes;

        for (gsize o = 0; o < SG_BLOCK; o++) {
            int32_t sum = 0;

            for (gsize i = 0; i < inputs; i++) {
                const int8_t weight = block->whole[(o * inputs + i) * taps + tap];
                const gsize half = SG_CHUNK / 2;
                const gsize k = i / SG_CHUNK * SG_CHUNK + i % half * 2 + i / half % 2;

                lines[(k / 4 * SG_BLOCK + o) * 4 + k % 4] = weight;
                sum += weight;
            }
            ((int32_t *)phase)[o] += sum;
        }
    }
}

static const SgNetworkFormat words = {SG_PRECISION_FIXED, count_word_bytes, pack_words,
                                      .chained_channels = SG_CHAINED_CHANNELS};
static const SgNetworkFormat bytes = {SG_PRECISION_FIXED, count_bytes, pack_bytes,
                                      .chained_channels = SG_CHAINED_CHANNELS};
static const SgNetworkFormat chunks = {SG_PRECISION_FIXED, count_amx_bytes, pack_for_amx,
                                       .chained_channels = SG_CHAINED_CHANNELS};

const SgNetworkFormat sg_word_format = {SG_PRECISION_FLOAT, sg_winograd_bytes, sg_winograd_pack,
                                        .integers = &words};
const SgNetworkFormat sg_byte_format = {SG_PRECISION_FLOAT, sg_winograd_bytes, sg_winograd_pack,
                                        .integers = &bytes};
const SgNetworkFormat sg_amx_format = {SG_PRECISION_FLOAT, sg_winograd_bytes, sg_winograd_pack,
                                       .integers = &chunks};
