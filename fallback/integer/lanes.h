/* Vectors for the integer kernels, and the way from sums to a tensor. The build defines SG_SET as
 * the instruction set's name, and one of the macros below. */
#pragma once

#include "fallback/integer/integer.h"

#include <string.h>

#if defined(SG_FOR_AMX) || defined(SG_FOR_AVX512_VNNI)
#include <immintrin.h>
#define SG_LANES 16
#elif defined(SG_FOR_AVX2) || defined(SG_FOR_AVX_VNNI)
#include <immintrin.h>
#define SG_LANES 8
#elif defined(SG_FOR_SSE2)
#include <emmintrin.h>
#define SG_LANES 4
#elif defined(SG_FOR_NEON_DOT)
#include <arm_neon.h>
#define SG_LANES 4
#endif
#define SG_VECTORS (SG_BLOCK / SG_LANES)
#define SG_WORD_LANES (SG_LANES == 4 ? 8 : 16)

/* Unsigned, since Winograd's transforms count on wrapping. */
typedef uint32_t SgSums __attribute__((vector_size(4 * SG_LANES), may_alias));
typedef uint16_t SgWords __attribute__((vector_size(2 * SG_WORD_LANES), may_alias));
typedef int32_t SgInts __attribute__((vector_size(4 * SG_LANES)));
typedef float SgFloats __attribute__((vector_size(4 * SG_LANES), may_alias));

typedef struct {
    SgSums vectors[SG_VECTORS];
} SgSumBlock;

/* sg_round() takes as many vectors as fill one of words, and saturates, as sg_add() does. */
#if SG_LANES == 16
#define sg_round(v) ((SgWords)_mm512_cvtsepi32_epi16(_mm512_cvtps_epi32((v)[0])))
#elif SG_LANES == 8
#define sg_round(v)                                                                                \
    ((SgWords)_mm256_permute4x64_epi64(                                                            \
        _mm256_packs_epi32(_mm256_cvtps_epi32((v)[0]), _mm256_cvtps_epi32((v)[1])), 0xd8))
#elif defined(SG_FOR_SSE2)
#define sg_round(v) ((SgWords)_mm_packs_epi32(_mm_cvtps_epi32((v)[0]), _mm_cvtps_epi32((v)[1])))
#define sg_add(a, b) ((SgWords)_mm_adds_epi16((__m128i)(a), (__m128i)(b)))
#define sg_greater(a, b) ((SgWords)_mm_max_epi16((__m128i)(a), (__m128i)(b)))
#define sg_lesser(a, b) ((SgWords)_mm_min_epi16((__m128i)(a), (__m128i)(b)))
#else
#define sg_round(v)                                                                                \
    ((SgWords)vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32((v)[0])), vcvtnq_s32_f32((v)[1])))
#define sg_add(a, b) ((SgWords)vqaddq_s16((int16x8_t)(a), (int16x8_t)(b)))
#define sg_greater(a, b) ((SgWords)vmaxq_s16((int16x8_t)(a), (int16x8_t)(b)))
#define sg_lesser(a, b) ((SgWords)vminq_s16((int16x8_t)(a), (int16x8_t)(b)))
#endif
#if SG_LANES > 4
#define sg_add(a, b) ((SgWords)_mm256_adds_epi16((__m256i)(a), (__m256i)(b)))
#define sg_greater(a, b) ((SgWords)_mm256_max_epi16((__m256i)(a), (__m256i)(b)))
#define sg_lesser(a, b) ((SgWords)_mm256_min_epi16((__m256i)(a), (__m256i)(b)))
#endif

/* What turns the sums of one block of outputs into values. */
typedef struct {
    SgFloats factors[SG_VECTORS], biases[SG_VECTORS];
    SgWords least;
} SgEnding;

SG_INLINE SgEnding sg_ending_of(const SgBandArgs *args, gsize first_channel)
{
    const float step = sg_sum_step(args->layer->narrowing);
    SgEnding ending = {.least = (SgWords){0} + (uint16_t)(args->layer->relu ? 0 : INT16_MIN)};

    SG_UNROLL
    for (int v = 0; v < SG_VECTORS; v++) {
        ending.factors[v] = ((const SgFloats *)(args->factors + first_channel))[v] * step;
        ending.biases[v] = ((const SgFloats *)(args->biases + first_channel))[v];
    }
    return ending;
}

/* sg_integer_result() for a block, whose sums are times SG_SUM_FACTOR. `addend` may be NULL. */
SG_INLINE void sg_finish(const SgEnding *ending, const SgSumBlock *sums, const int16_t *addend,
                         int16_t *output)
{
    SgFloats values[SG_VECTORS];

    SG_UNROLL
    for (int v = 0; v < SG_VECTORS; v++)
        values[v] =
            __builtin_convertvector((SgInts)sums->vectors[v], SgFloats) * ending->factors[v] +
            ending->biases[v];
    SG_UNROLL
    for (gsize w = 0; w < SG_BLOCK / SG_WORD_LANES; w++) {
        SgWords words = sg_round(values + 2 * w);

        if (addend)
            words = sg_add(words, ((const SgWords *)addend)[w]);
        ((SgWords *)output)[w] = sg_greater(words, ending->least);
    }
}
