/* Sharpening without halos. Both gcc and nvcc compile this header.
 *
 * An edge is steepened only within the values beside it. Away from edges, a line or a speck is
 * raised by as much as it stands out from both of its sides. Neither acts where the denoised
 * picture varies much less than the noise that was taken from it. */
#pragma once

#include "stages/pixel-math.h"

#define SG_SHARPEN_RADIUS 2
#define SG_SHARPEN_SIDE (2 * SG_SHARPEN_RADIUS + 1)
#define SG_SHARPEN_AREA (SG_SHARPEN_SIDE * SG_SHARPEN_SIDE)
#define SG_SHARPEN_MIDDLE (SG_SHARPEN_AREA / 2)

/* Chosen by eye on fur and skin, within the limits that bench/quality/sharpening.py measures. */
#define SG_SHARPEN_EDGE_GAIN 2.25F
#define SG_SHARPEN_LINE_GAIN 3.0F
#define SG_SHARPEN_RETURNED 0.3F      /* of what denoising took from a texture */
#define SG_SHARPEN_GATE 0.25F         /* the variance, over the noise's, for half the effect */
#define SG_SHARPEN_EDGE_SLOPE 0.25F   /* the slope's share of the variance on an edge */
#define SG_SHARPEN_LEAST_NOISE 0.005F /* of the brightness, for a picture that has none */

/* `wanted`, bent so that it stays short of `room`. A hard limit would leave jagged edges. */
SG_INLINE float sg_soft_limit(float wanted, float room)
{
    return room > 0 ? wanted * (room / (fabsf(wanted) + room)) : 0;
}

/* How far the middle stands out from both pixels at `distance` in the window, or else 0. */
SG_INLINE float sg_ridge(const float steps[SG_SHARPEN_AREA], int distance)
{
    const float first = steps[SG_SHARPEN_MIDDLE - distance];
    const float second = steps[SG_SHARPEN_MIDDLE + distance];

    return first > 0 ? sg_clamp(second, 0, first) : sg_clamp(second, first, 0);
}

SG_INLINE float sg_binomial_tap(int index)
{
    return index == 2 ? 0.375F : index % 2 == 1 ? 0.25F : 0.0625F;
}

/* `detail` is what a blur would take from the middle. */
SG_INLINE float sg_steepening(const float steps[SG_SHARPEN_AREA], float detail)
{
    float room = 0;

    SG_UNROLL
    for (int n = 0; n < 4; n++) {
        const float step =
            steps[SG_SHARPEN_MIDDLE + (n < 2 ? 1 : SG_SHARPEN_SIDE) * (n % 2 * 2 - 1)];
        const float ahead = detail > 0 ? -step : step;
        room = ahead > room ? ahead : room;
    }
    return sg_soft_limit(detail, room);
}

/* What to add to the luma. */
SG_INLINE float sg_sharpening(uint8_t *memory, const SgFadeArgs *args, int x, int y)
{
    const SgRect rect = args->denoised.rect;
    const float own = sg_get(memory, &args->denoised, 0, x, y);
    float steps[SG_SHARPEN_AREA]; /* from each pixel of the window to its middle */
    float sum = 0, squares = 0, removed = 0, detail = 0, across = 0, down = 0;

    SG_UNROLL
    for (int j = 0; j < SG_SHARPEN_SIDE; j++) {
        const int row = sg_mirror(y + j - SG_SHARPEN_RADIUS, rect.y, rect.height);
        SG_UNROLL
        for (int i = 0; i < SG_SHARPEN_SIDE; i++) {
            const int column = sg_mirror(x + i - SG_SHARPEN_RADIUS, rect.x, rect.width);
            const float value = sg_get(memory, &args->denoised, 0, column, row);
            const float taken = sg_get(memory, &args->noisy, 0, column, row) - value;
            const float step = own - value;

            steps[j * SG_SHARPEN_SIDE + i] = step;
            sum += step;
            squares += step * step;
            removed += taken * taken;
            detail += sg_binomial_tap(i) * sg_binomial_tap(j) * step;
            across += (float)(i - SG_SHARPEN_RADIUS) * step;
            down += (float)(j - SG_SHARPEN_RADIUS) * step;
        }
    }

    /* These three are sums over the window, in which the squared offsets have a mean of 2. */
    const float variation = squares - sum * sum / SG_SHARPEN_AREA;
    const float sloping = (across * across + down * down) / (2 * SG_SHARPEN_AREA);
    const float least = SG_SHARPEN_LEAST_NOISE * own;
    const float noise = removed + SG_SHARPEN_AREA * least * least;
    if (variation <= 0)
        return 0;

    const float quietness = SG_SHARPEN_GATE * noise / variation;
    const float texture = sg_clamp(1 - sloping / (SG_SHARPEN_EDGE_SLOPE * variation), 0, 1);
    const float ridges =
        (sg_ridge(steps, 2) + sg_ridge(steps, 2 * SG_SHARPEN_SIDE)) +
        (sg_ridge(steps, 2 * SG_SHARPEN_SIDE - 2) + sg_ridge(steps, 2 * SG_SHARPEN_SIDE + 2));
    /* Denoising flattens a line by about the noise, so no more is given back. */
    const float line =
        sg_soft_limit(SG_SHARPEN_LINE_GAIN * ridges / 4, sqrtf(noise / SG_SHARPEN_AREA)) +
        SG_SHARPEN_RETURNED * (sg_get(memory, &args->noisy, 0, x, y) - own);
    const float edge = sg_steepening(steps, args->sharpen * SG_SHARPEN_EDGE_GAIN * detail);

    return (edge + args->sharpen * texture * line) / (1 + quietness * quietness);
}
