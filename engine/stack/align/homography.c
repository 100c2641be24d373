#include "engine/stack/align/homography.h"

#include <math.h>
#include <string.h>

#define ROUNDS 4
#define OUTLIER_DEVIATIONS 2.0

enum {
    SHIFT_X,
    SHIFT_Y,
    TURN,
    SCALE,
    STRETCH,
    SHEAR,
    TILT_X,
    TILT_Y,
    TERMS
};

/* How far a hand or a telescope is expected to move in each way: the first three in one step, and
 * the others in all. */
static const double expected[TERMS] = {0.03, 0.03, 0.03, 0.01, 0.003, 0.003, 0.005, 0.005};

SgGauge sg_gauge_of(int width, int height, int shift)
{
    const double half = 0.5 / (1 << shift);
    return (SgGauge){{half * width, half * height}, half * hypot(width, height)};
}

SgHomography sg_homography_rigid(SgGauge gauge, double radians, SgSpot shift)
{
    return (SgHomography){{{cos(radians), -sin(radians), shift.x / gauge.radius},
                           {sin(radians), cos(radians), shift.y / gauge.radius},
                           {0, 0, 1}}};
}

double sg_homography_radians(const SgHomography *homography)
{
    return atan2(homography->m[1][0] - homography->m[0][1],
                 homography->m[0][0] + homography->m[1][1]);
}

SgSpot sg_homography_map(const SgHomography *homography, SgGauge gauge, SgSpot spot)
{
    const double(*m)[3] = homography->m;
    const double x = spot.x - gauge.center.x, y = spot.y - gauge.center.y;
    const double depth = (m[2][0] * x + m[2][1] * y) / gauge.radius + m[2][2];
    const double scale = 1 / MAX(depth, 0.1);

    return (SgSpot){gauge.center.x + scale * (m[0][0] * x + m[0][1] * y + m[0][2] * gauge.radius),
                    gauge.center.y + scale * (m[1][0] * x + m[1][1] * y + m[1][2] * gauge.radius)};
}

static inline float blend(const float *at, int width, float along, float down)
{
    const float upper = at[0] + along * (at[1] - at[0]);
    const float lower = at[width] + along * (at[width + 1] - at[width]);

    return upper + down * (lower - upper);
}

/* Frames hardly turn, so the samples mostly lie in successive pixels of one row, and vectorise. */
static void sample_inside(SgImage image, float x, float y, const float step[2], float gain,
                          int count, float *restrict to)
{
    const int left = (int)x, top = (int)y, last = count - 1;

    if ((int)(x + (float)last * step[0]) == left + last &&
        (int)(y + (float)last * step[1]) == top) {
        const float *at = sg_image_row(image, top) + left;

        for (int i = 0; i < count; i++)
            to[i] = gain * blend(at + i, image.width, x + (float)i * step[0] - (float)(left + i),
                                 y + (float)i * step[1] - (float)top);
        return;
    }
    for (int i = 0; i < count; i++) {
        const float u = x + (float)i * step[0], v = y + (float)i * step[1];
        const int column = (int)u, row = (int)v;

        to[i] = gain * blend(sg_image_row(image, row) + column, image.width, u - (float)column,
                             v - (float)row);
    }
}

/* Within a square, the map is as good as linear. */
void sg_homography_sample(const SgHomography *homography, SgGauge gauge, SgImage image, float gain,
                          SgRect square, float *to, gsize stride)
{
    const SgSpot corner = {square.x + 0.5, square.y + 0.5};
    const SgSpot first = sg_homography_map(homography, gauge, corner);
    const SgSpot right =
        sg_homography_map(homography, gauge, (SgSpot){corner.x + square.width, corner.y});
    const SgSpot below =
        sg_homography_map(homography, gauge, (SgSpot){corner.x, corner.y + square.height});
    const float across[] = {(float)((right.x - first.x) / square.width),
                            (float)((right.y - first.y) / square.width)};
    const float down[] = {(float)((below.x - first.x) / square.height),
                          (float)((below.y - first.y) / square.height)};
    const SgSpot last = {right.x + below.x - first.x, right.y + below.y - first.y};
    const gboolean is_inside = MIN(MIN(first.x, last.x), MIN(right.x, below.x)) > 1 &&
                               MIN(MIN(first.y, last.y), MIN(right.y, below.y)) > 1 &&
                               MAX(MAX(first.x, last.x), MAX(right.x, below.x)) < image.width - 1 &&
                               MAX(MAX(first.y, last.y), MAX(right.y, below.y)) < image.height - 1;

    for (int j = 0; j < square.height; j++, to += stride) {
        const float x = (float)first.x + (float)j * down[0],
                    y = (float)first.y + (float)j * down[1];

        for (int i = 0; !is_inside && i < square.width; i++)
            to[i] =
                gain * sg_image_sample(image, x + (float)i * across[0], y + (float)i * across[1]);
        if (is_inside)
            sample_inside(image, x - 0.5F, y - 0.5F, across, gain, square.width, to);
    }
}

