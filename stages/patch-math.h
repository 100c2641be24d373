/* What every version of BM3D's stages must agree on. Both gcc and nvcc compile this header. */
#pragma once

#include "stages/stages.h"

#include <math.h>

/* A candidate's key is its distance as float bits, with the lowest ones replaced by its place in
 * the search window. Keys sort as integers, and no two are equal. */
#define SG_KEY_PLACE_BITS 12
#define SG_KEY_PLACE_MASK ((1 << SG_KEY_PLACE_BITS) - 1)
#define SG_KEY_ROW 64
#define SG_KEY_NONE INT32_MAX

SG_INLINE int32_t sg_key_place(int dx, int dy)
{
    return (dy + SG_MAX_RADIUS) * SG_KEY_ROW + dx + SG_MAX_RADIUS;
}

SG_INLINE SgMatch sg_key_match(int32_t key)
{
    int place = key & SG_KEY_PLACE_MASK;
    SgMatch match = {(int8_t)(place % SG_KEY_ROW - SG_MAX_RADIUS),
                     (int8_t)(place / SG_KEY_ROW - SG_MAX_RADIUS)};
    return match;
}

/* Whether the patch at this offset from the reference at (left, top) may join its group. */
SG_INLINE int sg_is_candidate(const SgPatchGrid *grid, int left, int top, int dx, int dy)
{
    return (dx != 0 || dy != 0) && (unsigned)(left + dx) <= (unsigned)grid->last_x &&
           (unsigned)(top + dy) <= (unsigned)grid->last_y;
}

/* The pixels that the groups of these references can cover. */
SG_INLINE SgRect sg_patch_reach(const SgPatchGrid *grid, SgRect references)
{
    SgRect own = {references.x * grid->step, references.y * grid->step,
                  (references.width - 1) * grid->step + SG_PATCH,
                  (references.height - 1) * grid->step + SG_PATCH};
    return sg_rect_grow(own, grid->radius);
}

SG_INLINE SgMatch *sg_group_at(uint8_t *memory, const SgPatchGrid *grid, int i, int j)
{
    int index = (j - grid->references.y) * grid->references.width + i - grid->references.x;
    return (SgMatch *)(memory + grid->matches) + (size_t)index * grid->group;
}

/* The index into one channel's covariances for two patches this far apart. The spectrum is radial,
 * so swapping the arguments gives the transposed coefficients. */
SG_INLINE int sg_covariance_index(int dx, int dy)
{
    int column = sg_min(sg_max(dx, -dx), SG_COVARIANCE_SIDE - 1);
    int row = sg_min(sg_max(dy, -dy), SG_COVARIANCE_SIDE - 1);
    return (row * SG_COVARIANCE_SIDE + column) * SG_PATCH_AREA;
}

#define SG_COVARIANCE_FLOATS (SG_COVARIANCE_SIDE * SG_COVARIANCE_SIDE * SG_PATCH_AREA)

SG_INLINE const float *sg_covariances(uint8_t *memory, const SgFilterArgs *args, int channel)
{
    return (const float *)(memory + args->covariances) + (size_t)channel * SG_COVARIANCE_FLOATS;
}

/* Cutting the covariances off can make a variance negative: keep this share of a lone patch's.
 * It is a guard, and was not fitted. */
#define SG_MIN_VARIANCE_SHARE 0.02F

typedef enum {
    SG_BASIS_HAAR,
    SG_BASIS_DCT, /* type II */
} SgBasis;

/* The Wiener pass does better in another basis than its pilot came from. */
SG_INLINE SgBasis sg_pass_basis(int wiener)
{
    return wiener ? SG_BASIS_DCT : SG_BASIS_HAAR;
}

/* The orthonormal bases by their definitions, from coarse to fine. */
SG_INLINE float sg_basis_value(SgBasis basis, int function, int index)
{
    if (function == 0)
        return sqrtf(1.0F / SG_PATCH);
    if (basis == SG_BASIS_DCT)
        return sqrtf(2.0F / SG_PATCH) *
               cosf(3.14159265F * (float)((2 * index + 1) * function) / (2 * SG_PATCH));

    int count = function < 2 ? 1 : function < 4 ? 2 : 4, length = SG_PATCH / count;
    if (index / length != function - count)
        return 0;
    return (index % length < length / 2 ? 1.0F : -1.0F) / sqrtf((float)length);
}

/* Kaiser, beta = 2, as in Dabov et al. 2007. */
SG_INLINE float sg_window(int index)
{
    int inward = sg_min(index, SG_PATCH - 1 - index);
    return inward == 0 ? 0.4387F : inward == 1 ? 0.6813F : inward == 2 ? 0.8768F : 0.9858F;
}

/* The integer sums. A group's weight is at most SG_WEIGHT_ONE * unit / deviation, and what it
 * removes is a few deviations, so a term stays near 2^17 at any brightness and 2^14 of them fit. */
#define SG_WEIGHT_ONE 1024.0F
#define SG_REMOVED_ONE 128.0F
#define SG_MAX_LEVEL_RANGE 4096.0F /* the largest unit / deviation */

/* `kept` is the noise variance that the group's filter lets through, and `least` that of one
 * patch's mean. */
SG_INLINE uint32_t sg_group_weight(float kept, float least, float deviation, float unit)
{
    float share = kept > least ? least / kept : 1;
    return (uint32_t)(SG_WEIGHT_ONE * share * unit / deviation) + 1;
}

SG_INLINE float sg_removed_scale(uint32_t weight, float unit)
{
    return (float)weight * (SG_REMOVED_ONE / unit);
}

/* `weight` is the window-weighted sum of the patches that cover the pixel. */
SG_INLINE float sg_resolve_value(float noisy, int32_t removed, float weight, float unit)
{
    return weight > 0 ? noisy - (float)removed * (unit / SG_REMOVED_ONE) / weight : noisy;
}
