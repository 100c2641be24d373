/* One element of each simple stage on planes. Both gcc and nvcc compile this header. */
#pragma once

#include "stages/sharpen-math.h"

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

/* Linear between the cells' centres, and constant beyond the outer ones. Pixel n reaches from n to
 * n + 1. */
SG_INLINE float sg_gain_at(const uint8_t *memory, const SgGainMap *map, float x, float y)
{
    if (map->columns == 0)
        return 1;

    const float across = sg_clamp(x * map->cells_per_px - 0.5F, 0, (float)(map->columns - 1));
    const float down = sg_clamp(y * map->cells_per_px - 0.5F, 0, (float)(map->rows - 1));
    const int left = (int)across, right = sg_min(left + 1, map->columns - 1), top = (int)down;
    const float *upper = (const float *)(memory + map->values) + (size_t)top * map->columns;
    const float *lower = top + 1 < map->rows ? upper + map->columns : upper;
    const float above = upper[left] + (across - (float)left) * (upper[right] - upper[left]);
    const float below = lower[left] + (across - (float)left) * (lower[right] - lower[left]);

    return above + (down - (float)top) * (below - above);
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
    const int to_centre = args->shift + SG_QUARTER_SIDE;
    float gain = sg_gain_at(memory, &args->gains, (float)(i * args->step + to_centre),
                            (float)(j * args->step + to_centre));
    for (int c = 0; c < args->map.channels; c++) {
        float level = sg_clamp(sg_level_at(&args->levels, c, mean), 0,
                               SG_MAX_WINDOW_CONTRAST * sg_level_at(&args->levels, c, darkest));
        *sg_at(memory, &args->map, c, i, j) = sg_clamp(gain * level, args->least[c], args->most[c]);
    }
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

SG_INLINE void sg_fade_pixel(uint8_t *memory, const SgFadeArgs *args, int x, int y)
{
    const float luma = sg_get(memory, &args->denoised, 0, x, y);
    const float share = sg_level_at(&args->shares, 0, sg_brightness(luma, args->noisy.channels));
    const float added = args->sharpen > 0 ? sg_sharpening(memory, args, x, y) : 0;

    for (int c = args->is_chroma; c < (args->is_chroma ? SG_MAX_COLORS : 1); c++) {
        float noisy = sg_get(memory, &args->noisy, c, x, y);
        float denoised = sg_get(memory, &args->denoised, c, x, y);
        /* The whole change gives the same bits as if this stage had not run. */
        float faded = share == 1 ? denoised : noisy + share * (denoised - noisy);
        *sg_at(memory, &args->output, c, x, y) = faded + added;
    }
}

#define SG_SPARE_RADIUS 2 /* of the window in which the changes' power is taken */

SG_INLINE void sg_stored_changes(uint8_t *memory, const SgSpareArgs *args, int x, int y,
                                 float changes[SG_MAX_COLORS])
{
    SgChange change = {{0, 0, 0}, 0};

    for (int c = 0; c < SG_MAX_COLORS; c++)
        change.opponent[c] =
            sg_get(memory, &args->denoised, c, x, y) - sg_get(memory, &args->noisy, c, x, y);
    sg_change_to_samples(change, SG_MAX_COLORS, 0, changes);
}

/* A change with twice the power of the noise does as much harm as good. So it fades from this many
 * times that power on, which leaves room for the window's scatter. */
#define SG_SPARE_TOLERANCE 1.4F

SG_INLINE void sg_spare_pixel(uint8_t *memory, const SgSpareArgs *args, int x, int y)
{
    const SgRect rect = args->denoised.rect;
    float changes[SG_MAX_COLORS], powers[SG_MAX_COLORS] = {0, 0, 0}, opponent[SG_MAX_COLORS];

    for (int dy = -SG_SPARE_RADIUS; dy <= SG_SPARE_RADIUS; dy++) {
        for (int dx = -SG_SPARE_RADIUS; dx <= SG_SPARE_RADIUS; dx++) {
            sg_stored_changes(memory, args, sg_mirror(x + dx, rect.x, rect.width),
                              sg_mirror(y + dy, rect.y, rect.height), changes);
            for (int c = 0; c < SG_MAX_COLORS; c++)
                powers[c] += changes[c] * changes[c];
        }
    }
    sg_stored_changes(memory, args, x, y, changes);
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        float allowed = SG_SPARE_TOLERANCE * args->shares[c] * (powers[0] + powers[1] + powers[2]);
        float ratio = powers[c] > allowed ? allowed / powers[c] : 1;
        changes[c] *= ratio * ratio;
    }
    sg_to_opponent(changes[0], changes[1], changes[2], opponent);
    for (int c = 0; c < SG_MAX_COLORS; c++)
        *sg_at(memory, &args->output, c, x, y) =
            sg_get(memory, &args->noisy, c, x, y) + opponent[c];
}

SG_INLINE void sg_clear_element(uint8_t *memory, const SgClearArgs *args, int x, int y)
{
    for (int c = 0; c < args->planes.channels; c++)
        *(uint32_t *)sg_element(memory, &args->planes, c, x, y) = 0;
}
