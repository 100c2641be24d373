/* Non-local means along the layer's edges. A block takes one square: first its threads share out
 * the candidates, and then each lane adds up one pixel of one channel. */
#pragma once

#include "cuda/kernel.cuh"

namespace nlm_rim
{

constexpr int SEARCH_SIDE = 2 * SG_NLM_MAX_RADIUS + 1;
static_assert(SG_WARP == (SG_MAX_COLORS - 1) * SG_NLM_RIM_AREA);

/* The domain's squares at the rim are counted row by row. */
SG_INLINE SgRect find_place(const SgNlmRimArgs *rim, SgRect domain, int number)
{
    const SgRect inner = sg_inner_squares(rim, domain);
    const int left = inner.x - domain.x, beside = domain.width - inner.width;
    const int past = number - (inner.y - domain.y) * domain.width - left;

    if (past >= 0)
        number += inner.width * min(beside ? past / beside + 1 : inner.height, inner.height);
    return {domain.x + number % domain.width, domain.y + number / domain.width, 1, 1};
}

} // namespace nlm_rim

SG_KERNEL(sg_nlm_rim, SG_BLOCK_THREADS)
{
    __shared__ float weights[nlm_rim::SEARCH_SIDE * nlm_rim::SEARCH_SIDE];
    __shared__ float3 parts[SG_BLOCK_WARPS][SG_WARP];
    const SgNlmRimArgs *rim = &command.nlm_rim;
    const SgNlmArgs *args = &rim->nlm;
    const SgRect place = nlm_rim::find_place(rim, command.domain, blockIdx.x);
    const SgRect patch = sg_nlm_rim_patch(rim, place.x, place.y);
    const SgRect search = sg_nlm_rim_search(rim, patch);
    const float slope = sg_nlm_slope(memory, args, 2 * place.x, 2 * place.y);

    for (int n = threadIdx.y * SG_WARP + threadIdx.x; n < search.width * search.height;
         n += SG_BLOCK_THREADS) {
        const int dx = search.x + n % search.width, dy = search.y + n / search.width;
        weights[n] = sg_nlm_weight(sg_nlm_distance(memory, args, patch.x, patch.y, dx, dy), slope,
                                   sg_nlm_offset(memory, args, dx, dy));
    }
    __syncthreads();

    const int c = sg_nlm_first_written(args->noisy.channels) + threadIdx.x / SG_NLM_RIM_AREA;
    const int x = place.x * SG_NLM_RIM_SIDE + threadIdx.x % SG_NLM_RIM_SIDE;
    const int y = place.y * SG_NLM_RIM_SIDE + threadIdx.x % SG_NLM_RIM_AREA / SG_NLM_RIM_SIDE;
    const bool is_wanted = c < args->noisy.channels && sg_rect_contains(args->output.rect, x, y);
    float sum = 0, total = 0, best = 0;

    for (int row = threadIdx.y; row < search.height && is_wanted; row += SG_BLOCK_WARPS) {
        const float *pixels = sg_at(memory, &args->noisy, c, x + search.x, y + search.y + row);

        for (int column = 0; column < search.width; column++) {
            const float weight = weights[row * search.width + column];
            sum = fmaf(weight, __ldg(pixels + column), sum);
            total += weight;
            best = fmaxf(best, weight);
        }
    }
    parts[threadIdx.y][threadIdx.x] = {sum, total, best};
    __syncthreads();
    if (threadIdx.y > 0 || !is_wanted)
        return;
    for (int warp = 1; warp < SG_BLOCK_WARPS; warp++) {
        const float3 part = parts[warp][threadIdx.x];
        sum += part.x, total += part.y, best = fmaxf(best, part.z);
    }
    sg_nlm_rim_store(memory, args, c, x, y, sum, total, best);
}
