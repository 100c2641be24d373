/* Convolutions in single precision, for cards without tensor cores. A thread computes one block of
 * channels in a run of cells down a column. The block steps through the input half a block at a
 * time. Going down takes such steps for each tap, and going up a block for each. */
#pragma once

#include "cuda/kernel.cuh"
#include "stages/tensor-math.h"

namespace convolve::floats
{

constexpr int HEIGHT = SG_FLOAT_TILE_HEIGHT, RUN = HEIGHT / SG_BLOCK_WARPS;
constexpr int FOURS = SG_BLOCK / 4; /* in a block of channels */
constexpr int DEPTH = FOURS / 2;    /* the fours of inputs in a step */

typedef float4 Sums[RUN][FOURS];

/* SIDE is 3, or 1 for resampling. */
template <int SIDE> struct Step {
    static constexpr int COLUMNS = SG_WARP + SIDE - 1, AREA = COLUMNS * (HEIGHT + SIDE - 1);
    float4 cells[DEPTH][AREA];
    float4 weights[SIDE * SIDE][DEPTH * 4 * FOURS]; /* by tap, input, then output */
};

SG_INLINE void add_product(float4 &sums, float a, float4 b)
{
    sums = {fmaf(a, b.x, sums.x), fmaf(a, b.y, sums.y), fmaf(a, b.z, sums.z), fmaf(a, b.w, sums.w)};
}

/* The inputs from `channel` on, in the cells from (left, top) on, `spacing` apart. */
template <int SIDE>
SG_INLINE void fetch_cells(uint8_t *memory, const SgTensor *input, int channel, int left, int top,
                           int spacing, Step<SIDE> &step)
{
#pragma unroll 5
    for (int n = threadIdx.y * SG_WARP + threadIdx.x; n < DEPTH * step.AREA;
         n += SG_BLOCK_THREADS) {
        const int cell = n / DEPTH;
        const int x = left + cell % step.COLUMNS * spacing, y = top + cell / step.COLUMNS * spacing;
        const float4 *fours = (const float4 *)sg_tensor_at(memory, input, channel / SG_BLOCK, x, y);

        step.cells[n % DEPTH][cell] = sg_rect_contains(input->rect, x, y)
                                          ? __ldg(fours + channel % SG_BLOCK / 4 + n % DEPTH)
                                          : float4{};
    }
}

template <int SIDE>
SG_INLINE void fetch_weights(uint8_t *memory, const SgConvolveArgs *args, int block, int first_tap,
                             int channel, Step<SIDE> &step)
{
    static_assert(sizeof step.weights[0] == SG_WARP * sizeof(float4));

    for (int tap = threadIdx.y; tap < SIDE * SIDE; tap += SG_BLOCK_WARPS) {
        const float *weights =
            (const float *)(memory + args->weights) + channel * SG_BLOCK +
            sg_weight_square(SIDE == 3 ? 9 : 4, args->input.channels, block, first_tap + tap, 0);
        step.weights[tap][threadIdx.x] = __ldg((const float4 *)weights + threadIdx.x);
    }
}

template <int SIDE> SG_INLINE void multiply(const Step<SIDE> &step, Sums &sums)
{
#pragma unroll 1
    for (int n = 0; n < DEPTH * SIDE; n++) {
        const int four = n % DEPTH, dx = n / DEPTH;
        float4 cells[RUN + SIDE - 1];

#pragma unroll
        for (int r = 0; r < RUN + SIDE - 1; r++)
            cells[r] = step.cells[four][(threadIdx.y * RUN + r) * step.COLUMNS + threadIdx.x + dx];
#pragma unroll
        for (int k = 0; k < SIDE * 4 * FOURS; k++) {
            const int dy = k / (4 * FOURS), input = k / FOURS % 4, output = k % FOURS;
            const float4 weights =
                step.weights[dy * SIDE + dx][(4 * four + input) * FOURS + output];
#pragma unroll
            for (int r = 0; r < RUN; r++) {
                const float4 cell = cells[r + dy];
                const float inputs[] = {cell.x, cell.y, cell.z, cell.w};
                add_product(sums[r][output], inputs[input], weights);
            }
        }
    }
}

SG_INLINE void store(uint8_t *memory, const SgConvolveArgs *args, int block, int x, int y,
                     const float4 (&sums)[FOURS])
{
    const SgActivation activation = sg_activation_at(memory, args, x, y);
    auto activate = [&](float sum) {
        return sg_clamp(sum * activation.factor, activation.least, activation.most);
    };

#pragma unroll
    for (int k = 0; k < FOURS; k++) {
        float4 four = sums[k];

        if (args->biases)
            add_product(four, 1,
                        __ldg((const float4 *)(memory + args->biases) + block * FOURS + k));
        if (args->addend.channels)
            add_product(
                four, 1,
                __ldg((const float4 *)sg_tensor_at(memory, &args->addend, block, x, y) + k));
        ((float4 *)sg_tensor_at(memory, &args->output, block, x, y))[k] = {
            activate(four.x), activate(four.y), activate(four.z), activate(four.w)};
    }
}

template <int SIDE> SG_INLINE void run(uint8_t *memory, SgConvolveArgs args, SgRect domain)
{
    __shared__ Step<SIDE> step;
    const int is_up = SIDE == 1 && args.kind == SG_CONVOLUTION_UP, is_down = SIDE == 1 && !is_up;

    /* Blocks that read the same input are neighbours, and find it in the cache. */
    const int blocks = args.output.channels / SG_BLOCK, shares = blocks << 2 * is_up;
    const int block = blockIdx.x % blocks, up_tap = is_up ? blockIdx.x % shares / blocks : 0;
    const int left = domain.x + blockIdx.x / shares * SG_WARP, top = domain.y + blockIdx.y * HEIGHT;
    Sums sums = {};

    args.input.precision = args.output.precision = args.addend.precision = SG_PRECISION_FLOAT;
#pragma unroll 1
    for (int index = 0; index < args.input.channels / (4 * DEPTH) << 2 * is_down; index++) {
        const int channel = 4 * DEPTH * (index >> 2 * is_down), tap = is_down ? index % 4 : 0;

        __syncthreads();
        fetch_cells(memory, &args.input, channel, (left << is_down) + tap % 2 - SIDE / 2,
                    (top << is_down) + tap / 2 - SIDE / 2, 1 << is_down, step);
        fetch_weights(memory, &args, block, tap + up_tap, channel, step);
        __syncthreads();
        multiply(step, sums);
    }
#pragma unroll
    for (int r = 0; r < RUN; r++) {
        const int x = left + threadIdx.x, y = top + threadIdx.y * RUN + r;

        if (sg_rect_contains(domain, x, y))
            store(memory, &args, block, (x << is_up) + up_tap % 2, (y << is_up) + up_tap / 2,
                  sums[r]);
    }
}

} // namespace convolve::floats

SG_KERNEL(sg_convolve_floats_1, SG_BLOCK_THREADS, 3)
{
    convolve::floats::run<1>(memory, command.convolve, command.domain);
}

SG_KERNEL(sg_convolve_floats_3, SG_BLOCK_THREADS, 3)
{
    convolve::floats::run<3>(memory, command.convolve, command.domain);
}
