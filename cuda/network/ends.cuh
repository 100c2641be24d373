/* From planes into a network, and from its result straight to pixels. */
#pragma once

#include "cuda/pixels.cuh"
#include "stages/tensor-math.h"

namespace enter
{

constexpr int WIDTH = SG_ELEMENT_BLOCK_WIDTH, HEIGHT = SG_ELEMENT_BLOCK_HEIGHT;
typedef float CellSums[SG_MAX_COLORS][HEIGHT + 2 * SG_GUIDE_MARGIN][WIDTH + 2 * SG_GUIDE_MARGIN];

/* The guides of neighbouring cells overlap, so the block adds up each cell only once. */
template <int CELL>
SG_INLINE void run(uint8_t *memory, const SgEnterArgs *args, SgRect domain, CellSums &sums)
{
    constexpr int MARGIN = SG_GUIDE_MARGIN / CELL, SIDE = 2 * MARGIN + 1;
    constexpr int COLUMNS = WIDTH + 2 * MARGIN, CELLS = COLUMNS * (HEIGHT + 2 * MARGIN);
    static_assert(SG_GUIDE_MARGIN % CELL == 0);
    const SgRect block = sg_block_rect(domain, WIDTH, HEIGHT);
    const int i = block.x + threadIdx.x, j = block.y + threadIdx.y;
    float guide[SG_MAX_COLORS] = {};

#pragma unroll
    for (int first = 0; first < CELLS; first += WIDTH * HEIGHT) {
        const int n = first + threadIdx.y * WIDTH + threadIdx.x;
        const int column = n % COLUMNS, row = n / COLUMNS;

#pragma unroll
        for (int c = 0; c < SG_MAX_COLORS && n < CELLS; c++) {
            float sum = 0;
#pragma unroll
            for (int k = 0; k < CELL * CELL; k++)
                sum += sg_read(memory, &args->noisy, min(c, args->noisy.channels - 1),
                               (block.x - MARGIN + column) * CELL + k % CELL,
                               (block.y - MARGIN + row) * CELL + k / CELL);
            sums[c][row][column] = sum;
        }
    }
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
        guide[c] *= c < args->noisy.channels
                        ? sg_enter_gain(args) * (1.0F / (SIDE * SIDE * CELL * CELL))
                        : 0;
    }
    sg_enter_guided_cell(memory, args, i, j, CELL, guide);
}

} // namespace enter

SG_KERNEL(sg_enter, SG_ELEMENT_BLOCK_WIDTH *SG_ELEMENT_BLOCK_HEIGHT)
{
    __shared__ enter::CellSums sums;

    if (command.enter.cell == 1)
        enter::run<1>(memory, &command.enter, command.domain, sums);
    else
        enter::run<2>(memory, &command.enter, command.domain, sums);
}

/* Leaving and then packing without grain, which gives the same bits and writes no planes. */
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
        SgChange change = {};

        leave.output.channels = format.colors;
        leave.change.precision = SG_PRECISION_HALF;
        sg_leave_results(memory, &leave, x, y, change.opponent);
#pragma unroll
        for (int c = 0; c < SG_MAX_COLORS; c++) {
            if (c < format.colors)
                change.opponent[c] -= sg_get(memory, &leave.noisy, c, x, y);
        }
        sg_apply_change(sg_pixel_as(memory, pack->input, format, x, y),
                        sg_pixel_as(memory, pack->output, format, x, y), format, change, 0);
    });
}
