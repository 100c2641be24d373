/* From planes or pixels into a network, and from its result straight to pixels. */
#pragma once

#include "cuda/pixels.cuh"
#include "stages/tensor-math.h"

namespace enter
{

constexpr int WIDTH = SG_ELEMENT_BLOCK_WIDTH, HEIGHT = SG_ELEMENT_BLOCK_HEIGHT;
typedef float CellSums[SG_MAX_COLORS][HEIGHT + 2 * SG_GUIDE_MARGIN][WIDTH + 2 * SG_GUIDE_MARGIN];

/* The guides of neighbouring cells overlap, so the block adds up each cell only once. Each thread
 * takes its own, and some take one of the frame around the block. `read(x, y, colors)` gives a
 * pixel of the planes, or false if that needs `mend(x, y, colors)`. */
template <int CELL, typename Read, typename Mend>
SG_INLINE void run(uint8_t *memory, const SgEnterArgs *args, SgRect domain, CellSums &sums,
                   Read read, Mend mend)
{
    constexpr int MARGIN = SG_GUIDE_MARGIN / CELL, SIDE = 2 * MARGIN + 1, AREA = CELL * CELL;
    constexpr int COLUMNS = WIDTH + 2 * MARGIN, BARS = 2 * MARGIN * COLUMNS;
    constexpr int FRAME = BARS + 2 * MARGIN * HEIGHT;
    static_assert(SG_GUIDE_MARGIN % CELL == 0 && FRAME <= WIDTH * HEIGHT);
    const SgRect block = sg_block_rect(domain, WIDTH, HEIGHT), planes = args->noisy.rect;
    const int i = block.x + threadIdx.x, j = block.y + threadIdx.y;
    const int n = threadIdx.y * WIDTH + threadIdx.x;
    float values[SG_BLOCK] = {}, guide[SG_MAX_COLORS] = {};

    auto add_up = [&](int column, int row) {
        auto x = [&](int k) {
            return sg_mirror((block.x - MARGIN + column) * CELL + k % CELL, planes.x, planes.width);
        };
        auto y = [&](int k) {
            return sg_mirror((block.y - MARGIN + row) * CELL + k / CELL, planes.y, planes.height);
        };
        float colors[AREA][SG_MAX_COLORS];
        int is_usable[AREA];

#pragma unroll
        for (int k = 0; k < AREA; k++)
            is_usable[k] = read(x(k), y(k), colors[k]);
#pragma unroll
        for (int k = 0; k < AREA; k++) {
            if (!is_usable[k])
                mend(x(k), y(k), colors[k]);
        }
#pragma unroll
        for (int c = 0; c < SG_MAX_COLORS; c++) {
            float sum = 0;
#pragma unroll
            for (int k = 0; k < AREA; k++)
                sum += values[c * AREA + k] = colors[k][c];
            sums[c][row][column] = sum;
        }
    };
    auto skip_inside = [](int at, int inside) { return at < MARGIN ? at : at + inside; };

    if (n < FRAME)
        add_up(n < BARS ? n % COLUMNS : skip_inside((n - BARS) % (2 * MARGIN), WIDTH),
               n < BARS ? skip_inside(n / COLUMNS, HEIGHT) : MARGIN + (n - BARS) / (2 * MARGIN));
    add_up(MARGIN + threadIdx.x, MARGIN + threadIdx.y);
    __syncthreads();
    if (!sg_rect_contains(domain, i, j))
        return;
#pragma unroll
    for (int c = 0; c < SG_MAX_COLORS; c++) {
#pragma unroll
        for (int y = 0; y < SIDE; y++) {
            float row = 0;
#pragma unroll
            for (int x = 0; x < SIDE; x++)
                row += sums[c][threadIdx.y + y][threadIdx.x + x];
            guide[c] += row;
        }
        guide[c] = sg_product(guide[c], sg_enter_gain(args) * (1.0F / (SIDE * SIDE * AREA)));
    }
    sg_enter_guided_cell(memory, args, i, j, CELL, values, guide);
}

template <typename... Readers>
SG_INLINE void run_any(uint8_t *memory, const SgCommand &command, CellSums &sums,
                       Readers... readers)
{
    if (command.enter.cell == 1)
        run<1>(memory, &command.enter, command.domain, sums, readers...);
    else
        run<2>(memory, &command.enter, command.domain, sums, readers...);
}

/* A call, since it is rare and long. */
__device__ __noinline__ float3 fill_missing(uint8_t *memory, const SgPixels *input, int x, int y)
{
    float colors[SG_MAX_COLORS];

    sg_fill_missing(memory, input, x, y, colors);
    return {colors[0], colors[1], colors[2]};
}

} // namespace enter

