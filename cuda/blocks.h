/* How each kernel's thread block is shaped. Both gcc and nvcc compile this header. */
#pragma once

#include "stages/nlm-math.h"

#define SG_WARP 32
#define SG_MAX_SHARED_BYTES 65536 /* what every card from sm_75 up gives a block */

/* Kernels with one thread for each element. */
#define SG_ELEMENT_BLOCK_WIDTH 32
#define SG_ELEMENT_BLOCK_HEIGHT 8

#define SG_RESOLVE_BLOCK_HEIGHT 32

/* The kernels below. */
#define SG_BLOCK_WARPS 4
#define SG_BLOCK_THREADS (SG_BLOCK_WARPS * SG_WARP)

/* In references. */
#define SG_MATCH_BLOCK_WIDTH 16
#define SG_MATCH_BLOCK_HEIGHT 8
#define SG_FILTER_BLOCK_SIDE 8

#define SG_CONVOLVE_TILE_WIDTH 16  /* in cells */
#define SG_CONVOLVE_TILE_HEIGHT 12 /* with 16 the sums spill, and it measured slower */
#define SG_CONVOLVE_MAX_BLOCKS 4   /* of output channels */

#define SG_HOPPER_SHARED_BYTES (227 << 10) /* wider inputs take the other cards' kernel */
#define SG_HOPPER_TEAMS 3                  /* of SG_BLOCK_WARPS */
#define SG_HOPPER_STEPS 3 /* whose cells a team holds; with more, the widest weights do not fit */

#define SG_SWEEP_SIDE 32 /* in pixels. With 48, large slices took a fifth longer */
#define SG_SWEEP_WARPS 9

/* In quads. The outer lanes of a warp only serve their neighbours' sums. */
#define SG_NLM_RUN 4
#define SG_NLM_BLOCK_WIDTH (SG_WARP - 2 * SG_NLM_MARGIN)

/* The floats in each of a filter block's windows. */
SG_INLINE int sg_filter_window_floats(const SgPatchGrid *grid)
{
    return SG_MAX_REACH * ((SG_FILTER_BLOCK_SIDE - 1) * grid->step + SG_PATCH + 2 * grid->radius);
}
