/* The instructions of AVX-VNNI, AVX-512 and AMX that the integer kernels use, in plain C from
 * Intel's descriptions. With this in front of it, a kernel runs on any processor with AVX2. */
#pragma once

#include <glib.h>
#include <immintrin.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef union {
    __m512i whole;
    __m256i half;
    int32_t ints[16];
    int16_t words[32];
    float floats[16];
} Register;

/* VPDPWSSD, which wraps. */
__attribute__((unused, noinline)) static void add_word_products(Register *sums, const Register *a,
                                                                const Register *b)
{
    for (gsize i = 0; i < 16; i++)
        sums->ints[i] = (int32_t)(sums->ints[i] + (int64_t)a->words[2 * i] * b->words[2 * i] +
                                  (int64_t)a->words[2 * i + 1] * b->words[2 * i + 1]);
}

#define DOT(part, sums, a, b)                                                                      \
    ({                                                                                             \
        Register own = {.part = (sums)};                                                           \
        add_word_products(&own, &(Register){.part = (a)}, &(Register){.part = (b)});               \
        own.part;                                                                                  \
    })

/* VCVTPS2DQ */
static inline __m512i round_floats(__m512 floats)
{
    Register own = {(__m512i)floats};

    for (int i = 0; i < 16; i++)
        own.ints[i] = fabsf(own.floats[i]) < 0x1p31F ? (int32_t)rintf(own.floats[i]) : INT32_MIN;
    return own.whole;
}

/* VPMOVSDW */
static inline __m256i saturate_ints(__m512i ints)
{
    Register from = {ints}, to = {0};

    for (int i = 0; i < 16; i++)
        to.words[i] = (int16_t)CLAMP(from.ints[i], INT16_MIN, INT16_MAX);
    return to.half;
}

/* VMOVDQU16 with a mask, which reads nothing else. */
static inline __m512i load_some_words(uint32_t mask, const int16_t *from)
{
    Register own = {0};

    for (int i = 0; i < 32; i++)
        own.words[i] = (int16_t)(mask >> i & 1 ? from[i] : 0);
    return own.whole;
}

/* VPMULHRSW */
static inline __m512i scale_words(__m512i words, __m512i factors)
{
    Register own = {words}, other = {factors};

    for (int i = 0; i < 32; i++)
        own.words[i] = (int16_t)(((own.words[i] * other.words[i] >> 14) + 1) >> 1);
    return own.whole;
}

/* VPMINSW and VPMAXSW */
static inline __m512i choose_words(__m512i a, __m512i b, gboolean wants_greater)
{
    Register own = {a}, other = {b};

    for (int i = 0; i < 32; i++) {
        if ((other.words[i] > own.words[i]) == wants_greater)
            own.words[i] = other.words[i];
    }
    return own.whole;
}

/* VINSERTI64X4 */
static inline __m512i insert_half(__m512i whole, __m256i half, gsize place)
{
    Register own = {whole};

    memcpy(own.words + 16 * place, &half, sizeof half);
    return own.whole;
}

/* VPTESTMW */
static inline uint32_t test_words(__m512i a, __m512i b)
{
    const Register both = {a & b};
    uint32_t mask = 0;

    for (int i = 0; i < 32; i++)
        mask |= (uint32_t)(both.words[i] != 0) << i;
    return mask;
}

/* A tile without rows is not configured, and using it faults. */
typedef struct {
    gsize rows, row_bytes;
    union {
        int8_t bytes[16][64];
        int32_t ints[16][16];
    };
} Tile;

static _Thread_local Tile tiles[8];

static inline void release_tiles(void)
{
    memset(tiles, 0, sizeof tiles);
}

/* LDTILECFG, for palette 1. */
static inline void configure_tiles(const void *shapes)
{
    const uint8_t *bytes = shapes;

    release_tiles();
    g_assert_cmpint(bytes[0], ==, 1);
    for (int i = 1; i < 64; i++) {
        const gboolean is_used = (i >= 16 && i < 32) || (i >= 48 && i < 56);
        g_assert_true(is_used || bytes[i] == 0);
    }
    for (int t = 0; t < 8; t++) {
        tiles[t].row_bytes = bytes[16 + 2 * t] | bytes[17 + 2 * t] << 8;
        tiles[t].rows = bytes[48 + t];
        g_assert_true(tiles[t].rows <= 16 && tiles[t].row_bytes <= 64);
        g_assert_true(!tiles[t].rows == !tiles[t].row_bytes);
    }
}

static inline Tile *use_tile(int number)
{
    g_assert_cmpuint(tiles[number].rows, >, 0);
    return &tiles[number];
}

/* TILELOADD */
static inline void load_tile(Tile *tile, const void *from, gsize stride)
{
    for (gsize row = 0; row < tile->rows; row++)
        memcpy(tile->bytes[row], (const uint8_t *)from + row * stride, tile->row_bytes);
}

/* TILESTORED */
static inline void store_tile(const Tile *tile, void *to, gsize stride)
{
    for (gsize row = 0; row < tile->rows; row++)
        memcpy((uint8_t *)to + row * stride, tile->bytes[row], tile->row_bytes);
}

/* TDPBSSD */
static inline void multiply_tiles(Tile *sums, const Tile *a, const Tile *b)
{
    g_assert_true(sums != a && sums != b && a != b);
    g_assert_true(sums->rows == a->rows && sums->row_bytes == b->row_bytes &&
                  a->row_bytes == 4 * b->rows);
    for (gsize m = 0; m < sums->rows; m++) {
        for (gsize k = 0; k < a->row_bytes; k++) {
            for (gsize n = 0; n < sums->row_bytes / 4; n++)
                sums->ints[m][n] += a->bytes[m][k] * b->bytes[k / 4][4 * n + k % 4];
        }
    }
}

#undef _mm256_dpwssd_avx_epi32
#undef _mm512_inserti64x4
#undef _tile_zero
#undef _tile_loadd
#undef _tile_stream_loadd
#undef _tile_stored
#undef _tile_dpbssd
#define _mm256_dpwssd_avx_epi32(sums, a, b) DOT(half, sums, a, b)
#define _mm512_dpwssd_epi32(sums, a, b) DOT(whole, sums, a, b)
#define _mm512_cvtps_epi32 round_floats
#define _mm512_cvtsepi32_epi16 saturate_ints
#define _mm512_maskz_loadu_epi16 load_some_words
#define _mm512_mulhrs_epi16 scale_words
#define _mm512_min_epi16(a, b) choose_words(a, b, FALSE)
#define _mm512_max_epi16(a, b) choose_words(a, b, TRUE)
#define _mm512_castsi256_si512(low) ((Register){.half = (low)}.whole)
#define _mm512_inserti64x4 insert_half
#define _mm512_test_epi16_mask test_words
#define _tile_loadconfig configure_tiles
#define _tile_release release_tiles
#define _tile_zero(tile) memset(use_tile(tile)->bytes, 0, sizeof tiles->bytes)
#define _tile_loadd(tile, from, stride) load_tile(use_tile(tile), from, stride)
#define _tile_stream_loadd _tile_loadd
#define _tile_stored(tile, to, stride) store_tile(use_tile(tile), to, stride)
#define _tile_dpbssd(sums, a, b) multiply_tiles(use_tile(sums), use_tile(a), use_tile(b))
