/* Into and out of the networks, by the formulas of docs/training.md. The other back ends share the
 * code of stages/tensor-math.h, so this is written apart from it. */
#include "fallback/reference.h"

#include "stages/tensor-math.h"

/* Grey enters as R = G = B. */
static double read_plane(uint8_t *memory, const SgPlanes *noisy, int plane, int x, int y)
{
    if (noisy->channels > 1)
        return sg_read(memory, noisy, plane, x, y);
    return plane == 0 ? sqrt(3) * sg_read(memory, noisy, 0, x, y) : 0;
}

static void describe_noise(uint8_t *memory, const SgEnterArgs *args, int i, int j, double *inputs)
{
    const int cell = args->cell, side = cell + 2 * SG_GUIDE_MARGIN;
    double guide[SG_MAX_COLORS] = {0}, map[SG_MAP_CHANNELS];

    for (int k = 0; k < SG_MAX_COLORS * side * side; k++) {
        const int plane = k / side / side, x = i * cell + k % side, y = j * cell + k / side % side;
        guide[plane] +=
            read_plane(memory, &args->noisy, plane, x - SG_GUIDE_MARGIN, y - SG_GUIDE_MARGIN) /
            (side * side);
    }
    for (int c = SG_MAP_LUMA; c <= SG_MAP_CHROMA; c++)
        map[c] =
            (double)sg_level_at(&args->levels, c, (float)(guide[0] / sqrt(3))) *
            sg_gain_at(memory, &args->gains, (float)((i + 0.5) * cell), (float)((j + 0.5) * cell));
    map[SG_MAP_UNIT] = hypot(map[SG_MAP_LUMA], map[SG_MAP_CHROMA]) + SG_LEAST_UNIT / args->scale;
    for (int c = 0; c < SG_MAP_CHANNELS; c++)
        *sg_at(memory, &args->level_map, c, i, j) = (float)(args->scale * map[c]);

    const double length = hypot(hypot(guide[0], guide[1]), guide[2]), unit = map[SG_MAP_UNIT];
    for (int plane = 0; plane < SG_MAX_COLORS; plane++)
        *inputs++ = guide[plane] * 2 * unit / (length + 4 * unit);
    *inputs = map[SG_MAP_LUMA] - map[SG_MAP_CHROMA];
}

void sg_reference_enter_cell(uint8_t *memory, const SgEnterArgs *args, int i, int j)
{
    const int cell = args->cell, pixels = SG_MAX_COLORS * cell * cell;
    const SgPrecision precision = args->output.precision;
    void *first = sg_tensor_at(memory, &args->output, 0, i, j);
    double inputs[SG_BLOCK] = {0};

    for (int k = 0; k < pixels; k++)
        inputs[k] = read_plane(memory, &args->noisy, k / cell / cell, i * cell + k % cell,
                               j * cell + k / cell % cell);
    if (args->levels.count > 0)
        describe_noise(memory, args, i, j, inputs + pixels);
    for (int k = 0; k < SG_BLOCK; k++) {
        const float value = (float)(args->scale * inputs[k]);

        sg_value_set(first, precision, k, value);
        if (precision == SG_PRECISION_HALF)
            sg_value_set(sg_tensor_at(memory, &args->output, 1, i, j), precision, k,
                         value - sg_value_get(first, precision, k));
    }
}

void sg_reference_leave_pixel(uint8_t *memory, const SgLeaveArgs *args, int x, int y)
{
    const int cell = args->cell, i = x / cell, j = y / cell;

    for (int plane = 0; plane < args->output.channels; plane++) {
        const double level =
            *sg_at(memory, &args->level_map, plane == 0 ? SG_MAP_LUMA : SG_MAP_CHROMA, i, j);
        const double change =
            (double)*sg_at(memory, &args->level_map, SG_MAP_UNIT, i, j) *
            sg_value_get(sg_tensor_at(memory, &args->change, 0, i, j), args->change.precision,
                         (plane * cell + y % cell) * cell + x % cell);

        *sg_at(memory, &args->output, plane, x, y) =
            (float)(*sg_at(memory, &args->noisy, plane, x, y) +
                    args->gain * CLAMP(change, -SG_MAX_CHANGE * level, SG_MAX_CHANGE * level));
    }
}
