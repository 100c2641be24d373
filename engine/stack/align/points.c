/* Two of the brightest points, and two in the frame that are as far apart, suggest a shift and a
 * turn. The suggestion that brings most other points together wins. */
#include "engine/stack/align/search.h"

#include <complex.h>
#include <math.h>

#define MOST_POINTS 48
#define LEADING_POINTS 14 /* that suggestions are made from */
#define RING_PX 4
#define TOLERANCE_PX 2.0
#define LEAST_MATCHES 4
#define CHANCE_MATCHES 2 /* more, of the most points */

typedef struct {
    int count;
    double complex places[MOST_POINTS]; /* from the centre; the highest first */
    float heights[MOST_POINTS];
} Points;

/* From a place in the reference to one in the frame. */
typedef struct {
    double complex turn, shift;
} Motion;

static gboolean is_peak(const float *at, gssize stride)
{
    return at[0] > at[-1] && at[0] >= at[1] && at[0] > at[-stride] && at[0] >= at[stride];
}

/* How far it stands above a ring around it, which lines and edges do not. */
static float measure_height(const float *at, gssize stride)
{
    const int slant = RING_PX * 3 / 4;
    const gssize ring[] = {RING_PX, RING_PX * stride, slant * (stride + 1), slant * (stride - 1)};
    float height = G_MAXFLOAT;

    for (gsize i = 0; i < G_N_ELEMENTS(ring); i++)
        height = MIN(height, at[0] - MAX(at[ring[i]], at[-ring[i]]));
    return height;
}

static double vertex(float before, float peak, float after)
{
    return (after - before) / (2.0 * ((peak - before) + (peak - after)));
}

/* Without those that `still` has too. It may be NULL. */
static Points find_points(SgImage image, const SgImage *still, SgGauge gauge)
{
    const gssize stride = image.width;
    Points points = {0};

    for (int y = RING_PX; y < image.height - RING_PX; y++) {
        for (int x = RING_PX; x < image.width - RING_PX; x++) {
            const float *at = sg_image_row(image, y) + x;

            /* This rules out nearly all, and unlike is_peak() a processor can foretell it. */
            if (!(at[0] - at[RING_PX] > points.heights[MOST_POINTS - 1]))
                continue;

            const float height = is_peak(at, stride) ? measure_height(at, stride) : 0;
            if (!(height > points.heights[MOST_POINTS - 1]) ||
                (still && measure_height(sg_image_row(*still, y) + x, stride) > height / 2))
                continue;
            int rank = MIN(points.count, MOST_POINTS - 1);
            for (; rank > 0 && points.heights[rank - 1] < height; rank--) {
                points.heights[rank] = points.heights[rank - 1];
                points.places[rank] = points.places[rank - 1];
            }
            points.heights[rank] = height;
            points.places[rank] =
                x + 0.5 + vertex(at[-1], at[0], at[1]) - gauge.center.x +
                I * (y + 0.5 + vertex(at[-stride], at[0], at[stride]) - gauge.center.y);
            points.count = MIN(points.count + 1, MOST_POINTS);
        }
    }
    return points;
}

static double square(double complex value)
{
    return creal(value) * creal(value) + cimag(value) * cimag(value);
}

/* Counts the points that the motion brings together, and fits it to those. */
static int refit(const Points *from, const Points *to, Motion *motion)
{
    double complex from_sum = 0, to_sum = 0, products = 0;
    int count = 0;

    for (int i = 0; i < from->count; i++) {
        const double complex moved = motion->turn * from->places[i] + motion->shift;

        for (int k = 0; k < to->count; k++) {
            if (square(to->places[k] - moved) < TOLERANCE_PX * TOLERANCE_PX) {
                from_sum += from->places[i];
                to_sum += to->places[k];
                products += to->places[k] * conj(from->places[i]);
                count++;
                break;
            }
        }
    }
    if (count > 2) {
        motion->turn = cexp(I * carg(products - to_sum * conj(from_sum) / count));
        motion->shift = (to_sum - motion->turn * from_sum) / count;
    }
    return count;
}

static void try_pair(const Points *from, const Points *to, int first, int second, Motion *best,
                     int *best_count)
{
    const double complex span = from->places[second] - from->places[first];
    const double length = cabs(span);

    for (int i = 0; i < to->count * to->count && length > 4 * TOLERANCE_PX; i++) {
        const double complex start = to->places[i / to->count];
        const double complex other = to->places[i % to->count] - start;

        if (fabs(sqrt(square(other)) - length) > TOLERANCE_PX / 2)
            continue;
        Motion motion = {other / span * (length / cabs(other)), 0};
        motion.shift = start - motion.turn * from->places[first];
        const int count = refit(from, to, &motion) > 2 ? refit(from, to, &motion) : 0;
        if (count > *best_count) {
            *best_count = count;
            *best = motion;
        }
    }
}

static gboolean match(const Points *from, const Points *to, SgGauge gauge, SgHomography *guess)
{
    const int leading = MIN(from->count, LEADING_POINTS);
    Motion best = {1, 0};
    int count = 0;

    for (int second = 1; second < leading && count < from->count / 3 + LEAST_MATCHES; second++) {
        for (int first = 0; first < second; first++)
            try_pair(from, to, first, second, &best, &count);
    }
    *guess =
        sg_homography_rigid(gauge, carg(best.turn), (SgSpot){creal(best.shift), cimag(best.shift)});
    return count >= LEAST_MATCHES + CHANCE_MATCHES * from->count / MOST_POINTS;
}

gboolean sg_search_points(SgImage reference, SgImage frame, SgGauge gauge, SgHomography *guess)
{
    const Points from = find_points(reference, NULL, gauge), to = find_points(frame, NULL, gauge);
    return match(&from, &to, gauge, guess);
}

gboolean sg_search_moving_points(SgImage reference, SgImage frame, SgGauge gauge,
                                 SgHomography *guess)
{
    const Points from = find_points(reference, &frame, gauge);
    const Points to = find_points(frame, &reference, gauge);

    return match(&from, &to, gauge, guess);
}
