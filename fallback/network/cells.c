/* Into and out of the networks, in single precision. Each step is a loop along a run of cells,
 * which the compiler vectorises. No product fuses with a sum, so the loops' tails round alike. The
 * arguments are copies, which the stores cannot alias. */
#include "fallback/network/shuffles.h"

#include "stages/tensor-math.h"

#define MAX_CELL 2
#define RUN 112    /* cells */
#define RUN_ROWS 8 /* of cells, that are read at once */
#define RUN_PX SG_PADDED(RUN *MAX_CELL + 2 * SG_GUIDE_MARGIN)

typedef struct {
    float pixels[SG_MAX_COLORS][RUN_ROWS * MAX_CELL + 2 * SG_GUIDE_MARGIN][RUN_PX];
    float values[SG_BLOCK][RUN]; /* a row of the tensor, by channel */
    float guides[SG_MAX_COLORS][RUN], map[SG_MAP_CHANNELS][RUN], gains[RUN];
    float row[RUN_PX];
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES);

/* Moves a row of cells from scratch->values to the tensor, or back. The last square of cells
 * overlaps the one before. */
SG_INLINE void transpose_row(Scratch *scratch, float *tensor, gsize count, gboolean is_entering)
{
    for (gsize k = 0; k < count * SG_BLOCK && count < SG_LANES; k++) {
        float *value = &scratch->values[k % SG_BLOCK][k / SG_BLOCK];

        if (is_entering)
            tensor[k] = *value;
        else
            *value = tensor[k];
    }
    for (gsize next = 0; next < count && count >= SG_LANES; next += SG_LANES) {
        const gsize i = MIN(next, count - SG_LANES);

        for (gsize c = 0; c < SG_BLOCK; c += SG_LANES) {
            if (is_entering)
                sg_transpose(&scratch->values[c][i], RUN, tensor + i * SG_BLOCK + c, SG_BLOCK);
            else
                sg_transpose(tensor + i * SG_BLOCK + c, SG_BLOCK, &scratch->values[c][i], RUN);
        }
    }
}

/* One colour of a row of cells, whose guides start in the row `top` of the pixels. `cell` is
 * args->cell, for the caller to make a constant. */
SG_INLINE void read_cells(Scratch *scratch, const SgEnterArgs *args, int c, int top, gsize count,
                          gsize cell)
{
    const gsize margin = SG_GUIDE_MARGIN, side = cell + 2 * margin;
    const float gain = sg_enter_gain(args);

    for (gsize y = 0; y < cell; y++) {
        const float *restrict pixels = &scratch->pixels[c][top + margin + y][margin];
        float(*restrict values)[RUN] = &scratch->values[(c * cell + y) * cell];

        for (gsize i = 0; i < count; i++) {
            for (gsize x = 0; x < cell; x++)
                values[x][i] = gain * args->scale * pixels[i * cell + x];
        }
    }
    if (args->levels.count == 0)
        return;
    for (gsize x = 0; x < count * cell + 2 * margin; x += SG_LANES) {
        SgFloats sum = {0};

        for (gsize y = 0; y < side; y++)
            sum += sg_load(&scratch->pixels[c][top + y][x]);
        sg_store(&scratch->row[x], sum * (gain / (float)(side * side)));
    }
    for (gsize i = 0; i < count; i++) {
        float sum = 0;

        for (gsize x = 0; x < side; x++)
            sum += scratch->row[i * cell + x];
        scratch->guides[c][i] = sum;
    }
}

/* sg_gain_at() for a row of cells. Long stretches lie between the same four points. */
static void find_gains(const uint8_t *memory, const SgEnterArgs *args, SgRect cells,
                       float *restrict gains)
{
    const SgGainMap *map = &args->gains;
    const float cell = (float)args->cell;

    for (int i = 0; i < cells.width; i++)
        gains[i] = map->columns == 0
                       ? 1
                       : sg_clamp(((float)(cells.x + i) + 0.5F) * cell * map->cells_per_px - 0.5F,
                                  0, (float)(map->columns - 1));
    if (map->columns == 0)
        return;
    const float down = sg_clamp(((float)cells.y + 0.5F) * cell * map->cells_per_px - 0.5F, 0,
                                (float)(map->rows - 1));
    const int top = (int)down;
    const float *upper = (const float *)(memory + map->values) + (gsize)top * map->columns;
    const float *lower = top + 1 < map->rows ? upper + map->columns : upper;

    for (int first = 0, end = 0; first < cells.width; first = end) {
        const int left = (int)gains[first], right = MIN(left + 1, map->columns - 1);
        const float start = upper[left] + (down - (float)top) * (lower[left] - upper[left]);
        const float stop = upper[right] + (down - (float)top) * (lower[right] - upper[right]);

        for (; end < cells.width && gains[end] < (float)(left + 1); end++)
            gains[end] = start + (gains[end] - (float)left) * (stop - start);
    }
}

/* sg_level_at() for both channels, times the gains. */
static void find_levels(Scratch *scratch, const SgEnterArgs *args, gsize count)
{
    const SgLevels *levels = &args->levels;
    const int last = levels->count - 1;

    for (gsize i = 0; i < count; i += SG_LANES) {
        const SgFloats brightness = sg_load(&scratch->guides[0][i]) * SG_LUMA_GAIN;
        SgInts above = {0};

        for (int k = 0; k <= last; k++)
            above -= brightness > levels->brightness[k];

        const SgInts low = sg_greater(above - 1, (SgInts){0});
        const SgInts high = sg_lesser(above, (SgInts){0} + last);
        const SgFloats start = sg_look_up(levels->brightness, low);
        const SgFloats along = (SgFloats)((SgInts)((brightness - start) /
                                                   (sg_look_up(levels->brightness, high) - start)) &
                                          (high > low));

        for (int c = SG_MAP_LUMA; c <= SG_MAP_CHROMA; c++) {
            const SgFloats level = sg_look_up(levels->deviation[c], low);

            sg_store(&scratch->map[c][i],
                     args->scale * sg_load(&scratch->gains[i]) *
                         (level + along * (sg_look_up(levels->deviation[c], high) - level)));
        }
    }
}

