/* Patch matching. Each lane serves one of a row of neighbouring references, so that no distance
 * needs a sum across lanes. A patch is cut into bands one step high, and a band's distance serves
 * its own reference and the one above. */
#include "fallback/vector.h"

#include "stages/patch-math.h"

#define RUN 8 /* horizontal offsets that share their loads */
#define SHORT_RUN 3
#define MAX_OFFSETS ((2 * SG_MAX_RADIUS + RUN) / RUN * RUN)
#define MAX_SPAN (MAX_OFFSETS + SG_PATCH - 1) /* the columns that one reference reads */
#define PHASE_FLOATS SG_PADDED(SG_PATCH_PART_WIDTH + MAX_SPAN / SG_MIN_STEP)
#define STRIDE ((gsize)SG_MAX_STEP * PHASE_FLOATS)
#define ROWS ((SG_PATCH_PART_HEIGHT + 2) * SG_MAX_STEP + 2 * SG_MAX_RADIUS)
G_STATIC_ASSERT(2 * SG_MIN_STEP >= SG_PATCH); /* a patch lies in two bands */

typedef struct {
    /* Each row is sorted by column modulo the step, which puts the lanes' pixels side by side. */
    float window[ROWS][STRIDE];
    float row[STRIDE];
    SgInts nearest[SG_PATCH_PART_HEIGHT][SG_MAX_GROUP - 1];
    SgFloats variances[SG_PATCH_PART_HEIGHT];
    /* By horizontal offset. */
    SgInts places[MAX_OFFSETS]; /* SG_KEY_NONE where the patch would leave the layer */
    SgFloats distances[MAX_OFFSETS], last_band[MAX_OFFSETS];
    int columns[MAX_SPAN]; /* where in a row the first lane finds each column */
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES);

static void load_window(const SgWorker *worker, const SgMatchArgs *args, SgRect part)
{
    Scratch *scratch = worker->scratch;
    int step = args->grid.step, radius = args->grid.radius;
    int columns = SG_PATCH_PART_WIDTH + (2 * radius + RUN + SG_PATCH - 2) / step;
    int rows = (part.height + 1) * step + 2 * radius;

    for (int y = 0; y < rows; y++) {
        SgRect line = {part.x * step - radius, part.y * step - radius + y, columns * step, 1};
        sg_copy_window(worker->memory, &args->guide, 0, line, scratch->row, STRIDE);
        for (int phase = 0; phase < step; phase++) {
            for (int column = 0; column < columns; column++)
                scratch->window[y][phase * PHASE_FLOATS + column] =
                    scratch->row[column * step + phase];
        }
    }
    for (int x = 0; x < MAX_SPAN; x++)
        scratch->columns[x] = x % step * PHASE_FLOATS + x / step;
}

SG_INLINE void add_rows(const float *own, const int *own_columns, const float *other,
                        const int *other_columns, int count, int offsets, SgFloats sums[RUN])
{
    for (int y = 0; y < count; y++, own += STRIDE, other += STRIDE) {
        SgFloats reference[SG_PATCH];
        SG_UNROLL
        for (int x = 0; x < SG_PATCH; x++)
            reference[x] = sg_load(own + own_columns[x]);
        SG_UNROLL
        for (int x = 0; x < SG_PATCH + offsets - 1; x++) {
            SgFloats candidate = sg_load(other + other_columns[x]);
            SG_UNROLL
            for (int offset = 0; offset < offsets; offset++) {
                if (x >= offset && x - offset < SG_PATCH) {
                    SgFloats difference = candidate - reference[x - offset];
                    sums[offset] += difference * difference;
                }
            }
        }
    }
}

SG_INLINE void measure_run(Scratch *scratch, const SgPatchGrid *grid, const float *own, int dy,
                           int first, int offsets)
{
    const int last_rows = SG_PATCH - grid->step;
    const int *own_columns = scratch->columns + grid->radius, *columns = scratch->columns + first;
    const float *other = own + dy * (gssize)STRIDE;
    SgFloats sums[RUN] = {0};

    add_rows(own, own_columns, other, columns, last_rows, offsets, sums);
    SG_UNROLL
    for (int k = 0; k < offsets; k++)
        scratch->distances[first + k] = scratch->last_band[first + k] + sums[k];
    add_rows(own + last_rows * STRIDE, own_columns, other + last_rows * STRIDE, columns,
             grid->step - last_rows, offsets, sums);
    SG_UNROLL
    for (int k = 0; k < offsets; k++)
        scratch->last_band[first + k] = sums[k];
}

