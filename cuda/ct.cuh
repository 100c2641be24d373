/* OS-SART. A block takes one square of the slice through one step, in shared memory.
 *
 * With many subsets a step is shorter than a launch, so one launch takes many steps. Its blocks
 * draw tickets for the squares, step by step, and each waits until all tickets of the step before
 * are done. Only running blocks hold tickets, so that cannot hang, however few blocks fit the card.
 */
#pragma once

#include "cuda/kernel.cuh"
#include "stages/ct-math.h"

#ifndef SG_SWEEP_SHARES
#define SG_SWEEP_SHARES 4
#endif

namespace sweep
{

constexpr int SIDE = SG_SWEEP_SIDE, THREADS = SG_SWEEP_WARPS * SG_WARP;
constexpr int SHARES = SG_SWEEP_SHARES; /* the lanes that share a ray */
constexpr int WARP_RAYS = SG_WARP / SHARES;
constexpr int RAYS = ((SIDE - 1) * 1415 / 1000 + 3 + WARP_RAYS - 1) / WARP_RAYS * WARP_RAYS;
constexpr int VIEWS = THREADS / RAYS;                  /* at a time */
constexpr int RUN = (SIDE - 1) / (THREADS / SIDE) + 1; /* of a thread's pixels, down a column */
constexpr int STRIDE = SIDE + 3; /* with zeros around; odd, so that a column meets all banks */
constexpr float WHOLE = 1 << 23; /* in a sum with this, the last bits are the whole part */

struct Shared {
    float pixels[STRIDE * STRIDE];
    float corrections[VIEWS][RAYS];
    SgShadow behind[VIEWS], ahead[VIEWS];
    SgCrossing crossings[VIEWS];
    int ticket;
};

/* What a thread knows of its ray before the last step has ended. */
struct Ray {
    SgCorrection correction;
    const int *sum;
};

SG_INLINE void await(const int *done, int count)
{
#if __CUDA_ARCH__ >= 700
    for (int seen = 0; seen < count;)
        asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"(done) : "memory");
#else
    while (*(const volatile int *)done < count) {
    }
    __threadfence();
#endif
}

SG_INLINE void announce(int *done)
{
#if __CUDA_ARCH__ >= 700
    asm volatile("red.release.gpu.global.add.s32 [%0], 1;" : : "l"(done) : "memory");
#else
    __threadfence();
    atomicAdd(done, 1);
#endif
}

/* Conversions to integers run at a quarter of the speed, or less. */
template <int STEP> SG_INLINE float interpolate(const float *values, float place)
{
    const float whole = __fadd_rd(place, WHOLE);
    const float *left = values + (__float_as_int(whole) - __float_as_int(WHOLE)) * STEP;

    return fmaf(place - (whole - WHOLE), left[STEP] - left[0], left[0]);
}

SG_INLINE Ray find_ray(uint8_t *memory, const SgSweepArgs *args, Shared &shared, SgRect square,
                       int thread, int first, int end)
{
    const int index = thread / RAYS, view = first + index;

    if (index >= VIEWS || view >= end)
        return {};

    const SgShadow shadow = sg_shadow_of(memory, args, square, view);
    const int ray = shadow.first_ray + thread % RAYS;
    if (thread % RAYS == 0)
        shared.behind[index] = shadow;
    if (!sg_has_ray(args, ray))
        return {};
    return {sg_correction_of(memory, args, ray, view),
            (const int *)sg_element(memory, &args->sums, 0, ray, view)};
}

/* By the last threads, which have no ray to find if the views are few. */
SG_INLINE void find_crossings(uint8_t *memory, const SgSweepArgs *args, Shared &shared,
                              SgRect square, int thread, int first, int end)
{
    const int index = THREADS - 1 - thread;

    if (index < VIEWS && first + index < end) {
        shared.ahead[index] = sg_shadow_of(memory, args, square, first + index);
        shared.crossings[index] = sg_crossing_of(shared.ahead[index]);
    }
}

SG_INLINE void back_project(Shared &shared, int views, int x, int y, float (&pixels)[RUN])
{
    for (int view = 0; view < views; view++) {
        const SgShadow shadow = shared.behind[view];
        const float top = shadow.corner + x * shadow.per_x + y * shadow.per_y;
#pragma unroll
        for (int i = 0; i < RUN; i++)
            pixels[i] += interpolate<1>(shared.corrections[view], fmaf(i, shadow.per_y, top));
    }
}

/* The place counts from the zero before a line, and stops at the one behind it. */
template <int LINE, int STEP>
SG_INLINE float sample_ray(const Shared &shared, SgCrossing crossing, int ray, int share)
{
    constexpr float LENGTH = SIDE + 1;
    const float *line = shared.pixels + (1 + share) * LINE;
    const float start =
        (1 + crossing.start + ray * crossing.per_ray + share * crossing.per_line) * (1 / LENGTH);
    const float step = crossing.per_line * (SHARES / LENGTH);
    float sum = 0;

#pragma unroll
    for (int i = 0; i < SIDE / SHARES; i++)
        sum +=
            interpolate<STEP>(line + i * SHARES * LINE, __saturatef(fmaf(i, step, start)) * LENGTH);
    return sum;
}

SG_INLINE void project(uint8_t *memory, const SgSweepArgs *args, const Shared &shared, int thread,
                       int first_view, int views)
{
    const int share = thread % SG_WARP / WARP_RAYS;

    for (int at = thread / SG_WARP * WARP_RAYS; at < views * RAYS; at += THREADS / SHARES) {
        const int view = at / RAYS, own = at % RAYS + thread % WARP_RAYS;
        const int ray = shared.ahead[view].first_ray + own;
        const SgCrossing crossing = shared.crossings[view];

        if (at % RAYS >= shared.ahead[view].rays)
            continue;
        float sum = crossing.crosses_rows ? sample_ray<STRIDE, 1>(shared, crossing, own, share)
                                          : sample_ray<1, STRIDE>(shared, crossing, own, share);
#pragma unroll
        for (int lanes = WARP_RAYS; lanes < SG_WARP; lanes *= 2)
            sum += __shfl_xor_sync(SG_ALL_LANES, sum, lanes);
        if (share == 0 && sg_has_ray(args, ray))
            atomicAdd((int *)sg_element(memory, &args->sums, 0, ray, first_view + view),
                      sg_sum_of(crossing, sum));
    }
}

} // namespace sweep

