/* BM3D's collaborative filter. Eight lanes hold eight patches in their registers, each lane one
 * column of them all, so two of the three transforms need no exchange. A group of 16 takes two such
 * teams. A block adds into shared integer sums and merges them once. */
#pragma once

#include "cuda/copy.cuh"
#include "stages/patch-math.h"

typedef float SgLane;
#include "stages/transforms.h"

namespace filter
{

constexpr int TEAM = SG_PATCH;

/* By patch or Walsh function, then by row, or in a spectrum by horizontal frequency. */
typedef float Stack[TEAM][SG_PATCH];

/* What the lanes of a warp pass to each other. */
struct alignas(16) Exchange {
    float rows[SG_PATCH][SG_WARP + 4]; /* padded, so that reading across them meets no conflict */
    uint16_t pairs[SG_WARP][SG_MAX_GROUP / 2];
    int corners[SG_WARP];
};
static_assert(SG_BLOCK_WARPS * sizeof(Exchange) == SG_FILTER_EXCHANGE_BYTES);

SG_INLINE int team_lane()
{
    return threadIdx.x % TEAM;
}

SG_INLINE int team_start()
{
    return threadIdx.x / TEAM * TEAM;
}

SG_INLINE void unpack_row(float4 low, float4 high, float (&v)[SG_PATCH])
{
    v[0] = low.x, v[1] = low.y, v[2] = low.z, v[3] = low.w;
    v[4] = high.x, v[5] = high.y, v[6] = high.z, v[7] = high.w;
}

SG_INLINE void transpose(Exchange *exchange, float (&v)[SG_PATCH])
{
    const float4 *row = (const float4 *)&exchange->rows[team_lane()][team_start()];

    __syncwarp();
#pragma unroll
    for (int k = 0; k < SG_PATCH; k++)
        exchange->rows[k][threadIdx.x] = v[k];
    __syncwarp();
    unpack_row(row[0], row[1], v);
}

/* Not normalised: done twice, it multiplies by GROUP. */
template <int GROUP> SG_INLINE void walsh(Stack &stack)
{
    const float sign = threadIdx.x & TEAM ? -1.0F : 1.0F;

#pragma unroll
    for (int k = 0; k < SG_PATCH; k++) {
        float v[TEAM];
#pragma unroll
        for (int g = 0; g < TEAM; g++)
            v[g] = stack[g][k];
        SG_WALSH(float, v, TEAM)
#pragma unroll
        for (int g = 0; g < TEAM; g++)
            stack[g][k] =
                GROUP > TEAM ? fmaf(sign, v[g], __shfl_xor_sync(SG_ALL_LANES, v[g], TEAM)) : v[g];
    }
}

template <int GROUP, bool WIENER>
SG_INLINE void load_spectrum(const float *window, Exchange *exchange, Stack &stack)
{
#pragma unroll
    for (int g = 0; g < TEAM; g++) {
        const float *column = window + exchange->corners[team_start() + g] + team_lane();
#pragma unroll
        for (int y = 0; y < SG_PATCH; y++)
            stack[g][y] = column[y * SG_MAX_REACH];
    }
#pragma unroll
    for (int g = 0; g < TEAM; g++) {
        sg_transform(sg_pass_basis(WIENER), stack[g]);
        transpose(exchange, stack[g]);
        sg_transform(sg_pass_basis(WIENER), stack[g]);
    }
    walsh<GROUP>(stack);
}

/* Lane m of a group lists the covariances of the patches whose places differ by exclusive or m. */
template <int GROUP> SG_INLINE void list_pairs(Exchange *exchange, SgMatch own)
{
    const int mask = threadIdx.x % GROUP, low_bits = (mask & -mask) - 1;
    const int packed = own.dy * 256 + own.dx;

#pragma unroll
    for (int pair = 0; pair < GROUP / 2; pair++) {
        int first = (pair & low_bits) | (pair & ~low_bits) << 1;
        int apart = __shfl_sync(SG_ALL_LANES, packed, first, GROUP) -
                    __shfl_sync(SG_ALL_LANES, packed, first ^ mask, GROUP);
        exchange->pairs[threadIdx.x][pair] = sg_covariance_index((int8_t)apart, (apart + 128) >> 8);
    }
}

/* The product of a Walsh function at two patches is that function at their exclusive or. So summing
 * the covariances by that and transforming gives every function's variance, times GROUP / 2. */
template <int GROUP>
SG_INLINE void find_variances(const float *covariances, const Exchange *exchange, Stack &variances)
{
    const float *own_rows = covariances + team_lane() * SG_PATCH;
    float row[SG_PATCH];

#pragma unroll
    for (int mask = 0; mask < TEAM; mask++) {
#pragma unroll
        for (int pair = 0; pair < GROUP / 2; pair++) {
            const float4 *from =
                (const float4 *)(own_rows + exchange->pairs[team_start() + mask][pair]);
            unpack_row(__ldg(from), __ldg(from + 1), row);
#pragma unroll
            for (int u = 0; u < SG_PATCH; u++)
                variances[mask][u] = pair ? variances[mask][u] + row[u] : row[u];
        }
    }
    walsh<GROUP>(variances);
    unpack_row(__ldg((const float4 *)own_rows), __ldg((const float4 *)own_rows + 1), row);
#pragma unroll
    for (int k = 0; k < TEAM * SG_PATCH; k++) {
        float &variance = variances[k / SG_PATCH][k % SG_PATCH];
        variance = fmaxf(variance, SG_MIN_VARIANCE_SHARE * (GROUP / 2) * row[k % SG_PATCH]);
    }
}

/* Turns the variances into the share that each coefficient loses. Returns the variance kept. */
template <int GROUP, bool WIENER>
SG_INLINE float find_losses(const Stack &pilot, float threshold, Stack &variances)
{
    float kept = 0;

#pragma unroll
    for (int k = 0; k < TEAM * SG_PATCH; k++) {
        float &variance = variances[k / SG_PATCH][k % SG_PATCH];
        float signal = pilot[k / SG_PATCH][k % SG_PATCH] * pilot[k / SG_PATCH][k % SG_PATCH];
        float noise = 2 * threshold * variance;
        float loss = WIENER ? __fdividef(noise, signal + noise) : (float)(signal <= noise);
        if (k == 0 && threadIdx.x % GROUP == 0)
            loss = 0; /* the group's mean is never noise */
        kept += (WIENER ? (1 - loss) * (1 - loss) : 1 - loss) * variance;
        variance = loss;
    }
#pragma unroll
    for (int distance = 1; distance < GROUP; distance *= 2)
        kept += __shfl_xor_sync(SG_ALL_LANES, kept, distance);
    return kept * (2.0F / GROUP);
}

template <int GROUP, bool WIENER>
SG_INLINE void add_patches(Stack &removed, float scale, Exchange *exchange, int *sums)
{
    scale *= sg_window(team_lane());
    walsh<GROUP>(removed);
#pragma unroll
    for (int g = 0; g < TEAM; g++) {
        int *column = sums + exchange->corners[team_start() + g] + team_lane();
        sg_inverse_transform(sg_pass_basis(WIENER), removed[g]);
        transpose(exchange, removed[g]);
        sg_inverse_transform(sg_pass_basis(WIENER), removed[g]);
#pragma unroll
        for (int y = 0; y < SG_PATCH; y++)
            atomicAdd(column + y * SG_MAX_REACH, (int)(removed[g][y] * (scale * sg_window(y))));
    }
}

struct Windows {
    SgRect rect;
    int *removed;
    float *noisy, *pilot;
};

/* This lane's reference in one turn through the block. A place beyond its edge repeats another. */
template <int GROUP> struct Place {
    int i, j;
    bool is_inside;

    __device__ __forceinline__ Place(SgRect block, int turn)
    {
        const int index = (turn * SG_BLOCK_THREADS + threadIdx.y * SG_WARP + threadIdx.x) / GROUP;
        const int column = index % SG_FILTER_BLOCK_SIDE, row = index / SG_FILTER_BLOCK_SIDE;

        i = block.x + min(column, block.width - 1);
        j = block.y + min(row, block.height - 1);
        is_inside = column < block.width && row < block.height;
    }
};

/* A whole warp must call this. Groups that are not wanted go through the motions and add 0. */
template <int GROUP, bool WIENER>
SG_INLINE void filter_group(uint8_t *memory, const SgFilterArgs *args, const Windows &windows,
                            Exchange *exchange, Place<GROUP> place)
{
    const int c = blockIdx.z;
    const SgMatch match = sg_group_at(memory, &args->grid, place.i, place.j)[threadIdx.x % GROUP];
    const int left = place.i * args->grid.step + match.dx;
    const int top = place.j * args->grid.step + match.dy;
    const float *covariances = sg_covariances(memory, args, c);
    const float mapped = sg_get(memory, &args->noise_map, c, place.i, place.j);
    const bool is_wanted = place.is_inside && mapped > 0;
    const float deviation = is_wanted ? mapped : 1;
    Stack spectrum, losses;

    __syncwarp();
    exchange->corners[threadIdx.x] = (top - windows.rect.y) * SG_MAX_REACH + left - windows.rect.x;
    list_pairs<GROUP>(exchange, match);
    __syncwarp();

    find_variances<GROUP>(covariances, exchange, losses);
    load_spectrum<GROUP, WIENER>(WIENER ? windows.pilot : windows.noisy, exchange, spectrum);
    float kept =
        find_losses<GROUP, WIENER>(spectrum, args->variance_factor * deviation * deviation, losses);
    if (WIENER)
        load_spectrum<GROUP, WIENER>(windows.noisy, exchange, spectrum);
#pragma unroll
    for (int k = 0; k < TEAM * SG_PATCH; k++)
        spectrum[k / SG_PATCH][k % SG_PATCH] *= losses[k / SG_PATCH][k % SG_PATCH];

    uint32_t weight =
        is_wanted ? sg_group_weight(kept, __ldg(covariances), deviation, args->unit[c]) : 0;
    add_patches<GROUP, WIENER>(spectrum, sg_removed_scale(weight, args->unit[c]) / GROUP, exchange,
                               windows.removed);
    if (is_wanted && sg_rect_contains(args->weights.rect, left, top))
        atomicAdd((uint32_t *)sg_element(memory, &args->weights, c, left, top), weight);
}

SG_INLINE void prefetch(const void *address)
{
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

SG_INLINE void merge(uint8_t *memory, const SgPlanes *sums, const Windows &windows)
{
    const SgRect rect = sg_rect_intersect(windows.rect, sums->rect);

    for (int x = rect.x + threadIdx.x; x < sg_rect_right(rect); x += SG_WARP) {
        for (int y = rect.y + threadIdx.y; y < sg_rect_bottom(rect); y += SG_BLOCK_WARPS) {
            int sum = windows.removed[(y - windows.rect.y) * SG_MAX_REACH + x - windows.rect.x];
            if (sum != 0)
                atomicAdd((int *)sg_element(memory, sums, blockIdx.z, x, y), sum);
        }
    }
}

template <int GROUP, bool WIENER>
SG_INLINE void run(uint8_t *memory, const SgFilterArgs *args, SgRect domain)
{
    constexpr int SIDE = SG_FILTER_BLOCK_SIDE;
    extern __shared__ Exchange exchanges[];
    float *dynamic = (float *)(exchanges + SG_BLOCK_WARPS);
    const int height = sg_filter_block_height(args);
    const SgRect block = sg_rect_intersect(sg_block_rect(domain, SIDE, height), domain);
    const int turns = sg_divide_up(SIDE * block.height * GROUP, SG_BLOCK_THREADS);
    const int floats = sg_filter_window_floats(&args->grid, height);
    const Windows windows = {sg_patch_reach(&args->grid, block), (int *)dynamic, dynamic + floats,
                             dynamic + 2 * floats};

    sg_fetch_window<SG_BLOCK_WARPS>(
        memory, &args->noisy, blockIdx.z, windows.rect,
        [&](int x, int y) { return &windows.noisy[y * SG_MAX_REACH + x]; });
    if (WIENER)
        sg_fetch_window<SG_BLOCK_WARPS>(
            memory, &args->pilot, blockIdx.z, windows.rect,
            [&](int x, int y) { return &windows.pilot[y * SG_MAX_REACH + x]; });
    /* Into the first-level cache, or each turn would start by waiting for them. */
    for (int turn = 0; turn < turns; turn++) {
        const Place<GROUP> place(block, turn);
        prefetch(sg_group_at(memory, &args->grid, place.i, place.j));
        prefetch(sg_at(memory, &args->noise_map, blockIdx.z, place.i, place.j));
    }
    for (int k = threadIdx.y * SG_WARP + threadIdx.x; k < floats / 4; k += SG_BLOCK_THREADS)
        ((int4 *)windows.removed)[k] = {};
    sg_wait_for_copies();
    __syncthreads();

#pragma unroll 1
    for (int turn = 0; turn < turns; turn++)
        filter_group<GROUP, WIENER>(memory, args, windows, &exchanges[threadIdx.y], {block, turn});
    __syncthreads();
    merge(memory, &args->removed, windows);
}

} // namespace filter

#define SG_FILTER_KERNEL(name, group, wiener)                                                      \
    SG_KERNEL(sg_filter_##name##_##group, SG_BLOCK_THREADS, SG_LARGE_BLOCKS)                       \
    {                                                                                              \
        filter::run<group, wiener>(memory, &command.filter, command.domain);                       \
    }

SG_FILTER_KERNEL(threshold, 8, false)
SG_FILTER_KERNEL(threshold, 16, false)
SG_FILTER_KERNEL(wiener, 8, true)
SG_FILTER_KERNEL(wiener, 16, true)
