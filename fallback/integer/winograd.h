/* 3x3 convolutions on words, through Winograd's F(4x4, 3x3): 36 multiplications where the plain sum
 * needs 144. In floating point this form rounds badly, but in integers it is exact. Its fractions
 * are cleared by a factor of 576, so what comes out is 576 times the sum, modulo 2^32. The inverse
 * of 9 turns that into 64 times the sum. */
#pragma once

#include "fallback/integer/multiply.h"

#define INVERSE_OF_9 0x38e38e39U
#define MAX_SAFE_SPAN (INT16_MAX / 100) /* of inputs whose transform cannot overflow */
#define MAX_GAIN 10                     /* of one pass of it */
#define MAX_GROUP_BLOCKS (SG_TILE_TAPS * SG_MAX_INTEGER_INPUTS / SG_BLOCK * SG_ROWS)
#define GROUP_WIDTH (SG_ROWS * SG_BAND_HEIGHT) /* the cells of SG_ROWS tiles */
G_STATIC_ASSERT(SG_BAND_WIDTH % GROUP_WIDTH == 0);
#define GROUPS (SG_BAND_WIDTH / GROUP_WIDTH)

typedef struct {
    SgWords vectors[SG_BLOCK / SG_WORD_LANES];
} WordBlock;

typedef struct {
    /* By group of tiles, tap, block of inputs, then tile, as they are multiplied. */
    WordBlock inputs[GROUPS * MAX_GROUP_BLOCKS];
    WordBlock carries[GROUPS * MAX_GROUP_BLOCKS]; /* what overflowed them, in units of 2^16 */
    union {
        SgOperand window[SG_TILE_SIDE * (GROUP_WIDTH + 2) * SG_MAX_INTEGER_INPUTS];
        SgSumBlock sums[SG_TILE_TAPS][SG_ROWS];
    };
} TileScratch;
G_STATIC_ASSERT(sizeof(TileScratch) <= SG_SCRATCH_BYTES);

/* B^T d */
SG_INLINE void spread(const SgWords *from, gsize step, SgWords *to, gsize to_step)
{
    const SgWords d0 = from[0], d1 = from[step], d2 = from[2 * step], d3 = from[3 * step],
                  d4 = from[4 * step], d5 = from[5 * step];
    const SgWords even = d4 - d2, odd = d3 - d1, far_even = d4 - 4 * d2, far_odd = d3 - 4 * d1;

    to[0] = 4 * (d0 - d2) + even;
    to[to_step] = far_even + far_odd;
    to[2 * to_step] = far_even - far_odd;
    to[3 * to_step] = even + 2 * odd;
    to[4 * to_step] = even - 2 * odd;
    to[5 * to_step] = d5 - d3 - 4 * odd;
}

typedef SgWords Columns[SG_TILE_SIDE][GROUP_WIDTH + 2]; /* after the first pass */

/* Whether the second pass cannot overflow. Its last row gets doubled. */
SG_INLINE gboolean are_safe(Columns columns)
{
    SgWords excess = {0};

    for (int y = 0; y < SG_TILE_SIDE; y++) {
        const uint16_t limit = INT16_MAX / MAX_GAIN / (y == SG_TILE_SIDE - 1 ? 2 : 1);
        SgWords least = {0}, most = {0};

        for (int x = 0; x < GROUP_WIDTH + 2; x++) {
            least = sg_lesser(least, columns[y][x]);
            most = sg_greater(most, columns[y][x]);
        }
        excess |= (limit - most) | (limit + least);
    }
    uint16_t signs = 0;
    for (int i = 0; i < SG_WORD_LANES; i++)
        signs |= excess[i];
    return signs <= INT16_MAX;
}

