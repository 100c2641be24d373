#version 460
#extension GL_GOOGLE_include_directive : require
/* Convolutions in single precision, for any card. A thread sums one block of output channels for a
 * run of cells down a column, so that it uses each weight that it reads four times. */
#include "convolve.glsl"

const int WIDTH = SG_VK_CONVOLVE_WIDTH, HEIGHT = SG_VK_CONVOLVE_HEIGHT, RUN = SG_VK_CONVOLVE_RUN;
const int STRIDE = WIDTH + SIDE - 1, PLANE = STRIDE * (HEIGHT + SIDE - 1);
/* In vectors of four channels. A whole block of inputs would not fit the shared memory. */
const int PIECES = SG_BLOCK / 4, HELD = PIECES / 2, TAP_VECTORS = 4 * HELD * PIECES;

shared vec4 cells[HELD * PLANE], weights[SIDE * SIDE * TAP_VECTORS];
vec4 sums[RUN][PIECES];

void fetch(int thread, int turn)
{
    const int part = turn >> 2 * is_down, block = part >> 1, first = (part & 1) * HELD;

    for (int n = thread; n < HELD * PLANE; n += THREADS) {
        const int cell = n / HELD, piece = n % HELD;
        cells[piece * PLANE + cell] =
            uintBitsToFloat(read_cell(block, turn, cell % STRIDE, cell / STRIDE, first + piece));
    }
    for (int n = thread; n < SIDE * SIDE * TAP_VECTORS; n += THREADS)
        weights[n] = constant_vec4(find_square(first_block, block, turn, n / TAP_VECTORS) +
                                   16 * (4 * first * PIECES + n % TAP_VECTORS));
}

/* Four input channels in one column of taps. */
void multiply(int first_cell, int first_weight)
{
    vec4 inputs[RUN + SIDE - 1];

    [[unroll]] for (int r = 0; r < RUN + SIDE - 1; r++)
        inputs[r] = cells[first_cell + r * STRIDE];
    [[unroll]] for (int dy = 0; dy < SIDE; dy++) {
        [[unroll]] for (int n = 0; n < 4 * PIECES; n++) {
            const vec4 factors = weights[first_weight + dy * SIDE * TAP_VECTORS + n];
            [[unroll]] for (int r = 0; r < RUN; r++)
                sums[r][n % PIECES] =
                    fma(vec4(inputs[r + dy][n / PIECES]), factors, sums[r][n % PIECES]);
        }
    }
}

void store(ivec2 cell, vec4 values[PIECES])
{
    const SgActivation activation = sg_activation_at(args, cell.x, cell.y);
    const uint addend = sg_tensor_at(args.addend, first_block, cell.x, cell.y);
    const uint to = sg_tensor_at(args.output_, first_block, cell.x, cell.y);

    [[unroll]] for (int k = 0; k < PIECES; k++) {
        const vec4 added = args.addend.channels != 0 ? constant_vec4(addend + 16 * k) : vec4(0);
        const vec4 result = activate(values[k], added, first_block * SG_BLOCK + 4 * k, activation);
        store_uvec4(to + 16 * k, floatBitsToUint(result));
    }
}

void main()
{
    const int thread = int(gl_LocalInvocationIndex);
    const int column = thread % WIDTH, row = thread / WIDTH * RUN;
    const SgRect domain = get_domain(), anchored = sg_vk_anchor(domain, RUN);

    find_tile(anchored, WIDTH, HEIGHT, 1, SG_PRECISION_FLOAT);
    [[unroll]] for (int n = 0; n < RUN * PIECES; n++)
        sums[n / PIECES][n % PIECES] = vec4(0);

    const int products = contains(anchored, left + column, top + row) ? HELD * SIDE : 0;
    for (int turn = 0; turn < args.input_.channels / (4 * HELD) << 2 * is_down; turn++) {
        barrier();
        fetch(thread, turn);
        barrier();
        [[dont_unroll]] for (int n = 0; n < products; n++)
            multiply(n / SIDE * PLANE + row * STRIDE + column + n % SIDE,
                     n % SIDE * TAP_VECTORS + n / SIDE * 4 * PIECES);
    }
    [[unroll]] for (int r = 0; r < RUN; r++) {
        if (contains(domain, left + column, top + row + r))
            store(output_cell(left + column, top + row + r), sums[r]);
    }
}
