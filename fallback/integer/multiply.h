/* A kernel's inputs, and their product for SG_ROWS cells and one block of outputs. */
#pragma once

#include "fallback/integer/lanes.h"

#if defined(SG_FOR_NEON_DOT)
#define SG_ON_BYTES 1
typedef int8_t SgOperand;
#else
#define SG_ON_BYTES 0
typedef int16_t SgOperand;
#endif

/* A cell's inputs lie in runs, whose length is a multiple of SG_BLOCK. All counts are operands. */
typedef struct {
    gsize cell_stride, count, length, stride;
    gboolean are_sparse; /* a hint that most are 0 */
} SgRuns;

/* sg_dot() adds to each lane the products of its weights with the inputs of one group. */
#if defined(SG_FOR_NEON_DOT)
#define SG_ROWS 4
SG_INLINE SgSums sg_dot(SgSums sums, const SgOperand *block, gsize group, SgSums weights)
{
#define DOT(lane)                                                                                  \
    (SgSums) vdotq_laneq_s32((int32x4_t)sums, (int8x16_t)weights, vld1q_s8(block), lane)
    return group == 0 ? DOT(0) : group == 1 ? DOT(1) : group == 2 ? DOT(2) : DOT(3);
}

SG_INLINE gboolean sg_can_skip(const SgOperand *blocks, SgRuns runs)
{
    int8x16_t any = {0};

    if (!runs.are_sparse)
        return FALSE;
    for (gsize r = 0; r < SG_ROWS; r++)
        any |= vld1q_s8(blocks + r * runs.cell_stride);
    return vmaxvq_u32((uint32x4_t)any) == 0;
}
#else
#define SG_ROWS (12 / SG_VECTORS) /* whose sums fill 12 registers */
#define sg_can_skip(blocks, runs) FALSE
SG_INLINE SgSums sg_dot(SgSums sums, const SgOperand *block, gsize group, SgSums weights)
{
    typedef uint32_t Pair __attribute__((may_alias));
    G_GNUC_UNUSED const SgSums inputs = (SgSums){0} + ((const Pair *)block)[group];

#if defined(SG_FOR_AVX512_VNNI) && defined(__AVX512VNNI__)
    /* gcc would broadcast with an instruction of its own, and copy the sums about. */
    __asm__("vpdpwssd %2%{1to16%}, %1, %0"
            : "+v"(sums)
            : "v"(weights), "m"(((const Pair *)block)[group]));
    return sums;
#elif defined(SG_FOR_AVX512_VNNI)
    return (SgSums)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)weights, (__m512i)inputs);
#elif defined(SG_FOR_AVX_VNNI)
    return (SgSums)_mm256_dpwssd_avx_epi32((__m256i)sums, (__m256i)weights, (__m256i)inputs);
#else
#if defined(SG_FOR_AVX2)
    sums += (SgSums)_mm256_madd_epi16((__m256i)weights, (__m256i)inputs);
#else
    sums += (SgSums)_mm_madd_epi16((__m128i)weights, (__m128i)inputs);
#endif
    __asm__("" : "+x"(sums)); /* or gcc regroups the sums, and runs out of registers */
    return sums;
#endif
}
#endif

SG_INLINE void sg_multiply(const SgOperand *inputs, SgRuns runs, const uint8_t *weights,
                           SgSumBlock *sums)
{
    const gsize groups = SG_BLOCK * sizeof *inputs / 4;
    SgSums totals[SG_ROWS][SG_VECTORS] = {0};

    for (gsize run = 0; run < runs.count; run++, inputs += runs.stride) {
        const SgSumBlock *lines =
            (const SgSumBlock *)weights + run * sg_run_lines(runs.length, sizeof *inputs);

        for (gsize i = 0; i < runs.length; i += SG_BLOCK, lines += groups) {
            if (sg_can_skip(inputs + i, runs))
                continue;
            SG_UNROLL
            for (gsize group = 0; group < groups; group++) {
                SG_UNROLL
                for (int k = 0; k < SG_ROWS * SG_VECTORS; k++) {
                    const int r = k / SG_VECTORS, v = k % SG_VECTORS;
                    totals[r][v] = sg_dot(totals[r][v], inputs + r * runs.cell_stride + i, group,
                                          lines[group].vectors[v]);
                }
            }
        }
    }
    SG_UNROLL
    for (int k = 0; k < SG_ROWS * SG_VECTORS; k++)
        sums[k / SG_VECTORS].vectors[k % SG_VECTORS] = totals[k / SG_VECTORS][k % SG_VECTORS];
}

typedef struct {
    int16_t least, most; /* with 0 between them */
} SgBounds;

/* Narrows `rect` of the input into `window`, with zeros where it lies outside. */
static SgBounds sg_load_window(const SgBandArgs *args, SgRect rect, int16_t *restrict window)
{
    const int16_t narrowing = (int16_t)args->layer->narrowing;
    const SgRect inside = sg_rect_intersect(rect, args->input.rect);
    const gsize channels = args->input.channels, count = inside.width * channels;
    int16_t least = 0, most = 0;

    if (sg_rect_area(inside) < sg_rect_area(rect))
        memset(window, 0, sg_rect_area(rect) * channels * sizeof *window);
    for (int y = inside.y; y < sg_rect_bottom(inside) && count > 0; y++) {
        const int16_t *restrict values = sg_view_at(&args->input, inside.x, y);
        int16_t *row = window + ((y - rect.y) * rect.width + inside.x - rect.x) * channels;

        for (gsize i = 0; i < count; i++) {
            row[i] = sg_narrow(values[i], narrowing);
            least = (int16_t)MIN(least, row[i]);
            most = (int16_t)MAX(most, row[i]);
        }
    }
    return (SgBounds){least, most};
}