/* The rest of sg_enter_levels(). Its four inputs start at the channel `first`. */
SG_INLINE void describe_noise(Scratch *scratch, float scale, gsize count, gsize first)
{
    for (gsize i = 0; i < count; i++) {
        const float luma = scratch->map[SG_MAP_LUMA][i], chroma = scratch->map[SG_MAP_CHROMA][i];
        const float unit = sqrtf(luma * luma + chroma * chroma) + SG_LEAST_UNIT;
        float squares = 0;

        for (int c = 0; c < SG_MAX_COLORS; c++)
            squares += scratch->guides[c][i] * scratch->guides[c][i];
        const float share = 2 * unit / (sqrtf(squares) * scale + 4 * unit);
        for (int c = 0; c < SG_MAX_COLORS; c++)
            scratch->values[first + c][i] = scratch->guides[c][i] * scale * share;
        scratch->values[first + SG_MAX_COLORS][i] = luma - chroma;
        scratch->map[SG_MAP_UNIT][i] = unit;
    }
}

SG_INLINE void enter_run(uint8_t *memory, const SgEnterArgs *args, SgRect cells, gsize cell,
                         Scratch *scratch)
{
    const SgRect read = sg_rect_grow(sg_rect_multiply(cells, (int)cell), SG_GUIDE_MARGIN);
    const gsize count = cells.width, padded = SG_PADDED(count);

    for (int c = 0; c < args->noisy.channels; c++)
        sg_copy_window(memory, &args->noisy, c, read, scratch->pixels[c][0], RUN_PX);
    for (int j = 0; j < cells.height; j++) {
        const SgRect row = {cells.x, cells.y + j, cells.width, 1};

        for (int c = 0; c < args->noisy.channels; c++)
            read_cells(scratch, args, c, j * (int)cell, count, cell);
        if (args->levels.count > 0) {
            find_gains(memory, args, row, scratch->gains);
            find_levels(scratch, args, count);
            describe_noise(scratch, args->scale, padded, SG_MAX_COLORS * cell * cell);
            for (int c = 0; c < SG_MAP_CHANNELS; c++)
                memcpy(sg_at(memory, &args->level_map, c, row.x, row.y), scratch->map[c],
                       count * sizeof(float));
        }
        transpose_row(scratch, sg_tensor_at(memory, &args->output, 0, row.x, row.y), count, TRUE);
    }
}

void SG_VECTOR(enter)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    SgEnterArgs args = command->enter;
    Scratch *scratch = worker->scratch;

    args.output.precision = SG_PRECISION_FLOAT;
    memset(scratch->values, 0, offsetof(Scratch, row) - offsetof(Scratch, values));
    for (int y = part.y; y < sg_rect_bottom(part); y += RUN_ROWS) {
        for (int x = part.x; x < sg_rect_right(part); x += RUN) {
            const SgRect cells = sg_rect_intersect(part, (SgRect){x, y, RUN, RUN_ROWS});

            if (args.cell == 1)
                enter_run(worker->memory, &args, cells, 1, scratch);
            else
                enter_run(worker->memory, &args, cells, MAX_CELL, scratch);
        }
    }
}

/* For the pixels of `part` in a row of cells. */
SG_INLINE void leave_run(uint8_t *memory, const SgLeaveArgs *args, SgRect cells, SgRect part,
                         gsize cell, Scratch *scratch)
{
    const SgRect own = sg_rect_intersect(sg_rect_multiply(cells, (int)cell), part);
    const float *restrict units = sg_at(memory, &args->level_map, SG_MAP_UNIT, cells.x, cells.y);
    const float *changes = &scratch->row[own.x % cell];
    const gsize count = cells.width;

    transpose_row(scratch, sg_tensor_at(memory, &args->change, 0, cells.x, cells.y), count, FALSE);
    for (int c = 0; c < args->output.channels; c++) {
        const float *restrict levels =
            sg_at(memory, &args->level_map, c ? SG_MAP_CHROMA : SG_MAP_LUMA, cells.x, cells.y);

        for (int y = own.y; y < sg_rect_bottom(own); y++) {
            const float *noisy = sg_at(memory, &args->noisy, c, own.x, y);
            float *output = sg_at(memory, &args->output, c, own.x, y);
            const gsize first = (c * cell + y % cell) * cell;

            for (gsize i = 0; i < count; i++) {
                const float limit = SG_MAX_CHANGE * levels[i];

                for (gsize x = 0; x < cell; x++)
                    scratch->row[i * cell + x] =
                        sg_clamp(units[i] * scratch->values[first + x][i], -limit, limit);
            }
            for (int x = 0; x < own.width; x++)
                output[x] = noisy[x] + args->gain * changes[x];
        }
    }
}

void SG_VECTOR(leave)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    SgLeaveArgs args = command->leave;
    const SgRect all = sg_rect_divide(part, args.cell);

    args.change.precision = SG_PRECISION_FLOAT;
    for (int y = all.y; y < sg_rect_bottom(all); y++) {
        for (int x = all.x; x < sg_rect_right(all); x += RUN) {
            const SgRect cells = sg_rect_intersect(all, (SgRect){x, y, RUN, 1});

            if (args.cell == 1)
                leave_run(worker->memory, &args, cells, part, 1, worker->scratch);
            else
                leave_run(worker->memory, &args, cells, part, MAX_CELL, worker->scratch);
        }
    }
}
