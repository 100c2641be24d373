#version 460
#extension GL_GOOGLE_include_directive : require
/* Convolutions in single precision, for any card. A thread sums half a block of outputs for a run
 * of cells down a column, so that it uses each weight that it reads four times. A work group reads
 * the next turn's cells and weights into registers while it multiplies. */
#include "convolve.glsl"

const int WIDTH = SG_VK_CONVOLVE_SIDE, HEIGHT = SG_VK_CONVOLVE_SIDE, RUN = SG_VK_CONVOLVE_RUN;
/* In vectors of four channels: a block, the outputs of a thread, and the inputs of a turn. */
const int PIECES = SG_BLOCK / 4, OWN = PIECES / 2, HELD = PIECES / 2;
const int TAP_VECTORS = 4 * HELD * PIECES;
const int STRIDE = WIDTH + SIDE - 1, PLANE = STRIDE * (HEIGHT + SIDE - 1);
const int WEIGHTS = SIDE * SIDE * TAP_VECTORS, OWN_WEIGHTS = (WEIGHTS + THREADS - 1) / THREADS;
const int OWN_CELLS = (HELD * PLANE + THREADS - 1) / THREADS;

shared vec4 cells[HELD * PLANE], weights[WEIGHTS];
uvec4 next_cells[OWN_CELLS], next_weights[OWN_WEIGHTS];
vec4 sums[RUN * OWN];
int first_piece;

/* A turn takes half a slice. */
void fetch(int turn)
{
    const int slice = turn >> 1, first = (turn & 1) * HELD;

    [[unroll]] for (int k = 0; k < OWN_CELLS; k++) {
        const uint n = k * THREADS + gl_LocalInvocationIndex, cell = n / HELD;
        next_cells[k] = read_cell(slice, int(cell % STRIDE), int(cell / STRIDE),
                                  first + int(n % HELD), cell < PLANE);
    }
    [[unroll]] for (int k = 0; k < OWN_WEIGHTS; k++) {
        const uint n = min(k * THREADS + gl_LocalInvocationIndex, WEIGHTS - 1);
        next_weights[k] = constant_uvec4(find_square(0, slice, int(n / TAP_VECTORS)) +
                                         16 * (first * 4 * PIECES + n % TAP_VECTORS));
    }
}

void share(int turn)
{
    [[unroll]] for (int k = 0; k < OWN_CELLS; k++) {
        const uint n = k * THREADS + gl_LocalInvocationIndex, cell = n / HELD;
        const bool is_inside = has_cell(turn >> 1, int(cell % STRIDE), int(cell / STRIDE));
        if (cell < PLANE)
            cells[n % HELD * PLANE + cell] = is_inside ? uintBitsToFloat(next_cells[k]) : vec4(0);
    }
    [[unroll]] for (int k = 0; k < OWN_WEIGHTS; k++) {
        const uint n = k * THREADS + gl_LocalInvocationIndex;
        if (n < WEIGHTS)
            weights[n] = uintBitsToFloat(next_weights[k]);
    }
}

/* Four input channels in one column of taps. */
void multiply(uint first_cell, uint first_weight)
{
    vec4 inputs[RUN + SIDE - 1];

    [[unroll]] for (int r = 0; r < RUN + SIDE - 1; r++)
        inputs[r] = cells[first_cell + r * STRIDE];
    [[unroll]] for (int dy = 0; dy < SIDE; dy++) {
        [[unroll]] for (int n = 0; n < 4 * OWN; n++) {
            const int channel = n / OWN, piece = n % OWN;
            const vec4 factors =
                weights[first_weight + dy * SIDE * TAP_VECTORS + channel * PIECES + piece];

            [[unroll]] for (int r = 0; r < RUN; r++)
                sums[r * OWN + piece] =
                    fma(vec4(inputs[r + dy][channel]), factors, sums[r * OWN + piece]);
        }
    }
}

void store(ivec2 cell, int first_sum)
{
    const SgActivation activation = sg_activation_at(args, cell.x, cell.y);
    const uint addend = sg_tensor_at(args.addend, first_block, cell.x, cell.y) + 16 * first_piece;
    const uint to = sg_tensor_at(args.output_, first_block, cell.x, cell.y) + 16 * first_piece;
    vec4 added[OWN];

    [[unroll]] for (int k = 0; k < OWN; k++)
        added[k] = args.addend.channels != 0 ? constant_vec4(addend + 16 * k) : vec4(0);
    [[unroll]] for (int k = 0; k < OWN; k++) {
        precise vec4 result = (sums[first_sum + k] + added[k]) * activation.factor;
        store_uvec4(to + 16 * k, floatBitsToUint(clamp(result, activation.least, activation.most)));
    }
}

void main()
{
    const uint line = gl_LocalInvocationIndex / WIDTH;
    const int column = int(gl_LocalInvocationIndex % WIDTH), row = int(line % (HEIGHT / RUN)) * RUN;
    const SgRect domain = get_domain(), anchored = sg_vk_anchor(domain, RUN);
    int turn = 0;

    find_tile(anchored, WIDTH, HEIGHT, 1, SG_PRECISION_FLOAT);
    first_piece = int(line / (HEIGHT / RUN)) * OWN;
    [[unroll]] for (int k = 0; k < OWN; k++) {
        const uint at = args.biases + 16 * (first_block * PIECES + first_piece + k);
        const vec4 biases = args.biases != 0 ? constant_vec4(at) : vec4(0);

        [[unroll]] for (int r = 0; r < RUN; r++)
            sums[r * OWN + k] = biases;
    }
    fetch(0);
    [[dont_unroll]] do {
        barrier();
        share(turn++);
        barrier();
        if (turn < 2 * count_slices())
            fetch(turn);
        [[dont_unroll]] for (uint n = 0; n < HELD * SIDE; n++)
            multiply(n % HELD * PLANE + row * STRIDE + column + n / HELD,
                     n / HELD * TAP_VECTORS + n % HELD * 4 * PIECES + first_piece);
    } while (turn < 2 * count_slices());
    [[unroll]] for (int r = 0; r < RUN; r++) {
        if (contains(domain, left + column, top + row + r))
            store(output_cell(ivec2(left + column, top + row + r)), r * OWN);
    }
}
