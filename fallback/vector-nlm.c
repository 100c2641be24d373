/* Non-local means. A lane is a quad. A run of neighbouring offsets goes down the part together, a
 * row of quads at a time, so that its pixels stay in the first-level cache. Box sums are added up
 * afresh for each patch: a sliding sum would make its bits depend on where the part begins. */
#include "fallback/vector.h"

#include "stages/nlm-math.h"

#define RUN 7
#define QUADS (SG_NLM_PART_WIDTH + 2 * SG_NLM_MARGIN)
#define VECTORS (QUADS / SG_LANES)
#define HALF_ROW SG_PADDED(QUADS + SG_NLM_MAX_RADIUS + 1)
#define WINDOW_ROWS (2 * (SG_NLM_PART_HEIGHT + 2 * SG_NLM_MARGIN + SG_NLM_MAX_RADIUS))
G_STATIC_ASSERT(QUADS % SG_MAX_LANES == 0);

typedef struct {
    SgFloats values[SG_MAX_COLORS][4], total, best;
} Sums;

/* The unfinished sums down a column of pixels, for the next three patches. */
typedef struct {
    SgFloats one_row, three_rows, five_rows;
} Column;

/* One offset's state. */
typedef struct {
    Column columns[VECTORS][2];
    float both_columns[QUADS + SG_MAX_LANES], odd_column[QUADS + SG_MAX_LANES];
    float last_weights[QUADS], paired_weights[QUADS + SG_MAX_LANES];
    int shifts[2]; /* in the window, from a quad to the candidates of its even and odd pixel */
    float start, most;
} Offset;

/* Even pixels, then odd ones. */
typedef float WindowRow[SG_MAX_COLORS][2][HALF_ROW];

typedef struct {
    WindowRow window[WINDOW_ROWS]; /* times the channel's scale */
    float row[2 * HALF_ROW];
    float slopes[SG_NLM_PART_HEIGHT + 1][QUADS];
    Sums sums[SG_NLM_PART_HEIGHT][VECTORS];
    Offset offsets[RUN];
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES);

/* Pixel k of the quads from `first` on, where `shifts` leads from a quad to its two columns. */
SG_INLINE SgFloats load_pixel(const float *first, const int shifts[2], int c, int k)
{
    return sg_load(first + shifts[k % 2] + (gsize)(k / 2 * SG_MAX_COLORS + c) * 2 * HALF_ROW);
}

/* Takes two more rows, and returns the sum of the last seven. */
SG_INLINE SgFloats step_down(Column *column, SgFloats upper, SgFloats lower)
{
    SgFloats both = upper + lower, sum = column->five_rows + both;

    *column = (Column){lower, column->one_row + both, column->three_rows + both};
    return sum;
}

SG_INLINE void measure_row(Offset *offsets, int count, const float *quads, const int own[2],
                           int vectors, int channels)
{
    for (Offset *offset = offsets; offset < offsets + count; offset++) {
        const int shifts[] = {offset->shifts[0], offset->shifts[1]};

        for (int v = 0, x = 0; v < vectors; v++, x += SG_LANES) {
            SgFloats squares[4];
            SG_UNROLL
            for (int n = 0; n < 4 * channels; n++) {
                SgFloats difference = load_pixel(quads + x, shifts, n / 4, n % 4) -
                                      load_pixel(quads + x, own, n / 4, n % 4);
                squares[n % 4] =
                    n < 4 ? difference * difference : squares[n % 4] + difference * difference;
            }
            SgFloats even = step_down(&offset->columns[v][0], squares[0], squares[2]);
            SgFloats odd = step_down(&offset->columns[v][1], squares[1], squares[3]);
            sg_store(offset->both_columns + x, even + odd);
            sg_store(offset->odd_column + x, odd);
        }
    }
}

static void weigh_row(Offset *offsets, int count, const float *slopes, int vectors)
{
    const SgInts least = (SgInts)sg_splat(SG_NLM_LEAST_BITS);

    for (Offset *offset = offsets; offset < offsets + count; offset++) {
        const SgInts most = (SgInts)sg_splat(offset->most);
        const SgFloats start = sg_splat(offset->start);

        for (int x = 0; x < vectors * SG_LANES; x += SG_LANES) {
            const float *both = offset->both_columns + x;
            SgFloats distance = (sg_load(offset->odd_column + x) + sg_load(both + 1)) +
                                (sg_load(both + 2) + sg_load(both + 3));
            /* Against positive bounds, floats order like their bits. */
            SgInts bits = (SgInts)(start - distance * sg_load(slopes + x));
            SgFloats weight = (SgFloats) __builtin_convertvector(
                (SgFloats)sg_lesser(sg_greater(bits, least), most), SgInts);

            sg_store(offset->paired_weights + x, sg_load(offset->last_weights + x) + weight);
            sg_store(offset->last_weights + x, weight);
        }
    }
}

