/* A lane's sums on tensor cores. Of each block of channels and row of 16 cells, it has four
 * neighbouring channels in two cells: one in the left half of the row, and one in the right. */
#pragma once

#include "cuda/kernel.cuh"
#include "stages/tensor-math.h"

namespace convolve
{

typedef float4 BlockSums[2];

union Halves {
    uint2 bits;
    __half2 pairs[2];
};

SG_INLINE float &sum_at(BlockSums &sums, int half, int channel)
{
    float4 &four = sums[channel / 2];
    return half ? (channel % 2 ? four.w : four.z) : (channel % 2 ? four.y : four.x);
}

/* Where those lie in a tensor, if the left cell is (x, y). */
SG_INLINE uint2 *find_four(uint8_t *memory, const SgTensor *tensor, int block, int x, int y,
                           int half)
{
    return (uint2 *)sg_tensor_at(memory, tensor, block, x, y) + 8 * 4 * half + threadIdx.x % 4;
}

SG_INLINE void set_sums(BlockSums &sums, int half, uint2 four_halves)
{
    const Halves values = {four_halves};

#pragma unroll
    for (int k = 0; k < 4; k++)
        sum_at(sums, half, k) =
            k % 2 ? __high2float(values.pairs[k / 2]) : __low2float(values.pairs[k / 2]);
}

template <int BLOCKS>
SG_INLINE void load_biases(uint8_t *memory, const SgConvolveArgs *args, int first_block,
                           float4 (&biases)[BLOCKS])
{
    const float4 *own = (const float4 *)(memory + args->biases) + threadIdx.x % 4;

#pragma unroll
    for (int b = 0; b < BLOCKS; b++)
        biases[b] = args->biases ? __ldg(own + (first_block + b) * (SG_BLOCK / 4)) : float4{};
}

SG_INLINE void add_biases(BlockSums &sums, float4 biases)
{
    const float each[] = {biases.x, biases.y, biases.z, biases.w};

#pragma unroll
    for (int k = 0; k < 2 * 4; k++)
        sum_at(sums, k / 4, k % 4) += each[k % 4];
}

template <int BLOCKS> SG_INLINE void divide_sums(BlockSums *sums, int half, float unit)
{
    const float factor = __fdividef(1, unit);

#pragma unroll
    for (int k = 0; k < BLOCKS * 4; k++)
        sum_at(sums[k / 4], half, k % 4) *= factor;
}

struct Bounds {
    __half2 least, most;
};

SG_INLINE Bounds find_bounds(const SgConvolveArgs *args)
{
    const float bound = args->level_map.channels ? SG_MAX_FEATURE : SG_MAX_HALF;
    return {__float2half2_rn(args->relu ? 0 : -bound), __float2half2_rn(bound)};
}

SG_INLINE __half2 round_pair(float first, float second, const Bounds &bounds)
{
    return __hmin2(__hmax2(__floats2half2_rn(first, second), bounds.least), bounds.most);
}

SG_INLINE uint2 round_sums(BlockSums &sums, int half, const Bounds &bounds)
{
    Halves result;

#pragma unroll
    for (int k = 0; k < 2; k++)
        result.pairs[k] =
            round_pair(sum_at(sums, half, 2 * k), sum_at(sums, half, 2 * k + 1), bounds);
    return result.bits;
}

} // namespace convolve
