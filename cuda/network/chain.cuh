/* Two or three 3x3 convolutions in one launch on sm_90, with no tensor between them in the card's
 * memory. A block goes down a strip of cells. Each layer has a team of four warps, its weights, and
 * a ring of its input's last rows.
 *
 * In a step, a team multiplies one row by all three rows of taps at once, which begins one row of
 * the result and finishes another. The teams take the tensor cores in turns, so that one multiplies
 * while the others store. Handing on the turn is also all that orders their use of the rings. */
#pragma once

#include "cuda/network/warp-groups.cuh"

namespace convolve::chain
{

constexpr int RING = SG_CHAIN_RING_ROWS;
constexpr int LAG = 3; /* turns from a layer's first step to the next layer's */

typedef uint4 Line[2 * SG_CHAIN_LINE_CELLS]; /* one block of a row's channels */
static_assert(sizeof(Line) % 256 == 0, "the swizzle follows the address");

/* Shared memory, for the blocks of channels in the input and in each result. */
template <int INPUTS, int... OTHERS> struct Layers {
};

template <int INPUTS, int OUTPUTS, int... OTHERS> struct Layers<INPUTS, OUTPUTS, OTHERS...> {
    Line ring[RING][INPUTS];
    Square weights[INPUTS][3][3 * OUTPUTS]; /* by dx, dy from the bottom, then output block */
    Layers<OUTPUTS, OTHERS...> next;
};

/* A team's barrier is for itself and the team before it. */
template <int INDEX> SG_INLINE void await_turn()
{
    asm volatile("bar.sync %0, %1;" ::"n"(1 + INDEX), "n"(2 * SG_BLOCK_THREADS) : "memory");
}

template <int INDEX> SG_INLINE void give_turn()
{
    asm volatile("bar.arrive %0, %1;" ::"n"(1 + INDEX), "n"(2 * SG_BLOCK_THREADS) : "memory");
}

/* Hides where a value comes from, or the compiler would work it out again in every step. */
SG_INLINE int keep(int value)
{
    asm volatile("" : "+r"(value));
    return value;
}

/* One thread's piece of each row of the chain's input. */
struct Piece {
    const uint4 *top; /* in the tensor's first row */
    int place;        /* in a row of the ring */
    bool is_inside;

