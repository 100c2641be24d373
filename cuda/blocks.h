/* How each kernel's thread block is shaped. Both gcc and nvcc compile this header. */
#pragma once

#include "stages/nlm-math.h"

#define SG_WARP 32
/* What a GTX 10 gives a block. Two such blocks also fit a multiprocessor of an RTX 30, 40 or 50. */
#define SG_MAX_SHARED_BYTES (48 << 10)

/* Code for this compute capability or a later one has ... */
#define SG_TENSOR_CAPABILITY 75  /* the kernels for tensor cores */
#define SG_OVERLAP_CAPABILITY 90 /* kernels that may start before the one before them ends */

/* Kernels with one thread for each element. */
#define SG_ELEMENT_BLOCK_WIDTH 32
#define SG_ELEMENT_BLOCK_HEIGHT 8

#define SG_RESOLVE_BLOCK_HEIGHT 32
#define SG_UNPACK_BLOCK_HEIGHT 32

/* The kernels below. */
#define SG_BLOCK_WARPS 4
#define SG_BLOCK_THREADS (SG_BLOCK_WARPS * SG_WARP)

/* In references. */
#define SG_MATCH_BLOCK_WIDTH 16
#define SG_MATCH_BLOCK_HEIGHT 8
#define SG_FILTER_BLOCK_SIDE 8 /* but see sg_filter_block_height() */
#define SG_FILTER_EXCHANGE_BYTES 7168

#define SG_CONVOLVE_TILE_WIDTH 16  /* in cells */
#define SG_CONVOLVE_TILE_HEIGHT 12 /* with 16 the sums spill, and it measured slower */
#define SG_CONVOLVE_MAX_BLOCKS 4   /* of output channels */
#define SG_FLOAT_TILE_HEIGHT 16

#define SG_RESAMPLE_WARPS 8
#define SG_RESAMPLE_BLOCKS 2 /* on a multiprocessor */

#define SG_HOPPER_SHARED_BYTES (227 << 10) /* wider inputs take the other cards' kernel */
#define SG_HOPPER_TEAMS 3                  /* of SG_BLOCK_WARPS */
#define SG_HOPPER_STEPS 3 /* whose cells a team holds; with more, the widest weights do not fit */

#define SG_CHAIN_WIDTH 64      /* the cells of a product */
#define SG_CHAIN_LINE_CELLS 72 /* those, a margin, and padding */
#define SG_CHAIN_RING_ROWS 4
/* The chains that the networks have and shared memory holds: a name, the layers, and the blocks of
 * channels in the input and in each result. A step is too short to look those up. */
#define SG_CHAINS(CHAIN)                                                                           \
    CHAIN(2222, 3, 2, 2, 2, 2)                                                                     \
    CHAIN(2221, 3, 2, 2, 2, 1)                                                                     \
    CHAIN(2333, 3, 2, 3, 3, 3)                                                                     \
    CHAIN(3331, 3, 3, 3, 3, 1)                                                                     \
    CHAIN(444, 2, 4, 4, 4)

#define SG_SWEEP_SIDE 32 /* in pixels. With 48, large slices took a fifth longer */
#define SG_SWEEP_WARPS 9

/* In quads. The outer lanes of a warp only serve their neighbours' sums. */
#define SG_NLM_RUN 4
#define SG_NLM_BLOCK_WIDTH (SG_WARP - 2 * SG_NLM_MARGIN)

/* The cells that are right after `count` layers. */
SG_INLINE int sg_chain_strip_width(int count)
{
    return SG_CHAIN_WIDTH - 2 * (count - 1);
}

SG_INLINE int sg_filter_window_count(const SgFilterArgs *args)
{
    return args->wiener ? 3 : 2;
}

/* The floats in each window of a filter block that is `height` references high. */
SG_INLINE int sg_filter_window_floats(const SgPatchGrid *grid, int height)
{
    return SG_MAX_REACH * ((height - 1) * grid->step + SG_PATCH + 2 * grid->radius);
}

/* As many as shared memory allows, and even, so that no warp idles. */
SG_INLINE int sg_filter_block_height(const SgFilterArgs *args)
{
    const int floats = (SG_MAX_SHARED_BYTES - SG_FILTER_EXCHANGE_BYTES) / (int)sizeof(float);
    int height = SG_FILTER_BLOCK_SIDE;

    while (sg_filter_window_count(args) * sg_filter_window_floats(&args->grid, height) > floats)
        height -= 2;
    return height;
}

/* The squares of `domain` that are not at the rim, or an empty rectangle in its corner. */
SG_INLINE SgRect sg_inner_squares(const SgNlmRimArgs *rim, SgRect domain)
{
    const int first = sg_divide_up(SG_NLM_PATCH_RADIUS, SG_NLM_RIM_SIDE);
    const SgRect none = {domain.x, domain.y, 0, 0};
    const SgRect inner = sg_rect_intersect(
        domain, sg_rect_between(first, first, (rim->width - SG_NLM_PATCH_RADIUS) / SG_NLM_RIM_SIDE,
                                (rim->height - SG_NLM_PATCH_RADIUS) / SG_NLM_RIM_SIDE));

    return sg_rect_area(inner) > 0 ? inner : none;
}
