#include "engine/noise/gains.h"

#include "base/share.h"
#include "stages/plane-math.h"

#include <string.h>

#define GAIN_NANOSECONDS 8

void sg_gains_init(SgGains *gains, int width, int height)
{
    *gains = (SgGains){0};
    do {
        gains->cell_px += SG_GAIN_STEP_PX;
        gains->columns = sg_divide_up(width, gains->cell_px);
        gains->rows = sg_divide_up(height, gains->cell_px);
    } while ((gint64)gains->columns * gains->rows > SG_MAX_GAIN_CELLS);
    for (int i = 0; i < gains->columns * gains->rows; i++)
        gains->values[i] = 1;
}

static SgGainMap map_of(int columns, int rows, int cell_px, SgOffset values, int scale)
{
    return (SgGainMap){values, columns, rows, (float)(1 << scale) / (float)MAX(cell_px, 1)};
}

SgGainMap sg_gains_map(const SgGains *gains, SgOffset values, int scale)
{
    const SgResidual *fine = &gains->residual;

    return fine->variances ? map_of(fine->columns, fine->rows, fine->cell_px, values, scale)
                           : map_of(gains->columns, gains->rows, gains->cell_px, values, scale);
}

float sg_gains_at(const SgGains *gains, float x, float y)
{
    const SgGainMap map = map_of(gains->columns, gains->rows, gains->cell_px, 0, 0);
    return sg_gain_at((const uint8_t *)gains->values, &map, x, y);
}

gsize sg_gains_table_bytes(const SgGains *gains)
{
    const SgGainMap map = sg_gains_map(gains, 0, 0);
    return sizeof(float) * map.columns * map.rows;
}

typedef struct {
    const SgGains *gains;
    float *table;
} Filling;

static void fill_fine_rows(int first, int end, gpointer data)
{
    const Filling *filling = data;
    const SgResidual *fine = &filling->gains->residual;
    const float shared = filling->gains->shared_variance, side = (float)fine->cell_px;

    for (int y = first; y < end; y++) {
        for (int x = 0; x < fine->columns; x++) {
            const gsize i = (gsize)y * fine->columns + x;
            const float variance = fine->variances[i];

            filling->table[i] =
                sqrtf(MAX(shared + (1 - shared) * variance, variance / 2)) *
                sg_gains_at(filling->gains, ((float)x + 0.5F) * side, ((float)y + 0.5F) * side);
        }
    }
}

void sg_gains_fill_table(const SgGains *gains, float *table)
{
    if (gains->residual.variances)
        sg_share(gains->residual.rows, (gsize)GAIN_NANOSECONDS * gains->residual.columns,
                 fill_fine_rows, &(Filling){gains, table});
    else
        memcpy(table, gains->values, sg_gains_table_bytes(gains));
}

float sg_gains_highest(const SgGains *gains)
{
    float highest = gains->columns ? 0 : 1;

    for (int i = 0; i < gains->columns * gains->rows; i++)
        highest = MAX(highest, gains->values[i]);
    return highest;
}

static float rebase(float to_picture, float ratio)
{
    const float to_chosen = ratio * to_picture;
    return sg_clamp(1, MIN(to_picture, to_chosen), MAX(to_picture, to_chosen));
}

void sg_gains_rebase(SgGains *gains, float ratio)
{
    for (int i = 0; i < gains->columns * gains->rows; i++) {
        const float gain = gains->values[i];

        gains->values[i] = rebase(gain, ratio);
        /* A subject has the gain 1, and yet it differs from the rest. */
        if (gains->ground_gain > 0)
            gains->values[i] = MAX(gains->values[i], MIN(gain / gains->ground_gain, ratio * gain));
    }
    gains->ground_gain = rebase(gains->ground_gain, ratio);
}
