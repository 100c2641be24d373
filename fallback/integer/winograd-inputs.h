/* The inputs of Winograd's F(4x4, 3x3), from a tensor to what is multiplied. */
#pragma once

#include "fallback/integer/multiply.h"

#define SG_GROUP_WIDTH (SG_ROWS * SG_BAND_HEIGHT) /* the cells of SG_ROWS tiles */
#define SG_MAX_GAIN 10                            /* of one pass of the transform */
#define SG_MAX_SAFE_SPAN (INT16_MAX / 100)        /* of inputs that cannot overflow it */

/* A block of words fills only half of the widest vectors. So those take two tiles at once, one from
 * each half of a group. */
#if SG_LANES == 16
#define SG_HALVES 2
typedef uint16_t SgWide __attribute__((vector_size(64), may_alias));
#define sg_wide_lesser(a, b) ((SgWide)_mm512_min_epi16((__m512i)(a), (__m512i)(b)))
#define sg_wide_greater(a, b) ((SgWide)_mm512_max_epi16((__m512i)(a), (__m512i)(b)))
#define sg_join(a, b)                                                                              \
    ((SgWide)_mm512_inserti64x4(_mm512_castsi256_si512((__m256i)(a)), (__m256i)(b), 1))
#else
#define SG_HALVES 1
typedef SgWords SgWide;
#define sg_wide_lesser sg_lesser
#define sg_wide_greater sg_greater
#define sg_join(a, b) (a)
#endif
#define SG_HALF_TILES (SG_ROWS / SG_HALVES)
#define SG_HALF_WIDTH (SG_GROUP_WIDTH / SG_HALVES)
#define SG_HALF_COLUMNS (SG_HALF_WIDTH + 2)

typedef int16_t SgSigned __attribute__((vector_size(sizeof(SgWide))));

typedef struct {
    SgWords vectors[SG_BLOCK / SG_WORD_LANES];
} SgWordBlock;

/* Where a group's tile lies among the rows of a product. */
SG_INLINE int sg_row_of_tile(int tile)
{
    return tile % SG_HALF_TILES * SG_HALVES + tile / SG_HALF_TILES;
}

/* sg_narrow() */
SG_INLINE SgWide sg_narrow_words(SgWide values, SgWide narrowing)
{
#if SG_LANES == 16
    return (SgWide)_mm512_mulhrs_epi16((__m512i)values, (__m512i)narrowing);
#elif SG_LANES == 8
    return (SgWide)_mm256_mulhrs_epi16((__m256i)values, (__m256i)narrowing);
#else
    return 2 * (SgWide)_mm_mulhi_epi16((__m128i)values, (__m128i)narrowing) +
           (((values * narrowing >> 14) + 1) >> 1);
#endif
}

/* The cells that a group reads. Outside the tensor, a row is all zeros, and a column is the nearest
 * one times 0. */
typedef struct {
    SgWide narrowings[SG_HALF_COLUMNS];
    const SgWords *rows[SG_TILE_SIDE];
    gsize columns[SG_GROUP_WIDTH + 2]; /* in vectors */
    gsize vectors;                     /* of a cell */
} SgGroupSource;

static void sg_locate_group(const SgBandArgs *args, int left, int top, SgGroupSource *source)
{
    /* Never written. As a constant it would take room in the program's file. */
    static SgWords zeros[(SG_GROUP_WIDTH + 2) * SG_MAX_INTEGER_INPUTS / SG_WORD_LANES];
    const SgRect bounds = args->input.rect;
    const int last = sg_rect_right(bounds) - 1, first = CLAMP(left, bounds.x, last);
    const SgWords narrowing = (SgWords){0} + (uint16_t)args->layer->narrowing;
    SgWords narrowings[SG_GROUP_WIDTH + 2];

    source->vectors = args->input.channels / SG_WORD_LANES;
    for (int y = 0; y < SG_TILE_SIDE; y++)
        source->rows[y] = sg_rect_contains(bounds, first, top + y)
                              ? (const SgWords *)sg_view_at(&args->input, first, top + y)
                              : zeros;
    for (int x = 0; x < SG_GROUP_WIDTH + 2; x++) {
        const int nearest = CLAMP(left + x, bounds.x, last);

        source->columns[x] = (nearest - first) * source->vectors;
        narrowings[x] = narrowing & (uint16_t)(nearest == left + x ? UINT16_MAX : 0);
    }
    for (int x = 0; x < SG_HALF_COLUMNS; x++)
        source->narrowings[x] = sg_join(narrowings[x], narrowings[x + SG_HALF_WIDTH]);
}

