/* Block matching. A thread keeps its reference patch and its nearest candidates in registers, and
 * compares a run of neighbouring candidates at once, which share most of their pixels. */
#pragma once

#include "cuda/copy.cuh"
#include "stages/patch-math.h"

namespace match
{

constexpr int RUN = 8;
constexpr int STRIDE = SG_MAX_REACH + SG_MATCH_BLOCK_WIDTH / 2 * SG_MAX_STEP + RUN - 1;
static_assert(SG_MATCH_BLOCK_HEIGHT == SG_FILTER_BLOCK_SIDE, "SG_MAX_REACH bounds the rows");

/* A warp is 8 x 4 references. Shifting every fourth row gives each a bank of its own at step 4. */
SG_INLINE int row_start(int row)
{
    return row * STRIDE + (row >> 2);
}

SG_INLINE void measure_run(const float *window, int column, int row,
                           const float (&reference)[SG_PATCH][SG_PATCH], float (&distances)[RUN])
{
#pragma unroll
    for (int y = 0; y < SG_PATCH; y++) {
        const float *pixels = window + row_start(row + y) + column;
#pragma unroll
        for (int x = 0; x < SG_PATCH + RUN - 1; x++) {
            float pixel = pixels[x];
#pragma unroll
            for (int k = 0; k < RUN; k++) {
                if (x >= k && x - k < SG_PATCH) {
                    float difference = pixel - reference[y][x - k];
                    distances[k] = fmaf(difference, difference, distances[k]);
                }
            }
        }
    }
}

template <int COUNT> SG_INLINE void insert(int32_t (&nearest)[COUNT], int32_t key)
{
#pragma unroll
    for (int g = COUNT - 1; g > 0; g--)
        nearest[g] = min(nearest[g], max(nearest[g - 1], key));
    nearest[0] = min(nearest[0], key);
}

template <int GROUP> SG_INLINE void run(uint8_t *memory, const SgMatchArgs *args, SgRect domain)
{
    __shared__ float window[SG_MAX_REACH * (STRIDE + 1)];
    const SgPatchGrid *grid = &args->grid;
    const int radius = grid->radius;
    const SgRect block = sg_block_rect(domain, SG_MATCH_BLOCK_WIDTH, SG_MATCH_BLOCK_HEIGHT);
    SgRect reach = sg_patch_reach(grid, block);

    reach.width += RUN - 1;
    sg_fetch_window<SG_BLOCK_WARPS>(memory, &args->guide, 0, reach, [&](int column, int row) {
        return &window[row_start(row) + column];
    });
    sg_wait_for_copies();
    __syncthreads();

    const int i = block.x + threadIdx.y % 2 * 8 + threadIdx.x % 8;
    const int j = block.y + threadIdx.y / 2 * 4 + threadIdx.x / 8;
    if (!sg_rect_contains(domain, i, j))
        return;

    const int left = i * grid->step, top = j * grid->step;
    const float *penalties = (const float *)(memory + args->penalties);
    const float deviation = *sg_at(memory, &args->noise_map, 0, i, j);
    float reference[SG_PATCH][SG_PATCH];
    int32_t nearest[GROUP - 1];

#pragma unroll
    for (int k = 0; k < SG_PATCH_AREA; k++)
        reference[k / SG_PATCH][k % SG_PATCH] =
            window[row_start(top - reach.y + k / SG_PATCH) + left - reach.x + k % SG_PATCH];
#pragma unroll
    for (int g = 0; g < GROUP - 1; g++)
        nearest[g] = SG_KEY_NONE;

    for (int dy = -radius; dy <= radius; dy++) {
        for (int first = -radius; first <= radius; first += RUN) {
            float distances[RUN];
#pragma unroll
            for (int k = 0; k < RUN; k++) {
                int place = sg_offset_index(min(first + k, radius), dy, SG_MAX_RADIUS + 1);
                distances[k] = __ldg(penalties + place) * (deviation * deviation);
            }
            measure_run(window, left + first - reach.x, top + dy - reach.y, reference, distances);
#pragma unroll
            for (int k = 0; k < RUN; k++) {
                int dx = first + k;
                int32_t key =
                    (__float_as_int(distances[k]) & ~SG_KEY_PLACE_MASK) | sg_key_place(dx, dy);
                if (key < nearest[GROUP - 2] && dx <= radius &&
                    sg_is_candidate(grid, left, top, dx, dy))
                    insert(nearest, key);
            }
        }
    }

    SgMatch *group = sg_group_at(memory, grid, i, j);
    group[0] = {0, 0};
#pragma unroll
    for (int g = 1; g < GROUP; g++)
        group[g] = sg_key_match(nearest[g - 1]);
}

} // namespace match

SG_KERNEL(sg_match_group_8, SG_BLOCK_THREADS)
{
    match::run<8>(memory, &command.match, command.domain);
}

SG_KERNEL(sg_match_group_16, SG_BLOCK_THREADS)
{
    match::run<16>(memory, &command.match, command.domain);
}
