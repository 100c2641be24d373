/* The kernel for AMX, which multiplies 16 cells of 64 bytes by a block of outputs at once.
 *
 * An input is its low byte, plus an offset, plus 256 times its carry. Each 16 cells of a row form a
 * group, which takes one tile register for its sums, and a second only if it has carries. Turning
 * sums into values is left until the next products, so that the vector units work meanwhile. */
#include "fallback/integer/lanes.h"

#define GROUP 16
#define PIECE_WIDTH (2 * GROUP) /* whose window fits the first-level cache */
#define PITCH (PIECE_WIDTH + 2)
#define MAX_CHUNKS (SG_MAX_INTEGER_INPUTS / SG_CHUNK)
#define WINDOW_ROWS 16
#define TILES 4 /* of sums */
#define SLICE 8 /* cells that are finished between two products */
#define MAX_COLUMNS (4 * SG_MAX_INTEGER_INPUTS / SG_BLOCK)

typedef uint16_t Line __attribute__((vector_size(SG_CHUNK), may_alias));
typedef SgSumBlock Sums[GROUP];

/* One chunk of the channels, along one row. */
typedef struct {
    Line bytes[PITCH], carries[PITCH];
} Strip;

/* One block and phase of the outputs. */
typedef struct {
    SgEnding ending;
    SgSums offsets;
    const Line *weights;
    gsize output, addend; /* from those of the first column */
} Column;

/* Some cells of a row. */
typedef struct {
    int16_t *output;
    const int16_t *addend;
    int count;
    int sums, carries; /* the places of its first cell among the tiles; -1 for no carries */
} Slice;

/* Groups that are multiplied together. */
typedef struct {
    const Line *inputs[TILES];
    Slice slices[TILES * GROUP / SLICE];
    int tile_count, slice_count;
} Batch;

typedef struct {
    Strip window[WINDOW_ROWS * MAX_CHUNKS];
    Sums sums[2][TILES];
    Column columns[MAX_COLUMNS];
    Batch batches[2];
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES);

/* A slice whose sums are still to be turned into values. */
typedef struct {
    const Slice *slice;
    const Column *column;
    const SgSumBlock *sums;
} Chore;

typedef struct {
    const SgBandArgs *args;
    Scratch *scratch;
    int chunks, column_count, step_count;
    int steps[9 * MAX_CHUNKS]; /* lines from a group's first to those of each product */
    gsize output_step, addend_step;
    int offset;
    Batch *batch;
    unsigned turn; /* of the sums */
    Chore chores[TILES * GROUP / SLICE];
    int chore_count;
} Kernel;

static const _Alignas(SG_CACHE_LINE) int16_t zeros[SG_MAX_INTEGER_INPUTS];

/* Each thread must shape the tile registers before it uses them. */
static void configure(void)
{
    static const _Alignas(64) struct {
        uint8_t palette, reserved[15];
        uint16_t row_bytes[16];
        uint8_t rows[16];
    } shapes = {1, {0}, {64, 64, 64, 64, 64, 64, 64, 64}, {16, 16, 16, 16, 16, 16, 16, 16}};

    _tile_loadconfig(&shapes);
}

SG_INLINE void finish_cells(const Kernel *kernel, Chore chore, gboolean has_carries, int count)
{
    const SgEnding ending = chore.column->ending;
    const SgSums offsets = chore.column->offsets;
    const SgSumBlock *sums = chore.sums + chore.slice->sums;
    const SgSumBlock *carries = chore.sums + (has_carries ? chore.slice->carries : 0);
    const gsize output_step = kernel->output_step, addend_step = kernel->addend_step;
    const int16_t *addend = chore.slice->addend + chore.column->addend;
    int16_t *output = chore.slice->output + chore.column->output;

#pragma GCC unroll 8
    for (int i = 0; i < count; i++, output += output_step, addend += addend_step) {
        SgSums sum = sums[i].vectors[0] + offsets;

        if (has_carries)
            sum += carries[i].vectors[0] << 8;
        const SgFloats value =
            __builtin_convertvector((SgInts)(SG_SUM_FACTOR * sum), SgFloats) * ending.factors[0] +
            ending.biases[0];
        *(SgWords *)output =
            sg_greater(sg_add(sg_round(&value), *(const SgWords *)addend), ending.least);
    }
}

