/* What both convolutions share. A work group computes a tile of cells and some blocks of output
 * channels. It goes through the input in slices: a slice is a block of channels, and going down
 * also one tap. Going up takes a work group for each tap. */
#include "common.glsl"

layout(constant_id = 1) const int SIDE = 3; /* or 1 for resampling */

SgConvolveArgs args;
int is_up, is_down;
int left, top, first_block, up_tap;

/* Work groups that read the same input are neighbours, and find it in the cache. */
void find_tile(SgRect domain, int width, int height, int blocks, int tensor_precision)
{
    args = get_convolve();
    args.input_.precision_ = args.output_.precision_ = args.addend.precision_ = tensor_precision;
    is_up = int(SIDE == 1 && args.kind == SG_CONVOLUTION_UP);
    is_down = int(SIDE == 1 && args.kind == SG_CONVOLUTION_DOWN);

    const uint groups = uint(args.output_.channels) / (blocks * SG_BLOCK);
    const uint index = gl_WorkGroupID.x, tile = index / groups;
    const int rows = sg_divide_up(domain.height, height);

    left = domain.x + int(tile >> 2 * is_up) * width;
    top = domain.y + (args.goes_upward != 0 ? rows - 1 - group_row() : group_row()) * height;
    first_block = int(index - tile * groups) * blocks;
    up_tap = is_up * int(tile & 3);
}

int count_slices()
{
    return args.input_.channels / SG_BLOCK << 2 * is_down;
}

/* Of the input, for that place in the tile and its margin. */
ivec2 input_cell(int slice, int column, int row)
{
    const int tap = is_down * (slice & 3);
    return (ivec2(left + column, top + row) << is_down) + ivec2(tap & 1, tap >> 1) - SIDE / 2;
}

bool has_cell(int slice, int column, int row)
{
    const ivec2 cell = input_cell(slice, column, row);
    return contains(args.input_.rect, cell.x, cell.y);
}

/* 16 bytes of that cell, or anything if there is none. It has no branch, at whose end a compiler
 * might wait for the memory. */
uvec4 read_cell(int slice, int column, int row, int piece, bool is_wanted)
{
    const ivec2 cell = input_cell(slice, column, row);
    /* Apart, so that a compiler sees what is the same in every slice. */
    const uint block = sg_tensor_at(args.input_, slice >> 2 * is_down, 0, 0) -
                       sg_tensor_at(args.input_, 0, 0, 0);
    const uint first = sg_tensor_at(args.input_, 0, cell.x, cell.y) + 16 * piece;
    const bool is_inside = has_cell(slice, column, row);

    return constant_uvec4(block + (is_wanted && is_inside ? first : args.input_.offset));
}

/* The address of a square of weights, for one of the work group's blocks. `tap` counts only in a 3
 * by 3 convolution. */
uint find_square(int block, int slice, int tap)
{
    const int own_tap = SIDE == 3 ? tap : is_down != 0 ? slice & 3 : up_tap;
    const uint first = sg_weight_square(SIDE == 3 ? 9 : 4, args.input_.channels,
                                        first_block + block, own_tap, slice >> 2 * is_down);
    return args.weights + first * sg_precision_bytes(args.input_.precision_);
}

/* Where the sums of that cell of the domain go. */
ivec2 output_cell(ivec2 cell)
{
    return (cell << is_up) + ivec2(up_tap & 1, up_tap >> 1);
}
