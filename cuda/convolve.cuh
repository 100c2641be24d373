/* Convolutions in half precision with single-precision sums, on any card's tensor cores. A block
 * computes one tile, and fetches the next step's cells and weights while it multiplies. Going down
 * takes a step for each tap, and going up a block. */
#pragma once

#include "cuda/convolve-tile.cuh"

namespace convolve
{

template <int SIDE, int BLOCKS> struct Step {
    Cells<SIDE> cells;
    Square weights[SIDE * SIDE][BLOCKS];
};
static_assert(2 * sizeof(Step<3, SG_CONVOLVE_MAX_BLOCKS>) <= SG_MAX_SHARED_BYTES);

template <int SIDE, int BLOCKS>
SG_INLINE void multiply(const Step<SIDE, BLOCKS> *step, Sums<BLOCKS> &sums)
{
    const int lane = threadIdx.x, weight_piece = piece(lane / 16 * 8 + lane % 8, lane / 8 % 2);

#pragma unroll
    for (int dx = 0; dx < SIDE; dx++) {
        uint4 rows[ROWS + SIDE - 1];
        load_rows<SIDE>(step->cells, dx, rows);
#pragma unroll
        for (int k = 0; k < SIDE * BLOCKS; k++) {
            int dy = k / BLOCKS, b = k % BLOCKS;
            uint4 weights = sg_load_matrices(&step->weights[dy * SIDE + dx][b][weight_piece]);
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                sg_multiply_add(sums[r][b][0], rows[r + dy], weights.x, weights.y);
                sg_multiply_add(sums[r][b][1], rows[r + dy], weights.z, weights.w);
            }
        }
    }
}

template <int SIDE, int BLOCKS>
SG_INLINE void run(uint8_t *memory, const SgConvolveArgs args, SgRect domain)
{
    extern __shared__ uint4 shared[];
    Step<SIDE, BLOCKS> *steps = (Step<SIDE, BLOCKS> *)shared;
    const int is_up = SIDE == 1 && args.kind == SG_CONVOLUTION_UP, is_down = SIDE == 1 && !is_up;

    /* Blocks that read the same input are neighbours, and find it in the cache. */
    const int groups = args.output.channels / (BLOCKS * SG_BLOCK), shares = groups << 2 * is_up;
    const int left = domain.x + blockIdx.x / shares * WIDTH,
              top =
                  domain.y + (args.goes_upward ? gridDim.y - 1 - blockIdx.y : blockIdx.y) * HEIGHT;
    const int first_block = blockIdx.x % groups * BLOCKS, up_tap = blockIdx.x % shares / groups;
    const int count = args.input.channels / SG_BLOCK << 2 * is_down;
    const Target target = {domain, left, top, first_block, is_up, SIDE == 1 ? up_tap : 0};
    Sums<BLOCKS> sums = {};

    auto fetch = [&](int index) {
        const int block = index >> 2 * is_down, tap = is_down ? index % 4 : 0;
        Step<SIDE, BLOCKS> *step = &steps[index % 2];

        fetch_cells<SIDE>(memory, &args.input, block, (left << is_down) + tap % 2 - SIDE / 2,
                          (top << is_down) + tap / 2 - SIDE / 2, 1 << is_down, step->cells);
#pragma unroll
        for (int k = 0; k < SIDE * SIDE; k++) {
            if (threadIdx.y < BLOCKS)
                fetch_square(memory, &args, SIDE == 3 ? 9 : 4, first_block + threadIdx.y,
                             SIDE == 3 ? k : tap + up_tap, block, step->weights[k][threadIdx.y]);
        }
    };

    fetch(0);
    start_sums(memory, &args, target, sums);
#pragma unroll 1
    for (int index = 0; index < count; index++) {
        sg_wait_for_copies();
        __syncthreads();
        if (index + 1 < count)
            fetch(index + 1);
        multiply(&steps[index % 2], sums);
    }
    store_sums(memory, &args, target, sums);
}

} // namespace convolve

#define SG_CONVOLVE_KERNEL(name, side, blocks)                                                     \
    SG_KERNEL(sg_convolve_##name##_##blocks, SG_BLOCK_THREADS, 3)                                  \
    {                                                                                              \
        convolve::run<side, blocks>(memory, convolve::in_half_precision(command.convolve),         \
                                    command.domain);                                               \
    }

SG_CONVOLVE_KERNEL(square, 3, 1)
SG_CONVOLVE_KERNEL(square, 3, 2)
SG_CONVOLVE_KERNEL(square, 3, 3)
SG_CONVOLVE_KERNEL(square, 3, 4)
SG_CONVOLVE_KERNEL(resample, 1, 1)
SG_CONVOLVE_KERNEL(resample, 1, 2)
SG_CONVOLVE_KERNEL(resample, 1, 3)
SG_CONVOLVE_KERNEL(resample, 1, 4)
