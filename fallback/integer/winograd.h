/* 3x3 convolutions on words, through Winograd's F(4x4, 3x3): 36 multiplications where the plain sum
 * needs 144. In floating point this form rounds badly, but in integers it is exact. Its fractions
 * are cleared by a factor of 576, so what comes out is 576 times the sum, modulo 2^32. The inverse
 * of 9 turns that into 64 times the sum. */
#pragma once

#include "fallback/integer/winograd-inputs.h"

#define INVERSE_OF_9 0x38e38e39U
#define MAX_GROUP_BLOCKS (SG_TILE_TAPS * SG_MAX_INTEGER_INPUTS / SG_BLOCK * SG_ROWS)
G_STATIC_ASSERT(SG_BAND_WIDTH % SG_GROUP_WIDTH == 0);
#define GROUPS (SG_BAND_WIDTH / SG_GROUP_WIDTH)

typedef struct {
    /* By group of tiles, tap, block of inputs, then tile, as they are multiplied. */
    SgWordBlock inputs[GROUPS * MAX_GROUP_BLOCKS];
    SgWordBlock carries[GROUPS * MAX_GROUP_BLOCKS]; /* what overflowed them, in units of 2^16 */
    SgSumBlock sums[SG_TILE_TAPS][SG_ROWS];
} TileScratch;
G_STATIC_ASSERT(sizeof(TileScratch) <= SG_SCRATCH_BYTES);

/* Sanitizers would keep the sums out of registers. */
__attribute__((no_sanitize("address", "undefined"))) G_NO_INLINE static void
multiply_tap(const SgWordBlock *group, gsize tap, gsize blocks, const uint8_t *weights,
             SgSumBlock *sums)
{
    sg_multiply((const SgOperand *)(group + tap * blocks * SG_ROWS),
                (SgRuns){SG_BLOCK, blocks, SG_BLOCK, (gsize)SG_ROWS * SG_BLOCK, FALSE},
                weights + tap * blocks * SG_BLOCK / 2 * SG_LINE_BYTES, sums);
}

static void add_carries(const SgWordBlock *carries, guint64 taps, gsize blocks,
                        const uint8_t *weights, SgSumBlock sums[SG_TILE_TAPS][SG_ROWS])
{
    for (; taps; taps &= taps - 1) {
        const int tap = __builtin_ctzll(taps);
        SgSumBlock more[SG_ROWS];

        multiply_tap(carries, tap, blocks, weights, more);
        for (int k = 0; k < SG_ROWS * SG_VECTORS; k++)
            sums[tap][k / SG_VECTORS].vectors[k % SG_VECTORS] +=
                more[k / SG_VECTORS].vectors[k % SG_VECTORS] << 16;
    }
}

/* A^T m */
SG_INLINE void gather(const SgSumBlock *from, gsize step, SgSumBlock *to, gsize to_step,
                      uint32_t factor)
{
    SG_UNROLL
    for (int v = 0; v < SG_VECTORS; v++) {
        const SgSums m1 = from[step].vectors[v], m2 = from[2 * step].vectors[v],
                     m3 = from[3 * step].vectors[v], m4 = from[4 * step].vectors[v];

        to[0].vectors[v] = factor * (from[0].vectors[v] + (m1 + m2) + (m3 + m4));
        to[to_step].vectors[v] = factor * ((m1 - m2) + 2 * (m3 - m4));
        to[2 * to_step].vectors[v] = factor * ((m1 + m2) + 4 * (m3 + m4));
        to[3 * to_step].vectors[v] =
            factor * ((m1 - m2) + 8 * (m3 - m4) + from[5 * step].vectors[v]);
    }
}

static void transform_outputs(const SgBandArgs *args, const SgSumBlock *sums, SgRect cells,
                              gsize first_channel)
{
    const SgEnding ending = sg_ending_of(args, first_channel);
    const gsize channels = args->output.channels;
    SgSumBlock rows[SG_BAND_HEIGHT][SG_TILE_SIDE * SG_ROWS];

    for (gsize k = 0; k < G_N_ELEMENTS(rows[0]); k++)
        gather(sums + k, G_N_ELEMENTS(rows[0]), (SgSumBlock *)rows + k, G_N_ELEMENTS(rows[0]), 1);
    for (int y = 0; y < cells.height; y++) {
        int16_t *output = sg_view_at(&args->output, cells.x, cells.y + y) + first_channel;
        const int16_t *addend = NULL;

        if (args->addend.values)
            addend = sg_view_at(&args->addend, cells.x, cells.y + y) + first_channel;
        for (int x = 0; x < cells.width; x += SG_BAND_HEIGHT) {
            SgSumBlock results[SG_BAND_HEIGHT];

            gather(&rows[y][sg_row_of_tile(x / SG_BAND_HEIGHT)], SG_ROWS, results, 1, INVERSE_OF_9);
            SG_UNROLL
            for (int i = 0; i < SG_BAND_HEIGHT; i++) {
                if (x + i < cells.width)
                    sg_finish(&ending, &results[i], addend ? addend + (x + i) * channels : NULL,
                              output + (x + i) * channels);
            }
        }
    }
}

static void convolve_tiles(const SgBandArgs *args, SgRect band)
{
    const gsize channels = args->input.channels, blocks = channels / SG_BLOCK;
    const gsize group_size = blocks * SG_TILE_SIDE * SG_TILE_SIDE * SG_ROWS;
    const uint8_t *weights = args->weights;
    TileScratch *scratch = args->scratch;
    const int groups = sg_divide_up(band.width, SG_GROUP_WIDTH);
    guint64 carrying_taps[GROUPS] = {0};

    for (int g = 0; g < groups; g++) {
        SgWordBlock *group = scratch->inputs + g * group_size;
        SgGroupSource source;

        sg_locate_group(args, band.x + g * SG_GROUP_WIDTH - 1, band.y - 1, &source);
        if (sg_transform_inputs(&source, 0, group))
            carrying_taps[g] = sg_find_carries(&source, group, scratch->carries + g * group_size);
    }
    for (gsize first = 0; first < args->output.channels; first += SG_BLOCK) {
        for (int g = 0; g < groups; g++) {
            const SgRect cells = {band.x + g * SG_GROUP_WIDTH, band.y, SG_GROUP_WIDTH, band.height};

            for (int tap = 0; tap < SG_TILE_TAPS; tap++) {
                sg_look_ahead(args->ahead);
                multiply_tap(scratch->inputs + g * group_size, tap, blocks, weights,
                             scratch->sums[tap]);
            }
            add_carries(scratch->carries + g * group_size, carrying_taps[g], blocks, weights,
                        scratch->sums);
            transform_outputs(args, (const SgSumBlock *)scratch->sums,
                              sg_rect_intersect(cells, band), first);
        }
        weights += channels / 2 * SG_TILE_SIDE * SG_TILE_SIDE * SG_LINE_BYTES;
    }
}
