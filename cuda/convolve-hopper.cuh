/* The 3x3 convolution on sm_90, whose tensor cores reach their speed only through wgmma. One block
 * stays on each multiprocessor with all its weights in shared memory. Its teams of four warps each
 * work through tiles of their own, so one multiplies while the others load and store. */
#pragma once

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

#include "cuda/convolve-tile.cuh"

namespace convolve::hopper
{

#define SG_FOUR_SUMS(v) "+f"(v.x), "+f"(v.y), "+f"(v.z), "+f"(v.w)
#define SG_BLOCK_SUMS(pair) SG_FOUR_SUMS(pair[0]), SG_FOUR_SUMS(pair[1])

SG_INLINE void multiply_add(float4 (&d)[3][2], uint4 a, uint64_t b)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n48k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, "
                 "%7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, "
                 "%23}, {%24, %25, %26, %27}, %28, 1, 1, 1, 0;"
                 : SG_BLOCK_SUMS(d[0]), SG_BLOCK_SUMS(d[1]), SG_BLOCK_SUMS(d[2])
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b));
}

SG_INLINE void multiply_add(float4 (&d)[4][2], uint4 a, uint64_t b)
{
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, "
        "%9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, "
        "%27, %28, %29, %30, %31}, {%32, %33, %34, %35}, %36, 1, 1, 1, 0;"
        : SG_BLOCK_SUMS(d[0]), SG_BLOCK_SUMS(d[1]), SG_BLOCK_SUMS(d[2]), SG_BLOCK_SUMS(d[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b));
}

/* Rows of 32 bytes with the 32-byte swizzle, which is what piece() does; 256 bytes to 8 rows. */
SG_INLINE uint64_t describe(const Square *squares)
{
    return sg_shared_address(squares) >> 4 | 1ULL << 16 | (256ULL >> 4) << 32 | 3ULL << 62;
}

/* Starts the products of one column of taps. */
template <int BLOCKS>
SG_INLINE void start_column(const Cells<3> &cells, const Square *weights, int dx,
                            uint4 (&rows)[ROWS + 2], Sums<BLOCKS> &sums)
{
    load_rows<3>(cells, dx, rows);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < 3 * ROWS; k++)
        multiply_add(sums[k % ROWS], rows[k % ROWS + k / ROWS],
                     describe(weights) + (k / ROWS * 3 + dx) * BLOCKS * (sizeof(Square) >> 4));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/* Two columns are in flight, so the tensor cores have work during the loads and `meanwhile()`. */
template <int BLOCKS, typename Chore>
SG_INLINE void multiply(const Cells<3> &cells, const Square *weights, Sums<BLOCKS> &sums,
                        Chore meanwhile)
{
    uint4 rows[2][ROWS + 2];

    start_column<BLOCKS>(cells, weights, 0, rows[0], sums);
    start_column<BLOCKS>(cells, weights, 1, rows[1], sums);
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
    start_column<BLOCKS>(cells, weights, 2, rows[0], sums);
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
    meanwhile();
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    /* Keeps the compiler from reading the sums before that wait. */
#pragma unroll
    for (int k = 0; k < ROWS * BLOCKS; k++)
        asm volatile("" : SG_BLOCK_SUMS(sums[k / BLOCKS][k % BLOCKS])::"memory");
}

template <int BLOCKS> SG_INLINE void run(uint8_t *memory, const SgConvolveArgs args, SgRect domain)
{
    extern __shared__ __align__(256) Square weights[]; /* by input block, tap, output block */
    const int blocks = args.input.channels / SG_BLOCK, squares = blocks * 9 * BLOCKS;
    const int team = threadIdx.y / SG_BLOCK_WARPS, teams = gridDim.x * SG_HOPPER_TEAMS;
    const int first_block = blockIdx.y * BLOCKS;
    const int columns = sg_divide_up(domain.width, WIDTH);
    const int tiles = columns * sg_divide_up(domain.height, HEIGHT);
    Cells<3> *cells = (Cells<3> *)(weights + squares) + SG_HOPPER_STEPS * team;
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
            fetch_cells<3>(memory, &args.input, next_block, next.left - 1, next.top - 1, 1,
                           cells[place]);
        asm volatile("cp.async.commit_group;" ::: "memory");
        if (++next_block == blocks)
            next_block = 0, next = target_of(next_tile += teams);
    };

    for (int k = threadIdx.y; k < squares; k += blockDim.y)
        fetch_square(memory, &args, 9, first_block + k % BLOCKS, k / BLOCKS % 9, k / BLOCKS / 9,
                     weights[k]);
    for (int step = 0; step < SG_HOPPER_STEPS - 1; step++)
        fetch_next(step);
    sg_wait_for_copies();
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();

    for (int tile = first_tile; tile < tiles; tile += teams) {
        Sums<BLOCKS> sums = {};
        start_sums(memory, &args, target_of(tile), sums);
#pragma unroll 1
        for (int block = 0; block < blocks; block++) {
            asm volatile("cp.async.wait_group %0;" ::"n"(SG_HOPPER_STEPS - 2) : "memory");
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
    SG_KERNEL(sg_convolve_hopper_##blocks, SG_HOPPER_TEAMS *SG_BLOCK_THREADS, 1)                   \
    {                                                                                              \
        convolve::hopper::run<blocks>(memory, convolve::in_half_precision(command.convolve),       \
                                      command.domain);                                             \
    }

SG_HOPPER_KERNEL(3)
SG_HOPPER_KERNEL(4)

#endif
