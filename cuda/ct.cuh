/* OS-SART. A block takes one square of the slice through one step, in shared memory.
 *
 * With many subsets a step is shorter than a launch, so one launch takes many steps. Its blocks
 * draw tickets for the squares, step by step, and each waits until all tickets of the step before
 * are done. Only running blocks hold tickets, so that cannot hang, however few blocks fit the card.
 *
 * Finding a square's geometry takes as long as its arithmetic. So the last warp, the scout, does
 * that for the next ticket while the others compute. */
#pragma once

#include "cuda/kernel.cuh"
#include "stages/ct-math.h"

namespace sweep
{

constexpr int SIDE = SG_SWEEP_SIDE, WORKERS = (SG_SWEEP_WARPS - 1) * SG_WARP;
constexpr int SHARES = 2; /* the lanes that share a ray */
constexpr int WARP_RAYS = SG_WARP / SHARES;
constexpr int RAYS = ((SIDE - 1) * 1415 / 1000 + 3 + WARP_RAYS - 1) / WARP_RAYS * WARP_RAYS;
constexpr int VIEWS = SG_WARP / 2;         /* at a time, each way */
constexpr int RUN = SIDE * SIDE / WORKERS; /* of a worker's pixels, down a column */
constexpr int STRIDE = SIDE + 3; /* with zeros around; odd, so that a column meets all banks */
constexpr float WHOLE = 1 << 23; /* in a sum with this, the last bits are the whole part */
static_assert(RUN * WORKERS == SIDE * SIDE && SIDE % RUN == 0 && SIDE % SHARES == 0);

struct Plan {
    int round; /* the step, counted from the command's first */
    SgRect square;
    int start, middle, end;      /* the views behind, and those ahead */
    SgShadow shadows[2 * VIEWS]; /* of the first ones of both */
    SgCrossing crossings[VIEWS];
};

struct Shared {
    float pixels[STRIDE * STRIDE];
    float2 corrections[VIEWS * RAYS]; /* from each ray to the next: x + y * place */
    Plan plans[2];
};

/* The scout and the workers meet from different code, which __syncthreads() does not allow. */
SG_INLINE void join_all()
{
    asm volatile("bar.sync 2, %0;" : : "n"(WORKERS + SG_WARP) : "memory");
}

SG_INLINE void join_workers()
{
    asm volatile("bar.sync 1, %0;" : : "n"(WORKERS) : "memory");
}

SG_INLINE void await(const int *done, int count)
{
#if __CUDA_ARCH__ >= 700
    for (int seen = 0;; __nanosleep(100)) { /* or the polls delay what they wait for */
        asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"(done) : "memory");
        if (seen >= count)
            return;
    }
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

/* The square's place in one view behind or ahead, for each lane of a warp. */
SG_INLINE void survey(uint8_t *memory, const SgSweepArgs *args, Plan &plan, SgRect square, int view,
                      int end)
{
    const int lane = threadIdx.x;

    if (view >= end)
        return;

    const SgShadow shadow = sg_shadow_of(memory, args, {square.x, square.y, SIDE, SIDE}, view);
    plan.shadows[lane] = shadow;
    if (lane >= VIEWS)
        plan.crossings[lane - VIEWS] = sg_crossing_of(shadow);
}

/* Returns the round, which is past the last if there is no work left. */
SG_INLINE int make_plan(uint8_t *memory, const SgCommand &command, unsigned ticket, Plan &plan)
{
    const SgSweepArgs *args = &command.sweep;
    const int lane = threadIdx.x, round = ticket / (gridDim.x * gridDim.y);
    const unsigned number = ticket % (gridDim.x * gridDim.y);
    const SgRect square =
        sg_rect_intersect({command.domain.x + (int)(number % gridDim.x) * SIDE,
                           command.domain.y + (int)(number / gridDim.x) * SIDE, SIDE, SIDE},
                          command.domain);
    const int first = sg_first_view(args, args->first_step + round + lane - 1);
    const int bound = sg_touches_circle(args->slice.rect.width, square) ? first : 0;
    const int start = __shfl_sync(SG_ALL_LANES, bound, 0),
              middle = __shfl_sync(SG_ALL_LANES, bound, 1);
    const int end = __shfl_sync(SG_ALL_LANES, bound, 2);

    if (lane == 0) {
        plan.round = round;
        plan.square = square;
        plan.start = start;
        plan.middle = middle;
        plan.end = end;
    }
    survey(memory, args, plan, square, (lane < VIEWS ? start : middle) + lane % VIEWS,
           lane < VIEWS ? middle : end);
    return round;
}

SG_INLINE void scout(uint8_t *memory, const SgCommand &command, Shared &shared)
{
    const SgSweepArgs *args = &command.sweep;
    const bool counts = args->steps > 1 && threadIdx.x == 0;
    const int squares = gridDim.x * gridDim.y;
    int *drawn = (int *)sg_element(memory, &args->tallies, 0, 0, 0);
    int *done = (int *)sg_element(memory, &args->tallies, 0, 0, 1);

    for (int turn = 0;; turn++) {
        const int ticket =
            counts ? atomicAdd(drawn, 1) : (turn * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        const int round = make_plan(memory, command, __shfl_sync(SG_ALL_LANES, ticket, 0),
                                    shared.plans[turn % 2]);

        join_all(); /* the workers have ended the last ticket, and get this one */
        if (counts && turn > 0)
            announce(done);
        if (round >= args->steps)
            return;
        if (counts && round > 0)
            await(done, round * squares);
        __syncwarp();
        join_all(); /* and may start it */
    }
}

/* Conversions to integers run at a quarter of the speed, or less. So a place is added to WHOLE, and
 * the bits of that index a table in shared memory, whose address makes up for WHOLE. The shuffle
 * hides that from the compiler, which would add the constant to each address. */
SG_INLINE unsigned address_of(const void *table, unsigned step_bytes)
{
    const unsigned address = (unsigned)__cvta_generic_to_shared(table);
    return __shfl_sync(SG_ALL_LANES, address - __float_as_uint(WHOLE) * step_bytes, threadIdx.x);
}

template <typename Entry>
SG_INLINE const Entry *look_up(unsigned address, float whole, unsigned step_bytes)
{
    return (const Entry *)__cvta_shared_to_generic(address + __float_as_uint(whole) * step_bytes);
}

/* What a worker knows of two neighbouring rays before the last step has ended. */
struct Pair {
    SgCorrection corrections[2];
    const int *sums[2];
};

SG_INLINE Pair find_pair(uint8_t *memory, const SgSweepArgs *args, const Plan &plan, int first,
                         unsigned index)
{
    const int view = index / RAYS;
    Pair pair = {};

    if (view >= sg_min(plan.middle - first, VIEWS))
        return pair;
#pragma unroll
    for (int k = 0; k < 2; k++) {
        const int ray = plan.shadows[view].first_ray + index % RAYS + k;

        if (sg_has_ray(args, ray)) {
            pair.corrections[k] = sg_correction_of(memory, args, ray, first + view);
            pair.sums[k] = (const int *)sg_element(memory, &args->sums, 0, ray, first + view);
        }
    }
    return pair;
}

SG_INLINE float2 line_through(const Pair &pair, float place)
{
    float values[2];

#pragma unroll
    for (int k = 0; k < 2; k++)
        values[k] = fmaf(pair.corrections[k].per_sum, pair.sums[k] ? __ldcg(pair.sums[k]) : 0,
                         pair.corrections[k].start);
    return {fmaf(values[0] - values[1], place, values[0]), values[1] - values[0]};
}

SG_INLINE void back_project(unsigned address, const Plan &plan, int views, float x, float y,
                            float (&pixels)[RUN])
{
#pragma unroll 1
    for (int view = 0; view < views; view++, address += RAYS * sizeof(float2)) {
        const SgShadow &shadow = plan.shadows[view];
        const float top = shadow.corner + x * shadow.per_x + y * shadow.per_y;
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            const float place = fmaf(i, shadow.per_y, top);
            const float2 line = *look_up<float2>(address, __fadd_rd(place, WHOLE), sizeof(float2));
            pixels[i] += fmaf(line.y, place, line.x);
        }
    }
}

/* The place goes from 0 at the zero before a line to 1 at the one behind it, and stops there. */
template <int LINE, int STEP>
SG_INLINE float sample_ray(const Shared &shared, SgCrossing crossing, int ray, int share)
{
    constexpr float LENGTH = SIDE + 1;
    const unsigned address = address_of(shared.pixels + (1 + share) * LINE, STEP * sizeof(float));
    const float start =
        (1 + crossing.start + ray * crossing.per_ray + share * crossing.per_line) * (1 / LENGTH);
    const float step = crossing.per_line * (SHARES / LENGTH);
    float values = 0, rises = 0;

#pragma unroll
    for (int i = 0; i < SIDE / SHARES; i++) {
        const float place = __saturatef(fmaf(i, step, start)),
                    whole = __fmaf_rd(place, LENGTH, WHOLE);
        const float *left =
            look_up<float>(address, whole, STEP * sizeof(float)) + i * SHARES * LINE;

        values += left[0];
        rises = fmaf(fmaf(place, LENGTH, WHOLE - whole), left[STEP] - left[0], rises);
    }
    return values + rises;
}

SG_INLINE void project(uint8_t *memory, const SgSweepArgs *args, const Shared &shared,
                       const Plan &plan, int first, int views)
{
    const int share = threadIdx.x / WARP_RAYS;

    for (unsigned at = threadIdx.y * WARP_RAYS; at < views * RAYS; at += WORKERS / SHARES) {
        const int view = at / RAYS, own = at % RAYS + threadIdx.x % WARP_RAYS;
        const SgShadow &shadow = plan.shadows[VIEWS + view];
        const SgCrossing crossing = plan.crossings[view];

        if (at % RAYS >= shadow.rays)
            continue;
        float sum = crossing.crosses_rows ? sample_ray<STRIDE, 1>(shared, crossing, own, share)
                                          : sample_ray<1, STRIDE>(shared, crossing, own, share);
#pragma unroll
        for (int lanes = WARP_RAYS; lanes < SG_WARP; lanes *= 2)
            sum += __shfl_xor_sync(SG_ALL_LANES, sum, lanes);
        if (share == 0 && sg_has_ray(args, shadow.first_ray + own))
            atomicAdd(
                (int *)sg_element(memory, &args->sums, 0, shadow.first_ray + own, first + view),
                sg_sum_of(crossing, sum));
    }
}

/* A subset of more views than a plan holds goes on with the next ones, behind or ahead. */
SG_INLINE void survey_more(uint8_t *memory, const SgSweepArgs *args, Plan &plan, int first,
                           bool is_ahead)
{
    join_workers();
    if (threadIdx.y == 0 && (threadIdx.x >= VIEWS) == is_ahead)
        survey(memory, args, plan, plan.square, first + threadIdx.x % VIEWS,
               is_ahead ? plan.end : plan.middle);
    join_workers();
}

SG_INLINE void take_step(uint8_t *memory, const SgSweepArgs *args, Shared &shared, Plan &plan)
{
    const unsigned worker = threadIdx.y * SG_WARP + threadIdx.x;
    const int x = worker % SIDE, y = worker / SIDE * RUN;
    const SgRect square = plan.square;
    const int start = plan.start, middle = plan.middle, end = plan.end;
    const int rows = x < square.width && start < end ? square.height - y : 0;
    const unsigned corrections = address_of(shared.corrections, sizeof(float2));
    Pair pair = find_pair(memory, args, plan, start, worker);
    float *places[RUN], pixels[RUN], least[RUN], most[RUN];

    /* All that can be done is done while the block waits. The bounds do sg_corrected_pixel(). */
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const bool is_kept =
            i < rows && sg_is_in_circle(args->slice.rect.width, square.x + x, square.y + y + i);

        places[i] = sg_at(memory, &args->slice, 0, square.x + x, square.y + y + i);
        least[i] = !is_kept ? 0 : start < middle ? args->least : -INFINITY;
        most[i] = is_kept ? INFINITY : 0;
        asm volatile("" : "+l"(places[i]), "+f"(least[i]), "+f"(most[i]));
    }
    join_all();
#pragma unroll
    for (int i = 0; i < RUN; i++)
        pixels[i] = i < rows ? __ldcg(places[i]) : 0;

    for (int first = start; first < middle; first += VIEWS) {
        const int views = sg_min(middle - first, VIEWS);

        if (first > start)
            survey_more(memory, args, plan, first, false);
        for (unsigned i = worker; i < views * RAYS; i += WORKERS) {
            if (first > start || i > worker)
                pair = find_pair(memory, args, plan, first, i);
            shared.corrections[i] = line_through(pair, i % RAYS);
        }
        join_workers();
        back_project(corrections, plan, views, x, y, pixels);
    }
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        pixels[i] = fminf(fmaxf(pixels[i], least[i]), most[i]);
        shared.pixels[(1 + y + i) * STRIDE + 1 + x] = pixels[i];
        if (i < rows)
            __stcg(places[i], pixels[i]);
    }
    join_workers();
    for (int first = middle; first < end; first += VIEWS) {
        if (first > middle)
            survey_more(memory, args, plan, first, true);
        project(memory, args, shared, plan, first, sg_min(end - first, VIEWS));
    }
}

} // namespace sweep

SG_KERNEL(sg_sweep, SG_SWEEP_WARPS *SG_WARP, 1)
{
    using namespace sweep;
    __shared__ Shared shared;

    if (threadIdx.y == SG_SWEEP_WARPS - 1) {
        scout(memory, command, shared);
        return;
    }
    for (int i = threadIdx.y * SG_WARP + threadIdx.x; i < STRIDE * STRIDE; i += WORKERS)
        shared.pixels[i] = 0;
    for (int turn = 0;; turn++) {
        join_all();
        if (shared.plans[turn % 2].round >= command.sweep.steps)
            return;
        take_step(memory, &command.sweep, shared, shared.plans[turn % 2]);
    }
}
