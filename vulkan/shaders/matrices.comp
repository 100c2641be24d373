#version 460
#extension GL_GOOGLE_include_directive : require
/* Convolutions in half precision with single-precision sums, on cooperative matrices of M cells, K
 * inputs and N outputs. A work group steps through the input a block at a time, and reads the next
 * block's cells and weights into registers while it multiplies. */
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#include "convolve.glsl"

layout(constant_id = 2) const int BLOCKS = 1;
layout(constant_id = 3) const int M = 16;
layout(constant_id = 4) const int N = 16;
layout(constant_id = 5) const int K = 16;

#define Cells coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
#define Weights coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>

const int WIDTH = SG_VK_MATRIX_WIDTH, HEIGHT = SG_VK_MATRIX_HEIGHT, RUN = SG_VK_MATRIX_RUN;
const int COLUMNS = WIDTH + SIDE - 1, ROWS = HEIGHT + SIDE - 1, SQUARES = SIDE * SIDE * BLOCKS;

/* Shared memory holds pieces of 16 bytes: the cells by column, and the weights by output channel.
 * The rows of every matrix then lie an odd number of pieces apart, and so in different banks. */
const int CELL_STRIDE = 2 * ROWS + 1, WEIGHT_STRIDE = 2 * SQUARES + 1, SUM_STRIDE = 5;
const int WEIGHTS = COLUMNS * CELL_STRIDE, OPERANDS = WEIGHTS + SG_BLOCK * WEIGHT_STRIDE;
const int RESULTS = WIDTH * HEIGHT * SUM_STRIDE;
const int CELL_PIECES = 2 * COLUMNS * ROWS, WEIGHT_PIECES = 2 * SG_BLOCK * SQUARES;
const int OWN_CELLS = (CELL_PIECES + THREADS - 1) / THREADS;
const int OWN_WEIGHTS = (WEIGHT_PIECES + THREADS - 1) / THREADS;

shared uvec4 pieces[OPERANDS > RESULTS ? OPERANDS : RESULTS];
uvec4 next_cells[OWN_CELLS], next_weights[OWN_WEIGHTS];
Sums sums[RUN * BLOCKS];
int thread, own_row, own_column, own_output;

/* A thread that has no piece left repeats the last. */
void fetch(int turn)
{
    const int block = turn >> 2 * is_down;

    [[unroll]] for (int k = 0; k < OWN_CELLS; k++) {
        const int n = min(k * THREADS + thread, CELL_PIECES - 1), cell = n >> 1;
        next_cells[k] = read_cell(block, turn, cell % COLUMNS, cell / COLUMNS, n & 1);
    }
    [[unroll]] for (int k = 0; k < OWN_WEIGHTS; k++) {
        const int n = min(k * THREADS + thread, WEIGHT_PIECES - 1), square = n / (2 * SG_BLOCK);
        const uint from = find_square(first_block + square % BLOCKS, block, turn, square / BLOCKS);
        next_weights[k] = constant_uvec4(from + 16 * (n % (2 * SG_BLOCK)));
    }
}

void share()
{
    [[unroll]] for (int k = 0; k < OWN_CELLS; k++) {
        const int n = k * THREADS + thread, cell = n >> 1;
        if (n < CELL_PIECES)
            pieces[cell % COLUMNS * CELL_STRIDE + cell / COLUMNS * 2 + (n & 1)] = next_cells[k];
    }
    [[unroll]] for (int k = 0; k < OWN_WEIGHTS; k++) {
        const int n = k * THREADS + thread, square = n / (2 * SG_BLOCK);
        if (n < WEIGHT_PIECES)
            pieces[WEIGHTS + (n >> 1) % SG_BLOCK * WEIGHT_STRIDE + 2 * square + (n & 1)] =
                next_weights[k];
    }
}

