/* The stages that merge a stack, a row at a time. Around the interpolation, each step is a loop
 * over the shared code that the compiler vectorises. It runs to a whole number of the widest
 * vectors, so that no pixel takes a scalar tail, which might round otherwise. */
#include "fallback/vector.h"

#include "stages/stack-math.h"

#define WIDTH SG_PIXEL_PART_WIDTH
#define FINE_STRIDE (2 * WIDTH + 2 * SG_MAX_LANES)
#define WINDOW_WIDTH (SG_LANES + SG_WARP_TAPS)

typedef float Row[WIDTH + SG_MAX_LANES];

typedef struct {
    Row dx, dy, gain, offset, noise;
    Row values[SG_MAX_COLORS], units, penalties;
    Row warped[SG_MAX_COLORS], mean[SG_MAX_COLORS + 1];
    float window[SG_MAX_COLORS][SG_WARP_TAPS][WINDOW_WIDTH];
    float fine[SG_SHRINK_TAPS][FINE_STRIDE], sums[FINE_STRIDE], squares[FINE_STRIDE];
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES && WIDTH % SG_MAX_LANES == 0);

static gsize pad(int width)
{
    return ((gsize)width + SG_MAX_LANES - 1) & -(gsize)SG_MAX_LANES;
}

static void load_row(uint8_t *memory, const SgPlanes *planes, int channel, SgRect row, float *to)
{
    memcpy(to, sg_at(memory, planes, channel, row.x, row.y), row.width * sizeof *to);
    memset(to + row.width, 0, SG_MAX_LANES * sizeof *to);
}

static void store_row(uint8_t *memory, const SgPlanes *planes, int channel, SgRect row,
                      const float *from)
{
    memcpy(sg_at(memory, planes, channel, row.x, row.y), from, row.width * sizeof *from);
}

SG_INLINE void split_samples(const void *restrict from, SgSampleType type, int colors, int width,
                             Row *restrict rows)
{
    for (int x = 0; x < width; x++) {
        for (int c = 0; c <= colors; c++)
            rows[c][x] = sg_load_sample(from, type, x * (colors + 1) + c);
    }
    for (int c = 0; c <= colors; c++)
        memset(rows[c] + width, 0, SG_MAX_LANES * sizeof(float));
}

SG_INLINE void add_samples(const void *restrict from, void *restrict to, SgSampleType type,
                           int colors, int width, Row *restrict changes)
{
    for (int x = 0; x < width; x++) {
        for (int c = 0; c <= colors; c++)
            sg_add_to_sample(from, to, type, x * (colors + 1) + c, changes[c][x]);
    }
}

/* Runs the statement with the mean's `type` and `colors` as constants. */
#define FOR_FORMAT(is_it, its_type, its_colors, ...)                                               \
    if (is_it) {                                                                                   \
        const SgSampleType type = its_type;                                                        \
        const int colors = its_colors;                                                             \
        __VA_ARGS__;                                                                               \
    }
#define WITH_FORMAT(format, ...)                                                                   \
    FOR_FORMAT((format).type == SG_SAMPLE_U16 && (format).colors == 1, SG_SAMPLE_U16, 1,           \
               __VA_ARGS__)                                                                        \
    FOR_FORMAT((format).type == SG_SAMPLE_U16 && (format).colors > 1, SG_SAMPLE_U16, 3,            \
               __VA_ARGS__)                                                                        \
    FOR_FORMAT((format).type != SG_SAMPLE_U16 && (format).colors == 1, SG_SAMPLE_FLOAT, 1,         \
               __VA_ARGS__)                                                                        \
    FOR_FORMAT((format).type != SG_SAMPLE_U16 && (format).colors > 1, SG_SAMPLE_FLOAT, 3,          \
               __VA_ARGS__)

G_NO_INLINE static void load_mean(uint8_t *memory, const SgPixels *mean, SgRect row, Row *rows)
{
    const void *from = sg_pixel_at(memory, mean, row.x, row.y);
    WITH_FORMAT(mean->format, split_samples(from, type, colors, row.width, rows))
}

