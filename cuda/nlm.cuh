/* Non-local means. A lane computes a run of quads down one column, with their own pixels in its
 * registers. Its box sums are additions down the column, and shuffles across the warp. Every sum
 * has the same order wherever its quad lies, so the bits do not depend on the tile. */
#pragma once

#include "cuda/copy.cuh"
#include "stages/nlm-math.h"

namespace nlm
{

constexpr int RUN = SG_NLM_RUN;
constexpr int ROWS = 2 * (RUN + 2 * SG_NLM_MARGIN) - 1; /* the margin's first row is in no patch */

/* The window holds the candidates for this many vertical offsets, so that two blocks fit the shared
 * memory of a consumer card. Each row has its even pixels first. */
constexpr int BAND = 7;
constexpr int HALF_ROW = SG_WARP + SG_NLM_MAX_RADIUS, STRIDE = 2 * HALF_ROW;
constexpr int WINDOW_ROWS = 2 * RUN * (SG_BLOCK_WARPS - 1) + ROWS + BAND - 1;
constexpr int PLANE = WINDOW_ROWS * STRIDE;

SG_INLINE int place(int column)
{
    return column % 2 * HALF_ROW + column / 2;
}

SG_INLINE float from_right(float value, int lanes)
{
    return __shfl_down_sync(SG_ALL_LANES, value, lanes);
}

template <int CHANNELS> struct Column {
    float own[ROWS][2][CHANNELS]; /* times the channel's scale */
    float slopes[RUN + 1];
    SgNlmSums sums[RUN];

    __device__ __forceinline__ void add(const float *even, const float *odd, const float *scales,
                                        SgNlmOffset offset)
    {
        float others[ROWS][2][CHANNELS], squares[2][ROWS] = {}, weights[RUN + 1];

#pragma unroll
        for (int n = 0; n < ROWS * 2 * CHANNELS; n++) {
            const int y = n / (2 * CHANNELS), k = n / CHANNELS % 2, c = n % CHANNELS;
            others[y][k][c] = (k ? odd : even)[c * PLANE + y * STRIDE];
            float difference = fmaf(others[y][k][c], scales[c], -own[y][k][c]);
            squares[k][y] = __fmaf_rn(difference, difference, squares[k][y]);
        }
#pragma unroll
        for (int j = 0; j <= RUN; j++) {
            float columns[2];
#pragma unroll
            for (int k = 0; k < 2; k++) {
                const float *v = squares[k] + 2 * j; /* neighbouring sums share their pairs */
                columns[k] = v[0] + (v[1] + v[2]) + (v[3] + v[4]) + (v[5] + v[6]);
            }
            /* With the next lane's quad, and then with the two quads after that. */
            float both = columns[0] + columns[1], next = from_right(both, 1);
            float distance = __shfl_up_sync(SG_ALL_LANES, columns[1] + next, 2) + (both + next);
            weights[j] = sg_nlm_weight(distance, slopes[j], offset);
        }
#pragma unroll
        for (int j = 0; j < RUN; j++) {
            float weight = weights[j] + weights[j + 1];
            weight += from_right(weight, 1);
#pragma unroll
            for (int n = 4 * sg_nlm_first_written(CHANNELS); n < 4 * CHANNELS; n++)
                sums[j].values[n / 4][n % 4] =
                    fmaf(weight, others[2 * (j + SG_NLM_MARGIN) - 1 + n / 2 % 2][n % 2][n / 4],
                         sums[j].values[n / 4][n % 4]);
            sums[j].total += weight;
            sums[j].best = fmaxf(sums[j].best, weight);
        }
    }
};

template <int CHANNELS> SG_INLINE void run(uint8_t *memory, const SgNlmArgs *args, SgRect domain)
{
    __shared__ float window[CHANNELS * PLANE];
    const int radius = args->radius;
    const SgRect block = sg_block_rect(domain, SG_NLM_BLOCK_WIDTH, SG_BLOCK_WARPS * RUN);
    const SgRect own = sg_nlm_window(block, 0);
    const int i = block.x - SG_NLM_MARGIN + threadIdx.x, top = block.y + threadIdx.y * RUN;
    const float *start = window + 2 * RUN * threadIdx.y * STRIDE + threadIdx.x;
    Column<CHANNELS> column = {};

    auto fetch_band = [&](int dy) {
#pragma unroll 1
        for (int c = 0; c < CHANNELS; c++)
            sg_fetch_window<SG_BLOCK_WARPS>(
                memory, &args->noisy, c,
                {own.x - radius, own.y + 1 + dy, own.width + 2 * radius, WINDOW_ROWS},
                [&](int x, int y) { return &window[c * PLANE + y * STRIDE + place(x)]; });
    };

    fetch_band(-radius);
#pragma unroll
    for (int n = 0; n < ROWS * 2 * CHANNELS; n++) {
        const int y = n / (2 * CHANNELS), k = n / CHANNELS % 2, c = n % CHANNELS;
        column.own[y][k][c] = args->channel_scale[c] * sg_read(memory, &args->noisy, c, 2 * i + k,
                                                               2 * (top - SG_NLM_MARGIN) + 1 + y);
    }
#pragma unroll
    for (int j = 0; j <= RUN; j++)
        column.slopes[j] = sg_nlm_slope(memory, args, i, top + j);

    for (int row = 0; row <= 2 * radius; row++) {
        if (row % BAND == 0 && row > 0) {
            __syncthreads();
            fetch_band(row - radius);
        }
        if (row % BAND == 0) {
            sg_wait_for_copies();
            __syncthreads();
        }
        const float *candidates = start + row % BAND * STRIDE;
#pragma unroll 1
        for (int x = 0; x <= 2 * radius; x++)
            column.add(candidates + place(x), candidates + place(x + 1), args->channel_scale,
                       sg_nlm_offset(memory, args, x - radius, row - radius));
    }
#pragma unroll
    for (int j = 0; j < RUN; j++) {
#pragma unroll
        for (int n = 0; n < 4 * CHANNELS; n++)
            column.sums[j].values[n / 4][n % 4] *= args->channel_scale[n / 4];
        if (sg_rect_contains(sg_rect_intersect(block, domain), i, top + j))
            sg_nlm_store(memory, args, CHANNELS, &column.sums[j], i, top + j);
    }
}

} // namespace nlm

SG_KERNEL(sg_nlm_colors_1, SG_BLOCK_THREADS, 4)
{
    nlm::run<1>(memory, &command.nlm, command.domain);
}

SG_KERNEL(sg_nlm_colors_3, SG_BLOCK_THREADS, 2)
{
    nlm::run<3>(memory, &command.nlm, command.domain);
}
