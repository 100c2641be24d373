/* Two ways to the axis. The center of mass is exact at any dose and with few views, but needs all
 * of the object in view, and clean air. Matching opposite views needs neither. */
#include "engine/ct/sinogram.h"

#include <math.h>

#define MOST_MASS_VARIATION 0.03
#define MOST_PAIRS 16
#define MOST_VIEWS 128    /* for the center of mass */
#define LEAST_OVERLAP 8   /* as a share of the width */
#define LEAST_ARC 20      /* below this, a swing cannot be told from an offset */
#define AGREEMENT_PX 0.75 /* plus what the object moves from view to view */

static double determinant(const double *a, const double *b, const double *c)
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* It swings about the axis as a sinusoid. NaN if there is no mass. */
static double follow_mass(const SgSinogram *sinogram, double *variation)
{
    const float air = MIN(sinogram->sides[0], sinogram->sides[1]);
    double products[3][3] = {{0}}, moments[3] = {0}, total = 0, squares = 0;

    for (int view = 0; view < sinogram->views; view += sg_divide_up(sinogram->views, MOST_VIEWS)) {
        const double angle = sinogram->arc * view / sinogram->views * G_PI / 180;
        const double terms[3] = {1, cos(angle), sin(angle)};
        double mass = 0, moment = 0;

        for (int x = 0; x < sinogram->width; x++) {
            const double value = sinogram->values[view * sinogram->width + x] - air;
            mass += value;
            moment += value * x;
        }
        for (int i = 0; i < 3; i++) {
            moments[i] += terms[i] * moment / mass;
            for (int k = 0; k < 3; k++)
                products[i][k] += terms[i] * terms[k];
        }
        total += mass;
        squares += mass * mass;
    }
    *variation = sqrt(fmax(squares * products[0][0] / (total * total) - 1, 0));
    return determinant(moments, products[1], products[2]) /
           determinant(products[0], products[1], products[2]);
}

/* The view at a place between two rows, or just beyond them, smoothed by a triangle. */
static void draw_view(const SgSinogram *sinogram, double place, int radius, float *view)
{
    const int width = sinogram->width, first = CLAMP((int)floor(place), 0, sinogram->views - 2);
    const float *row = sinogram->values + (gsize)first * width, share = (float)(place - first);

    for (int x = 0; x < width; x++) {
        view[x] = 0;
        for (int k = -radius; k <= radius; k++) {
            const int at = CLAMP(x + k, 0, width - 1);
            view[x] +=
                (float)(radius + 1 - ABS(k)) * (row[at] + share * (row[width + at] - row[at]));
        }
        view[x] /= sinogram->peak;
    }
}

/* Adds how the views differ when mirrored about half of `twice`, and how much they vary there. */
static void compare_mirrored(const float *first, const float *second, int width, int twice,
                             double *difference, double *contrast)
{
    const int start = MAX(twice - width + 1, 0), end = MIN(twice + 1, width);
    double sum = 0, squares = 0, differences = 0;

    for (int x = start; x < end; x++) {
        const double a = first[x], b = second[twice - x];
        differences += (a - b) * (a - b);
        sum += a + b;
        squares += (a + b) * (a + b);
    }
    *difference += differences;
    *contrast += squares - sum * sum / (end - start);
}

/* In pixels, at the detector's edge. */
static double motion_per_view(const SgSinogram *sinogram)
{
    return sinogram->width / 2.0 * sinogram->arc / sinogram->views * G_PI / 180;
}

/* Half a turn later, a view is its own mirror image. NaN if none matches. */
static double match_opposites(const SgSinogram *sinogram)
{
    const int width = sinogram->width, least = width / LEAST_OVERLAP;
    const int count = 2 * (width - least) - 1, radius = (int)(motion_per_view(sinogram) / 2) + 1;
    const double half_turn = sinogram->views * 180 / sinogram->arc;
    const double spare_views = sinogram->views - half_turn;
    const int pairs = CLAMP((int)spare_views, 1, MOST_PAIRS);
    g_autofree float *first = g_new0(float, width), *second = g_new0(float, width);
    g_autofree double *misfits = g_new0(double, count), *contrasts = g_new0(double, count);
    int best = 0;

    for (int pair = 0; pair < pairs; pair++) {
        const double place = spare_views * (pair + 0.5) / pairs - 0.5;

        draw_view(sinogram, place, radius, first);
        draw_view(sinogram, place + half_turn, radius, second);
        for (int i = 0; i < count; i++)
            compare_mirrored(first, second, width, least + i, &misfits[i], &contrasts[i]);
    }
    for (int i = 0; i < count; i++) {
        const double floor = 1e-4 * pairs; /* so that air does not match air */
        misfits[i] = (misfits[i] + floor) / (contrasts[i] + floor);
        best = misfits[i] < misfits[best] ? i : best;
    }
    if (best == 0 || best == count - 1 || !(misfits[best] < 0.5))
        return NAN;

    const double *near = misfits + best;
    return (least + best + (near[-1] - near[1]) / (2 * (near[-1] + near[1] - 2 * near[0]))) / 2;
}

double sg_axis_find(const SgSinogram *sinogram)
{
    const double view_arc = sinogram->arc / sinogram->views;
    double variation = 0;
    const double by_mass = sinogram->arc >= LEAST_ARC ? follow_mass(sinogram, &variation) : NAN;
    const double by_match = sinogram->arc + 2 * view_arc >= 180 ? match_opposites(sinogram) : NAN;
    const gboolean has_mass = by_mass >= 1 && by_mass <= sinogram->width - 2 &&
                              variation < MOST_MASS_VARIATION &&
                              !sg_sinogram_is_cut(sinogram, 0, sinogram->width - 1);

    if (has_mass && !(fabs(by_mass - by_match) > AGREEMENT_PX + motion_per_view(sinogram) / 4))
        return by_mass;
    return isnan(by_match) ? sinogram->width >> 1 : by_match;
}
