/* What the convolutions on tensor cores share. Four warps compute a tile of cells and up to
 * 64 channels, each warp some rows. They step through the input 16 channels at a time. */
#pragma once

#include "cuda/kernel.cuh"
#include "cuda/tensor-cores.cuh"
#include "stages/tensor-math.h"

namespace convolve
{

constexpr int WIDTH = SG_CONVOLVE_TILE_WIDTH, HEIGHT = SG_CONVOLVE_TILE_HEIGHT;
constexpr int ROWS = HEIGHT / SG_BLOCK_WARPS;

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

/* Read afresh at each use. Otherwise the compiler keeps every address that follows from them in a
 * register throughout, and spills the sums. */
SG_INLINE int read_lane()
{
    unsigned lane;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(lane));
    return lane % SG_WARP;
}

SG_INLINE int read_warp()
{
    unsigned warp;
    asm volatile("mov.u32 %0, %%tid.y;" : "=r"(warp));
    return warp % SG_BLOCK_WARPS;
}

/* SIDE is 3, or 1 for resampling. */
template <int SIDE> using Cells = uint4[HEIGHT + SIDE - 1][2 * (WIDTH + SIDE - 1)];
typedef uint4 Square[2 * SG_BLOCK];
template <int BLOCKS> using Sums = float4[ROWS][BLOCKS][2];

/* With the precision as a constant. */
SG_INLINE SgConvolveArgs in_half_precision(SgConvolveArgs args)
{
    args.input.precision = args.output.precision = args.addend.precision = SG_PRECISION_HALF;
    return args;
}

/* Starts copying the cells from (left, top) on, `spacing` apart. */
template <int SIDE>
SG_INLINE void fetch_cells(uint8_t *memory, const SgTensor *input, int block, int left, int top,
                           int spacing, Cells<SIDE> &cells)
{
    constexpr int SPAN = HEIGHT + SIDE - 1;
    const SgRect rect = input->rect;
    const uint4 *first = (const uint4 *)sg_tensor_at(memory, input, block, rect.x, rect.y);
    const int lane = read_lane(), warp = read_warp();
    const int half = lane % 2, thread = warp * SG_WARP + lane;
    auto copy = [&](int column, int row) {
        int x = left + column * spacing, y = top + row * spacing;
        bool is_inside = sg_rect_contains(rect, x, y);
        unsigned index = is_inside ? 2 * ((y - rect.y) * rect.width + x - rect.x) + half : 0;
        if (row < SPAN)
            sg_copy_async(&cells[row][piece(column, half)], first + index, is_inside);
    };

#pragma unroll
    for (int row = 0; row < SPAN; row += SG_BLOCK_WARPS)
        copy(lane / 2, row + warp);
    if (SIDE == 3)
        copy(WIDTH + thread / 2 % 2, thread / 4);
}

/* One warp starts copying a square of weights. */
SG_INLINE void fetch_square(uint8_t *memory, const SgConvolveArgs *args, int taps, int output_block,
                            int tap, int input_block, Square &square)
{
    const int lane = read_lane();
    const SgHalf *from =
        (const SgHalf *)(memory + args->weights) +
        sg_weight_square(taps, args->input.channels, output_block, tap, input_block);

    sg_copy_async(&square[piece(weight_row(lane / 2), lane % 2)], (const uint4 *)from + lane, true);
}

/* The warp's rows as matrices. Each serves the taps above one another. */
template <int SIDE>
SG_INLINE void load_rows(const Cells<SIDE> &cells, int dx, uint4 (&rows)[ROWS + SIDE - 1])
{
    const int lane = read_lane(), warp = read_warp();

#pragma unroll
    for (int r = 0; r < ROWS + SIDE - 1; r++)
        rows[r] = sg_load_matrices(&cells[warp * ROWS + r][piece(lane % 16 + dx, lane / 16)]);
}

union Halves {
    uint2 bits;
    __half2 pairs[2];
};

/* Where a tile's results go. Going up, it gives the cells of one `tap`. */
struct Target {
    SgRect domain;
    int left, top, first_block, is_up, tap;
};

