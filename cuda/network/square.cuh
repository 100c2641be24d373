/* The 3x3 convolution in half precision with single-precision sums, on any card's tensor cores. A
 * block computes one tile. While it multiplies by one column of taps, it fetches the next column's
 * weights, and the cells of the next 16 channels. */
#pragma once

#include "cuda/network/tile.cuh"

namespace convolve::square
{

template <int BLOCKS> using Column = Square[3][BLOCKS];

template <int BLOCKS>
SG_INLINE void multiply(const Cells &cells, int dx, const Column<BLOCKS> &column,
                        Sums<BLOCKS> &sums)
{
    const int lane = threadIdx.x, weight_piece = piece(lane / 16 * 8 + lane % 8, lane / 8 % 2);
    uint4 rows[ROWS + 2];

    load_rows(cells, dx, rows);
#pragma unroll
    for (int k = 0; k < 3 * BLOCKS; k++) {
        const int dy = k / BLOCKS, b = k % BLOCKS;
        const uint4 weights = sg_load_matrices(&column[dy][b][weight_piece]);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            sg_multiply_add(sums[r][b][0], rows[r + dy], weights.x, weights.y);
            sg_multiply_add(sums[r][b][1], rows[r + dy], weights.z, weights.w);
        }
    }
}

template <int BLOCKS> SG_INLINE void run(uint8_t *memory, const SgConvolveArgs args, SgRect domain)
{
    __shared__ Cells cells[2];
    __shared__ Column<BLOCKS> columns[2];

    /* Blocks that read the same input are neighbours, and find it in the cache. */
    const int groups = args.output.channels / (BLOCKS * SG_BLOCK);
    const int row = args.goes_upward ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
    const Target target = {domain, domain.x + (int)blockIdx.x / groups * WIDTH,
                           domain.y + row * HEIGHT, (int)blockIdx.x % groups * BLOCKS};
    const int blocks = args.input.channels / SG_BLOCK;
    Sums<BLOCKS> sums = {};

    auto fetch_column = [&](int block, int dx, Column<BLOCKS> &column) {
#pragma unroll
        for (int dy = 0; dy < 3; dy++) {
            if (threadIdx.y < BLOCKS && block < blocks)
                fetch_square(memory, &args, target.first_block + threadIdx.y, 3 * dy + dx, block,
                             column[dy][threadIdx.y]);
        }
    };

    fetch_cells(memory, &args.input, 0, target, cells[0]);
    fetch_column(0, 0, columns[0]);
    start_sums(memory, &args, target, sums);
#pragma unroll 1
    for (int block = 0; block < blocks; block++) {
#pragma unroll
        for (int dx = 0; dx < 3; dx++) {
            if (dx == 1)
                sg_wait_for_groups<1>(); /* the next cells have time */
            else
                sg_wait_for_copies();
            __syncthreads();
            fetch_column(block + (dx == 2), (dx + 1) % 3, columns[(block + dx + 1) % 2]);
            sg_end_copies();
            if (dx == 0 && block + 1 < blocks)
                fetch_cells(memory, &args.input, block + 1, target, cells[(block + 1) % 2]);
            sg_end_copies();
            multiply(cells[block % 2], dx, columns[(block + dx) % 2], sums);
        }
    }
    store_sums(memory, &args, target, sums);
}

} // namespace convolve::square

/* Three blocks' sums fit the registers only where copies need none. */
#define SG_SQUARE_KERNEL(blocks)                                                                   \
    SG_KERNEL(sg_convolve_square_##blocks, SG_BLOCK_THREADS, __CUDA_ARCH__ >= 800 ? 3 : 2)         \
    {                                                                                              \
        convolve::square::run<blocks>(memory, convolve::in_half_precision(command.convolve),       \
                                      command.domain);                                             \
    }

SG_SQUARE_KERNEL(1)
SG_SQUARE_KERNEL(2)
SG_SQUARE_KERNEL(3)
SG_SQUARE_KERNEL(4)