/* B^T d */
SG_INLINE void sg_spread(const SgWide *d, SgWide *to, gsize step, uint16_t last_factor)
{
    const SgWide d0 = d[0], d1 = d[1], d2 = d[2], d3 = d[3], d4 = d[4], d5 = d[5];
    const SgWide even = d4 - d2, odd = d3 - d1, far_even = d4 - 4 * d2, far_odd = d3 - 4 * d1;

    to[0] = 4 * (d0 - d2) + even;
    to[step] = far_even + far_odd;
    to[2 * step] = far_even - far_odd;
    to[3 * step] = even + 2 * odd;
    to[4 * step] = even - 2 * odd;
    to[5 * step] = last_factor * (d5 - d3 - 4 * odd);
}

SG_INLINE gboolean sg_has_sign(SgWide words)
{
    uint64_t parts[sizeof words / sizeof(uint64_t)], any = 0;

    memcpy(parts, &words, sizeof words);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        any |= parts[i];
    return (any & 0x8000800080008000U) != 0;
}

typedef SgWide SgColumns[SG_TILE_SIDE][SG_HALF_COLUMNS]; /* after the first pass */

/* Whether the second pass may overflow. Its last row gets doubled. */
SG_INLINE gboolean sg_may_overflow(SgColumns columns)
{
    SgWide excess = {0};

    for (int y = 0; y < SG_TILE_SIDE; y++) {
        const uint16_t limit = INT16_MAX / SG_MAX_GAIN / (y == SG_TILE_SIDE - 1 ? 2 : 1);
        SgWide least = {0}, most = {0};

        for (int x = 0; x < SG_HALF_COLUMNS; x++) {
            least = sg_wide_lesser(least, columns[y][x]);
            most = sg_wide_greater(most, columns[y][x]);
        }
        excess |= (limit - most) | (limit + least);
    }
    return sg_has_sign(excess);
}

/* Fills `group` by tap, block, then row of the product, from the inputs without their lowest
 * `shift` bits. Returns whether that may have overflowed. */
SG_INLINE gboolean sg_transform_inputs(const SgGroupSource *source, int shift, SgWordBlock *group)
{
    const gsize per_block = SG_BLOCK / SG_WORD_LANES, tap = source->vectors * SG_HALF_TILES;
    gboolean may_overflow = FALSE;

    for (gsize v = 0; v < source->vectors; v++) {
        SgWide *to = (SgWide *)&group[v / per_block * SG_ROWS] + v % per_block;
        SgWide least = {0}, most = {0};
        SgColumns columns;

        for (gsize x = 0; x < SG_HALF_COLUMNS; x++) {
            SgWide d[SG_TILE_SIDE];

            SG_UNROLL
            for (gsize y = 0; y < SG_TILE_SIDE; y++) {
                const SgWords *row = source->rows[y] + v;
                const SgWide values =
                    sg_join(row[source->columns[x]], row[source->columns[x + SG_HALF_WIDTH]]);

                d[y] = (SgWide)((SgSigned)sg_narrow_words(values, source->narrowings[x]) >> shift);
                least = sg_wide_lesser(least, d[y]);
                most = sg_wide_greater(most, d[y]);
            }
            sg_spread(d, (SgWide *)columns + x, SG_HALF_COLUMNS, 1);
        }
        const SgWide span = most - least;
        if (shift == 0 && !may_overflow && sg_has_sign(SG_MAX_SAFE_SPAN - span))
            may_overflow = sg_has_sign(INT16_MAX / SG_MAX_GAIN - span) || sg_may_overflow(columns);
        SG_UNROLL
        for (gsize y = 0; y < SG_TILE_SIDE; y++) {
#pragma GCC unroll 1
            for (gsize tile = 0; tile < SG_HALF_TILES; tile++)
                sg_spread(&columns[y][tile * SG_BAND_HEIGHT],
                          to + y * SG_TILE_SIDE * tap + tile * per_block, tap,
                          y == SG_TILE_SIDE - 1 ? 2 : 1); /* see pack_winograd() */
        }
    }
    return may_overflow;
}

/* The inputs' upper bytes cannot overflow the transform, and give its true result to within 2^15.
 * Returns a bit for each tap that has carries. */
static guint64 sg_find_carries(const SgGroupSource *source, const SgWordBlock *group,
                               SgWordBlock *carries)
{
    const gsize count = source->vectors * SG_WORD_LANES * SG_ROWS;
    const int16_t *restrict wrapped = (const int16_t *)group;
    int16_t *rough = (int16_t *)carries;
    guint64 taps = 0;

    sg_transform_inputs(source, 8, carries);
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
