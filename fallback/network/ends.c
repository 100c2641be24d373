/* The two ends of a network in integers: the head, from one block of floats to fixed point, and the
 * tail, from there to one block of floats. Both are plain 3x3 convolutions in single precision, in
 * the form that convolve.c describes. With so few channels, what surrounds the products counts. */
#include "fallback/look-ahead.h"
#include "fallback/network/products.h"
#include "stages/integer-math.h"
#include "stages/tensor-math.h"

#define MAX_BLOCKS (SG_MAX_INTEGER_INPUTS / SG_BLOCK)

typedef SgBlock Rows[SG_ROWS];

/* A batch of SG_ROWS tiles, which may lie in several rows. */
typedef struct {
    Rows inputs[MAX_BLOCKS * SG_WINOGRAD_TAPS]; /* by input block, then tap */
    Rows sums[SG_WINOGRAD_TAPS];
    struct {
        uint8_t *output; /* of the first block */
        float factor;
    } cells[SG_ROWS][4];
    SgBlock nowhere[MAX_BLOCKS]; /* takes the cells outside the part */
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES);

/* Stores take their turn, and on Intel's cores each waits for its cache line then. Asked for just
 * before, the lines arrive side by side. */
#define claim(address) __builtin_prefetch(address, 1, 3)

typedef int16_t Words __attribute__((vector_size(2 * SG_LANES), may_alias));

/* gcc does not find the single instructions for these. Narrowing keeps the low bits. */
#if SG_LANES == 16
#define widen(words) ((SgInts)_mm512_cvtepi16_epi32((__m256i)(words)))
#elif SG_LANES == 8
#define widen(words) ((SgInts)_mm256_cvtepi16_epi32((__m128i)(words)))
#else
#define widen(words) __builtin_convertvector(words, SgInts)
#endif

SG_INLINE void store_words(void *to, const SgInts values[SG_VECTORS])
{
    typedef int32_t Wide __attribute__((vector_size(4 * SG_BLOCK)));
    typedef int16_t Narrow __attribute__((vector_size(2 * SG_BLOCK), may_alias));
    Wide wide;

    memcpy(&wide, values, sizeof wide);
    *(Narrow *)to = __builtin_convertvector(wide, Narrow);
}

/* The four rows of the input that a row of tiles reads. */
typedef struct {
    const uint8_t *starts[4]; /* NULL outside the tensor */
    int x, width;
    gsize cell_bytes;
} Strip;

/* B^T d, for one vector of the column at `x`. */
SG_INLINE void spread_column(const Strip *strip, int x, gsize vector, gboolean is_head,
                             gboolean is_inside, SgFloats column[4])
{
    SgFloats d[4];

    SG_UNROLL
    for (int j = 0; j < 4; j++) {
        d[j] = (SgFloats){0};
        if (is_inside || (strip->starts[j] && x >= strip->x && x < strip->x + strip->width)) {
            const void *cell = strip->starts[j] + (x - strip->x) * strip->cell_bytes;

            d[j] = is_head
                       ? ((const SgFloats *)cell)[vector]
                       : __builtin_convertvector(widen(((const Words *)cell)[vector]), SgFloats);
        }
    }
    column[0] = d[0] - d[2];
    column[1] = d[1] + d[2];
    column[2] = d[2] - d[1];
    column[3] = d[1] - d[3];
}

/* B^T d B, for `count` tiles from the cell `x` on. Neighbours share two columns. */
SG_INLINE void transform_inputs(const Strip *strip, int x, int count, int blocks, gboolean is_head,
                                gboolean is_inside, SgBlock *tiles)
{
    for (gsize vector = 0; vector < (gsize)blocks * SG_VECTORS; vector++) {
        SgBlock *tile = tiles + vector / SG_VECTORS * SG_WINOGRAD_TAPS * SG_ROWS;
        const gsize v = vector % SG_VECTORS;
        SgFloats d[4][4];

        spread_column(strip, x - 1, vector, is_head, is_inside, d[0]);
        spread_column(strip, x, vector, is_head, is_inside, d[1]);
        for (int i = 0; i < count; i++, tile++) {
            spread_column(strip, x + 2 * i + 1, vector, is_head, is_inside, d[2]);
            spread_column(strip, x + 2 * i + 2, vector, is_head, is_inside, d[3]);
            SG_UNROLL
            for (gsize j = 0; j < 4; j++) {
                for (gsize k = 0; k < 4 && SG_VECTORS == 1; k++)
                    claim(&tile[(4 * j + k) * SG_ROWS]);
                tile[4 * j * SG_ROWS].vectors[v] = d[0][j] - d[2][j];
                tile[(4 * j + 1) * SG_ROWS].vectors[v] = d[1][j] + d[2][j];
                tile[(4 * j + 2) * SG_ROWS].vectors[v] = d[2][j] - d[1][j];
                tile[(4 * j + 3) * SG_ROWS].vectors[v] = d[1][j] - d[3][j];
                d[0][j] = d[2][j];
                d[1][j] = d[3][j];
            }
        }
    }
}