SG_INLINE void do_chore(const Kernel *kernel, Chore chore)
{
    if (chore.slice->count < SLICE)
        finish_cells(kernel, chore, chore.slice->carries >= 0, chore.slice->count);
    else if (chore.slice->carries >= 0)
        finish_cells(kernel, chore, TRUE, SLICE);
    else
        finish_cells(kernel, chore, FALSE, SLICE);
}

/* Leaves a chore for each of the products that follow. The last sums take time to arrive. */
SG_INLINE void do_chores(Kernel *kernel, int products_left)
{
    while (kernel->chore_count > products_left)
        do_chore(kernel, kernel->chores[--kernel->chore_count]);
}

/* Registers 0 to 3 hold the sums, and 4 and 5 the inputs in turn. The weights are read once, so
 * they pass the first-level cache by. */
#define MULTIPLY(weight_register)                                                                  \
    do {                                                                                           \
        _tile_stream_loadd(weight_register, weights, sizeof(Line));                                \
        _tile_loadd(4, inputs[0] + at, sizeof(Line));                                              \
        _tile_dpbssd(0, 4, weight_register);                                                       \
        if (count < 2)                                                                             \
            break;                                                                                 \
        _tile_loadd(5, inputs[1] + at, sizeof(Line));                                              \
        _tile_dpbssd(1, 5, weight_register);                                                       \
        if (count < 3)                                                                             \
            break;                                                                                 \
        _tile_loadd(4, inputs[2] + at, sizeof(Line));                                              \
        _tile_dpbssd(2, 4, weight_register);                                                       \
        if (count < 4)                                                                             \
            break;                                                                                 \
        _tile_loadd(5, inputs[3] + at, sizeof(Line));                                              \
        _tile_dpbssd(3, 5, weight_register);                                                       \
    } while (0)

/* All the batch's tiles by one column. */
static void multiply_column(Kernel *kernel, const Column *column, Sums *sums)
{
    const Line *const *inputs = kernel->batch->inputs, *weights = column->weights;
    const int count = kernel->batch->tile_count;

    __asm__ volatile("" ::: "memory"); /* gcc does not know that loading a tile reads memory */
    _tile_zero(0);
    _tile_zero(1);
    _tile_zero(2);
    _tile_zero(3);
    for (int step = 0; step < kernel->step_count; step++, weights += GROUP) {
        const int at = kernel->steps[step];

        if (step % 2)
            MULTIPLY(7);
        else
            MULTIPLY(6);
        sg_look_ahead(kernel->args->ahead);
        do_chores(kernel, kernel->step_count - 1 - step);
    }
    _tile_stored(0, sums[0], sizeof(SgSumBlock));
    if (count > 1)
        _tile_stored(1, sums[1], sizeof(SgSumBlock));
    if (count > 2)
        _tile_stored(2, sums[2], sizeof(SgSumBlock));
    if (count > 3)
        _tile_stored(3, sums[3], sizeof(SgSumBlock));
}

/* Its last chores are left over, so the next batch and the next sums lie elsewhere. */
static void multiply_batch(Kernel *kernel)
{
    Scratch *scratch = kernel->scratch;
    const Batch *batch = kernel->batch;

    for (int c = 0; c < kernel->column_count; c++) {
        Sums *sums = scratch->sums[kernel->turn++ % 2];

        multiply_column(kernel, &scratch->columns[c], sums);
        for (int i = batch->slice_count - 1; i >= 0; i--)
            kernel->chores[kernel->chore_count++] =
                (Chore){&batch->slices[i], &scratch->columns[c], sums[0]};
    }
    kernel->batch = &scratch->batches[batch == scratch->batches];
    kernel->batch->tile_count = kernel->batch->slice_count = 0;
}

/* The cells from (x, y) on, whose inputs start at `bytes`. */
static void add_group(Kernel *kernel, const Line *bytes, gboolean has_carries, int x, int y,
                      int count)
{
    const SgBandArgs *args = kernel->args;
    const int is_up = args->layer->kind == SG_CONVOLUTION_UP;

    if (kernel->batch->tile_count + 1 + has_carries > TILES)
        multiply_batch(kernel);
    Batch *batch = kernel->batch;
    const int place = batch->tile_count * GROUP;

    batch->inputs[batch->tile_count++] = bytes;
    if (has_carries)
        batch->inputs[batch->tile_count++] = bytes + PITCH;
    for (int i = 0; i < count; i += SLICE)
        batch->slices[batch->slice_count++] = (Slice){
            sg_view_at(&args->output, (x + i) << is_up, y << is_up),
            args->addend.values ? sg_view_at(&args->addend, (x + i) << is_up, y << is_up) : zeros,
            MIN(SLICE, count - i), place + i, has_carries ? place + GROUP + i : -1};
}

