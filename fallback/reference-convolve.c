/* Convolutions by their definitions, in either precision. */
#include "fallback/reference.h"

#include "stages/tensor-math.h"

#define PART_CELLS ((gsize)SG_CONVOLVE_PART_WIDTH * SG_CONVOLVE_PART_HEIGHT)

typedef float Sums[SG_BLOCK];
G_STATIC_ASSERT(PART_CELLS * sizeof(Sums) <= SG_SCRATCH_BYTES);

static void add_square(const SgWorker *worker, const SgConvolveArgs *args, SgRect part, int block,
                       int tap, int input_block)
{
    const SgPrecision precision = args->input.precision;
    size_t square = sg_weight_square(sg_convolution_taps(args->kind), args->input.channels, block,
                                     tap, input_block);
    const uint8_t *stored = worker->memory + args->weights + square * sg_precision_bytes(precision);
    float weights[SG_BLOCK][SG_BLOCK];
    Sums *sums = worker->scratch;

    for (int i = 0; i < SG_BLOCK; i++) {
        for (int o = 0; o < SG_BLOCK; o++)
            weights[i][o] = sg_value_get(stored, precision, sg_weight_place(precision, o, i));
    }
    for (int k = 0; k < part.width * part.height; k++) {
        int x = part.x + k % part.width, y = part.y + k / part.width;

        if (args->kind == SG_CONVOLUTION_3X3) {
            x += tap % 3 - 1;
            y += tap / 3 - 1;
        } else if (args->kind == SG_CONVOLUTION_DOWN) {
            x = 2 * x + tap % 2;
            y = 2 * y + tap / 2;
        }
        if (!sg_rect_contains(args->input.rect, x, y))
            continue;
        const void *inputs = sg_tensor_at(worker->memory, &args->input, input_block, x, y);
        for (int i = 0; i < SG_BLOCK; i++) {
            float input = sg_value_get(inputs, precision, i);
            for (int o = 0; o < SG_BLOCK; o++)
                sums[k][o] += input * weights[i][o];
        }
    }
}

void sg_reference_convolve(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgConvolveArgs *args = &command->convolve;
    const int taps = sg_convolution_taps(args->kind);
    const gboolean is_up = args->kind == SG_CONVOLUTION_UP; /* each tap has an output of its own */
    Sums *sums = worker->scratch;

    for (int block = 0; block < args->output.channels / SG_BLOCK; block++) {
        for (int tap = 0; tap < taps; tap++) {
            if (is_up || tap == 0)
                memset(sums, 0, sg_rect_area(part) * sizeof *sums);
            for (int input_block = 0; input_block < args->input.channels / SG_BLOCK; input_block++)
                add_square(worker, args, part, block, tap, input_block);
            for (int k = 0; k < part.width * part.height && (is_up || tap == taps - 1); k++) {
                int x = part.x + k % part.width, y = part.y + k / part.width;
                sg_convolve_store(worker->memory, args, block, is_up ? 2 * x + tap % 2 : x,
                                  is_up ? 2 * y + tap / 2 : y, sums[k]);
            }
        }
    }
}
