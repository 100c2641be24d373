/* Convolutions in half precision on tensor cores, with single-precision sums. A block computes 16 x
 * 16 cells of up to 64 channels, a warp four rows of them. It steps through the input 16 channels
 * at a time, fetching the next step while it multiplies. Each row of input that a warp loads serves
 * the three taps above one another. */
#pragma once

#include "cuda/kernel.cuh"
#include "cuda/tensor-cores.cuh"
#include "engine/network/tensor-math.h"

namespace convolve
{

constexpr int TILE = SG_CONVOLVE_BLOCK_SIDE;
constexpr int ROWS = TILE / SG_BLOCK_WARPS;

/* Shared memory holds rows of 16 halves, as two pieces. Swapping those in every other four rows
 * puts any eight neighbouring rows in different banks. */
SG_INLINE int piece(int row, int half)
{
    return 2 * row + (half ^ (row >> 2 & 1));
}

/* The row that gives each lane four neighbouring channels of the result. */
SG_INLINE int weight_row(int channel)
{
    return (channel & 2) * 4 + channel / 4 * 2 + (channel & 1);
}

/* SIDE is 3, or 1 for resampling: going down takes a step for each tap, and going up a block. */
template <int SIDE, int BLOCKS> struct Step {
    static constexpr int SPAN = TILE + SIDE - 1;
    uint4 cells[SPAN][2 * SPAN];
    uint4 weights[SIDE * SIDE][BLOCKS][2 * SG_BLOCK];
};

struct Place {
    int x, y;        /* of the tile, in the domain */
    int first_block; /* of the output */
    int phase;       /* the tap, going up */
};

template <int SIDE, int BLOCKS>
SG_INLINE void fetch(uint8_t *memory, const SgConvolveArgs *args, Place place, int index,
                     Step<SIDE, BLOCKS> *step)
{
    constexpr int SPAN = Step<SIDE, BLOCKS>::SPAN;
    const int is_down = SIDE == 1 && args->kind == SG_CONVOLUTION_DOWN;
    const int block = is_down ? index / 4 : index, tap = is_down ? index % 4 : 0;
    const int thread = threadIdx.y * SG_WARP + threadIdx.x;
    const SgRect rect = args->input.rect;
    const uint4 *cells = (const uint4 *)sg_tensor_at(memory, &args->input, block, rect.x, rect.y);

#pragma unroll
    for (int first = 0; first < 2 * SPAN * SPAN; first += SG_BLOCK_THREADS) {
        int k = first + thread, row = k / (2 * SPAN), column = k % (2 * SPAN) / 2;
        int x = ((place.x + column - SIDE / 2) << is_down) + tap % 2;
        int y = ((place.y + row - SIDE / 2) << is_down) + tap / 2;
        bool is_inside = sg_rect_contains(rect, x, y);
        if (row < SPAN)
            sg_copy_async(
                &step->cells[row][piece(column, k % 2)],
                cells + (is_inside ? 2 * ((y - rect.y) * rect.width + x - rect.x) + k % 2 : 0),
                is_inside);
    }
    const int own_piece = piece(weight_row(threadIdx.x / 2), threadIdx.x % 2);
#pragma unroll
    for (int first = 0; first < SIDE * SIDE * BLOCKS; first += SG_BLOCK_WARPS) {
        int k = first + threadIdx.y;
        size_t square =
            sg_weight_square(SIDE == 3 ? 9 : 4, args->input.channels,
                             place.first_block + k % BLOCKS, k / BLOCKS + tap + place.phase, block);
        if (k < SIDE * SIDE * BLOCKS)
            sg_copy_async(&step->weights[k / BLOCKS][k % BLOCKS][own_piece],
                          (const uint4 *)((const SgHalf *)(memory + args->squares) + square) +
                              threadIdx.x,
                          true);
    }
}

template <int SIDE, int BLOCKS>
SG_INLINE void multiply(const Step<SIDE, BLOCKS> *step, float4 (&sums)[ROWS][BLOCKS][2])
{
    const int lane = threadIdx.x, weight_piece = piece(lane / 16 * 8 + lane % 8, lane / 8 % 2);

#pragma unroll
    for (int dx = 0; dx < SIDE; dx++) {
        uint4 cells[ROWS + SIDE - 1];
#pragma unroll
        for (int r = 0; r < ROWS + SIDE - 1; r++)
            cells[r] = sg_load_matrices(
                &step->cells[threadIdx.y * ROWS + r][piece(lane % 16 + dx, lane / 16)]);
#pragma unroll
        for (int k = 0; k < SIDE * BLOCKS; k++) {
            int dy = k / BLOCKS, b = k % BLOCKS;
            uint4 weights = sg_load_matrices(&step->weights[dy * SIDE + dx][b][weight_piece]);
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                sg_multiply_add(sums[r][b][0], cells[r + dy], weights.x, weights.y);
                sg_multiply_add(sums[r][b][1], cells[r + dy], weights.z, weights.w);
            }
        }
    }
}

SG_INLINE void add_scaled(float4 &sum, float factor, float4 values)
{
    sum = {fmaf(factor, values.x, sum.x), fmaf(factor, values.y, sum.y),
           fmaf(factor, values.z, sum.z), fmaf(factor, values.w, sum.w)};
}

union Halves {
    uint2 bits;
    __half2 pairs[2];
};