/* Hands `visit(x, y, is_wanted, row, half)` the result's cells that this lane has sums for. One
 * beyond the domain is moved inside, so that loads need no branch and wait only once. */
template <typename Visit> SG_INLINE void for_own_cells(const Target &target, Visit visit)
{
    const int lane = read_lane(), warp = read_warp();
    const int last_x = sg_rect_right(target.domain) - 1, last_y = sg_rect_bottom(target.domain) - 1;

#pragma unroll
    for (int k = 0; k < 2 * ROWS; k++) {
        int x = target.left + k % 2 * 8 + lane / 4, y = target.top + warp * ROWS + k / 2;
        visit((min(x, last_x) << target.is_up) + target.tap % 2,
              (min(y, last_y) << target.is_up) + target.tap / 2, x <= last_x && y <= last_y, k / 2,
              k % 2);
    }
}

/* Channel k of this lane's four, in the left or right half of a row's cells. */
SG_INLINE float &sum_at(float4 (&pair)[2], int half, int k)
{
    float4 &four = pair[k / 2];
    return half ? (k % 2 ? four.w : four.z) : (k % 2 ? four.y : four.x);
}

/* The sums start as the addend and the biases, whose loads then overlap the first copies. */
template <int BLOCKS>
SG_INLINE void start_sums(uint8_t *memory, const SgConvolveArgs *args, const Target &target,
                          Sums<BLOCKS> &sums)
{
    const int quarter = threadIdx.x % 4;

    if (args->addend.channels) {
        for_own_cells(target, [&](int x, int y, bool, int row, int half) {
#pragma unroll
            for (int b = 0; b < BLOCKS; b++) {
                const void *cell =
                    sg_tensor_at(memory, &args->addend, target.first_block + b, x, y);
                Halves addend = {__ldg((const uint2 *)cell + quarter)};
#pragma unroll
                for (int k = 0; k < 4; k++)
                    sum_at(sums[row][b], half, k) = k % 2 ? __high2float(addend.pairs[k / 2])
                                                          : __low2float(addend.pairs[k / 2]);
            }
        });
    }
    if (!args->biases)
        return;
    const float4 *biases =
        (const float4 *)((const float *)(memory + args->biases) + target.first_block * SG_BLOCK);
#pragma unroll
    for (int b = 0; b < BLOCKS; b++) {
        const float4 four = __ldg(biases + b * SG_BLOCK / 4 + quarter);
        const float each[] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int k = 0; k < 2 * ROWS * 4; k++)
            sum_at(sums[k / 8][b], k / 4 % 2, k % 4) += each[k % 4];
    }
}

template <int BLOCKS>
SG_INLINE void store_sums(uint8_t *memory, const SgConvolveArgs *args, const Target &target,
                          Sums<BLOCKS> &sums)
{
    const float bound = args->level_map.channels ? SG_MAX_FEATURE : SG_MAX_HALF;
    const __half2 most = __float2half2_rn(bound), least = __float2half2_rn(args->relu ? 0 : -bound);

    if (args->level_map.channels) {
        for_own_cells(target, [&](int x, int y, bool, int row, int half) {
            const float factor = __fdividef(1, sg_get(memory, &args->level_map, SG_MAP_UNIT, x, y));
#pragma unroll
            for (int k = 0; k < BLOCKS * 4; k++)
                sum_at(sums[row][k / 4], half, k % 4) *= factor;
        });
    }
    for_own_cells(target, [&](int x, int y, bool is_wanted, int row, int half) {
#pragma unroll
        for (int b = 0; b < BLOCKS; b++) {
            void *cell = sg_tensor_at(memory, &args->output, target.first_block + b, x, y);
            Halves result;
#pragma unroll
            for (int k = 0; k < 2; k++) {
                __half2 pair = __floats2half2_rn(sum_at(sums[row][b], half, 2 * k),
                                                 sum_at(sums[row][b], half, 2 * k + 1));
                result.pairs[k] = __hmin2(__hmax2(pair, least), most);
            }
            if (is_wanted)
                ((uint2 *)cell)[threadIdx.x % 4] = result.bits;
        }
    });
}

} // namespace convolve