/* Each square of the mesh writes whole vectors, whose excess the next square overwrites. */
static void spread_mesh(const uint8_t *memory, const SgMesh *mesh, SgRect row, Scratch *scratch)
{
    const int side = 1 << mesh->shift;
    int column = sg_mesh_index(row.x, mesh->shift);
    SgMeshNode left = sg_mesh_column(memory, mesh, column, row.y);
    SgFloats lanes;

    for (int i = 0; i < SG_LANES; i++)
        lanes[i] = (float)i / (float)side;
    for (int x = 0; x < row.width; column++) {
        const SgMeshNode right = sg_mesh_column(memory, mesh, column + 1, row.y);
        const int next = column * side + side / 2 - row.x;
        const int end = next < row.width ? next : (int)pad(row.width);

        for (SgFloats along = lanes + sg_mesh_along(row.x + x, mesh->shift); x < end;
             x += SG_LANES, along += (float)SG_LANES / (float)side) {
            sg_store(scratch->dx + x, left.dx + along * (right.dx - left.dx));
            sg_store(scratch->dy + x, left.dy + along * (right.dy - left.dy));
            sg_store(scratch->gain + x, left.gain + along * (right.gain - left.gain));
            sg_store(scratch->offset + x, left.offset + along * (right.offset - left.offset));
            sg_store(scratch->noise + x, left.noise + along * (right.noise - left.noise));
        }
        x = end;
        left = right;
    }
}

typedef struct {
    SgInts whole;
    SgFloats taps[SG_WARP_TAPS];
} Axis;

/* sg_floor() and sg_warp_tap() for a vector. */
SG_INLINE Axis find_taps(const float *shifts)
{
    const SgFloats shift = sg_load(shifts);
    Axis axis = {.whole = __builtin_convertvector(shift, SgInts)};

    axis.whole += __builtin_convertvector(axis.whole, SgFloats) > shift;
    const SgFloats along = shift - __builtin_convertvector(axis.whole, SgFloats);
    SG_UNROLL
    for (int tap = 0; tap < SG_WARP_TAPS; tap++) {
        const int rank = MIN(tap, SG_WARP_TAPS - 1 - tap);
        const SgFloats away = tap > SG_WARP_LEAD ? 0.5F - along : along - 0.5F;

        axis.taps[tap] =
            (along - along * along) *
            (sg_warp_term(rank, 0) + away * (sg_warp_term(rank, 1) + away * sg_warp_term(rank, 2)));
        if (rank == SG_WARP_LEAD)
            axis.taps[tap] += 0.5F - away;
    }
    return axis;
}

G_NO_INLINE static void copy_edge(uint8_t *memory, const SgPlanes *planes, int left, int top,
                                  Scratch *scratch)
{
    const SgRect rect = planes->rect;

    for (int c = 0; c < planes->channels; c++) {
        for (int j = 0; j < SG_WARP_TAPS; j++) {
            const float *row =
                sg_at(memory, planes, c, rect.x, CLAMP(top + j, rect.y, sg_rect_bottom(rect) - 1));
            for (int i = 0; i < WINDOW_WIDTH; i++)
                scratch->window[c][j][i] = row[CLAMP(left + i - rect.x, 0, rect.width - 1)];
        }
    }
}

/* Neighbours are nearly always shifted by the same whole pixels, and then their taps lie side by
 * side. So the vector is computed once for each such shift in it, with no gathering. */