/* Finishes this lane's four channels of each block at one cell. */
template <int BLOCKS>
SG_INLINE void store(uint8_t *memory, const SgConvolveArgs *args, int first_block, int x, int y,
                     float4 (&values)[BLOCKS])
{
    const int quarter = threadIdx.x % 4;
    const __half2 most = __float2half2_rn(SG_MAX_HALF);
    const __half2 least = __float2half2_rn(args->relu ? 0 : -SG_MAX_HALF);

    if (args->level_map.channels) {
#pragma unroll
        for (int k = 0; k < 2 * BLOCKS; k++) {
            const float *factors = (const float *)(memory + args->bias_factors) +
                                   k / BLOCKS * args->output.channels +
                                   (first_block + k % BLOCKS) * SG_BLOCK;
            add_scaled(values[k % BLOCKS], __ldg(sg_at(memory, &args->level_map, k / BLOCKS, x, y)),
                       __ldg((const float4 *)factors + quarter));
        }
    }
    if (args->addend.channels) {
#pragma unroll
        for (int b = 0; b < BLOCKS; b++) {
            Halves addend = {
                __ldg((const uint2 *)sg_tensor_at(memory, &args->addend, first_block + b, x, y) +
                      quarter)};
            float2 low = __half22float2(addend.pairs[0]), high = __half22float2(addend.pairs[1]);
            add_scaled(values[b], 1, {low.x, low.y, high.x, high.y});
        }
    }
#pragma unroll
    for (int b = 0; b < BLOCKS; b++) {
        Halves result;
        result.pairs[0] =
            __hmin2(__hmax2(__floats2half2_rn(values[b].x, values[b].y), least), most);
        result.pairs[1] =
            __hmin2(__hmax2(__floats2half2_rn(values[b].z, values[b].w), least), most);
        ((uint2 *)sg_tensor_at(memory, &args->output, first_block + b, x, y))[quarter] =
            result.bits;
    }
}

template <int SIDE, int BLOCKS>
SG_INLINE void run(uint8_t *memory, const SgConvolveArgs &given, SgRect domain)
{
    extern __shared__ uint4 shared[];
    Step<SIDE, BLOCKS> *steps = (Step<SIDE, BLOCKS> *)shared;
    SgConvolveArgs known = given; /* so that the compiler knows the precision */
    known.input.precision = known.output.precision = known.addend.precision = SG_PRECISION_HALF;
    const SgConvolveArgs *args = &known;

    /* Blocks that read the same input are neighbours, and find it in the cache. */
    const int is_up = SIDE == 1 && args->kind == SG_CONVOLUTION_UP;
    const int groups = args->output.channels / (BLOCKS * SG_BLOCK), shares = groups << 2 * is_up;
    const int share = blockIdx.x % shares;
    const Place place = {domain.x + (int)blockIdx.x / shares * TILE,
                         domain.y + (int)blockIdx.y * TILE, share % groups * BLOCKS,
                         share / groups};
    const int count = args->input.channels / SG_BLOCK * (SIDE == 1 && !is_up ? 4 : 1);
    float4 sums[ROWS][BLOCKS][2] = {};

    fetch(memory, args, place, 0, &steps[0]);
#pragma unroll 1
    for (int index = 0; index < count; index++) {
        sg_wait_for_copies();
        __syncthreads();
        if (index + 1 < count)
            fetch(memory, args, place, index + 1, &steps[(index + 1) % 2]);
        multiply(&steps[index % 2], sums);
    }

#pragma unroll
    for (int k = 0; k < 2 * ROWS; k++) {
        int x = place.x + k % 2 * 8 + threadIdx.x / 4, y = place.y + threadIdx.y * ROWS + k / 2;
        float4 values[BLOCKS];
#pragma unroll
        for (int b = 0; b < BLOCKS; b++) {
            const float4 *pair = sums[k / 2][b];
            values[b] = k % 2 ? float4{pair[0].z, pair[0].w, pair[1].z, pair[1].w}
                              : float4{pair[0].x, pair[0].y, pair[1].x, pair[1].y};
        }
        if (sg_rect_contains(domain, x, y))
            store(memory, args, place.first_block, (x << is_up) + place.phase % 2,
                  (y << is_up) + place.phase / 2, values);
    }
}

static_assert(2 * sizeof(Step<3, SG_CONVOLVE_MAX_BLOCKS>) <= SG_MAX_SHARED_BYTES);

} // namespace convolve

#define SG_CONVOLVE_KERNEL(name, side, blocks)                                                     \
    extern "C" __global__ void __launch_bounds__(SG_BLOCK_THREADS, 3)                              \
        sg_convolve_##name##_##blocks(uint8_t *memory, const __grid_constant__ SgCommand command)  \
    {                                                                                              \
        convolve::run<side, blocks>(memory, command.convolve, command.domain);                     \
    }

SG_CONVOLVE_KERNEL(square, 3, 1)
SG_CONVOLVE_KERNEL(square, 3, 2)
SG_CONVOLVE_KERNEL(square, 3, 3)
SG_CONVOLVE_KERNEL(square, 3, 4)
SG_CONVOLVE_KERNEL(resample, 1, 1)
SG_CONVOLVE_KERNEL(resample, 1, 2)
SG_CONVOLVE_KERNEL(resample, 1, 3)
SG_CONVOLVE_KERNEL(resample, 1, 4)