SG_INLINE uint8_t *cell_at(uint8_t *memory, const SgTensor *tensor, gboolean is_fixed, int x, int y)
{
    return is_fixed ? (uint8_t *)sg_fixed_at(memory, tensor, x, y)
                    : sg_tensor_at(memory, tensor, 0, x, y);
}

/* Puts the tiles of `cells`, which are two rows, into the batch from the place `first` on. */
SG_INLINE void add_tiles(const SgWorker *worker, const SgConvolveArgs *args, SgRect part,
                         SgRect cells, int first, gboolean is_head)
{
    const SgRect bounds = args->input.rect, read = sg_rect_grow(cells, 1);
    const int blocks = is_head ? 1 : args->input.channels / SG_BLOCK, count = cells.width / 2;
    const gsize output_bytes = is_head ? args->output.channels * sizeof(int16_t) : sizeof(SgBlock);
    Strip strip = {.x = bounds.x,
                   .width = bounds.width,
                   .cell_bytes =
                       is_head ? sizeof(SgBlock) : args->input.channels * sizeof(int16_t)};
    Scratch *scratch = worker->scratch;

    for (int j = 0; j < 4; j++) {
        if (sg_rect_contains(bounds, bounds.x, read.y + j))
            strip.starts[j] = cell_at(worker->memory, &args->input, !is_head, bounds.x, read.y + j);
    }
    if (sg_rect_area(sg_rect_intersect(read, bounds)) == sg_rect_area(read))
        transform_inputs(&strip, cells.x, count, blocks, is_head, TRUE, &scratch->inputs[0][first]);
    else
        transform_inputs(&strip, cells.x, count, blocks, is_head, FALSE,
                         &scratch->inputs[0][first]);

    const SgRect own = sg_rect_intersect(cells, part);
    for (int k = 0; k < 4 * count && sg_rect_area(own) < sg_rect_area(cells); k++)
        scratch->cells[first + k / 4][k % 4].output = (uint8_t *)scratch->nowhere;
    for (int y = own.y; y < sg_rect_bottom(own); y++) {
        uint8_t *output = cell_at(worker->memory, &args->output, is_head, own.x, y);
        const float *units =
            is_head ? sg_at(worker->memory, &args->level_map, SG_MAP_UNIT, own.x, y) : NULL;

        for (unsigned i = 0; i < (unsigned)own.width; i++, output += output_bytes) {
            const unsigned x = own.x - cells.x + i, k = 2 * (y - cells.y) + x % 2;

            scratch->cells[first + x / 2][k].output = output;
            if (is_head)
                scratch->cells[first + x / 2][k].factor = SG_FIXED_ONE / units[i];
        }
    }
}

/* Sanitizers would keep the sums out of registers. */
__attribute__((no_sanitize("address", "undefined"))) G_NO_INLINE static void
multiply_taps(Scratch *scratch, int blocks, const SgBlock *weights, SgLookAhead *ahead)
{
    for (gsize tap = 0; tap < SG_WINOGRAD_TAPS; tap++) {
        if (ahead)
            sg_look_ahead(ahead);
        sg_multiply(scratch->inputs[tap], (gsize)SG_WINOGRAD_TAPS * SG_ROWS, blocks,
                    weights + tap * blocks * SG_BLOCK, scratch->sums[tap]);
    }
}