SG_INLINE void interpolate(uint8_t *memory, const SgPlanes *planes, SgRect row, int x,
                           Scratch *scratch)
{
    const Axis across = find_taps(scratch->dx + x), down = find_taps(scratch->dy + x);
    const int lanes = MIN(SG_LANES, row.width - x);
    SgInts is_done = {0};

    for (int lane = 0; lane < lanes; lane++) {
        if (is_done[lane])
            continue;
        const int left = row.x + x + across.whole[lane] - SG_WARP_LEAD;
        const int top = row.y + down.whole[lane] - SG_WARP_LEAD;
        const SgInts is_alike =
            (across.whole == across.whole[lane]) & (down.whole == down.whole[lane]);
        const gboolean is_inside =
            sg_rect_contains(planes->rect, left, top) &&
            sg_rect_contains(planes->rect, left + WINDOW_WIDTH - 2, top + SG_WARP_TAPS - 1);
        const gsize stride = is_inside ? planes->stride : WINDOW_WIDTH;

        if (!is_inside)
            copy_edge(memory, planes, left, top, scratch);
        for (int c = 0; c < planes->channels; c++) {
            const float *from =
                is_inside ? sg_at(memory, planes, c, left, top) : scratch->window[c][0];
            SgFloats sum = {0};

            SG_UNROLL
            for (int j = 0; j < SG_WARP_TAPS; j++, from += stride) {
                SgFloats line = across.taps[0] * sg_load(from);
                SG_UNROLL
                for (int i = 1; i < SG_WARP_TAPS; i++)
                    line += across.taps[i] * sg_load(from + i);
                sum += down.taps[j] * line;
            }
            const SgInts earlier = (SgInts)sg_load(scratch->warped[c] + x) & is_done;
            sg_store(scratch->warped[c] + x, (SgFloats)(earlier | ((SgInts)sum & is_alike)));
        }
        is_done |= is_alike;
    }
}

SG_INLINE void compare(const SgWarpArgs *restrict args, int colors, SgRect row,
                       Scratch *restrict scratch)
{
    for (gsize x = 0; x < pad(row.width); x++) {
        const SgMeshNode node = {0, 0, scratch->gain[x], scratch->offset[x], scratch->noise[x]};
        const float penalty = scratch->penalties[x] +
                              sg_overshoot(row.x + (int)x, scratch->dx[x], args->width) +
                              sg_overshoot(row.y, scratch->dy[x], args->height);
        float warped[SG_MAX_COLORS] = {0}, mean[SG_MAX_COLORS] = {0};

        for (int c = 0; c < colors; c++) {
            warped[c] = scratch->warped[c][x];
            mean[c] = scratch->mean[c][x];
        }
        const SgWarped result = sg_warp_compare(args, colors, node, warped, mean,
                                                scratch->mean[colors][x], sg_clamp(penalty, 0, 1));
        for (int c = 0; c < colors; c++)
            scratch->values[c][x] = result.differences[c];
        scratch->units[x] = result.unit;
        scratch->penalties[x] = result.penalty;
    }
}

void SG_VECTOR(warp)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgWarpArgs args = command->warp;
    Scratch *scratch = worker->scratch;
    uint8_t *memory = worker->memory;

    memset(scratch->warped, 0, sizeof scratch->warped);
    for (SgRect row = {part.x, part.y, part.width, 1}; row.y < sg_rect_bottom(part); row.y++) {
        spread_mesh(memory, &args.mesh, row, scratch);
        for (int x = 0; x < row.width; x += SG_LANES)
            interpolate(memory, &args.frame, row, x, scratch);
        memset(scratch->penalties, 0, pad(row.width) * sizeof(float));
        for (int x = 0; args.has_holes && x < row.width; x++)
            scratch->penalties[x] = (float)sg_warp_meets_hole(
                memory, &command->warp, row.x + x, row.y, scratch->dx[x], scratch->dy[x]);
        load_mean(memory, &command->warp.mean, row, scratch->mean);
        if (args.frame.channels == 1)
            compare(&args, 1, row, scratch);
        else
            compare(&args, SG_MAX_COLORS, row, scratch);
        for (int c = 0; c < args.frame.channels; c++)
            store_row(memory, &args.differences, c, row, scratch->values[c]);
        store_row(memory, &args.units, 0, row, scratch->units);
        store_row(memory, &args.penalties, 0, row, scratch->penalties);
    }
}

