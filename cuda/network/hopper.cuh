/* A single 3x3 convolution on sm_90, whose tensor cores reach their speed only through wgmma. One
 * block stays on each multiprocessor with all its weights in shared memory. Its teams of four warps
 * each work through tiles of their own, so one multiplies while the others load and store. */
#pragma once

#include "cuda/network/warp-groups.cuh"

namespace convolve::hopper
{

/* Starts the products of one column of taps. */
template <int BLOCKS>
SG_INLINE void start_column(const Cells &cells, const Square *weights, int dx,
                            uint4 (&rows)[ROWS + 2], Sums<BLOCKS> &sums)
{
    load_rows(cells, dx, rows);
    group::begin_products();
#pragma unroll
    for (int k = 0; k < 3 * ROWS; k++)
        group::multiply_add(sums[k % ROWS], rows[k % ROWS + k / ROWS],
                            group::describe(weights) +
                                (k / ROWS * 3 + dx) * BLOCKS * (sizeof(Square) >> 4));
    group::end_products();
}

/* Two columns are in flight, so the tensor cores have work during the loads and `meanwhile()`. */
template <int BLOCKS, typename Chore>
SG_INLINE void multiply(const Cells &cells, const Square *weights, Sums<BLOCKS> &sums,
                        Chore meanwhile)
{
    uint4 rows[2][ROWS + 2];

    start_column<BLOCKS>(cells, weights, 0, rows[0], sums);
    start_column<BLOCKS>(cells, weights, 1, rows[1], sums);
    group::await_products<1>();
    start_column<BLOCKS>(cells, weights, 2, rows[0], sums);
    group::await_products<1>();
    meanwhile();
    group::await_products<0>();
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        group::pin(sums[r]);
}

template <int BLOCKS> SG_INLINE void run(uint8_t *memory, const SgConvolveArgs args, SgRect domain)
{
    extern __shared__ __align__(256) Square weights[]; /* by input block, tap, output block */
    const int blocks = args.input.channels / SG_BLOCK, squares = blocks * 9 * BLOCKS;
    const int team = threadIdx.y / SG_BLOCK_WARPS, teams = gridDim.x * SG_HOPPER_TEAMS;
    const int first_block = blockIdx.y * BLOCKS;
    const int columns = sg_divide_up(domain.width, WIDTH);
    const int tiles = columns * sg_divide_up(domain.height, HEIGHT);
    Cells *cells = (Cells *)(weights + squares) + SG_HOPPER_STEPS * team;
    const int first_tile = team * gridDim.x + blockIdx.x;
    int next_tile = first_tile, next_block = 0, turn = 0;

    auto target_of = [&](int index) {
        const int tile = args.goes_upward ? tiles - 1 - index : index;
        return Target{domain, domain.x + tile % columns * WIDTH, domain.y + tile / columns * HEIGHT,
                      first_block};
    };
    Target next = target_of(next_tile);

    /* One group of copies for each step, also past the last, so that waits can count them. */
    auto fetch_next = [&](int place) {
        if (next_tile < tiles)
            fetch_cells(memory, &args.input, next_block, next, cells[place]);
        sg_end_copies();
        if (++next_block == blocks)
            next_block = 0, next = target_of(next_tile += teams);
    };

    for (int k = threadIdx.y; k < squares; k += blockDim.y)
        fetch_square(memory, &args, first_block + k % BLOCKS, k / BLOCKS % 9, k / BLOCKS / 9,
                     weights[k]);
    sg_await_earlier_kernel();
    for (int step = 0; step < SG_HOPPER_STEPS - 1; step++)
        fetch_next(step);
    sg_wait_for_copies();
    group::publish();
    __syncthreads();

    for (int tile = first_tile; tile < tiles; tile += teams) {
        Sums<BLOCKS> sums = {};
        start_sums(memory, &args, target_of(tile), sums);
#pragma unroll 1
        for (int block = 0; block < blocks; block++) {
            sg_wait_for_groups<SG_HOPPER_STEPS - 2>();
            asm volatile("bar.sync %0, %1;" ::"r"(1 + team), "n"(SG_BLOCK_THREADS) : "memory");
            multiply<BLOCKS>(cells[turn], weights + block * 9 * BLOCKS, sums,
                             [&] { fetch_next((turn + SG_HOPPER_STEPS - 1) % SG_HOPPER_STEPS); });
            turn = (turn + 1) % SG_HOPPER_STEPS;
        }
        store_sums(memory, &args, target_of(tile), sums);
    }
}

} // namespace convolve::hopper

#define SG_HOPPER_KERNEL(blocks)                                                                   \
    SG_EAGER_KERNEL(sg_convolve_hopper_##blocks, 1, SG_HOPPER_TEAMS *SG_BLOCK_THREADS, 1)          \
    {                                                                                              \
        convolve::hopper::run<blocks>(                                                             \
            memory, convolve::in_half_precision(commands.at[0].convolve), commands.at[0].domain);  \
    }

SG_HOPPER_KERNEL(3)
SG_HOPPER_KERNEL(4)
