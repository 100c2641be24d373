/* Convolutions by their definitions, in floating point. */
#include "fallback/reference.h"

#include "stages/integer-math.h"
#include "stages/tensor-math.h"

#define PART_CELLS ((gsize)SG_CONVOLVE_PART_WIDTH * SG_CONVOLVE_PART_HEIGHT)

typedef float Sums[SG_BLOCK];
G_STATIC_ASSERT(PART_CELLS * sizeof(Sums) <= SG_SCRATCH_BYTES);

static void read_block(uint8_t *memory, const SgTensor *tensor, int block, int x, int y,
                       float values[SG_BLOCK])
{
    for (int c = 0; c < SG_BLOCK; c++)
        values[c] =
            tensor->precision == SG_PRECISION_FIXED
                ? (float)sg_fixed_at(memory, tensor, x, y)[block * SG_BLOCK + c] / SG_FIXED_ONE
                : sg_value_get(sg_tensor_at(memory, tensor, block, x, y), tensor->precision, c);
}

/* Only a plain head has an output in fixed point: it has a level map, and no biases or addend. */
static void store(uint8_t *memory, const SgConvolveArgs *args, int block, int x, int y,
                  const Sums sums)
{
    if (args->output.precision != SG_PRECISION_FIXED) {
        sg_convolve_store(memory, args, block, x, y, sums);
        return;
    }
    const SgActivation activation = sg_activation_at(memory, args, x, y);

    for (int c = 0; c < SG_BLOCK; c++)
        sg_fixed_at(memory, &args->output, x, y)[block * SG_BLOCK + c] =
            (int16_t)rintf(SG_FIXED_ONE * sg_clamp(sums[c] * activation.factor, activation.least,
                                                   activation.most));
}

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
        float inputs[SG_BLOCK];
        read_block(worker->memory, &args->input, input_block, x, y, inputs);
        for (int i = 0; i < SG_BLOCK; i++) {
            for (int o = 0; o < SG_BLOCK; o++)
                sums[k][o] += inputs[i] * weights[i][o];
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
                store(worker->memory, args, block, is_up ? 2 * x + tap % 2 : x,
                      is_up ? 2 * y + tap / 2 : y, sums[k]);
            }
        }
    }
}
