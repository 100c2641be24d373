#version 460
#extension GL_GOOGLE_include_directive : require
/* Convolutions in half precision with single-precision sums, on cooperative matrices of M cells, K
 * inputs and N outputs. A work group reads the next slice's cells and weights into registers while
 * it multiplies. Each subgroup computes RUN rows of OWN matrices.
 *
 * The indices of `sums` must be plain arithmetic on unrolled counters. With min() in one, NVIDIA's
 * compiler kept them in memory, which took eight times as long. */
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#include "convolve.glsl"

/* RoundingModeRTE for 16 bits, or a card may cut bits off. */
spirv_execution_mode(capabilities = [4467], 4462, 16);

layout(constant_id = 2) const int BLOCKS = 1;
layout(constant_id = 3) const int M = 16;
layout(constant_id = 4) const int N = 16;
layout(constant_id = 5) const int K = 16;
layout(constant_id = 6) const int LANES = 1;
layout(constant_id = 7) const int RUN = 1;
layout(constant_id = 8) const int OWN = 1;
layout(constant_id = 9) const int UNROLLS = 0;

#define Cells coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
#define Weights coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
#define Results coopmat<float16_t, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>

const int SUBGROUPS = THREADS / LANES, ACROSS = BLOCKS * SG_BLOCK / (OWN * N);
const int HEIGHT = SUBGROUPS / ACROSS * RUN, COLUMNS = M + SIDE - 1, ROWS = HEIGHT + SIDE - 1;
const int TAPS = SIDE * SIDE, STEPS = SIDE * SG_BLOCK / K;

/* Shared memory holds pieces of 16 bytes: the cells by column, and the weights by output channel.
 * The rows of every matrix then lie an odd number of pieces apart, and so in different banks. */
const int CELL_STRIDE = 2 * ROWS + 1, WEIGHT_STRIDE = 2 * TAPS + 1, RESULT_STRIDE = OWN * N / 8 | 1;
const int WEIGHTS = COLUMNS * CELL_STRIDE, OPERANDS = WEIGHTS + BLOCKS * SG_BLOCK * WEIGHT_STRIDE;
const int RESULTS = SUBGROUPS * M * RESULT_STRIDE;