/* One column of taps. Each row of cells serves the taps above one another. */
void multiply(int dx, int piece)
{
    Cells rows[RUN + SIDE - 1];

    [[unroll]] for (int r = 0; r < RUN + SIDE - 1; r++)
        coopMatLoad(rows[r], pieces, (own_column + dx) * CELL_STRIDE + 2 * (own_row + r) + piece,
                    CELL_STRIDE, gl_CooperativeMatrixLayoutRowMajor);
    [[unroll]] for (int n = 0; n < SIDE * BLOCKS; n++) {
        const int dy = n / BLOCKS, b = n % BLOCKS, square = (dy * SIDE + dx) * BLOCKS + b;
        Weights weights;

        coopMatLoad(weights, pieces, WEIGHTS + own_output * WEIGHT_STRIDE + 2 * square + piece,
                    WEIGHT_STRIDE, gl_CooperativeMatrixLayoutColumnMajor);
        [[unroll]] for (int r = 0; r < RUN; r++)
            sums[b * RUN + r] = coopMatMulAdd(rows[r + dy], weights, sums[b * RUN + r]);
    }
}

/* A compiler may not unroll the caller's loop, and an index that varies would take all sums out of
 * the registers. */
void share_sums(int block)
{
    [[unroll]] for (int n = 0; n < RUN * BLOCKS; n++) {
        const int first = ((own_row + n % RUN) * WIDTH + own_column) * SUM_STRIDE + own_output / 4;
        if (n / RUN == block)
            coopMatStore(sums[n], pieces, first, SUM_STRIDE, gl_CooperativeMatrixLayoutRowMajor);
    }
}

/* Four channels. They are rounded here, since a card's own conversion may cut bits off. */
uvec2 finish(uvec4 sum_bits, uvec2 addend, int channel, SgActivation activation)
{
    const vec4 added = vec4(unpackHalf2x16(addend.x), unpackHalf2x16(addend.y));
    const vec4 values = activate(uintBitsToFloat(sum_bits), added, channel, activation);
    const vec4 rounded = uintBitsToFloat((floatBitsToUint(values) + 0x1000u) & ~0x1fffu);

    return uvec2(packHalf2x16(rounded.xy), packHalf2x16(rounded.zw));
}

/* From the sums in shared memory. A thread takes half a cell at a time. */
void store(int block)
{
    for (int n = thread; n < 2 * WIDTH * HEIGHT; n += THREADS) {
        const int index = n >> 1, piece = n & 1, channel = block * SG_BLOCK + 8 * piece;
        const int x = left + index % WIDTH, y = top + index / WIDTH;
        if (!contains(get_domain(), x, y))
            continue;

        const ivec2 cell = output_cell(x, y);
        const int from = index * SUM_STRIDE + 2 * piece;
        SgActivation activation = sg_activation_at(args, cell.x, cell.y);
        uvec4 addend = uvec4(0);

        activation.least = max(activation.least, -SG_MAX_HALF);
        activation.most = min(activation.most, SG_MAX_HALF);
        if (args.addend.channels != 0)
            addend = constant_uvec4(sg_tensor_at(args.addend, block, cell.x, cell.y) + 16 * piece);
        store_uvec4(sg_tensor_at(args.output_, block, cell.x, cell.y) + 16 * piece,
                    uvec4(finish(pieces[from], addend.xy, channel, activation),
                          finish(pieces[from + 1], addend.zw, channel + 4, activation)));
    }
}

void main()
{
    const int subgroup = int(gl_SubgroupID), across = WIDTH / M, parts = SG_BLOCK / N;

    thread = int(gl_LocalInvocationIndex);
    own_output = subgroup % parts * N;
    own_column = subgroup / parts % across * M;
    own_row = subgroup / (parts * across) * RUN;
    find_tile(get_domain(), WIDTH, HEIGHT, BLOCKS, SG_PRECISION_HALF);
    [[unroll]] for (int n = 0; n < RUN * BLOCKS; n++)
        sums[n] = Sums(0.0);

    const int turns = args.input_.channels / SG_BLOCK << 2 * is_down;
    const bool has_cells = contains(get_domain(), left + own_column, top + own_row);
    fetch(0);
    for (int turn = 0; turn < turns; turn++) {
        share();
        barrier();
        if (turn + 1 < turns)
            fetch(turn + 1);
        [[dont_unroll]] for (int n = 0; n < (has_cells ? SIDE * SG_BLOCK / K : 0); n++)
            multiply(n % SIDE, n / SIDE);
        barrier();
    }
    for (int b = 0; b < BLOCKS; b++) {
        share_sums(b);
        barrier();
        store(first_block + b);
        barrier();
    }
}
