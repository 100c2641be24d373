/* The separable filters: each sums down the columns of a window, then along the row. */
#include "fallback/vector.h"

#include "stages/patch-math.h"
#include "stages/plane-math.h"

#define STRIDE (2 * SG_PIXEL_PART_WIDTH + 2 * SG_MAX_LANES)
#define ROWS (2 * SG_PIXEL_PART_HEIGHT + SG_SHRINK_TAPS)
G_STATIC_ASSERT(SG_MAP_PART_WIDTH *SG_MAX_STEP + SG_PATCH <= STRIDE);

typedef struct {
    float window[ROWS][STRIDE];
    float columns[STRIDE], rows[2][STRIDE], pairs[STRIDE];
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES);

/* Writes whole vectors. `spacing` is the distance between taps, in floats. */
SG_INLINE void convolve(const float *from, gsize spacing, const float *taps, int tap_count,
                        int width, float *to)
{
    for (int x = 0; x < width; x += SG_LANES) {
        SgFloats sum = taps[0] * sg_load(from + x);
        for (int i = 1; i < tap_count; i++)
            sum += taps[i] * sg_load(from + x + i * spacing);
        sg_store(to + x, sum);
    }
}

void SG_VECTOR(shrink)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgShrinkArgs *args = &command->shrink;
    const float taps[] = {sg_shrink_tap(0), sg_shrink_tap(1), sg_shrink_tap(2), sg_shrink_tap(3)};
    SgRect source = sg_rect_grow(sg_rect_multiply(part, 2), 1);
    Scratch *scratch = worker->scratch;

    for (int c = 0; c < args->fine.channels; c++) {
        sg_copy_window(worker->memory, &args->fine, c, source, scratch->window[0], STRIDE);
        for (gsize y = 0; y < (gsize)part.height; y++) {
            float *coarse = sg_at(worker->memory, &args->coarse, c, part.x, part.y + (int)y);
            const float *sums = scratch->rows[0];

            convolve(scratch->window[2 * y], STRIDE, taps, SG_SHRINK_TAPS, source.width,
                     scratch->columns);
            convolve(scratch->columns, 1, taps, SG_SHRINK_TAPS, 2 * part.width, scratch->rows[0]);
            for (gsize x = 0; x < (gsize)part.width; x++)
                coarse[x] = args->subtract ? coarse[x] - sums[2 * x] : sums[2 * x];
        }
    }
}

void SG_VECTOR(grow)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    enum {
        TAPS = 2 * SG_GROW_RADIUS + 1
    };
    const SgGrowArgs *args = &command->grow;
    SgRect coarse = sg_rect_divide(part, 2);
    SgRect source = sg_rect_grow(coarse, SG_GROW_RADIUS);
    Scratch *scratch = worker->scratch;
    float taps[2][TAPS]; /* for even and odd pixels */

    for (int i = 0; i < TAPS; i++)
        taps[0][i] = taps[1][TAPS - 1 - i] = sg_grow_tap(i - SG_GROW_RADIUS);
    for (int c = 0; c < args->fine.channels; c++) {
        const float gain = args->gain[c], *grown = scratch->pairs + part.x % 2;

        sg_copy_window(worker->memory, &args->coarse, c, source, scratch->window[0], STRIDE);
        for (int y = part.y; y < sg_rect_bottom(part); y++) {
            float *fine = sg_at(worker->memory, &args->fine, c, part.x, y);

            convolve(scratch->window[y / 2 - coarse.y], STRIDE, taps[y % 2], TAPS, source.width,
                     scratch->columns);
            for (int parity = 0; parity < 2; parity++)
                convolve(scratch->columns, 1, taps[parity], TAPS, coarse.width,
                         scratch->rows[parity]);
            for (gsize x = 0; x < (gsize)coarse.width; x++) {
                scratch->pairs[2 * x] = scratch->rows[0][x];
                scratch->pairs[2 * x + 1] = scratch->rows[1][x];
            }
            for (int x = 0; x < part.width; x++)
                fine[x] += gain * grown[x];
        }
    }
}