/* Gauss and Jordan's way. It needs no pivots, since the diagonals that it gets are strong. */
void sg_solve(double *rows, int size)
{
    const gsize length = size + 1;

    for (gsize i = 0; i < (gsize)size; i++) {
        const double *own = rows + i * length;

        for (double *row = rows; row < rows + size * length; row += length) {
            const double factor = row == own ? 0 : row[i] / own[i];
            for (gsize k = i; k < length; k++)
                row[k] -= factor * own[k];
        }
    }
    for (gsize i = 0; i < (gsize)size; i++) {
        const double answer = rows[i * length + size] / rows[i * length + i];
        rows[i * length + size] = isfinite(answer) ? answer : 0;
    }
}

/* How each term moves the clue's spot along its direction, in pixels. */
static void find_levers(const SgClue *clue, SgGauge gauge, double levers[TERMS])
{
    const double x = (clue->x - gauge.center.x) / gauge.radius;
    const double y = (clue->y - gauge.center.y) / gauge.radius;
    const double u = gauge.radius * clue->direction[0], v = gauge.radius * clue->direction[1];
    const double outwards = u * x + v * y;

    memcpy(levers,
           (double[]){u, v, v * x - u * y, outwards, u * x - v * y, u * y + v * x, -x * outwards,
                      -y * outwards},
           TERMS * sizeof *levers);
}

/* What the homography has of the terms that should stay small. */
static void find_distortion(const SgHomography *homography, double terms[TERMS])
{
    const double(*m)[3] = homography->m;
    const double radians = sg_homography_radians(homography), c = cos(radians), s = sin(radians);
    const double xx = c * m[0][0] + s * m[1][0], xy = c * m[0][1] + s * m[1][1];
    const double yx = c * m[1][0] - s * m[0][0], yy = c * m[1][1] - s * m[0][1];

    memcpy(terms,
           (double[]){0, 0, 0, (xx + yy) / 2 - 1, (xx - yy) / 2, (xy + yx) / 2, m[2][0], m[2][1]},
           TERMS * sizeof *terms);
}

static void improve_step(const SgHomography *homography, SgGauge gauge, const SgClue *clues,
                         int count, double slack_px, double step[TERMS])
{
    double rows[TERMS][TERMS + 1] = {{0}}, levers[TERMS], distortion[TERMS];

    for (const SgClue *clue = clues; clue < clues + count; clue++) {
        double miss = clue->shift;

        find_levers(clue, gauge, levers);
        for (int i = 0; i < TERMS; i++)
            miss -= levers[i] * step[i];
        const double precision = clue->precision / (1 + clue->precision * slack_px * slack_px);
        const double weight =
            precision / (1 + precision * miss * miss / (OUTLIER_DEVIATIONS * OUTLIER_DEVIATIONS));
        for (int i = 0; i < TERMS; i++) {
            for (int k = 0; k < TERMS; k++)
                rows[i][k] += weight * levers[i] * levers[k];
            rows[i][TERMS] += weight * levers[i] * clue->shift;
        }
    }
    find_distortion(homography, distortion);
    for (int i = 0; i < TERMS; i++) {
        rows[i][i] += 1 / (expected[i] * expected[i]);
        rows[i][TERMS] -= distortion[i] / (expected[i] * expected[i]);
    }
    sg_solve(rows[0], TERMS);
    for (int i = 0; i < TERMS; i++)
        step[i] = rows[i][TERMS];
}

double sg_homography_refine(SgHomography *homography, SgGauge gauge, const SgClue *clues, int count)
{
    /* The first rounds are lenient, since all clues may be off together. */
    static const double slacks_px[ROUNDS] = {0.2, 0.1, 0, 0};
    double step[TERMS] = {0}, product[3][3] = {{0}}, move = 0;

    for (int round = 0; round < ROUNDS; round++)
        improve_step(homography, gauge, clues, count, slacks_px[round], step);

    const double change[3][3] = {
        {1 + step[SCALE] + step[STRETCH], step[SHEAR] - step[TURN], step[SHIFT_X]},
        {step[SHEAR] + step[TURN], 1 + step[SCALE] - step[STRETCH], step[SHIFT_Y]},
        {step[TILT_X], step[TILT_Y], 1}};
    for (int i = 0; i < 3 * 3 * 3; i++)
        product[i / 9][i / 3 % 3] += homography->m[i / 9][i % 3] * change[i % 3][i / 3 % 3];
    for (int i = 0; i < 3 * 3; i++)
        homography->m[i / 3][i % 3] = product[i / 3][i % 3] / product[2][2];
    for (int i = 0; i < TERMS; i++)
        move += step[i] * step[i];
    return gauge.radius * sqrt(move);
}
