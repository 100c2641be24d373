/* Tensors' layouts, and one element of each simple stage of the networks. Both gcc and nvcc compile
 * this header. docs/training.md gives the reasons for the formulas. */
#pragma once

#include "stages/plane-math.h"

#define SG_GUIDE_MARGIN 2    /* pixels around a cell whose mean picks its noise levels */
#define SG_MAX_FEATURE 16.0F /* of the head, in the unit of the local noise */
#define SG_MAX_CHANGE 128.0F /* in noise levels, enough for a stuck pixel */
#define SG_LEAST_UNIT 1e-20F
#define SG_GREY_LUMA 1.7320508F /* a grey pixel's luma as R = G = B */

SG_INLINE size_t sg_precision_bytes(SgPrecision precision)
{
    return precision == SG_PRECISION_HALF ? sizeof(SgHalf) : sizeof(float);
}

/* The SG_BLOCK channels of one block at (x, y), which must lie inside the tensor. */
SG_INLINE void *sg_tensor_at(uint8_t *memory, const SgTensor *tensor, int block, int x, int y)
{
    int cell = (block * tensor->rect.height + y - tensor->rect.y) * tensor->rect.width + x -
               tensor->rect.x;
    return memory + tensor->offset +
           (size_t)cell * SG_BLOCK * sg_precision_bytes(tensor->precision);
}

SG_INLINE float sg_value_get(const void *values, SgPrecision precision, int index)
{
    return precision == SG_PRECISION_HALF ? (float)((const SgHalf *)values)[index]
                                          : ((const float *)values)[index];
}

/* Half precision saturates. */
SG_INLINE void sg_value_set(void *values, SgPrecision precision, int index, float value)
{
    if (precision == SG_PRECISION_HALF)
        ((SgHalf *)values)[index] = (SgHalf)sg_clamp(value, -SG_MAX_HALF, SG_MAX_HALF);
    else
        ((float *)values)[index] = value;
}

SG_INLINE int sg_convolution_taps(SgConvolution kind)
{
    return kind == SG_CONVOLUTION_3X3 ? 9 : 4;
}

/* Weights lie in squares of SG_BLOCK by SG_BLOCK: by output block, tap, then input block. */
SG_INLINE size_t sg_weight_square(int taps, int input_channels, int output_block, int tap,
                                  int input_block)
{
    return ((size_t)(output_block * taps + tap) * input_channels + (size_t)input_block * SG_BLOCK) *
           SG_BLOCK;
}

/* Within a square, tensor cores want a row for each output, and vector units one for each input. */
SG_INLINE int sg_weight_place(SgPrecision precision, int output, int input)
{
    return precision == SG_PRECISION_HALF ? output * SG_BLOCK + input : input * SG_BLOCK + output;
}

/* What a cell's sums are multiplied by, and the bounds of the products. */
typedef struct {
    float factor, least, most;
} SgActivation;

SG_INLINE SgActivation sg_activation_at(uint8_t *memory, const SgConvolveArgs *args, int x, int y)
{
    SgActivation activation = {1, -INFINITY, INFINITY};

    if (args->level_map.channels) {
        activation.factor = 1 / sg_get(memory, &args->level_map, SG_MAP_UNIT, x, y);
        activation.least = -SG_MAX_FEATURE;
        activation.most = SG_MAX_FEATURE;
    }
    if (args->relu)
        activation.least = 0;
    return activation;
}

/* Adds biases and addend to one block's sums, applies the activation, and stores them. */
SG_INLINE void sg_convolve_store(uint8_t *memory, const SgConvolveArgs *args, int block, int x,
                                 int y, const float sums[SG_BLOCK])
{
    const SgActivation activation = sg_activation_at(memory, args, x, y);
    const SgPrecision precision = args->output.precision;

    for (int c = 0; c < SG_BLOCK; c++) {
        float value = sums[c];
        if (args->biases)
            value += ((const float *)(memory + args->biases))[block * SG_BLOCK + c];
        if (args->addend.channels)
            value += sg_value_get(sg_tensor_at(memory, &args->addend, block, x, y), precision, c);
        sg_value_set(sg_tensor_at(memory, &args->output, block, x, y), precision, c,
                     sg_clamp(value * activation.factor, activation.least, activation.most));
    }
}

SG_INLINE float sg_square_mean(uint8_t *memory, const SgPlanes *planes, int channel, int left,
                               int top, int side)
{
    float sum = 0;

    if (sg_rect_contains(planes->rect, left, top) &&
        sg_rect_contains(planes->rect, left + side - 1, top + side - 1)) {
        const float *row = sg_at(memory, planes, channel, left, top);
        for (int y = 0; y < side; y++, row += planes->stride) {
            float row_sum = 0;
            for (int x = 0; x < side; x++)
                row_sum += row[x];
            sum += row_sum;
        }
    } else {
        for (int y = 0; y < side; y++) {
            float row_sum = 0;
            for (int x = 0; x < side; x++)
                row_sum += sg_read(memory, planes, channel, left + x, top + y);
            sum += row_sum;
        }
    }
    return sum / (float)(side * side);
}

/* So that a GPU stores a block in two accesses. */
typedef struct __attribute__((aligned(16))) {
    SgHalf values[SG_BLOCK];
} SgHalfBlock;

