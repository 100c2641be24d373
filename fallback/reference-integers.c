/* Convolutions in integers by their definitions, from the weights as the model holds them. */
#include "fallback/reference.h"

#include "stages/integer-math.h"
#include "stages/tensor-math.h"

static size_t count_bytes(const SgWeightBlock *block)
{
    return (size_t)SG_BLOCK * block->inputs * sg_convolution_taps(block->kind);
}

static void copy(const SgWeightBlock *block, void *packed)
{
    memcpy(packed, block->whole, count_bytes(block));
}

const SgNetworkFormat sg_reference_integers = {SG_PRECISION_FIXED, count_bytes, .pack = copy};

/* The inputs of the output at (x, y), in the order of its weights. */
static void gather(uint8_t *memory, const SgIntegerArgs *layer, int x, int y, int16_t *inputs)
{
    const int taps = sg_convolution_taps(layer->kind);

    for (int tap = 0; tap < taps; tap++) {
        int i = x + tap % 3 - 1, j = y + tap / 3 - 1;

        if (layer->kind == SG_CONVOLUTION_DOWN) {
            i = 2 * x + tap % 2;
            j = 2 * y + tap / 2;
        } else if (layer->kind == SG_CONVOLUTION_UP) {
            i = x / 2;
            j = y / 2;
        }
        const gboolean counts = sg_rect_contains(layer->input.rect, i, j) &&
                                (layer->kind != SG_CONVOLUTION_UP || tap == y % 2 * 2 + x % 2);
        for (int c = 0; c < layer->input.channels; c++) {
            inputs[c * taps + tap] = 0;
            if (counts)
                inputs[c * taps + tap] = sg_narrow(sg_fixed_at(memory, &layer->input, i, j)[c],
                                                   (int16_t)layer->narrowing);
        }
    }
}

void sg_reference_convolve_integers(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgIntegerArgs *layer = &command->integers;
    const SgRect rect = sg_rect_multiply(part, layer->kind == SG_CONVOLUTION_UP ? 2 : 1);
    uint8_t *memory = worker->memory;
    const int count = layer->input.channels * sg_convolution_taps(layer->kind);
    const float *factors = (const float *)(memory + layer->factors);
    const float *biases = (const float *)(memory + layer->biases);
    int16_t inputs[SG_MAX_INTEGER_INPUTS * 9] = {0};

    for (int k = 0; k < rect.width * rect.height; k++) {
        const int x = rect.x + k % rect.width, y = rect.y + k / rect.width;
        const int8_t *weights = (const int8_t *)(memory + layer->weights);

        gather(memory, layer, x, y, inputs);
        for (int c = 0; c < layer->output.channels; c++, weights += count) {
            int16_t addend = 0;
            uint32_t sum = 0;

            for (int i = 0; i < count; i++)
                sum += inputs[i] * weights[i];
            if (layer->addend.channels)
                addend = sg_fixed_at(memory, &layer->addend, x, y)[c];
            sg_fixed_at(memory, &layer->output, x, y)[c] = sg_integer_result(
                sum, factors[c] * sg_sum_step(layer->narrowing), biases[c], addend, layer->relu);
        }
    }
}
