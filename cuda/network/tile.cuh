/* What the convolutions on tensor cores share. Four warps compute a tile of cells and up to
 * 64 channels, each warp some rows. They step through the input 16 channels at a time. */
#pragma once

#include "cuda/network/sums.cuh"
#include "cuda/network/tensor-cores.cuh"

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

typedef uint4 Cells[HEIGHT + 2][2 * (WIDTH + 2)];
typedef uint4 Square[2 * SG_BLOCK];
template <int BLOCKS> using Sums = BlockSums[ROWS][BLOCKS];

/* With the precision as a constant. */
SG_INLINE SgConvolveArgs in_half_precision(SgConvolveArgs args)
{
    args.input.precision = args.output.precision = args.addend.precision = SG_PRECISION_HALF;
    return args;
}

/* A tile, and the first of the blocks of channels that it gets. */
struct Target {
    SgRect domain;
    int left, top, first_block;
};

/* Starts copying one block of the cells that a tile reads. */
SG_INLINE void fetch_cells(uint8_t *memory, const SgTensor *input, int block, const Target &target,
                           Cells &cells)
{
    const SgRect rect = input->rect;
    const uint4 *first = (const uint4 *)sg_tensor_at(memory, input, block, rect.x, rect.y);
    const int lane = read_lane(), warp = read_warp();
    const int half = lane % 2, thread = warp * SG_WARP + lane;
    auto copy = [&](int column, int row) {
        int x = target.left - 1 + column, y = target.top - 1 + row;
        bool is_inside = sg_rect_contains(rect, x, y);
        unsigned index = is_inside ? 2 * ((y - rect.y) * rect.width + x - rect.x) + half : 0;
        if (row < HEIGHT + 2)
            sg_copy_async(&cells[row][piece(column, half)], first + index, is_inside);
    };

#pragma unroll
    for (int row = 0; row < HEIGHT + 2; row += SG_BLOCK_WARPS)
        copy(lane / 2, row + warp);
    copy(WIDTH + thread / 2 % 2, thread / 4);
}

/* One warp starts copying a square of a 3x3 convolution's weights. */
SG_INLINE void fetch_square(uint8_t *memory, const SgConvolveArgs *args, int output_block, int tap,
                            int input_block, Square &square)
{
    const int lane = read_lane();
    const SgHalf *from = (const SgHalf *)(memory + args->weights) +
                         sg_weight_square(9, args->input.channels, output_block, tap, input_block);

    sg_copy_async(&square[piece(weight_row(lane / 2), lane % 2)], (const uint4 *)from + lane, true);
}

/* The warp's rows as matrices. Each serves the taps above one another. */
SG_INLINE void load_rows(const Cells &cells, int dx, uint4 (&rows)[ROWS + 2])
{
    const int lane = read_lane(), warp = read_warp();

#pragma unroll
    for (int r = 0; r < ROWS + 2; r++)
        rows[r] = sg_load_matrices(&cells[warp * ROWS + r][piece(lane % 16 + dx, lane / 16)]);
}

/* Hands `visit(x, y, is_wanted, row, half)` the result's cells that this lane has sums for. One
 * beyond the domain is moved inside, so that loads need no branch and wait only once. */
template <typename Visit> SG_INLINE void for_own_cells(const Target &target, Visit visit)
{
    const int lane = read_lane(), warp = read_warp();
    const int last_x = sg_rect_right(target.domain) - 1, last_y = sg_rect_bottom(target.domain) - 1;

#pragma unroll
    for (int k = 0; k < 2 * ROWS; k++) {
        int x = target.left + k % 2 * 8 + lane / 4, y = target.top + warp * ROWS + k / 2;
        visit(min(x, last_x), min(y, last_y), x <= last_x && y <= last_y, k / 2, k % 2);
    }
}

/* The sums start as the addend and the biases, whose loads then overlap the first copies. */
template <int BLOCKS>
SG_INLINE void start_sums(uint8_t *memory, const SgConvolveArgs *args, const Target &target,
                          Sums<BLOCKS> &sums)
{
    float4 biases[BLOCKS];

    if (args->addend.channels) {
        for_own_cells(target, [&](int x, int y, bool, int row, int half) {
#pragma unroll
            for (int b = 0; b < BLOCKS; b++) {
                const void *cell =
                    sg_tensor_at(memory, &args->addend, target.first_block + b, x, y);
                set_sums(sums[row][b], half, __ldg((const uint2 *)cell + threadIdx.x % 4));
            }
        });
    }
    if (!args->biases)
        return;
    load_biases(memory, args, target.first_block, biases);
#pragma unroll
    for (int k = 0; k < ROWS * BLOCKS; k++)
        add_biases(sums[k / BLOCKS][k % BLOCKS], biases[k % BLOCKS]);
}

template <int BLOCKS>
SG_INLINE void store_sums(uint8_t *memory, const SgConvolveArgs *args, const Target &target,
                          Sums<BLOCKS> &sums)
{
    const Bounds bounds = find_bounds(args);

    if (args->level_map.channels) {
        for_own_cells(target, [&](int x, int y, bool, int row, int half) {
            divide_sums<BLOCKS>(sums[row], half,
                                sg_get(memory, &args->level_map, SG_MAP_UNIT, x, y));
        });
    }
    for_own_cells(target, [&](int x, int y, bool is_wanted, int row, int half) {
#pragma unroll
        for (int b = 0; b < BLOCKS; b++) {
            void *cell = sg_tensor_at(memory, &args->output, target.first_block + b, x, y);
            const uint2 four = round_sums(sums[row][b], half, bounds);

            if (is_wanted)
                ((uint2 *)cell)[threadIdx.x % 4] = four;
        }
    });
}

} // namespace convolve
