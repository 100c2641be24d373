/* Convolutions in single precision, as matrix products over a batch of cells. 3x3 goes through
 * Winograd's F(2x2, 3x3), which needs 16 multiplications where the plain sum needs 36. Its tiles
 * lie on even cells, and unlike the larger forms it mixes nothing from outside a cell's 3x3 into
 * it, so the bits do not depend on where the tensor ends. */
#include "fallback/network/products.h"

#include "stages/tensor-math.h"

#define BATCH_WIDTH 12
#define BATCH_HEIGHT 4
#define BATCH (BATCH_WIDTH * BATCH_HEIGHT)
#define MAX_BLOCKS 8 /* of the input at once, to stay in the second-level cache */

/* The spare block keeps the rows of a Winograd tile out of each other's cache sets. */
typedef SgBlock Batch[BATCH + 1];

typedef struct {
    Batch inputs[SG_WINOGRAD_TAPS * (MAX_BLOCKS + 1)]; /* by tap, then input block */
    Batch sums[SG_WINOGRAD_TAPS];
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES);

static const SgBlock zeros;

/* Some blocks of the row that a cell's weights are multiplied by. */
typedef struct {
    int first, count;
} Chunk;

/* Sanitizers would keep the sums out of registers. The edges are not handled here. */
__attribute__((no_sanitize("address", "undefined"))) static void
multiply(Batch *inputs, int blocks, const SgBlock *weights, int count, SgBlock *sums)
{
    for (int first = 0; first < count; first += SG_ROWS)
        sg_multiply(&inputs[0][first], G_N_ELEMENTS(*inputs), blocks, weights, sums + first);
}

SG_INLINE const SgBlock *read_block(uint8_t *memory, const SgTensor *tensor, int block, int x,
                                    int y)
{
    return sg_rect_contains(tensor->rect, x, y) ? sg_tensor_at(memory, tensor, block, x, y)
                                                : &zeros;
}

SG_INLINE SgFloats choose(SgInts mask, SgFloats where_set, SgFloats otherwise)
{
    return (SgFloats)(((SgInts)where_set & mask) | ((SgInts)otherwise & ~mask));
}

SG_INLINE void store(uint8_t *memory, const SgConvolveArgs *args, int block, int x, int y,
                     const SgBlock *sums)
{
    const SgActivation activation = sg_activation_at(memory, args, x, y);
    const SgBlock *addend =
        args->addend.channels ? sg_tensor_at(memory, &args->addend, block, x, y) : NULL;
    SgBlock *output = sg_tensor_at(memory, &args->output, block, x, y);

    SG_UNROLL
    for (int v = 0; v < SG_VECTORS; v++) {
        SgFloats value = sums->vectors[v];

        if (args->biases)
            value += ((const SgBlock *)(memory + args->biases))[block].vectors[v];
        if (addend)
            value += addend->vectors[v];
        if (args->level_map.channels) {
            value *= activation.factor;
            value = choose(value < activation.least, sg_splat(activation.least), value);
            value = choose(value > activation.most, sg_splat(activation.most), value);
        } else if (args->relu) {
            value = (SgFloats)((SgInts)value & (value > 0));
        }
        output->vectors[v] = value;
    }
}