SG_KERNEL(sg_sweep, sweep::THREADS)
{
    using namespace sweep;
    static_assert(SIDE % RUN == 0 && SIDE % SHARES == 0);
    __shared__ Shared shared;
    const SgSweepArgs *args = &command.sweep;
    const int thread = threadIdx.y * SG_WARP + threadIdx.x, squares = gridDim.x * gridDim.y;
    const int x = thread % SIDE, y = thread / SIDE * RUN;
    const bool is_joined = args->steps > 1;
    int *drawn = (int *)sg_element(memory, &args->tallies, 0, 0, 0);
    int *done = (int *)sg_element(memory, &args->tallies, 0, 0, 1);

    for (int i = thread; i < STRIDE * STRIDE; i += THREADS)
        shared.pixels[i] = 0;
    if (thread == 0)
        shared.ticket = is_joined ? atomicAdd(drawn, 1) : blockIdx.y * gridDim.x + blockIdx.x;
    __syncthreads();

    for (int ticket; (ticket = shared.ticket) < args->steps * squares;) {
        const int round = ticket / squares, number = ticket - round * squares;
        const int step = args->first_step + round;
        const SgRect square = {command.domain.x + number % (int)gridDim.x * SIDE,
                               command.domain.y + number / (int)gridDim.x * SIDE, SIDE, SIDE};
        const bool is_empty = !sg_touches_circle(args->slice.rect.width, square);
        const int middle = sg_first_view(args, step);
        const int start = is_empty ? middle : sg_first_view(args, step - 1);
        const int end = is_empty ? middle : sg_first_view(args, step + 1);
        Ray ray = find_ray(memory, args, shared, square, thread, start, middle);
        int next = args->steps * squares;
        float pixels[RUN];

        find_crossings(memory, args, shared, square, thread, middle, end);
        if (thread == 0 && round > 0)
            await(done, round * squares);
        __syncthreads();
        if (thread == 0 && is_joined)
            next = atomicAdd(drawn, 1);

#pragma unroll
        for (int i = 0; i < RUN; i++) {
            const bool is_own =
                y < SIDE && sg_rect_contains(command.domain, square.x + x, square.y + y + i);
            pixels[i] =
                is_own ? __ldcg(sg_at(memory, &args->slice, 0, square.x + x, square.y + y + i)) : 0;
        }
        for (int first = start; first < middle; first += VIEWS) {
            if (first > start) {
                __syncthreads();
                ray = find_ray(memory, args, shared, square, thread, first, middle);
            }
            if (thread < VIEWS * RAYS)
                shared.corrections[thread / RAYS][thread % RAYS] =
                    ray.sum ? fmaf(ray.correction.per_sum, __ldcg(ray.sum), ray.correction.start)
                            : 0;
            __syncthreads();
            if (y < SIDE)
                back_project(shared, sg_min(middle - first, VIEWS), x, y, pixels);
        }
#pragma unroll
        for (int i = 0; i < RUN && y < SIDE; i++) {
            const int slice_x = square.x + x, slice_y = square.y + y + i;

            if (!sg_rect_contains(command.domain, slice_x, slice_y))
                pixels[i] = 0;
            else if (step > 0)
                *sg_at(memory, &args->slice, 0, slice_x, slice_y) = pixels[i] =
                    sg_corrected_pixel(args, slice_x, slice_y, pixels[i]);
            shared.pixels[(1 + y + i) * STRIDE + 1 + x] = pixels[i];
        }
        for (int first = middle; first < end; first += VIEWS) {
            if (first > middle) {
                __syncthreads();
                find_crossings(memory, args, shared, square, thread, first, end);
            }
            __syncthreads();
            project(memory, args, shared, thread, first, sg_min(end - first, VIEWS));
        }
        if (thread == 0)
            shared.ticket = next;
        __syncthreads();
        if (thread == 0 && is_joined)
            announce(done);
    }
}