/* A line's even bytes are its chunk's first half, and the odd ones the second. Returns the carries
 * of all cells, joined. */
SG_INLINE Line narrow_cells(const int16_t *values, gsize step, int count, guint64 mask,
                            Line narrowing, Line lift, Line *bytes)
{
    Line any = {0};

    for (int i = 0; i < count; i++, values += step) {
        const __m512i first = _mm512_maskz_loadu_epi16((__mmask32)mask, values);
        const __m512i second =
            _mm512_maskz_loadu_epi16((__mmask32)(mask >> 32), values + SG_CHUNK / 2);
        const Line even = (Line)_mm512_mulhrs_epi16(first, (__m512i)narrowing) + lift;
        const Line odd = (Line)_mm512_mulhrs_epi16(second, (__m512i)narrowing) + lift;
        const Line carries = even >> 8 | (odd & 0xff00);

        bytes[i] = ((even & 0xff) | odd << 8) ^ 0x8080;
        bytes[PITCH + i] = carries;
        any |= carries;
    }
    return any;
}

/* Fills a row of the window with `count` cells, from (x, y) on and `stride` apart. Returns a bit
 * for each group that reads carries there, if it reads `overlap` cells of the next. */
G_NO_INLINE static unsigned narrow_row(const Kernel *kernel, int x, int y, int stride, int count,
                                       int overlap, Strip *strips)
{
    const SgFixedView *input = &kernel->args->input;
    const Line narrowing = (Line){0} + (uint16_t)kernel->args->layer->narrowing;
    const Line lift = (Line){0} + (uint16_t)(-INT8_MIN - kernel->offset);
    const int shift = stride - 1, first = MIN((MAX(input->rect.x - x, 0) + shift) >> shift, count);
    const gboolean is_inside = sg_rect_contains(input->rect, x + first * stride, y);
    const int end = is_inside ? MIN((sg_rect_right(input->rect) - x + shift) >> shift, count) : 0;
    const gsize step = stride * input->channels;
    unsigned groups = 0;

    for (gsize at = 0; at < input->channels; at += SG_CHUNK, strips++) {
        const gsize left = input->channels - at;
        const guint64 mask = left < SG_CHUNK ? (1ULL << left) - 1 : G_MAXUINT64;

        if (first > 0 || end < count)
            narrow_cells(zeros, 0, count, mask, narrowing, lift, strips->bytes);
        for (int i = first, next = 0; i < end; i = next) {
            const int group = MAX(i - overlap, 0) / GROUP;

            next = MIN((group + 1) * GROUP + overlap, end);
            const Line any = narrow_cells(sg_view_at(input, x + i * stride, y) + at, step, next - i,
                                          mask, narrowing, lift, &strips->bytes[i]);
            Line shared = {0};

            if (overlap)
                shared = strips->carries[MAX(next - 2, 0)] | strips->carries[next - 1];
            groups |= ((_mm512_test_epi16_mask((__m512i)any, (__m512i)any) != 0) +
                       2U * (_mm512_test_epi16_mask((__m512i)shared, (__m512i)shared) != 0))
                      << group;
        }
    }
    return groups;
}

/* The window has a row for each row of cells, with two more around them for a 3x3. Going down, it
 * has one for each tap. */
