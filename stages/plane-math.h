/* One element of each simple stage on planes. Both gcc and nvcc compile this header. */
#pragma once

#include "stages/pixel-math.h"

#define SG_SHRINK_TAPS 4
#define SG_GROW_RADIUS 2 /* in coarse pixels */

/* Coarse pixel x takes the fine pixels from 2x - 1 to 2x + 2. */
SG_INLINE float sg_shrink_tap(int index)
{
    return index == 0 || index == SG_SHRINK_TAPS - 1 ? 0.125F : 0.375F;
}

SG_INLINE void sg_shrink_pixel(uint8_t *memory, const SgShrinkArgs *args, int x, int y)
{
    float sums[SG_MAX_COLORS] = {0, 0, 0};

    SG_UNROLL
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c >= args->fine.channels)
            continue;
        for (int j = 0; j < SG_SHRINK_TAPS; j++) {
            float row = 0;
            for (int i = 0; i < SG_SHRINK_TAPS; i++)
                row += sg_shrink_tap(i) *
                       sg_read(memory, &args->fine, c, 2 * x - 1 + i, 2 * y - 1 + j);
            sums[c] += sg_shrink_tap(j) * row;
        }
        if (args->subtract)
            sums[c] = *sg_at(memory, &args->coarse, c, x, y) - sums[c];
    }
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c < args->fine.channels)
            *sg_at(memory, &args->coarse, c, x, y) = sums[c];
    }
}

/* A Gaussian of 0.9 coarse pixels around an even fine pixel; an odd one mirrors it. It is wider
 * than interpolation needs, to leave out the coarse result's own ringing. */
SG_INLINE float sg_grow_tap(int distance)
{
    const float taps[] = {0.0673F, 0.3148F, 0.4285F, 0.1698F, 0.0196F};
    return taps[SG_GROW_RADIUS + distance];
}

SG_INLINE float sg_level_at(const SgLevels *levels, int channel, float brightness)
{
    const float *deviation = levels->deviation[channel];
    int above = 0;

    while (above < levels->count && levels->brightness[above] < brightness)
        above++;
    if (above == 0 || above == levels->count)
        return deviation[sg_max(above - 1, 0)];
    float along = (brightness - levels->brightness[above - 1]) /
                  (levels->brightness[above] - levels->brightness[above - 1]);
    return deviation[above - 1] + along * (deviation[above] - deviation[above - 1]);
}

/* Beside a lamp in linear data, the mean's noise would drown the dark side of the edge. So a window
 * gets at most this many times the deviation of its darkest quarter. */
#define SG_MAX_WINDOW_CONTRAST 3.0F
#define SG_QUARTER_SIDE (SG_PATCH / 2)

/* From the sums of the luma in the window's quarters. */
SG_INLINE void sg_noise_map_store(uint8_t *memory, const SgNoiseMapArgs *args, int i, int j,
                                  const float quarters[4])
{
    float sum = (quarters[0] + quarters[1]) + (quarters[2] + quarters[3]), least = quarters[0];

    for (int q = 1; q < 4; q++)
        least = quarters[q] < least ? quarters[q] : least;
    float mean = sg_brightness(sum / SG_PATCH_AREA, args->colors);
    float darkest = sg_brightness(4 * least / SG_PATCH_AREA, args->colors);
    for (int c = 0; c < args->map.channels; c++)
        *sg_at(memory, &args->map, c, i, j) =
            sg_clamp(sg_level_at(&args->levels, c, mean), 0,
                     SG_MAX_WINDOW_CONTRAST * sg_level_at(&args->levels, c, darkest));
}

SG_INLINE void sg_noise_map_point(uint8_t *memory, const SgNoiseMapArgs *args, int i, int j)
{
    int left = i * args->step + args->shift, top = j * args->step + args->shift;
    float quarters[4] = {0, 0, 0, 0};

    if (args->levels.count > 1) {
        for (int y = 0; y < SG_PATCH; y++) {
            for (int x = 0; x < SG_PATCH; x++)
                quarters[y / SG_QUARTER_SIDE * 2 + x / SG_QUARTER_SIDE] +=
                    sg_read(memory, &args->guide, 0, left + x, top + y);
        }
    }
    sg_noise_map_store(memory, args, i, j, quarters);
}

SG_INLINE void sg_clear_element(uint8_t *memory, const SgClearArgs *args, int x, int y)
{
    for (int c = 0; c < args->planes.channels; c++)
        *(uint32_t *)sg_element(memory, &args->planes, c, x, y) = 0;
}
