/* The kernel for vector units, which is compiled for each instruction set. */
#include "fallback/integer/multiply.h"

#if !SG_ON_BYTES
#include "fallback/integer/winograd.h"
#endif

#define PIECE_WIDTH 12 /* whose inputs fit the first-level cache */

/* Going down reads the most. */
#define MAX_WINDOW (4 * SG_BAND_HEIGHT * PIECE_WIDTH * SG_MAX_INTEGER_INPUTS)

typedef struct {
    int16_t words[MAX_WINDOW];
    int8_t bytes[MAX_WINDOW], carries[MAX_WINDOW];
} PieceScratch;
G_STATIC_ASSERT(sizeof(PieceScratch) <= SG_SCRATCH_BYTES);

/* Each input is its operand, plus the offset, plus 256 times its carry. */
typedef struct {
    const SgOperand *operands, *carries; /* NULL where all carries are 0 */
    int offset;
    SgRuns runs;
} Window;

#if SG_ON_BYTES
static void load_operands(const SgBandArgs *args, SgRect rect, Window *window)
{
    PieceScratch *scratch = args->scratch;
    const SgBounds bounds = sg_load_window(args, rect, scratch->words);
    const gsize count = sg_rect_area(rect) * args->input.channels;
    const gboolean fits = bounds.most - bounds.least <= UINT8_MAX;
    const int offset = fits || bounds.least == 0 ? bounds.least - INT8_MIN : 0;

    for (gsize i = 0; i < count; i++)
        scratch->bytes[i] = (int8_t)(scratch->words[i] - offset);
    for (gsize i = 0; i < (fits ? 0 : count); i++)
        scratch->carries[i] = (int8_t)((scratch->words[i] - offset - INT8_MIN) >> 8);
    window->operands = scratch->bytes;
    window->carries = fits ? NULL : scratch->carries;
    window->offset = offset;
}
#else
static void load_operands(const SgBandArgs *args, SgRect rect, Window *window)
{
    PieceScratch *scratch = args->scratch;

    sg_load_window(args, rect, scratch->words);
    window->operands = scratch->words;
}
#endif

/* Sanitizers would keep the sums out of registers. */
__attribute__((no_sanitize("address", "undefined"))) G_NO_INLINE static void
multiply_cells(const SgOperand *inputs, const SgRuns *runs, const uint8_t *weights,
               SgSumBlock *sums)
{
    sg_multiply(inputs, *runs, weights, sums);
}

/* For SG_ROWS cells, whose inputs start at `at` in the window. The offset is left out. */
static void sum_cells(const Window *window, gsize at, const uint8_t *weights, SgSumBlock *sums)
{
    SgRuns runs = window->runs;
    SgSumBlock more[SG_ROWS];

    multiply_cells(window->operands + at, &runs, weights, sums);
    if (!SG_ON_BYTES || !window->carries)
        return;
    runs.are_sparse = TRUE;
    multiply_cells(window->carries + at, &runs, weights, more);
    for (int k = 0; k < SG_ROWS * SG_VECTORS; k++)
        sums[k / SG_VECTORS].vectors[k % SG_VECTORS] += more[k / SG_VECTORS].vectors[k % SG_VECTORS]
                                                        << 8;
}

/* One block and phase of the outputs. */
static void convolve_block(const SgBandArgs *args, SgRect cells, const Window *window,
                           const uint8_t *weights, gsize first_channel, int phase)
{
    const int is_up = args->layer->kind == SG_CONVOLUTION_UP;
    const gsize row_stride = window->runs.stride << (args->layer->kind == SG_CONVOLUTION_DOWN);
    const gsize step = args->output.channels << is_up;
    const SgEnding ending = sg_ending_of(args, first_channel);
    SgSumBlock offsets = *(const SgSumBlock *)weights, sums[SG_ROWS];

    for (int v = 0; v < SG_VECTORS; v++)
        offsets.vectors[v] *= SG_ON_BYTES ? (uint32_t)window->offset : 0;
    for (int j = 0; j < cells.height; j++) {
        const int x = (cells.x << is_up) + phase % 2, y = ((cells.y + j) << is_up) + phase / 2;
        int16_t *output = sg_view_at(&args->output, x, y) + first_channel;
        const int16_t *addend =
            args->addend.values ? sg_view_at(&args->addend, x, y) + first_channel : NULL;

        for (int first = 0; first < cells.width; first += SG_ROWS) {
            sg_look_ahead(args->ahead);
            sum_cells(window, j * row_stride + first * window->runs.cell_stride,
                      weights + SG_LINE_BYTES, sums);
            for (int i = first; i < MIN(first + SG_ROWS, cells.width); i++) {
                SgSumBlock own;

                SG_UNROLL
                for (int v = 0; v < SG_VECTORS; v++)
                    own.vectors[v] =
                        SG_SUM_FACTOR * (sums[i - first].vectors[v] + offsets.vectors[v]);
                sg_finish(&ending, &own, addend ? addend + i * step : NULL, output + i * step);
            }
        }
    }
}

static void convolve_plainly(const SgBandArgs *args, SgRect cells)
{
    const SgConvolution kind = args->layer->kind;
    const gsize channels = args->input.channels, side = sg_square_side(kind);
    const int stride = kind == SG_CONVOLUTION_DOWN ? 2 : 1;
    const SgRect whole = {cells.x, cells.y, sg_divide_up(cells.width, SG_ROWS) * SG_ROWS,
                          cells.height};
    const SgRect read = sg_rect_grow(sg_rect_multiply(whole, stride), kind == SG_CONVOLUTION_3X3);
    Window window = {
        .runs = {stride * channels, side, side * channels, read.width * channels, FALSE}};
    const gsize phase_lines = 1 + side * sg_run_lines(window.runs.length, sizeof(SgOperand));
    const uint8_t *weights = args->weights;

    load_operands(args, read, &window);
    for (gsize first = 0; first < args->output.channels; first += SG_BLOCK) {
        for (int phase = 0; phase < sg_phase_count(kind); phase++) {
            convolve_block(args, cells, &window, weights, first, phase);
            weights += phase_lines * SG_LINE_BYTES;
        }
    }
}

static void convolve_band(const SgBandArgs *args, SgRect band)
{
#if !SG_ON_BYTES
    if (args->layer->kind == SG_CONVOLUTION_3X3) {
        convolve_tiles(args, band);
        return;
    }
#endif
    for (int x = band.x; x < sg_rect_right(band); x += PIECE_WIDTH)
        convolve_plainly(args,
                         sg_rect_intersect(band, (SgRect){x, band.y, PIECE_WIDTH, band.height}));
}

void G_PASTE(sg_integers_, SG_SET)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgBandArgs args = sg_band_args(worker, &command->integers);

    for (int y = part.y; y < sg_rect_bottom(part); y += SG_BAND_HEIGHT)
        convolve_band(&args,
                      sg_rect_intersect(part, (SgRect){part.x, y, part.width, SG_BAND_HEIGHT}));
}
