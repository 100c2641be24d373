#include "engine/noise/gains.h"

#include "stages/plane-math.h"

#include <glib.h>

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

SgGainMap sg_gains_map(const SgGains *gains, SgOffset values, int scale)
{
    return (SgGainMap){.values = values,
                       .columns = gains->columns,
                       .rows = gains->rows,
                       .cells_per_px = (float)(1 << scale) / (float)MAX(gains->cell_px, 1)};
}

float sg_gains_at(const SgGains *gains, float x, float y)
{
    const SgGainMap map = sg_gains_map(gains, 0, 0);
    return sg_gain_at((const uint8_t *)gains->values, &map, x, y);
}

float sg_gains_highest(const SgGains *gains)
{
    float highest = gains->columns ? 0 : 1;

    for (int i = 0; i < gains->columns * gains->rows; i++)
        highest = MAX(highest, gains->values[i]);
    return highest;
}

void sg_gains_rebase(SgGains *gains, float ratio)
{
    for (int i = 0; i < gains->columns * gains->rows; i++) {
        const float to_picture = gains->values[i], to_chosen = ratio * to_picture;
        gains->values[i] = sg_clamp(1, MIN(to_picture, to_chosen), MAX(to_picture, to_chosen));
    }
}
