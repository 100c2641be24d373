/* Into and out of the networks, in single precision. The arguments are copies, which the stores
 * cannot alias. */
#include "fallback/vector.h"

#include "stages/tensor-math.h"

#define MAX_CELL 2
#define MAX_SIDE (MAX_CELL + 2 * SG_GUIDE_MARGIN) /* of a cell's guide */
#define RUN 128 /* cells, whose pixels fit the first-level cache */
#define RUN_PX SG_PADDED((RUN - 1) * MAX_CELL + MAX_SIDE)

typedef struct {
    float rows[SG_MAX_COLORS][MAX_SIDE][RUN_PX];
    float sums[SG_MAX_COLORS][RUN_PX]; /* down the columns */
} Run;
G_STATIC_ASSERT(sizeof(Run) <= SG_SCRATCH_BYTES);

/* `cell` is args->cell, for the caller to make a constant. */
SG_INLINE void enter_run(uint8_t *memory, const SgEnterArgs *args, SgRect cells, int cell, Run *run)
{
    const int colors = args->noisy.channels, margin = SG_GUIDE_MARGIN, side = cell + 2 * margin;
    const SgRect rect = sg_rect_grow(sg_rect_multiply(cells, cell), margin);
    const float gain = colors == 1 ? SG_GREY_LUMA : 1;

    for (int c = 0; c < colors; c++) {
        sg_copy_window(memory, &args->noisy, c, rect, run->rows[c][0], RUN_PX);
        for (int x = 0; x < rect.width; x += SG_LANES) {
            SgFloats sum = {0};
            for (int y = 0; y < side; y++)
                sum += sg_load(&run->rows[c][y][x]);
            sg_store(&run->sums[c][x], sum * (gain / (float)(side * side)));
        }
    }
    for (int i = 0; i < cells.width; i++) {
        float *values = sg_tensor_at(memory, &args->output, 0, cells.x + i, cells.y);
        float guide[SG_MAX_COLORS] = {0};

        memset(values, 0, SG_BLOCK * sizeof *values);
        for (int c = 0; c < colors; c++) {
            for (int x = 0; x < side; x++)
                guide[c] += run->sums[c][i * cell + x];
            for (int k = 0; k < cell * cell; k++)
                values[c * cell * cell + k] =
                    gain * args->scale *
                    run->rows[c][margin + k / cell][margin + i * cell + k % cell];
        }
        if (args->levels.count > 0)
            sg_enter_levels(memory, args, cells.x + i, cells.y, guide,
                            &values[(gsize)SG_MAX_COLORS * cell * cell]);
    }
}

void SG_VECTOR(enter)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    SgEnterArgs args = command->enter;

    args.output.precision = SG_PRECISION_FLOAT;
    for (int y = part.y; y < sg_rect_bottom(part); y++) {
        for (int x = part.x; x < sg_rect_right(part); x += RUN) {
            const SgRect cells = {x, y, MIN(RUN, sg_rect_right(part) - x), 1};

            if (args.cell == 1)
                enter_run(worker->memory, &args, cells, 1, worker->scratch);
            else
                enter_run(worker->memory, &args, cells, MAX_CELL, worker->scratch);
        }
    }
}

SG_INLINE void leave_row(uint8_t *memory, const SgLeaveArgs *args, SgRect row, int c, int cell)
{
    const int first = row.x / cell, j = row.y / cell, skipped = row.x % cell;
    const float *noisy = sg_at(memory, &args->noisy, c, row.x, row.y);
    const float *levels =
        sg_at(memory, &args->level_map, c ? SG_MAP_CHROMA : SG_MAP_LUMA, first, j);
    const float *units = sg_at(memory, &args->level_map, SG_MAP_UNIT, first, j);
    const float *changes = sg_tensor_at(memory, &args->change, 0, first, j);
    float *output = sg_at(memory, &args->output, c, row.x, row.y);
    const unsigned place = (c * cell + row.y % cell) * cell;

    for (unsigned x = 0; x < (unsigned)row.width; x++) {
        const unsigned i = (x + skipped) / cell, k = place + (x + skipped) % cell;
        const float limit = SG_MAX_CHANGE * levels[i];

        output[x] =
            noisy[x] + args->gain * sg_clamp(units[i] * changes[i * SG_BLOCK + k], -limit, limit);
    }
}

void SG_VECTOR(leave)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    SgLeaveArgs args = command->leave;

    args.change.precision = SG_PRECISION_FLOAT;
    for (SgRect row = {part.x, part.y, part.width, 1}; row.y < sg_rect_bottom(part); row.y++) {
        for (int c = 0; c < args.output.channels; c++) {
            if (args.cell == 1)
                leave_row(worker->memory, &args, row, c, 1);
            else
                leave_row(worker->memory, &args, row, c, MAX_CELL);
        }
    }
}
