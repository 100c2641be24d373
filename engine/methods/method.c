#include "engine/methods/method.h"

#include "stages/plane-math.h"

typedef struct {
    float brightness, deviation[SG_MAX_COLORS];
} Point;

/* How far a point lies from the line between its neighbours, as a share of its own height. */
static float bend_at(const Point *point)
{
    const Point *before = point - 1, *after = point + 1;
    const float along =
        (point->brightness - before->brightness) / (after->brightness - before->brightness);
    float bend = 0;

    for (int c = 0; c < SG_MAX_COLORS; c++) {
        const float line =
            before->deviation[c] + along * (after->deviation[c] - before->deviation[c]);
        bend =
            MAX(bend, fabsf(line - point->deviation[c]) / (point->deviation[c] + SG_MIN_DEVIATION));
    }
    return bend;
}

/* The product, at the points of both curves. Returns their number. */
static int multiply(const SgLevels *levels, const SgLevels *factors, Point *points)
{
    int count = 0;

    for (int i = 0, j = 0; i < levels->count || j < factors->count; count++) {
        const float own = i < levels->count ? levels->brightness[i] : INFINITY;
        const float other = j < factors->count ? factors->brightness[j] : INFINITY;
        const float brightness = MIN(own, other);

        points[count].brightness = brightness;
        for (int c = 0; c < SG_MAX_COLORS; c++)
            points[count].deviation[c] =
                sg_level_at(levels, c, brightness) * sg_level_at(factors, 0, brightness);
        i += own == brightness;
        j += other == brightness;
    }
    return count;
}

void sg_strength_shape_levels(const SgStrength *strength, SgLevels *levels)
{
    Point points[2 * SG_MAX_LEVEL_POINTS];

    if (strength->by_tone.count == 0)
        return;

    int count = multiply(levels, &strength->by_tone, points);
    for (; count > SG_MAX_LEVEL_POINTS; count--) {
        int straightest = 1;
        for (int i = 2; i < count - 1; i++) {
            if (bend_at(&points[i]) < bend_at(&points[straightest]))
                straightest = i;
        }
        memmove(&points[straightest], &points[straightest + 1],
                (count - 1 - straightest) * sizeof *points);
    }
    levels->count = count;
    for (int i = 0; i < count; i++) {
        levels->brightness[i] = points[i].brightness;
        for (int c = 0; c < SG_MAX_COLORS; c++)
            levels->deviation[c][i] = points[i].deviation[c];
    }
}