/* A thread copies the same piece of several rows, and of several taps. */
const int ROW_PIECES = 2 * COLUMNS, TAP_PIECES = 2 * SG_BLOCK * BLOCKS;
const int ROWS_AT_ONCE = THREADS > ROW_PIECES ? THREADS / ROW_PIECES : 1;
const int TAPS_AT_ONCE = THREADS > TAP_PIECES ? THREADS / TAP_PIECES : 1;
const int OWN_ROWS = (ROWS + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE;
const int OWN_TAPS = (TAPS + TAPS_AT_ONCE - 1) / TAPS_AT_ONCE;

shared uvec4 pieces[OPERANDS > RESULTS ? OPERANDS : RESULTS];
shared float factors[HEIGHT * M];
uvec4 next_cells[OWN_ROWS], next_weights[OWN_TAPS];
Sums sums[RUN * OWN];
int first_row_copied, cell_piece, first_tap_copied, weight_piece;
int own_row, own_output;
ivec2 last_cell;

void fetch(int slice)
{
    const uint own_weights =
        (find_square(weight_piece >> 5, 0, 0) - find_square(0, 0, 0) >> 4) + (weight_piece & 31);

    [[unroll]] for (int k = 0; k < OWN_ROWS; k++) {
        const int row = first_row_copied + k * ROWS_AT_ONCE;
        next_cells[k] = read_cell(slice, cell_piece >> 1, row, cell_piece & 1, row < ROWS);
    }
    [[unroll]] for (int k = 0; k < OWN_TAPS; k++) {
        const int tap = min(first_tap_copied + k * TAPS_AT_ONCE, TAPS - 1);
        next_weights[k] = constant_vectors[(find_square(0, slice, tap) >> 4) + own_weights];
    }
}

void share(int slice)
{
    const int cells = (cell_piece >> 1) * CELL_STRIDE + (cell_piece & 1);
    const int taps = WEIGHTS + (weight_piece >> 1) * WEIGHT_STRIDE + (weight_piece & 1);
    const bool has_rows = gl_LocalInvocationIndex < ROWS_AT_ONCE * ROW_PIECES;
    const bool has_taps =
        THREADS % TAP_PIECES == 0 || gl_LocalInvocationIndex < TAPS_AT_ONCE * TAP_PIECES;

    [[unroll]] for (int k = 0; k < OWN_ROWS; k++) {
        const int row = first_row_copied + k * ROWS_AT_ONCE;
        const bool is_inside = has_cell(slice, cell_piece >> 1, row);
        if (has_rows && ((k + 1) * ROWS_AT_ONCE <= ROWS || row < ROWS))
            pieces[cells + 2 * row] = is_inside ? next_cells[k] : uvec4(0);
    }
    [[unroll]] for (int k = 0; k < OWN_TAPS; k++) {
        const int tap = first_tap_copied + k * TAPS_AT_ONCE;
        if (has_taps && tap < TAPS)
            pieces[taps + 2 * tap] = next_weights[k];
    }
}

/* One column of taps. Each row of cells serves the taps above one another. */
void multiply(int step)
{
    const int piece = step % (SG_BLOCK / K), dx = step / (SG_BLOCK / K);
    Weights weights[SIDE * OWN];

    [[unroll]] for (int n = 0; n < SIDE * OWN; n++) {
        const int channel = own_output + n % OWN * N, tap = n / OWN * SIDE + dx;
        coopMatLoad(weights[n], pieces, WEIGHTS + channel * WEIGHT_STRIDE + 2 * tap + piece,
                    WEIGHT_STRIDE, gl_CooperativeMatrixLayoutColumnMajor);
    }
    [[unroll]] for (int r = 0; r < RUN + SIDE - 1; r++) {
        Cells cells;

        coopMatLoad(cells, pieces, dx * CELL_STRIDE + 2 * (own_row + r) + piece, CELL_STRIDE,
                    gl_CooperativeMatrixLayoutRowMajor);
        [[unroll]] for (int n = 0; n < SIDE * OWN; n++) {
            const int row = r - n / OWN, index = row * OWN + n % OWN;
            if (row >= 0 && row < RUN)
                sums[index] = coopMatMulAdd(cells, weights[n], sums[index]);
        }
    }
}

/* For the channels of this subgroup's nth matrix, and the cell that this place gives. */
uint find_outputs(SgTensor tensor, ivec2 place, int n)
{
    const ivec2 cell = output_cell(place);
    const int channel = own_output + n * N;

    return sg_tensor_at(tensor, first_block + (channel >> 4), cell.x, cell.y) + 2 * (channel & 8);
}

/* The sums start as the biases and the addend. A matrix may stick out to the right of that, and so
 * into SG_VK_SLACK_BYTES. */
void start_sums()
{
    [[unroll]] for (int n = 0; n < OWN; n++) {
        const int channel = first_block * SG_BLOCK + own_output + n * N;
        Sums biases = Sums(0.0);

        if (args.biases != 0)
            coopMatLoad(biases, constant_vectors, (args.biases >> 4) + (channel >> 2), 0,
                        gl_CooperativeMatrixLayoutRowMajor);
        [[unroll]] for (int r = 0; r < RUN; r++)
            sums[r * OWN + n] = biases;
    }
    if (args.addend.channels == 0)
        return;
    [[unroll]] for (int n = 0; n < RUN * OWN; n++) {
        const ivec2 place = ivec2(left, min(top + own_row + n / OWN, last_cell.y));
        Results addend;

        coopMatLoad(addend, constant_vectors, find_outputs(args.addend, place, n % OWN) >> 4,
                    2 << is_up, gl_CooperativeMatrixLayoutRowMajor);
        sums[n] = sums[n] + Sums(addend);
    }
}

void find_factors()
{
    [[unroll]] for (int first = 0; first < HEIGHT * M; first += THREADS) {
        const uint n = first + gl_LocalInvocationIndex;
        const ivec2 cell = output_cell(min(ivec2(left, top) + ivec2(n % M, n / M), last_cell));
        const float factor = sg_activation_at(args, cell.x, cell.y).factor;

        if (n < HEIGHT * M)
            factors[n] = factor;
    }
}

void apply_factors()
{
    [[unroll]] for (int r = 0; r < RUN; r++) {
        Sums row;

        coopMatLoad(row, factors, (own_row + r) * M, 0, gl_CooperativeMatrixLayoutColumnMajor);
        [[unroll]] for (int n = 0; n < OWN; n++)
            sums[r * OWN + n] = sums[r * OWN + n] * row;
    }
}

void wait_for_subgroup()
{
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared,
                   gl_SemanticsAcquireRelease);
}