/* B^T d B, for the tile whose outputs start at (x, y). */
SG_INLINE void transform_input(uint8_t *memory, const SgTensor *input, int block, int x, int y,
                               SgBlock *to, gsize tap_stride)
{
    const int pairs[4][2] = {{0, 2}, {1, 2}, {2, 1}, {1, 3}};
    const SgBlock *rows[4];
    SgBlock copies[4][4];

    if (sg_rect_contains(input->rect, x - 1, y - 1) &&
        sg_rect_contains(input->rect, x + 2, y + 2)) {
        for (int j = 0; j < 4; j++)
            rows[j] = sg_tensor_at(memory, input, block, x - 1, y - 1 + j);
    } else {
        for (int k = 0; k < 16; k++)
            copies[k / 4][k % 4] = *read_block(memory, input, block, x - 1 + k % 4, y - 1 + k / 4);
        for (int j = 0; j < 4; j++)
            rows[j] = copies[j];
    }
    SG_UNROLL
    for (gsize j = 0; j < 4; j++) {
        const SgBlock *first = rows[pairs[j][0]], *second = rows[pairs[j][1]];
        SG_UNROLL
        for (int v = 0; v < SG_VECTORS; v++) {
            SgFloats d[4];
            SG_UNROLL
            for (int i = 0; i < 4; i++)
                d[i] = j == 1 ? first[i].vectors[v] + second[i].vectors[v]
                              : first[i].vectors[v] - second[i].vectors[v];
            to[4 * j * tap_stride].vectors[v] = d[0] - d[2];
            to[(4 * j + 1) * tap_stride].vectors[v] = d[1] + d[2];
            to[(4 * j + 2) * tap_stride].vectors[v] = d[2] - d[1];
            to[(4 * j + 3) * tap_stride].vectors[v] = d[1] - d[3];
        }
    }
}

/* A^T m A, stored where it lies inside `part`. */
SG_INLINE void transform_output(uint8_t *memory, const SgConvolveArgs *args, const Scratch *scratch,
                                int index, SgRect part, int block, int x, int y)
{
    SgBlock cells[2][2];

    SG_UNROLL
    for (int v = 0; v < SG_VECTORS; v++) {
        SgFloats rows[2][4];
        SG_UNROLL
        for (int i = 0; i < 4; i++) {
            SgFloats second = scratch->sums[4 + i][index].vectors[v];
            SgFloats third = scratch->sums[8 + i][index].vectors[v];
            rows[0][i] = scratch->sums[i][index].vectors[v] + second + third;
            rows[1][i] = second - third - scratch->sums[12 + i][index].vectors[v];
        }
        SG_UNROLL
        for (int j = 0; j < 2; j++) {
            cells[j][0].vectors[v] = rows[j][0] + rows[j][1] + rows[j][2];
            cells[j][1].vectors[v] = rows[j][1] - rows[j][2] - rows[j][3];
        }
    }
    SG_UNROLL
    for (int k = 0; k < 4; k++) {
        if (sg_rect_contains(part, x + k % 2, y + k / 2))
            store(memory, args, block, x + k % 2, y + k / 2, &cells[k / 2][k % 2]);
    }
}

/* Products run over whole registers, so the rows after the last cell must hold numbers too. */
static void clear_spare_rows(Batch *inputs, int batches, int count)
{
    for (int b = 0; b < batches && count % SG_ROWS; b++)
        memset(&inputs[b][count], 0, (SG_ROWS - count % SG_ROWS) * sizeof(SgBlock));
}

static void convolve_tiles(const SgWorker *worker, const SgConvolveArgs *args, Chunk chunk,
                           SgRect tiles, SgRect part)
{
    const int blocks = chunk.count, count = tiles.width * tiles.height;
    const gsize batches = blocks | 1; /* for each tap; odd, again for the cache */
    const float *weights = (const float *)(worker->memory + args->weights);
    uint8_t *memory = worker->memory;
    Scratch *scratch = worker->scratch;

    clear_spare_rows(scratch->inputs, SG_WINOGRAD_TAPS * (int)batches, count);
    for (int b = 0; b < blocks; b++) {
        for (int j = tiles.y, k = 0; j < sg_rect_bottom(tiles); j++) {
            for (int i = tiles.x; i < sg_rect_right(tiles); i++, k++)
                transform_input(memory, &args->input, chunk.first + b, 2 * i, 2 * j,
                                &scratch->inputs[b][k], batches * (BATCH + 1));
        }
    }
    for (int block = 0; block < args->output.channels / SG_BLOCK; block++) {
        for (int tap = 0; tap < SG_WINOGRAD_TAPS; tap++) {
            size_t square =
                sg_weight_square(SG_WINOGRAD_TAPS, args->input.channels, block, tap, chunk.first);
            multiply(&scratch->inputs[tap * batches], blocks, (const SgBlock *)&weights[square],
                     count, scratch->sums[tap]);
        }
        for (int j = tiles.y, k = 0; j < sg_rect_bottom(tiles); j++) {
            for (int i = tiles.x; i < sg_rect_right(tiles); i++, k++)
                transform_output(memory, args, scratch, k, part, block, 2 * i, 2 * j);
        }
    }
}