SG_KERNEL(sg_enter, SG_ELEMENT_BLOCK_WIDTH *SG_ELEMENT_BLOCK_HEIGHT)
{
    __shared__ enter::CellSums sums;
    const SgPlanes *noisy = &command.enter.noisy;

    auto read = [&](int x, int y, float *colors) {
#pragma unroll
        for (int c = 0; c < SG_MAX_COLORS; c++)
            colors[c] = c < noisy->channels ? sg_get(memory, noisy, c, x, y) : 0;
        return true;
    };
    enter::run_any(memory, command, sums, read, [](int, int, float *) {});
}

/* Unpacking and then entering, which gives the same bits and writes no planes. */
SG_EAGER_KERNEL(sg_enter_from_pixels, 2, SG_ELEMENT_BLOCK_WIDTH *SG_ELEMENT_BLOCK_HEIGHT)
{
    __shared__ enter::CellSums sums;
    const SgPixels *input = &commands.at[0].unpack.input;

    auto mend = [&](int x, int y, float *colors) {
        const float3 mean = enter::fill_missing(memory, input, x, y);
        colors[0] = mean.x, colors[1] = mean.y, colors[2] = mean.z;
    };
    sg_await_earlier_kernel();
    sg_with_format(input->format, [&](SgFormat format) {
        auto read = [&](int x, int y, float *colors) {
            return sg_load_opponent(sg_pixel_as(memory, *input, format, x, y), format, colors);
        };
        enter::run_any(memory, commands.at[1], sums, read, mend);
    });
}

/* Leaving and then packing without grain, which gives the same bits and touches no planes. */
SG_EAGER_KERNEL(sg_leave_to_pixels, 2, SG_ELEMENT_BLOCK_WIDTH *SG_ELEMENT_BLOCK_HEIGHT)
{
    const SgPackArgs *pack = &commands.at[1].pack;
    const SgRect domain = commands.at[1].domain;
    const SgRect block = sg_block_rect(domain, SG_ELEMENT_BLOCK_WIDTH, SG_ELEMENT_BLOCK_HEIGHT);
    const int x = block.x + threadIdx.x, y = block.y + threadIdx.y;

    sg_await_earlier_kernel();
    if (!sg_rect_contains(domain, x, y))
        return;
    sg_with_format(pack->input.format, [&](SgFormat format) {
        SgLeaveArgs leave = commands.at[0].leave;
        const uint8_t *from = sg_pixel_as(memory, pack->input, format, x, y);
        float noisy[SG_MAX_COLORS];

        sg_load_opponent(from, format, noisy);
        SgChange change = {{noisy[0], noisy[1], noisy[2]}};
        leave.output.channels = format.colors;
        leave.change.precision = SG_PRECISION_HALF;
        sg_leave_results(memory, &leave, x, y, change.opponent);
#pragma unroll
        for (int c = 0; c < SG_MAX_COLORS; c++)
            change.opponent[c] -= noisy[c];
        sg_apply_change(from, sg_pixel_as(memory, pack->output, format, x, y), format, change, 0);
    });
}
