/* Going down and up, on any card's tensor cores. These are bound by the card's memory, and no cell
 * serves two products. So each lane loads its part of the matrices itself, in whatever order of the
 * channels makes the accesses widest, and two neighbouring fine cells count as one row. A block
 * keeps its weights in that order, and shares the rows of a strip with the blocks below it. */
#pragma once

#include "cuda/network/tile.cuh"

namespace convolve::resample
{

SG_INLINE const SgHalf *find_weights(uint8_t *memory, const SgConvolveArgs *args, int output_block,
                                     int tap, int input_block, int output)
{
    return (const SgHalf *)(memory + args->weights) + output * SG_BLOCK +
           sg_weight_square(4, args->input.channels, output_block, tap, input_block);
}

constexpr int WARPS = SG_RESAMPLE_WARPS;
constexpr int DOWN_DEPTH = 4; /* fine rows of input blocks whose loads are in flight together */

template <int BLOCKS> using DownWeights = uint4[2 * BLOCKS][SG_WARP]; /* for one of those */

/* A warp takes 16 cells of a coarse row. `wanted` counts the cells from x on. */
template <int BLOCKS>
SG_INLINE void go_down_row(uint8_t *memory, const SgConvolveArgs &args,
                           const DownWeights<BLOCKS> *weights, int first_block, int x, int y,
                           int wanted)
{
    const int count = 2 * args.input.channels / SG_BLOCK, quarter = threadIdx.x % 4;
    const uint4 *input =
        (const uint4 *)sg_tensor_at(memory, &args.input, 0, 2 * x, 2 * y) + quarter;
    const Bounds bounds = find_bounds(&args);
    BlockSums sums[BLOCKS] = {};

#pragma unroll
    for (int k = 0; k < 2 * BLOCKS && args.addend.channels; k++) {
        if (8 * (k % 2) < wanted)
            set_sums(sums[k / 2], k % 2,
                     __ldg(find_four(memory, &args.addend, first_block + k / 2, x, y, k % 2)));
    }
#pragma unroll 1
    for (int first = 0; first < count; first += DOWN_DEPTH) {
        uint4 cells[DOWN_DEPTH][2] = {};

#pragma unroll
        for (int k = 0; k < 2 * DOWN_DEPTH; k++) {
            const int n = first + k / 2, row = n / 2 * args.input.rect.height + n % 2;
            if (n < count && 8 * (k % 2) < wanted)
                cells[k / 2][k % 2] =
                    __ldg(input + 2 * row * args.input.rect.width + 8 * 4 * (k % 2));
        }
#pragma unroll
        for (int n = 0; n < DOWN_DEPTH && first + n < count; n++) {
            const uint4 left = cells[n][0], right = cells[n][1];
#pragma unroll
            for (int k = 0; k < 2 * BLOCKS; k++) {
                const uint4 four = weights[first + n][k][threadIdx.x];

                sg_multiply_add(sums[k / 2][k % 2], {left.x, right.x, left.y, right.y}, four.x,
                                four.y);
                sg_multiply_add(sums[k / 2][k % 2], {left.z, right.z, left.w, right.w}, four.z,
                                four.w);
            }
        }
    }
    if (args.biases) {
        float4 biases[BLOCKS];

        load_biases(memory, &args, first_block, biases);
#pragma unroll
        for (int b = 0; b < BLOCKS; b++)
            add_biases(sums[b], biases[b]);
    }
#pragma unroll
    for (int k = 0; k < 2 * BLOCKS; k++) {
        if (8 * (k % 2) < wanted)
            *find_four(memory, &args.output, first_block + k / 2, x, y, k % 2) =
                round_sums(sums[k / 2], k % 2, bounds);
    }
}

template <int BLOCKS>
SG_INLINE void go_down(uint8_t *memory, const SgConvolveArgs args, SgRect domain)
{
    extern __shared__ uint4 down_weights[];
    DownWeights<BLOCKS> *weights = (DownWeights<BLOCKS> *)down_weights;
    const int groups = args.output.channels / (BLOCKS * SG_BLOCK),
              first_block = blockIdx.x % groups * BLOCKS;
    const int quarter = threadIdx.x % 4, column = threadIdx.x / 4;
    const int x = domain.x + blockIdx.x / groups * WIDTH + column;

    for (int n = threadIdx.y; n < 2 * args.input.channels / SG_BLOCK; n += WARPS) {
#pragma unroll
        for (int k = 0; k < 2 * BLOCKS; k++) {
            const SgHalf *row =
                find_weights(memory, &args, first_block + k / 2, n % 2 * 2 + quarter / 2, n / 2,
                             column / 2 * 4 + k % 2 * 2 + column % 2);
            sg_copy_async(&weights[n][k][threadIdx.x], (const uint4 *)row + quarter % 2, true);
        }
    }
    sg_await_earlier_kernel();
    sg_wait_for_copies();
    __syncthreads();
#pragma unroll 1
    for (int row = blockIdx.y * WARPS + threadIdx.y; row < domain.height; row += gridDim.y * WARPS)
        go_down_row<BLOCKS>(memory, args, weights, first_block, x, domain.y + row,
                            sg_rect_right(domain) - x);
}

constexpr int UP_DEPTH = 4; /* input blocks whose loads are in flight together */

union Eight {
    uint4 bits;
    __half2 pairs[4];
};

typedef uint2 UpWeights[2 * 4][SG_WARP]; /* of one input block, by fine row and two channels */

/* A warp takes 16 cells of a coarse row, for one block of the result. Of each fine row, a lane gets
 * eight neighbouring channels for each of its two coarse cells. `wanted` counts the cells from x
 * on. */
SG_INLINE void go_up_row(uint8_t *memory, const SgConvolveArgs &args, const UpWeights *weights,
                         const float2 (&biases)[4], int block, int x, int y, int wanted)
{
    const int inputs = args.input.channels / SG_BLOCK, quarter = threadIdx.x % 4;
    const int block_step = 4 * args.input.rect.width * args.input.rect.height;
    const uint2 *input = (const uint2 *)sg_tensor_at(memory, &args.input, 0, x, y) + quarter;
    const Bounds bounds = find_bounds(&args);
    float4 sums[2][4] = {};
    Eight addends[2][2] = {};

    auto find_eight = [&](const SgTensor *tensor, int dy, int half) {
        return (uint4 *)sg_tensor_at(memory, tensor, block, 2 * x, 2 * y + dy) + 8 * 4 * half +
               quarter;
    };

#pragma unroll
    for (int k = 0; k < 2 * 2; k++) {
        if (args.addend.channels && 8 * (k % 2) < wanted)
            addends[k / 2][k % 2].bits = __ldg(find_eight(&args.addend, k / 2, k % 2));
    }
#pragma unroll 1
    for (int first = 0; first < inputs; first += UP_DEPTH) {
        uint2 cells[UP_DEPTH][2] = {};

#pragma unroll
        for (int k = 0; k < 2 * UP_DEPTH; k++) {
            if (first + k / 2 < inputs && 8 * (k % 2) < wanted)
                cells[k / 2][k % 2] = __ldg(input + (first + k / 2) * block_step + 8 * 4 * (k % 2));
        }
#pragma unroll
        for (int k = 0; k < UP_DEPTH * 2 * 4; k++) {
            const uint2 two = weights[min(first + k / 8, inputs - 1)][k % 8][threadIdx.x],
                        *own = cells[k / 8];
            sg_multiply_add(sums[k / 4 % 2][k % 4], {own[0].x, own[1].x, own[0].y, own[1].y}, two.x,
                            two.y);
        }
    }
#pragma unroll
    for (int k = 0; k < 2 * 2; k++) {
        const int dy = k / 2, half = k % 2;
        Eight result;

#pragma unroll
        for (int pair = 0; pair < 4; pair++) {
            const float4 four = sums[dy][pair];
            const float2 addend = __half22float2(addends[dy][half].pairs[pair]);

            result.pairs[pair] =
                round_pair((half ? four.z : four.x) + biases[pair].x + addend.x,
                           (half ? four.w : four.y) + biases[pair].y + addend.y, bounds);
        }
        if (8 * half < wanted)
            *find_eight(&args.output, dy, half) = result.bits;
    }
}

/* A warp alone has too few loads in flight to keep the memory busy. */
SG_INLINE void prefetch_up_row(uint8_t *memory, const SgConvolveArgs &args, int block, int x, int y,
                               int cells)
{
    const int lane = threadIdx.x, bytes = cells * (int)sizeof(SgHalfBlock);

    if (lane < 2 && args.addend.channels)
        sg_prefetch(sg_tensor_at(memory, &args.addend, block, 2 * x, 2 * y + lane), 2 * bytes);
    if (block == 0 && lane < args.input.channels / SG_BLOCK)
        sg_prefetch(sg_tensor_at(memory, &args.input, lane, x, y), bytes);
}

SG_INLINE void go_up(uint8_t *memory, const SgConvolveArgs args, SgRect domain)
{
    extern __shared__ UpWeights up_weights[];
    const int blocks = args.output.channels / SG_BLOCK, block = blockIdx.x % blocks;
    const int quarter = threadIdx.x % 4, column = threadIdx.x / 4;
    const int left = domain.x + blockIdx.x / blocks * WIDTH, x = left + column;
    const int step = gridDim.y * WARPS;
    float2 biases[4] = {};

    for (int input = threadIdx.y; input < args.input.channels / SG_BLOCK; input += WARPS) {
#pragma unroll
        for (int k = 0; k < 2 * 4; k++) {
            const SgHalf *row = find_weights(memory, &args, block, k / 4 * 2 + column / 4, input,
                                             column / 2 % 2 * 8 + k % 4 * 2 + column % 2);
            up_weights[input][k][threadIdx.x] = __ldg((const uint2 *)row + quarter);
        }
    }
#pragma unroll
    for (int pair = 0; pair < 4 && args.biases; pair++)
        biases[pair] =
            __ldg((const float2 *)(memory + args.biases) + (2 * block + quarter % 2) * 4 + pair);
    sg_await_earlier_kernel();
    __syncthreads();
#pragma unroll 1
    for (int row = blockIdx.y * WARPS + threadIdx.y; row < domain.height; row += step) {
        if (row + step < domain.height)
            prefetch_up_row(memory, args, block, left, domain.y + row + step,
                            min(WIDTH, sg_rect_right(domain) - left));
        go_up_row(memory, args, up_weights, biases, block, x, domain.y + row,
                  sg_rect_right(domain) - x);
    }
}

} // namespace convolve::resample

#define SG_DOWN_KERNEL(blocks)                                                                     \
    SG_EAGER_KERNEL(sg_convolve_down_##blocks, 1, SG_RESAMPLE_WARPS *SG_WARP, SG_RESAMPLE_BLOCKS)  \
    {                                                                                              \
        convolve::resample::go_down<blocks>(                                                       \
            memory, convolve::in_half_precision(commands.at[0].convolve), commands.at[0].domain);  \
    }

SG_DOWN_KERNEL(1)
SG_DOWN_KERNEL(2)
SG_DOWN_KERNEL(3)
SG_DOWN_KERNEL(4)

SG_EAGER_KERNEL(sg_convolve_up_1, 1, SG_RESAMPLE_WARPS *SG_WARP, SG_RESAMPLE_BLOCKS)
{
    convolve::resample::go_up(memory, convolve::in_half_precision(commands.at[0].convolve),
                              commands.at[0].domain);
}