static void convolve_piece(Kernel *kernel, SgRect piece)
{
    const SgConvolution kind = kernel->args->layer->kind;
    const int margin = kind == SG_CONVOLUTION_3X3, is_down = kind == SG_CONVOLUTION_DOWN;
    const int rows_apart = is_down ? 4 : 1, rows_read = is_down ? 4 : 1 + 2 * margin;
    unsigned carries[WINDOW_ROWS] = {0};
    Strip *window = kernel->scratch->window;

    for (int j = 0, ready = 0; j < piece.height; j++) {
        const int top = j * rows_apart;
        unsigned groups = 0;

        for (; ready < top + rows_read; ready++) {
            const int x = is_down ? 2 * piece.x + ready % 2 : piece.x - margin;
            const int y = is_down ? 2 * piece.y + ready / 2 : piece.y - margin + ready;

            carries[ready] = narrow_row(kernel, x, y, 1 + is_down, piece.width + 2 * margin,
                                        2 * margin, window + (gsize)ready * kernel->chunks);
        }
        for (int row = top; row < ready; row++)
            groups |= carries[row];
        for (int i = 0; i < piece.width; i += GROUP, groups >>= 1)
            add_group(kernel, &window[(gsize)top * kernel->chunks].bytes[i], (groups & 1) != 0,
                      piece.x + i, piece.y + j, MIN(GROUP, piece.width - i));
    }
    multiply_batch(kernel);
}

/* After a ReLU, bytes reach twice as far with an offset. Either gives the same sums. */
static int choose_offset(const SgFixedView *input, SgRect part)
{
    const int16_t *cell =
        sg_view_at(input, CLAMP(part.x, input->rect.x, sg_rect_right(input->rect) - 1),
                   CLAMP(part.y, input->rect.y, sg_rect_bottom(input->rect) - 1));
    int signs = 0;

    for (gsize c = 0; c < input->channels; c++)
        signs |= cell[c];
    return signs < 0 ? 0 : -INT8_MIN;
}

static void list_steps(Kernel *kernel)
{
    const SgConvolution kind = kernel->args->layer->kind;
    const int side = sg_square_side(kind);

    kernel->step_count = side * side * kernel->chunks;
    for (int step = 0; step < kernel->step_count; step++) {
        const int tap = step / kernel->chunks, is_3x3 = kind == SG_CONVOLUTION_3X3;
        const int strip = (is_3x3 ? tap / 3 : tap) * kernel->chunks + step % kernel->chunks;

        kernel->steps[step] = strip * 2 * PITCH + (is_3x3 ? tap % 3 : 0);
    }
}

static gsize phase_offset(const SgFixedView *view, int phase)
{
    return (gsize)(phase / 2 * view->rect.width + phase % 2) * view->channels;
}

static void list_columns(Kernel *kernel)
{
    const SgBandArgs *args = kernel->args;
    const int phases = sg_phase_count(args->layer->kind);
    const Line *weights = (const Line *)args->weights;

    kernel->column_count = (int)args->output.channels / SG_BLOCK * phases;
    g_assert(kernel->column_count <= MAX_COLUMNS);
    for (int c = 0; c < kernel->column_count; c++, weights += 1 + kernel->step_count * GROUP) {
        const gsize first = (gsize)(c / phases) * SG_BLOCK;

        kernel->scratch->columns[c] =
            (Column){sg_ending_of(args, first), (SgSums)weights[0] * (uint32_t)kernel->offset,
                     weights + 1, first + phase_offset(&args->output, c % phases),
                     args->addend.values ? first + phase_offset(&args->addend, c % phases) : 0};
    }
}

void G_PASTE(sg_integers_, SG_SET)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgBandArgs args = sg_band_args(worker, &command->integers);
    const int is_up = args.layer->kind == SG_CONVOLUTION_UP;
    const int is_down = args.layer->kind == SG_CONVOLUTION_DOWN;
    const int height = is_down ? WINDOW_ROWS / 4 : WINDOW_ROWS - 2;
    Scratch *scratch = worker->scratch;
    Kernel kernel = {.args = &args,
                     .scratch = scratch,
                     .chunks = sg_divide_up((int)args.input.channels, SG_CHUNK),
                     .output_step = args.output.channels << is_up,
                     .addend_step = args.addend.channels << is_up,
                     .offset = choose_offset(&args.input, part),
                     .batch = scratch->batches};

    kernel.batch->tile_count = kernel.batch->slice_count = 0;
    list_steps(&kernel);
    list_columns(&kernel);
    configure();
    for (int y = part.y; y < sg_rect_bottom(part); y += height) {
        for (int x = part.x; x < sg_rect_right(part); x += PIECE_WIDTH)
            convolve_piece(&kernel, sg_rect_intersect(part, (SgRect){x, y, PIECE_WIDTH, height}));
    }
    do_chores(&kernel, 0);
    _tile_release(); /* holding them would make every switch between threads slower */
}