/* One piece of each matrix in a row, from `start` in shared memory. */
void store_pieces(int start, int y, uint piece, f16vec2 least, f16vec2 most)
{
    const int column = int(piece / (N / 8)), part = int(piece % (N / 8));
    const ivec2 place = ivec2(left + column, y);
    uvec4 results[OWN];

    if (column >= M || any(greaterThan(place, last_cell)))
        return;
    [[unroll]] for (int n = 0; n < OWN; n++)
        results[n] = pieces[start + column * RESULT_STRIDE + n * (N / 8) + part];
    [[unroll]] for (int n = 0; n < OWN; n++) {
        [[unroll]] for (int k = 0; k < 4; k++)
            results[n][k] = packFloat2x16(clamp(unpackFloat2x16(results[n][k]), least, most));
        store_uvec4(find_outputs(args.output_, place, n) + 16 * part, results[n]);
    }
}

/* The results pass through shared memory, since a matrix does not tell which thread has which. */
void store()
{
    const ivec2 corner = output_cell(ivec2(left, top));
    const SgActivation activation = sg_activation_at(args, corner.x, corner.y);
    const f16vec2 least = f16vec2(max(activation.least, -SG_MAX_HALF));
    const f16vec2 most = f16vec2(min(activation.most, SG_MAX_HALF));
    const int start = int(gl_SubgroupID) * M * RESULT_STRIDE;

    [[unroll]] for (int r = 0; r < RUN; r++) {
        [[unroll]] for (int n = 0; n < OWN; n++)
            coopMatStore(Results(sums[r * OWN + n]), pieces, start + n * (N / 8), RESULT_STRIDE,
                         gl_CooperativeMatrixLayoutRowMajor);
        wait_for_subgroup();
        [[unroll]] for (int first = 0; first < M * N / 8; first += LANES)
            store_pieces(start, top + own_row + r, first + gl_SubgroupInvocationID, least, most);
        wait_for_subgroup();
    }
}

void main()
{
    const uint thread = gl_LocalInvocationIndex;
    int slice = 0;

    own_output = int(gl_SubgroupID % ACROSS) * OWN * N;
    own_row = int(gl_SubgroupID / ACROSS) * RUN;
    first_row_copied = int(thread / ROW_PIECES);
    cell_piece = int(thread % ROW_PIECES);
    first_tap_copied = TAPS_AT_ONCE == 1 ? 0 : int(thread / TAP_PIECES);
    weight_piece = int(thread % TAP_PIECES);
    last_cell = ivec2(sg_rect_right(get_domain()), sg_rect_bottom(get_domain())) - 1;
    find_tile(get_domain(), M, HEIGHT, BLOCKS, SG_PRECISION_HALF);
    fetch(0);
    start_sums();
    if (args.level_map.channels != 0)
        find_factors();
    [[dont_unroll]] do {
        share(slice++);
        barrier();
        if (slice < count_slices())
            fetch(slice);
        if (UNROLLS != 0) {
            [[unroll]] for (int step = 0; step < STEPS; step++)
                multiply(step);
        } else {
            [[dont_unroll]] for (int step = 0; step < STEPS; step++)
                multiply(step);
        }
        barrier();
    } while (slice < count_slices());
    if (args.level_map.channels != 0)
        apply_factors();
    store();
}