/* A^T m A */
SG_INLINE void gather_tile(const Scratch *scratch, int tile, SgBlock results[4])
{
    SG_UNROLL
    for (int v = 0; v < SG_VECTORS; v++) {
        SgFloats rows[2][4];

        SG_UNROLL
        for (int i = 0; i < 4; i++) {
            const SgFloats second = scratch->sums[4 + i][tile].vectors[v];
            const SgFloats third = scratch->sums[8 + i][tile].vectors[v];

            rows[0][i] = scratch->sums[i][tile].vectors[v] + second + third;
            rows[1][i] = second - third - scratch->sums[12 + i][tile].vectors[v];
        }
        SG_UNROLL
        for (gsize j = 0; j < 2; j++) {
            results[2 * j].vectors[v] = rows[j][0] + rows[j][1] + rows[j][2];
            results[2 * j + 1].vectors[v] = rows[j][1] - rows[j][2] - rows[j][3];
        }
    }
}

/* Adding 1.5 * 2^23 leaves a value rounded in the low bits. */
SG_INLINE void store_head(const SgBlock *sums, float factor, gboolean relu, void *output)
{
    const int zero = 0x4b400000, limit = (int)(SG_FIXED_ONE * SG_MAX_FEATURE);
    SgInts bits[SG_VECTORS];

    SG_UNROLL
    for (int v = 0; v < SG_VECTORS; v++)
        bits[v] = sg_lesser(sg_greater((SgInts)(sums->vectors[v] * factor + 0x1.8p23F),
                                       (SgInts){0} + (relu ? zero : zero - limit)),
                            (SgInts){0} + zero + limit);
    store_words(output, bits);
}

SG_INLINE void finish_batch(const SgWorker *worker, const SgConvolveArgs *args, int count,
                            gboolean is_head)
{
    const int blocks = args->input.channels / SG_BLOCK;
    const SgBlock *weights = (const SgBlock *)(worker->memory + args->weights);
    Scratch *scratch = worker->scratch;

    /* Products run over whole registers, so the rows after the last tile must hold numbers too. */
    for (int k = 0; k < blocks * SG_WINOGRAD_TAPS && count < SG_ROWS; k++)
        memset(&scratch->inputs[k][count], 0, (SG_ROWS - count) * sizeof(SgBlock));
    for (gsize first = 0; first < (gsize)args->output.channels; first += SG_BLOCK) {
        multiply_taps(scratch, blocks, weights + first * blocks * SG_WINOGRAD_TAPS, worker->ahead);
        for (int tile = 0; tile < count; tile++) {
            SgBlock results[4];

            gather_tile(scratch, tile, results);
            SG_UNROLL
            for (int k = 0; k < 4; k++) {
                void *output = scratch->cells[tile][k].output;

                claim((int16_t *)output + first);
                if (is_head)
                    store_head(&results[k], scratch->cells[tile][k].factor, args->relu,
                               (int16_t *)output + first);
                for (int v = 0; v < SG_VECTORS && !is_head; v++)
                    ((SgFloats *)output)[v] = results[k].vectors[v] / SG_FIXED_ONE;
            }
        }
    }
}

SG_INLINE void convolve_end(const SgWorker *worker, const SgConvolveArgs *args, SgRect part,
                            gboolean is_head)
{
    const SgRect tiles = sg_rect_divide(part, 2);
    int count = 0;

    for (int y = tiles.y; y < sg_rect_bottom(tiles); y++) {
        for (int x = tiles.x; x < sg_rect_right(tiles);) {
            const int more = MIN(SG_ROWS - count, sg_rect_right(tiles) - x);

            add_tiles(worker, args, part, (SgRect){2 * x, 2 * y, 2 * more, 2}, count, is_head);
            x += more;
            count += more;
            if (count == SG_ROWS || (x == sg_rect_right(tiles) && y == sg_rect_bottom(tiles) - 1)) {
                finish_batch(worker, args, count, is_head);
                count = 0;
            }
        }
    }
}

void SG_VECTOR(convolve_end)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgConvolveArgs args = command->convolve; /* which the stores cannot alias */

    if (args.output.precision == SG_PRECISION_FIXED)
        convolve_end(worker, &args, part, TRUE);
    else
        convolve_end(worker, &args, part, FALSE);
}