    __device__ __forceinline__ Piece(uint8_t *memory, const SgTensor *input, int block, int left,
                                     int column)
    {
        const int x = left + column, half = threadIdx.x % 2;

        is_inside = (unsigned)(x - input->rect.x) < (unsigned)input->rect.width;
        top = (const uint4 *)sg_tensor_at(memory, input, block, is_inside ? x : input->rect.x,
                                          input->rect.y) +
              half;
        place = keep(block * (int)(sizeof(Line) / sizeof(uint4)) + piece(column, half));
    }
};

/* The first team's copies. A product reads two cells more than it gives. */
template <int BLOCKS> struct Feed {
    const SgRect rect;
    const int thread;
    const Piece usual, last;

    __device__ __forceinline__ Feed(uint8_t *memory, const SgTensor *input, int left)
        : rect(input->rect), thread(threadIdx.y * SG_WARP + threadIdx.x),
          usual(memory, input, 0, left, thread / 2),
          last(memory, input, thread / 4, left, SG_CHAIN_WIDTH + thread / 2 % 2)
    {
    }

    __device__ __forceinline__ void fetch(int y, Line (&lines)[BLOCKS]) const
    {
        const bool is_inside = (unsigned)(y - rect.y) < (unsigned)rect.height;
        const int start = is_inside ? 2 * (y - rect.y) * rect.width : 0;

#pragma unroll
        for (int b = 0; b < BLOCKS; b++)
            sg_copy_async(&lines[b][usual.place],
                          usual.top + (start + 2 * b * rect.height * rect.width),
                          is_inside && usual.is_inside);
        if (thread < 4 * BLOCKS)
            sg_copy_async((uint4 *)lines + last.place, last.top + start,
                          is_inside && last.is_inside);
    }
};

/* Where a lane's four channels of a cell lie in a line. */
SG_INLINE int place_of_four(int column)
{
    return keep(2 * piece(column, threadIdx.x / 2 % 2) + threadIdx.x % 2);
}

SG_INLINE uint2 &four_at(Line &line, int place, int half)
{
    return ((uint2 *)line)[place + half * 8 * 4];
}

template <int INPUTS, int OUTPUTS>
SG_INLINE void fetch_weights(uint8_t *memory, const SgConvolveArgs *args,
                             Square (&weights)[INPUTS][3][3 * OUTPUTS])
{
#pragma unroll 1
    for (int k = threadIdx.y % SG_BLOCK_WARPS; k < INPUTS * OUTPUTS; k += SG_BLOCK_WARPS) {
#pragma unroll
        for (int tap = 0; tap < 9; tap++)
            fetch_square(memory, args, k % OUTPUTS, tap, k / OUTPUTS,
                         weights[k / OUTPUTS][tap % 3][(2 - tap / 3) * OUTPUTS + k % OUTPUTS]);
    }
}

template <int INPUTS, int SUMS>
SG_INLINE void start_products(const Line (&row)[INPUTS], const Square (&weights)[INPUTS][3][SUMS],
                              BlockSums (&sums)[SUMS])
{
    const uint64_t cells = group::describe(row), squares = group::describe(weights);

    group::begin_products();
#pragma unroll
    for (int k = 0; k < INPUTS * 3; k++)
        group::multiply_add(sums, cells + k / 3 * sizeof(Line) / sizeof(uint4) + k % 3 * 2,
                            squares + k * sizeof weights[0][0] / sizeof(uint4));
    group::end_products();
}

/* `earlier` is the ring of the layer before, which holds the addend. Its rows and columns start two
 * before those of this layer's result. */
template <int INDEX, int INPUTS, int OUTPUTS, int... OTHERS>
SG_INLINE void run_layer(uint8_t *memory, const SgCommand &command, SgRect strip,
                         Layers<INPUTS, OUTPUTS, OTHERS...> &layer, Line (*earlier)[OUTPUTS])
{
    constexpr int LATER = sizeof...(OTHERS), NEXT = LATER ? INDEX + 1 : 0;
    SgConvolveArgs args = in_half_precision(command.convolve);
    const SgRect own = sg_rect_grow(strip, LATER);
    const SgRect wanted = sg_rect_intersect(own, command.domain);
    const int steps = own.height + 2;
    const int column = threadIdx.y % SG_BLOCK_WARPS * 16 + threadIdx.x / 4, x = own.x + column;
    const int place = place_of_four(column), addend_place = place_of_four(column + 2);
    const bool has_x[] = {sg_rect_contains(wanted, x, wanted.y) != 0,
                          sg_rect_contains(wanted, x + 8, wanted.y) != 0};
    auto has_row = [&](int y) { return (unsigned)(y - wanted.y) < (unsigned)wanted.height; };
    const Feed<INPUTS> feed(memory, &args.input, own.x - 1);
    BlockSums sums[3 * OUTPUTS] = {}; /* three rows, from the one that is finished next */
    float4 biases[OUTPUTS];
    float next_units[2] = {1, 1};

    args.level_map.channels *= INDEX == 0;
    const Bounds bounds = find_bounds(&args);
    if (INDEX == 0)
        fetch_weights<INPUTS, OUTPUTS>(memory, &args, layer.weights);
    load_biases(memory, &args, 0, biases);
    sg_await_earlier_kernel();
    if (INDEX == 0)
        feed.fetch(own.y - 1, layer.ring[0]);

    if (LATER == 0)
        give_turn<NEXT>();
    for (int turn = 0; turn < LAG * INDEX; turn++) {
        await_turn<INDEX>(), give_turn<NEXT>();
        /* Only now, so that the weights that are needed sooner arrive sooner. */
        if (turn == LAG * (INDEX - 1))
            fetch_weights<INPUTS, OUTPUTS>(memory, &args, layer.weights);
    }
    if (INDEX > 0)
        sg_wait_for_copies(), group::publish();

#pragma unroll 1
    for (unsigned step = 0; step < steps; step++) {
        const int y = own.y + step - 2; /* of the row that this step finishes */

#pragma unroll
        for (int k = 0; k < 2 * OUTPUTS; k++)
            set_sums(sums[2 * OUTPUTS + k / 2], k % 2,
                     INDEX > 0 && args.addend.channels
                         ? four_at(earlier[(step + 2) % RING][k / 2], addend_place, k % 2)
                         : uint2{});
        group::pin(sums);
        if (INDEX == 0)
            sg_wait_for_copies();
        if (LATER > 0)
            group::publish();

        /* The next step's loads. Publishing waits for loads, so they start straight after it. */
        const float units[] = {next_units[0], next_units[1]};
        if (INDEX == 0 && step + 1 < steps)
            feed.fetch(own.y + step, layer.ring[(step + 1) % RING]);
#pragma unroll
        for (int half = 0; half < 2; half++) {
            if (args.level_map.channels && has_row(y + 1) && has_x[half])
                next_units[half] =
                    sg_get(memory, &args.level_map, SG_MAP_UNIT, x + 8 * half, y + 1);
        }

        await_turn<INDEX>();
        start_products(layer.ring[step % RING], layer.weights, sums);
        if (LATER > 0 || step + 1 < steps)
            give_turn<NEXT>();
        group::await_products<0>();
        group::pin(sums);

        if (args.level_map.channels) {
            divide_sums<OUTPUTS>(sums, 0, units[0]);
            divide_sums<OUTPUTS>(sums, 1, units[1]);
        }
#pragma unroll
        for (int k = 0; k < 2 * OUTPUTS; k++) {
            /* Beyond its domain, a layer gives the next one zeros. */
            const int half = k / OUTPUTS, b = k % OUTPUTS;
            const bool is_wanted = has_row(y) && has_x[half];
            const uint2 four =
                round_sums(sums[b], half, LATER == 0 || is_wanted ? bounds : Bounds{});

            if constexpr (LATER > 0)
                four_at(layer.next.ring[(step + RING - 2) % RING][b], place, half) = four;
            else if (is_wanted)
                *find_four(memory, &args.output, b, x, y, half) = four;
        }
        /* The rows move up. With plain copies, the compiler would wait after each product. */
#pragma unroll
        for (int b = 0; b < 2 * OUTPUTS; b++) {
            sums[b][0] = sums[b + OUTPUTS][0], sums[b][1] = sums[b + OUTPUTS][1];
            add_biases(sums[b], b < OUTPUTS ? float4{} : biases[b - OUTPUTS]);
        }
    }
    group::publish();
    /* Each layer ends a turn after the one before it. */
    for (int turn = 0; turn < LATER; turn++)
        await_turn<INDEX>(), give_turn<NEXT>();
}

template <int INDEX, int COUNT, int INPUTS, int OUTPUTS, int... OTHERS>
SG_INLINE void run_own_layer(uint8_t *memory, const SgCommands<COUNT> &commands, SgRect strip,
                             Layers<INPUTS, OUTPUTS, OTHERS...> &layer, void *earlier)
{
    if (sizeof...(OTHERS) == 0 ||
        __shfl_sync(SG_ALL_LANES, threadIdx.y / SG_BLOCK_WARPS, 0) == INDEX)
        run_layer<INDEX>(memory, commands.at[INDEX], strip, layer, (Line(*)[OUTPUTS])earlier);
    else if constexpr (sizeof...(OTHERS) > 0)
        run_own_layer<INDEX + 1>(memory, commands, strip, layer.next, layer.ring);
}

template <int... BLOCKS, int COUNT>
SG_INLINE void run(uint8_t *memory, const SgCommands<COUNT> &commands)
{
    extern __shared__ __align__(256) Square shared[];
    const SgRect domain = commands.at[COUNT - 1].domain;
    const int width = sg_chain_strip_width(COUNT), top = domain.height * blockIdx.y / gridDim.y;
    const SgRect strip = {domain.x + (int)blockIdx.x * width, domain.y + top, width,
                          (int)(domain.height * (blockIdx.y + 1) / gridDim.y) - top};

    run_own_layer<0>(memory, commands, strip, *(Layers<BLOCKS...> *)shared, shared);
}

} // namespace convolve::chain

#define SG_CHAIN_KERNEL(digits, count, ...)                                                        \
    SG_EAGER_KERNEL(sg_convolve_chain_##digits, count, (count) * SG_BLOCK_THREADS, 1)              \
    {                                                                                              \
        convolve::chain::run<__VA_ARGS__>(memory, commands);                                       \
    }

SG_CHAINS(SG_CHAIN_KERNEL)
