/* What the integer kernels share with the code that feeds them. */
#pragma once

#include "fallback/integer-stage.h"
#include "stages/integer-math.h"

#define SG_BAND_SCRATCH_BYTES ((gsize)1088 << 10)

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

/* The rows of memory that the next band will touch. A kernel asks for a few of their cache lines
 * after each product, so that they arrive while it computes. */
typedef struct {
    struct {
        const uint8_t *start, *end;
    } rows[5 * SG_BAND_HEIGHT];
    int count;
} SgLookAhead;

SG_INLINE void sg_look_ahead(SgLookAhead *ahead, int lines)
{
    if (ahead->count == 0)
        return;
    const uint8_t *start = ahead->rows[ahead->count - 1].start;
    const gsize left = ahead->rows[ahead->count - 1].end - start;

    for (int i = 0; i < lines; i++)
        __builtin_prefetch(start + (gsize)i * SG_CACHE_LINE, 0, 2);
    if (left > (gsize)lines * SG_CACHE_LINE)
        ahead->rows[ahead->count - 1].start += (gsize)lines * SG_CACHE_LINE;
    else
        ahead->count--;
}

/* One layer's arguments, with pointers in place of offsets. */
typedef struct {
    const SgIntegerLayer *layer;
    SgFixedView input, output, addend;
    const uint8_t *weights;
    const float *factors, *biases;
    void *scratch;
    SgLookAhead *ahead;
} SgBandArgs;

typedef void SgBandFunc(const SgBandArgs *args, SgRect band);

/* The stage, given a kernel. */
void sg_convolve_in_bands(const SgWorker *worker, const SgCommand *command, SgRect part,
                          SgBandFunc *convolve);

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
 * a line with each output's sum of weights, then each run's lines. AMX takes 16 lines at once. */
#define SG_LINE_BYTES ((gsize)4 * SG_BLOCK)

SG_INLINE gsize sg_run_lines(gsize run_length, gsize operand_bytes)
{
    return operand_bytes == 2 ? run_length / 2 : (run_length + 63) / 64 * 16;
}