SG_INLINE void sg_enter_store(uint8_t *memory, const SgTensor *output, int i, int j,
                              const float values[SG_BLOCK])
{
    SgHalfBlock rounded, remainders;

    if (output->precision == SG_PRECISION_FLOAT) {
        for (int k = 0; k < SG_BLOCK; k++)
            ((float *)sg_tensor_at(memory, output, 0, i, j))[k] = values[k];
        return;
    }
    for (int k = 0; k < SG_BLOCK; k++) {
        sg_value_set(rounded.values, SG_PRECISION_HALF, k, values[k]);
        sg_value_set(remainders.values, SG_PRECISION_HALF, k, values[k] - (float)rounded.values[k]);
    }
    *(SgHalfBlock *)sg_tensor_at(memory, output, 0, i, j) = rounded;
    *(SgHalfBlock *)sg_tensor_at(memory, output, 1, i, j) = remainders;
}

/* Stores a cell's levels. Gives the four inputs that tell of its colour, and of the noise's. */
SG_INLINE void sg_enter_levels(uint8_t *memory, const SgEnterArgs *args, int i, int j,
                               const float guide[SG_MAX_COLORS], float *inputs)
{
    const float cell = (float)args->cell, brightness = guide[0] * SG_LUMA_GAIN;
    const float factor = args->scale * sg_gain_at(memory, &args->gains, ((float)i + 0.5F) * cell,
                                                  ((float)j + 0.5F) * cell);
    const float luma = factor * sg_level_at(&args->levels, 0, brightness);
    const float chroma = factor * sg_level_at(&args->levels, 1, brightness);
    const float unit = sqrtf(luma * luma + chroma * chroma) + SG_LEAST_UNIT;
    const float length = sqrtf(guide[0] * guide[0] + guide[1] * guide[1] + guide[2] * guide[2]);

    *sg_at(memory, &args->level_map, SG_MAP_LUMA, i, j) = luma;
    *sg_at(memory, &args->level_map, SG_MAP_CHROMA, i, j) = chroma;
    *sg_at(memory, &args->level_map, SG_MAP_UNIT, i, j) = unit;
    for (int c = 0; c < SG_MAX_COLORS; c++)
        inputs[c] = guide[c] * args->scale * (2 * unit / (length * args->scale + 4 * unit));
    inputs[SG_MAX_COLORS] = luma - chroma;
}

SG_INLINE float sg_enter_gain(const SgEnterArgs *args)
{
    return args->noisy.channels == 1 ? SG_GREY_LUMA : 1;
}

/* `values` starts with the cell's pixels by colour, and is 0 after them. `guide` is the mean around
 * the cell, times the gain above. `cell` is args->cell, for the caller to make a constant. */
SG_INLINE void sg_enter_guided_cell(uint8_t *memory, const SgEnterArgs *args, int i, int j,
                                    int cell, float values[SG_BLOCK],
                                    const float guide[SG_MAX_COLORS])
{
    const int pixels = SG_MAX_COLORS * cell * cell;

    for (int k = 0; k < pixels; k++)
        values[k] *= sg_enter_gain(args) * args->scale;
    if (args->levels.count > 0)
        sg_enter_levels(memory, args, i, j, guide, values + pixels);
    sg_enter_store(memory, &args->output, i, j, values);
}

SG_INLINE void sg_enter_sized_cell(uint8_t *memory, const SgEnterArgs *args, int i, int j, int cell)
{
    float values[SG_BLOCK] = {0}, guide[SG_MAX_COLORS] = {0, 0, 0};

    for (int c = 0; c < args->noisy.channels; c++) {
        for (int k = 0; k < cell * cell; k++)
            values[c * cell * cell + k] =
                sg_read(memory, &args->noisy, c, i * cell + k % cell, j * cell + k / cell);
        if (args->levels.count > 0)
            guide[c] = sg_enter_gain(args) *
                       sg_square_mean(memory, &args->noisy, c, i * cell - SG_GUIDE_MARGIN,
                                      j * cell - SG_GUIDE_MARGIN, cell + 2 * SG_GUIDE_MARGIN);
    }
    sg_enter_guided_cell(memory, args, i, j, cell, values, guide);
}

SG_INLINE void sg_enter_cell(uint8_t *memory, const SgEnterArgs *args, int i, int j)
{
    if (args->cell == 1)
        sg_enter_sized_cell(memory, args, i, j, 1);
    else
        sg_enter_sized_cell(memory, args, i, j, 2);
}

/* Turns a pixel's noisy `values` into its results. */
SG_INLINE void sg_leave_results(uint8_t *memory, const SgLeaveArgs *args, int x, int y,
                                float values[SG_MAX_COLORS])
{
    const int shift = args->cell - 1, i = x >> shift, j = y >> shift;
    const int place = (y & shift) * args->cell + (x & shift);
    const void *changes = sg_tensor_at(memory, &args->change, 0, i, j);
    const float unit = sg_get(memory, &args->level_map, SG_MAP_UNIT, i, j);

    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c >= args->output.channels)
            continue;
        float limit = SG_MAX_CHANGE *
                      sg_get(memory, &args->level_map, c > 0 ? SG_MAP_CHROMA : SG_MAP_LUMA, i, j);
        float change =
            sg_value_get(changes, args->change.precision, c * args->cell * args->cell + place);
        values[c] += args->gain * sg_clamp(unit * change, -limit, limit);
    }
}

SG_INLINE void sg_leave_pixel(uint8_t *memory, const SgLeaveArgs *args, int x, int y)
{
    float values[SG_MAX_COLORS];

    for (int c = 0; c < SG_MAX_COLORS; c++)
        values[c] = c < args->output.channels ? sg_get(memory, &args->noisy, c, x, y) : 0;
    sg_leave_results(memory, args, x, y, values);
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c < args->output.channels)
            *sg_at(memory, &args->output, c, x, y) = values[c];
    }
}