/* Going down, the four taps' inputs make one long row. Going up, each tap is a product. */
static void resample_cells(const SgWorker *worker, const SgConvolveArgs *args, Chunk chunk,
                           SgRect cells)
{
    const int is_down = args->kind == SG_CONVOLUTION_DOWN, count = cells.width * cells.height;
    const int blocks = args->input.channels / SG_BLOCK, batches = chunk.count;
    const float *weights = (const float *)(worker->memory + args->weights);
    Scratch *scratch = worker->scratch;

    clear_spare_rows(scratch->inputs, batches, count);
    for (int b = 0; b < batches; b++) {
        const int tap = (chunk.first + b) / blocks, block = (chunk.first + b) % blocks;
        for (int y = cells.y, k = 0; y < sg_rect_bottom(cells); y++) {
            for (int x = cells.x; x < sg_rect_right(cells); x++, k++)
                scratch->inputs[b][k] =
                    *read_block(worker->memory, &args->input, block, (x << is_down) + tap % 2,
                                (y << is_down) + tap / 2);
        }
    }
    for (int block = 0; block < args->output.channels / SG_BLOCK; block++) {
        for (int tap = 0; tap < (is_down ? 1 : 4); tap++) {
            size_t square = sg_weight_square(4, args->input.channels, block, tap, chunk.first);
            multiply(scratch->inputs, batches, (const SgBlock *)&weights[square], count,
                     scratch->sums[0]);
            for (int y = cells.y, k = 0; y < sg_rect_bottom(cells); y++) {
                for (int x = cells.x; x < sg_rect_right(cells); x++, k++)
                    store(worker->memory, args, block, (x << !is_down) + tap % 2,
                          (y << !is_down) + tap / 2, &scratch->sums[0][k]);
            }
        }
    }
}

static void convolve_chunk(const SgWorker *worker, const SgConvolveArgs *args, Chunk chunk,
                           SgRect part)
{
    SgRect units = args->kind == SG_CONVOLUTION_3X3 ? sg_rect_divide(part, 2) : part;

    for (int y = units.y; y < sg_rect_bottom(units); y += BATCH_HEIGHT) {
        for (int x = units.x; x < sg_rect_right(units); x += BATCH_WIDTH) {
            SgRect batch = sg_rect_intersect((SgRect){x, y, BATCH_WIDTH, BATCH_HEIGHT}, units);
            if (args->kind == SG_CONVOLUTION_3X3)
                convolve_tiles(worker, args, chunk, batch, part);
            else
                resample_cells(worker, args, chunk, batch);
        }
    }
}

/* Each chunk adds to the sums that the one before left in the output. */
void SG_VECTOR(convolve)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgConvolveArgs *whole = &command->convolve;
    const int blocks =
        whole->input.channels / SG_BLOCK * (whole->kind == SG_CONVOLUTION_DOWN ? 4 : 1);
    const int most = MAX_BLOCKS * (whole->kind == SG_CONVOLUTION_3X3 ? 1 : SG_WINOGRAD_TAPS);

    if (whole->input.precision != whole->output.precision) {
        SG_VECTOR(convolve_end)(worker, command, part);
        return;
    }
    for (int first = 0; first < blocks; first += most) {
        SgConvolveArgs args = *whole;

        if (first > 0) {
            args.addend = args.output;
            args.biases = 0;
        }
        if (first + most < blocks)
            args.relu = args.level_map.channels = 0;
        convolve_chunk(worker, &args, (Chunk){first, MIN(most, blocks - first)}, part);
    }
}
