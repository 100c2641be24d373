/* The geometry of parallel rays. In a view, the pixel at (x, y) from the slice's middle lies at the
 * detector's column `center + x * cosine - y * sine`.
 *
 * A projection takes one linear sample in each row or column, whichever the ray crosses more
 * steeply (Joseph 1982). A back-projection interpolates between the two nearest rays. Both are
 * linear, so each piece of the slice is projected by itself, as if all else were 0, and the pieces
 * are added as integers, where the order makes no difference. */
#pragma once

#include "stages/stages.h"

#include <math.h>

#define SG_SUM_ONE 16777216.0F /* the measured values must not be far above 1 */

SG_INLINE void sg_ramp_element(uint8_t *memory, const SgRampArgs *args, int x, int y)
{
    const int width = args->input.rect.width;
    float sum = 0;

    for (int k = 0; k < width; k++)
        sum += sg_get(memory, &args->input, 0, k, y) *
               sg_get(memory, &args->taps, 0, width + x - k, 0);
    *sg_at(memory, &args->output, 0, x, y) = sum;
}

/* The subsets before the first and after the last are empty. */
SG_INLINE int sg_first_view(const SgSweepArgs *args, int subset)
{
    return sg_min(sg_max(subset, 0), args->subsets) * args->measured.rect.height / args->subsets;
}

SG_INLINE int sg_is_in_circle(int side, int x, int y)
{
    const int radius = side / 2;
    return (x - radius) * (x - radius) + (y - radius) * (y - radius) <= radius * radius;
}

SG_INLINE int sg_touches_circle(int side, SgRect piece)
{
    return sg_is_in_circle(side, sg_min(sg_max(side / 2, piece.x), sg_rect_right(piece) - 1),
                           sg_min(sg_max(side / 2, piece.y), sg_rect_bottom(piece) - 1));
}

/* Where a piece of the slice falls on the detector, in one view. */
typedef struct {
    int first_ray, rays; /* that it may touch; they can lie outside the detector */
    float corner;        /* the top left pixel's place, from the first ray */
    float per_x, per_y;
} SgShadow;

SG_INLINE SgShadow sg_shadow_of(uint8_t *memory, const SgSweepArgs *args, SgRect piece, int view)
{
    const int middle = args->slice.rect.width / 2;
    const float slack = 0.01F; /* for rounding */
    const float per_x = sg_get(memory, &args->directions, 0, view, 0);
    const float per_y = -sg_get(memory, &args->directions, 0, view, 1);
    const float across = per_x * (float)(piece.width - 1), down = per_y * (float)(piece.height - 1);
    const float corner =
        args->center + per_x * (float)(piece.x - middle) + per_y * (float)(piece.y - middle);
    const float first = floorf(corner + fminf(across, 0) + fminf(down, 0) - slack);
    const float last = corner + fmaxf(across, 0) + fmaxf(down, 0) + slack;
    SgShadow shadow = {(int)first, (int)(last - first) + 2, corner - first, per_x, per_y};

    return shadow;
}

/* How the rays of a shadow run through the piece's lines, which are its rows or its columns. Ray r
 * crosses line i at the place `start + r * per_ray + i * per_line`. */
typedef struct {
    int crosses_rows;
    float start, per_ray, per_line;
} SgCrossing;

SG_INLINE SgCrossing sg_crossing_of(SgShadow shadow)
{
    const int crosses_rows = fabsf(shadow.per_x) >= fabsf(shadow.per_y);
    const float per_ray = 1 / (crosses_rows ? shadow.per_x : shadow.per_y);
    SgCrossing crossing = {crosses_rows, -shadow.corner * per_ray, per_ray,
                           -(crosses_rows ? shadow.per_y : shadow.per_x) * per_ray};

    return crossing;
}

/* What a ray's samples in one piece add to its sum. */
SG_INLINE int sg_sum_of(SgCrossing crossing, float samples)
{
    const float most = 2e9F;
    return (int)floorf(fminf(fmaxf(samples * fabsf(crossing.per_ray) * SG_SUM_ONE, -most), most) +
                       0.5F);
}

SG_INLINE int sg_has_ray(const SgSweepArgs *args, int ray)
{
    return ray >= 0 && ray < args->measured.rect.width;
}

/* A ray's correction is `start + per_sum * sum`. */
typedef struct {
    float start, per_sum;
} SgCorrection;

SG_INLINE SgCorrection sg_correction_of(uint8_t *memory, const SgSweepArgs *args, int ray, int view)
{
    const float weight = args->gain * sg_get(memory, &args->weights, 0, ray, view);
    SgCorrection correction = {weight * sg_get(memory, &args->measured, 0, ray, view),
                               weight * (-1 / SG_SUM_ONE)};

    return correction;
}

SG_INLINE float sg_correction_at(uint8_t *memory, const SgSweepArgs *args, int ray, int view)
{
    if (!sg_has_ray(args, ray))
        return 0;

    const SgCorrection correction = sg_correction_of(memory, args, ray, view);
    return correction.start +
           correction.per_sum * (float)*(int32_t *)sg_element(memory, &args->sums, 0, ray, view);
}

SG_INLINE float sg_corrected_pixel(const SgSweepArgs *args, int x, int y, float value)
{
    return sg_is_in_circle(args->slice.rect.width, x, y) ? fmaxf(value, args->least) : 0;
}