/* For inputs that lie within `span`. Returns FALSE if it may have overflowed. */
static gboolean transform_inputs(const SgOperand *window, gsize channels, int span,
                                 WordBlock *group)
{
    const gsize cell = channels / SG_WORD_LANES, per_block = SG_BLOCK / SG_WORD_LANES;
    const gsize tap = cell * SG_ROWS;
    gboolean is_safe = span <= INT16_MAX / MAX_GAIN;

    for (gsize v = 0; v < cell; v++) {
        Columns columns;

        for (gsize x = 0; x < GROUP_WIDTH + 2; x++)
            spread((const SgWords *)window + x * cell + v, (GROUP_WIDTH + 2) * cell,
                   (SgWords *)columns + x, GROUP_WIDTH + 2);
        is_safe = is_safe && (span <= MAX_SAFE_SPAN || are_safe(columns));
        SgWords *to = (SgWords *)&group[v / per_block * SG_ROWS] + v % per_block;
        for (gsize y = 0; y < SG_TILE_SIDE; y++) {
            for (gsize tile = 0; tile < SG_ROWS; tile++)
                spread(&columns[y][tile * SG_BAND_HEIGHT], 1,
                       to + y * SG_TILE_SIDE * tap + tile * per_block, tap);
        }
        for (gsize tile = 0; tile < SG_ROWS; tile++)
            to[(SG_TILE_TAPS - 1) * tap + tile * per_block] *= 2; /* see pack_winograd() */
    }
    return is_safe;
}

/* The inputs' upper bytes cannot overflow the transform, and give its true result to within 2^15.
 * Returns a bit for each tap that has carries. The window is spoilt. */
static guint64 find_carries(SgOperand *window, gsize channels, const WordBlock *group,
                            WordBlock *carries)
{
    const gsize count = channels * SG_ROWS;
    const int16_t *restrict wrapped = (const int16_t *)group;
    int16_t *restrict rough = (int16_t *)carries;
    guint64 taps = 0;

    for (gsize i = 0; i < channels * SG_TILE_SIDE * (GROUP_WIDTH + 2); i++)
        window[i] = (int16_t)(window[i] >> 8);
    transform_inputs(window, channels, 0, carries);
    for (int tap = 0; tap < SG_TILE_TAPS; tap++, wrapped += count, rough += count) {
        uint16_t any = 0;

        for (gsize i = 0; i < count; i++) {
            rough[i] = (int16_t)((int16_t)(rough[i] - (wrapped[i] >> 8) + 128) >> 8);
            any |= (uint16_t)rough[i];
        }
        taps |= (guint64)(any != 0) << tap;
    }
    return taps;
}

/* Sanitizers would keep the sums out of registers. */
__attribute__((no_sanitize("address", "undefined"))) G_NO_INLINE static void
multiply_tap(const WordBlock *group, gsize tap, gsize blocks, const uint8_t *weights,
             SgSumBlock *sums)
{
    sg_multiply((const SgOperand *)(group + tap * blocks * SG_ROWS),
                (SgRuns){SG_BLOCK, blocks, SG_BLOCK, (gsize)SG_ROWS * SG_BLOCK, FALSE},
                weights + tap * blocks * SG_BLOCK / 2 * SG_LINE_BYTES, sums);
}

static void add_carries(const WordBlock *carries, guint64 taps, gsize blocks,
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

            gather(&rows[y][x / SG_BAND_HEIGHT], SG_ROWS, results, 1, INVERSE_OF_9);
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
    const int groups = sg_divide_up(band.width, GROUP_WIDTH);
    guint64 carrying_taps[GROUPS] = {0};

    for (int g = 0; g < groups; g++) {
        const SgRect read = {band.x + g * GROUP_WIDTH - 1, band.y - 1, GROUP_WIDTH + 2,
                             SG_TILE_SIDE};
        const SgBounds bounds = sg_load_window(args, read, scratch->window);
        WordBlock *group = scratch->inputs + g * group_size;

        if (!transform_inputs(scratch->window, channels, bounds.most - bounds.least, group))
            carrying_taps[g] =
                find_carries(scratch->window, channels, group, scratch->carries + g * group_size);
    }
    for (gsize first = 0; first < args->output.channels; first += SG_BLOCK) {
        for (int g = 0; g < groups; g++) {
            const SgRect cells = {band.x + g * GROUP_WIDTH, band.y, GROUP_WIDTH, band.height};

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
