/* What the integer kernels share with the code that feeds them. */
#pragma once

#include "fallback/integer-stage.h"
#include "fallback/look-ahead.h"
#include "stages/integer-math.h"

#define SG_TILE_SIDE (SG_BAND_HEIGHT + 2) /* of what Winograd's F(4x4, 3x3) reads */
#define SG_TILE_TAPS (SG_TILE_SIDE * SG_TILE_SIDE)

/* A tensor in fixed point, wherever it lies. */
typedef struct {
    int16_t *values; /* NULL for none */
    SgRect rect;
    gsize channels;
} SgFixedView;

SG_INLINE int16_t *sg_view_at(const SgFixedView *view, int x, int y)
{
    return view->values +
           (gsize)((y - view->rect.y) * view->rect.width + x - view->rect.x) * view->channels;
}

/* One layer's arguments, with pointers in place of offsets. */
typedef struct {
    const SgIntegerArgs *layer;
    SgFixedView input, output, addend;
    const uint8_t *weights;
    const float *factors, *biases;
    void *scratch;
    SgLookAhead *ahead;
} SgBandArgs;

SG_INLINE SgFixedView sg_view_of(const SgWorker *worker, const SgTensor *tensor)
{
    return (SgFixedView){tensor->channels ? (int16_t *)(worker->memory + tensor->offset) : NULL,
                         tensor->rect, tensor->channels};
}

SG_INLINE SgBandArgs sg_band_args(const SgWorker *worker, const SgIntegerArgs *layer)
{
    return (SgBandArgs){.layer = layer,
                        .input = sg_view_of(worker, &layer->input),
                        .output = sg_view_of(worker, &layer->output),
                        .addend = sg_view_of(worker, &layer->addend),
                        .weights = worker->memory + layer->weights,
                        .factors = (const float *)(worker->memory + layer->factors),
                        .biases = (const float *)(worker->memory + layer->biases),
                        .scratch = worker->scratch,
                        .ahead = worker->ahead};
}

/* A plain sum reads a square of cells, each of whose rows is one run in memory. Going up, that is
 * one cell, and each of four phases has weights and a place in the output of its own. */
SG_INLINE int sg_square_side(SgConvolution kind)
{
    return kind == SG_CONVOLUTION_3X3 ? 3 : kind == SG_CONVOLUTION_DOWN ? 2 : 1;
}

SG_INLINE int sg_phase_count(SgConvolution kind)
{
    return kind == SG_CONVOLUTION_UP ? 4 : 1;
}

/* Weights lie in lines: for each of a block's outputs, four bytes of successive inputs. A phase has
 * a line with each output's sum of weights, then each run's lines. */
#define SG_LINE_BYTES ((gsize)4 * SG_BLOCK)

SG_INLINE gsize sg_run_lines(gsize run_length, gsize operand_bytes)
{
    return run_length * operand_bytes / 4;
}

/* AMX takes this many channels of one tap at once, in 16 lines. The last chunk is filled up with
 * zeros. */
#define SG_CHUNK 64