SG_INLINE void add_row(const Offset *offsets, int count, const float *quads, Sums *row, int vectors,
                       int channels)
{
    const int first = 4 * sg_nlm_first_written(channels);

    for (int v = 0, x = 0; v < vectors; v++, x += SG_LANES) {
        SgFloats values[SG_MAX_COLORS * 4], total = row[v].total;
        SgInts best = (SgInts)row[v].best;

        SG_UNROLL
        for (int n = first; n < 4 * channels; n++)
            values[n] = row[v].values[n / 4][n % 4];
        for (const Offset *offset = offsets; offset < offsets + count; offset++) {
            SgFloats weight =
                sg_load(offset->paired_weights + x) + sg_load(offset->paired_weights + x + 1);
            SG_UNROLL
            for (int n = first; n < 4 * channels; n++)
                values[n] += weight * load_pixel(quads + x, offset->shifts, n / 4, n % 4);
            total += weight;
            best = sg_greater(best, (SgInts)weight);
        }
        SG_UNROLL
        for (int n = first; n < 4 * channels; n++)
            row[v].values[n / 4][n % 4] = values[n];
        row[v].total = total;
        row[v].best = (SgFloats)best;
    }
}

/* The window starts a radius above and left of the margin. */
static void find_shifts(int radius, int dx, int dy, int shifts[2])
{
    for (int k = 0; k < 2; k++) {
        int x = radius + dx + k;
        shifts[k] = ((radius + dy) * SG_MAX_COLORS * 2 + x % 2) * HALF_ROW + x / 2;
    }
}

SG_INLINE void add_run(Scratch *scratch, int count, int radius, SgRect part, int channels)
{
    const int vectors = sg_divide_up(part.width + 2 * SG_NLM_MARGIN, SG_LANES);
    int own[2];

    find_shifts(radius, 0, 0, own);
    for (int j = -SG_NLM_MARGIN; j < part.height + SG_NLM_MARGIN; j++) {
        const WindowRow *rows = &scratch->window[2 * (gsize)(j + SG_NLM_MARGIN)];

        measure_row(scratch->offsets, count, rows[0][0][0], own, vectors, channels);
        if (j >= 1)
            weigh_row(scratch->offsets, count, scratch->slopes[j - 1], vectors);
        if (j >= 2)
            add_row(scratch->offsets, count, rows[-4][0][0] + SG_NLM_MARGIN, scratch->sums[j - 2],
                    vectors, channels);
    }
}

static void load_part(const SgWorker *worker, const SgNlmArgs *args, SgRect part)
{
    Scratch *scratch = worker->scratch;
    SgRect window = sg_nlm_window(part, args->radius);

    /* Spare lanes hold pixels and zeros, not slow denormals. */
    memset(scratch->slopes, 0, sizeof *scratch - offsetof(Scratch, slopes));
    for (int k = 0; k < window.height * args->noisy.channels; k++) {
        const int c = k % args->noisy.channels, y = k / args->noisy.channels;
        const float scale = args->channel_scale[c];

        sg_copy_window(worker->memory, &args->noisy, c,
                       (SgRect){window.x, window.y + y, 2 * HALF_ROW, 1}, scratch->row, 0);
        for (gsize x = 0; x < HALF_ROW; x++) {
            scratch->window[y][c][0][x] = scratch->row[2 * x] * scale;
            scratch->window[y][c][1][x] = scratch->row[2 * x + 1] * scale;
        }
    }
    for (int j = 0; j <= part.height; j++) {
        for (int i = 0; i <= part.width; i++)
            scratch->slopes[j][i] = sg_nlm_slope(worker->memory, args, part.x + i, part.y + j);
    }
}

SG_INLINE void store_part(const SgWorker *worker, const SgNlmArgs *args, SgRect part, int channels)
{
    const Scratch *scratch = worker->scratch;

    for (int j = 0; j < part.height; j++) {
        for (int i = 0; i < part.width; i++) {
            const Sums *sums = &scratch->sums[j][i / SG_LANES];
            const int lane = i % SG_LANES;
            SgNlmSums quad = {.total = sums->total[lane], .best = sums->best[lane]};

            for (int n = 0; n < 4 * channels; n++)
                quad.values[n / 4][n % 4] = sums->values[n / 4][n % 4][lane];
            sg_nlm_store(worker->memory, args, channels, &quad, part.x + i, part.y + j);
        }
    }
}

void SG_VECTOR(nlm)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgNlmArgs *args = &command->nlm;
    const int radius = args->radius, side = 2 * radius + 1;
    Scratch *scratch = worker->scratch;

    load_part(worker, args, part);
    for (int first = 0; first < side * side; first += RUN) {
        const int count = MIN(RUN, side * side - first);

        for (int k = 0; k < count; k++) {
            const int dx = (first + k) % side - radius, dy = (first + k) / side - radius;
            const SgNlmOffset terms = sg_nlm_offset(worker->memory, args, dx, dy);

            find_shifts(radius, dx, dy, scratch->offsets[k].shifts);
            scratch->offsets[k].start = terms.start;
            scratch->offsets[k].most = terms.most;
        }
        if (args->noisy.channels == 1)
            add_run(scratch, count, radius, part, 1);
        else
            add_run(scratch, count, radius, part, SG_MAX_COLORS);
    }
    if (args->noisy.channels == 1)
        store_part(worker, args, part, 1);
    else
        store_part(worker, args, part, SG_MAX_COLORS);
}

void SG_VECTOR(nlm_rim)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgNlmRimArgs args = command->nlm_rim;

    for (int y = part.y; y < sg_rect_bottom(part); y++) {
        for (int x = part.x; x < sg_rect_right(part); x++)
            sg_nlm_rim_square(worker->memory, &args, x, y);
    }
}
