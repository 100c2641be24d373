/* What both convolutions share. A work group computes a tile of cells and some blocks of output
 * channels. Going down takes a step for each tap, and going up a work group. */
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

    const int groups = args.output_.channels / (blocks * SG_BLOCK), shares = groups << 2 * is_up;
    const int index = int(gl_WorkGroupID.x), rows = sg_divide_up(domain.height, height);

    left = domain.x + index / shares * width;
    top = domain.y + (args.goes_upward != 0 ? rows - 1 - group_row() : group_row()) * height;
    first_block = index % groups * blocks;
    up_tap = index % shares / groups;
}

int tap_of(int turn)
{
    return is_down != 0 ? turn & 3 : up_tap;
}

/* 16 bytes of the input's cell for that place in the tile and its margin. */
uvec4 read_cell(int block, int turn, int column, int row, int piece)
{
    const int tap = is_down * tap_of(turn);
    const int x = (left + column << is_down) + (tap & 1) - SIDE / 2;
    const int y = (top + row << is_down) + (tap >> 1) - SIDE / 2;

    if (!contains(args.input_.rect, x, y))
        return uvec4(0);
    return constant_uvec4(sg_tensor_at(args.input_, block, x, y) + 16 * piece);
}

/* The address of a square of weights. `tap` counts only in a 3 by 3 convolution. */
uint find_square(int output_block, int input_block, int turn, int tap)
{
    const uint first = sg_weight_square(SIDE == 3 ? 9 : 4, args.input_.channels, output_block,
                                        SIDE == 3 ? tap : tap_of(turn), input_block);
    return args.weights + first * sg_precision_bytes(args.input_.precision_);
}

/* Where the sums of that cell of the domain go. */
ivec2 output_cell(int x, int y)
{
    return (ivec2(x, y) << is_up) + ivec2(up_tap & 1, up_tap >> 1);
}

/* For four channels from `channel` on. */
vec4 activate(vec4 sums, vec4 addend, int channel, SgActivation activation)
{
    const vec4 biases = args.biases != 0 ? constant_vec4(args.biases + 4 * channel) : vec4(0);
    precise vec4 values = (sums + biases + addend) * activation.factor;

    return clamp(values, activation.least, activation.most);
}