/* Fills `distances` for the references whose last band this is. */
static void measure_band(Scratch *scratch, const SgPatchGrid *grid, int first_lane, int band,
                         int dy)
{
    const float *own = scratch->window[grid->radius + band * grid->step] + first_lane;
    const int offsets = 2 * grid->radius + 1;

    for (int first = 0; first < offsets; first += RUN) {
        if (offsets - first > SHORT_RUN)
            measure_run(scratch, grid, own, dy, first, RUN);
        else
            measure_run(scratch, grid, own, dy, first, SHORT_RUN);
    }
}

SG_INLINE void keep_nearest(Scratch *scratch, const float *penalties, int radius, int row, int dy,
                            int count)
{
    SgInts nearest[SG_MAX_GROUP - 1];

    SG_UNROLL
    for (int g = 0; g < count; g++)
        nearest[g] = scratch->nearest[row][g];
    for (int dx = -radius; dx <= radius; dx++) {
        if (dx == 0 && dy == 0)
            continue;
        float penalty = penalties[sg_offset_index(dx, dy, SG_MAX_RADIUS + 1)];
        SgFloats distance = scratch->distances[dx + radius] + penalty * scratch->variances[row];
        SgInts key = ((SgInts)distance & ~SG_KEY_PLACE_MASK) | scratch->places[dx + radius] |
                     sg_key_place(-SG_MAX_RADIUS, dy);
        SG_UNROLL
        for (int g = 0; g < count; g++) {
            SgInts displaced = sg_greater(nearest[g], key);
            nearest[g] = sg_lesser(nearest[g], key);
            key = displaced;
        }
    }
    SG_UNROLL
    for (int g = 0; g < count; g++)
        scratch->nearest[row][g] = nearest[g];
}

static void start_strip(const SgWorker *worker, const SgMatchArgs *args, SgRect strip)
{
    Scratch *scratch = worker->scratch;
    int radius = args->grid.radius;

    for (int row = 0; row < strip.height; row++) {
        SgFloats deviations = {0};
        memcpy(&deviations, sg_at(worker->memory, &args->noise_map, 0, strip.x, strip.y + row),
               strip.width * sizeof(float));
        scratch->variances[row] = deviations * deviations;
        for (int g = 0; g < SG_MAX_GROUP - 1; g++)
            scratch->nearest[row][g] = SG_KEY_NONE + (SgInts){0};
    }
    for (int dx = -radius; dx <= radius; dx++) {
        for (int lane = 0; lane < SG_LANES; lane++) {
            int left = (strip.x + lane) * args->grid.step + dx;
            scratch->places[dx + radius][lane] = left >= 0 && left <= args->grid.last_x
                                                     ? sg_key_place(dx, -SG_MAX_RADIUS)
                                                     : SG_KEY_NONE;
        }
    }
    memset(scratch->last_band, 0, sizeof scratch->last_band);
}

static void match_strip(const SgWorker *worker, const SgMatchArgs *args, SgRect strip,
                        int first_lane)
{
    const SgPatchGrid *grid = &args->grid;
    const float *penalties = (const float *)(worker->memory + args->penalties);
    Scratch *scratch = worker->scratch;

    start_strip(worker, args, strip);
    for (int dy = -grid->radius; dy <= grid->radius; dy++) {
        for (int row = -1; row < strip.height; row++) {
            int top = (strip.y + row) * grid->step + dy;

            measure_band(scratch, grid, first_lane, row + 1, dy);
            if (row < 0 || top < 0 || top > grid->last_y)
                continue;
            if (grid->group == SG_MAX_GROUP)
                keep_nearest(scratch, penalties, grid->radius, row, dy, SG_MAX_GROUP - 1);
            else
                keep_nearest(scratch, penalties, grid->radius, row, dy, SG_MAX_GROUP / 2 - 1);
        }
    }
    for (int row = 0; row < strip.height; row++) {
        for (int lane = 0; lane < strip.width; lane++) {
            SgMatch *group = sg_group_at(worker->memory, grid, strip.x + lane, strip.y + row);
            group[0] = (SgMatch){0, 0};
            for (int g = 1; g < grid->group; g++)
                group[g] = sg_key_match(scratch->nearest[row][g - 1][lane]);
        }
    }
}

void SG_VECTOR(match)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    load_window(worker, &command->match, part);
    for (int lane = 0; lane < part.width; lane += SG_LANES) {
        SgRect strip = {part.x + lane, part.y, MIN(part.width - lane, SG_LANES), part.height};
        match_strip(worker, &command->match, strip, lane);
    }
}