/* Leaves the windows' means in `means`, and their sums of squares in `powers`. */
static void sum_windows(int width, Scratch *restrict scratch, float *restrict means,
                        float *restrict powers)
{
    for (gsize x = 0; x < pad(2 * width + 2); x += SG_LANES) {
        SgFloats sum = {0}, squares = {0};

        for (int j = 0; j < SG_SHRINK_TAPS; j++) {
            const SgFloats value = sg_load(scratch->fine[j] + x);
            sum += sg_shrink_tap(j) * value;
            squares += value * value;
        }
        sg_store(scratch->sums + x, sum);
        sg_store(scratch->squares + x, squares);
    }
    for (gsize x = 0; x < pad(width); x++) {
        const float *sums = scratch->sums + 2 * x, *squares = scratch->squares + 2 * x;

        means[x] = sg_shrink_tap(0) * (sums[0] + sums[3]) + sg_shrink_tap(1) * (sums[1] + sums[2]);
        powers[x] = (squares[0] + squares[3]) + (squares[1] + squares[2]);
    }
}

void SG_VECTOR(weigh)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgWeighArgs args = command->weigh;
    Scratch *restrict scratch = worker->scratch;

    memset(scratch->values, 0, sizeof scratch->values);
    memset(scratch->warped, 0, sizeof scratch->warped);
    memset(scratch->sums, 0, sizeof scratch->sums);
    memset(scratch->squares, 0, sizeof scratch->squares);
    for (SgRect row = {part.x, part.y, part.width, 1}; row.y < sg_rect_bottom(part); row.y++) {
        for (int c = 0; c < args.fine.channels; c++) {
            sg_copy_window(worker->memory, &command->weigh.fine, c,
                           sg_rect_grow(sg_rect_multiply(row, 2), 1), scratch->fine[0],
                           FINE_STRIDE);
            sum_windows(row.width, scratch, scratch->values[c], scratch->warped[c]);
        }
        for (gsize x = 0; x < pad(row.width); x++) {
            const float squares[] = {scratch->warped[0][x], scratch->warped[1][x],
                                     scratch->warped[2][x]};
            const float power = sg_window_power(&args, squares);

            for (int c = 0; c < SG_MAX_COLORS; c++)
                scratch->values[c][x] *= sg_window_kept(&args, power);
            scratch->penalties[x] = sg_window_penalty(&args, power);
        }
        for (int c = 0; c < args.fine.channels; c++)
            store_row(worker->memory, &args.coarse, c, row, scratch->values[c]);
        store_row(worker->memory, &args.penalties, 0, row, scratch->penalties);
    }
}

/* The changes take the place of the mean. */
SG_INLINE void find_changes(int colors, int width, float variance, Scratch *restrict scratch)
{
    for (gsize x = 0; x < pad(width); x++) {
        float differences[SG_MAX_COLORS] = {0}, changes[SG_MAX_COLORS + 1];

        for (int c = 0; c < colors; c++)
            differences[c] = scratch->values[c][x];
        sg_blend_changes(differences, colors, scratch->units[x], scratch->penalties[x],
                         scratch->mean[colors][x], variance, changes);
        for (int c = 0; c <= colors; c++)
            scratch->mean[c][x] = changes[c];
    }
}

void SG_VECTOR(blend)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgBlendArgs *args = &command->blend;
    Scratch *scratch = worker->scratch;
    uint8_t *memory = worker->memory;

    for (SgRect row = {part.x, part.y, part.width, 1}; row.y < sg_rect_bottom(part); row.y++) {
        const void *from = sg_pixel_at(memory, &args->mean, row.x, row.y);
        void *to = sg_pixel_at(memory, &args->output, row.x, row.y);

        for (int c = 0; c < args->differences.channels; c++)
            load_row(memory, &args->differences, c, row, scratch->values[c]);
        load_row(memory, &args->units, 0, row, scratch->units);
        load_row(memory, &args->penalties, 0, row, scratch->penalties);
        load_mean(memory, &args->mean, row, scratch->mean);
        if (args->differences.channels == 1)
            find_changes(1, row.width, args->variance, scratch);
        else
            find_changes(SG_MAX_COLORS, row.width, args->variance, scratch);
        WITH_FORMAT(args->mean.format,
                    add_samples(from, to, type, colors, row.width, scratch->mean))
    }
}