void SG_VECTOR(fade)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgFadeArgs args = command->fade;

    for (int y = part.y; y < sg_rect_bottom(part); y++) {
        for (int x = part.x; x < sg_rect_right(part); x++)
            sg_fade_pixel(worker->memory, &args, x, y);
    }
}

void SG_VECTOR(spare)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgSpareArgs args = command->spare;

    for (int y = part.y; y < sg_rect_bottom(part); y++) {
        for (int x = part.x; x < sg_rect_right(part); x++)
            sg_spare_pixel(worker->memory, &args, x, y);
    }
}

void SG_VECTOR(noise_map)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgNoiseMapArgs *args = &command->noise_map;
    int width = (part.width - 1) * args->step + SG_PATCH;
    Scratch *scratch = worker->scratch;
    const float ones[SG_QUARTER_SIDE] = {1, 1, 1, 1};

    memset(scratch->columns, 0, sizeof scratch->columns); /* spare lanes read past the sums */
    for (int j = part.y; j < sg_rect_bottom(part); j++) {
        SgRect band = {part.x * args->step + args->shift, j * args->step + args->shift, width,
                       SG_PATCH};
        sg_copy_window(worker->memory, &args->guide, 0, band, scratch->window[0], STRIDE);
        for (gsize half = 0; half < 2; half++) {
            convolve(scratch->window[half * SG_QUARTER_SIDE], STRIDE, ones, SG_QUARTER_SIDE, width,
                     scratch->columns);
            convolve(scratch->columns, 1, ones, SG_QUARTER_SIDE, width - SG_QUARTER_SIDE + 1,
                     scratch->rows[half]);
        }
        for (int i = 0, x = 0; i < part.width; i++, x += args->step) {
            const float *upper = scratch->rows[0] + x, *lower = scratch->rows[1] + x;
            float quarters[] = {upper[0], upper[SG_QUARTER_SIDE], lower[0], lower[SG_QUARTER_SIDE]};
            sg_noise_map_store(worker->memory, args, part.x + i, j, quarters);
        }
    }
}

void SG_VECTOR(clear)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgPlanes *planes = &command->clear.planes;

    for (int c = 0; c < planes->channels; c++) {
        for (int y = part.y; y < sg_rect_bottom(part); y++)
            memset(sg_element(worker->memory, planes, c, part.x, y), 0, part.width * sizeof(float));
    }
}

void SG_VECTOR(resolve)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgResolveArgs *args = &command->resolve;
    SgRect corners = sg_rect_between(part.x - SG_PATCH + 1, part.y - SG_PATCH + 1,
                                     sg_rect_right(part), sg_rect_bottom(part));
    Scratch *scratch = worker->scratch;
    float taps[SG_PATCH];

    for (int i = 0; i < SG_PATCH; i++)
        taps[i] = sg_window(i);
    for (int c = 0; c < args->output.channels; c++) {
        float unit = args->unit[c];

        sg_copy_window(worker->memory, &args->weights, c, corners, scratch->window[0], STRIDE);
        for (int y = 0; y < corners.height; y++) {
            for (int x = 0; x < corners.width; x += SG_LANES) {
                float *weights = &scratch->window[y][x];
                sg_store(weights, __builtin_convertvector((SgInts)sg_load(weights), SgFloats));
            }
        }
        for (int y = 0; y < part.height; y++) {
            const float *noisy = sg_at(worker->memory, &args->noisy, c, part.x, part.y + y);
            const int32_t *removed =
                sg_element(worker->memory, &args->removed, c, part.x, part.y + y);
            float *output = sg_at(worker->memory, &args->output, c, part.x, part.y + y);

            convolve(scratch->window[y], STRIDE, taps, SG_PATCH, corners.width, scratch->columns);
            convolve(scratch->columns, 1, taps, SG_PATCH, part.width, scratch->rows[0]);
            for (int x = 0; x < part.width; x++)
                output[x] = sg_resolve_value(noisy[x], removed[x], scratch->rows[0][x], unit);
        }
    }
}
