#include "tests/support/phantom.h"

#include <math.h>

#define SAMPLES 4 /* across a pixel */

/* In radii of the slice, with y downwards. Densities add, and water is 1. */
typedef struct {
    double x, y, a, b, turn, density;
} Ellipse;

static const Ellipse ellipses[] = {
    {0.02, 0.01, 0.86, 0.64, 0.1, 1},      /* the body */
    {-0.42, -0.08, 0.24, 0.36, 0.3, -0.8}, /* a lung */
    {0.4, -0.1, 0.26, 0.3, -0.4, 0.06},    /* a liver */
    {0.03, 0.42, 0.13, 0.11, 0, 0.7},      /* a bone */
    {0.02, -0.36, 0.12, 0.15, 0.8, -0.1},  /* fat */
    {0.45, 0.38, 0.03, 0.05, 0.5, 0.5},    /* and two small things */
    {-0.3, 0.45, 0.02, 0.02, 0, 0.4},
};
#define ORGANS 5

Geometry geometry_of(int side, int views)
{
    return (Geometry){side, views, 180, side >> 1, 1};
}

static double radius_of(Geometry geometry)
{
    return geometry.zoom * geometry.side / 2;
}

/* Whether the ellipse, at `size` times its own, holds that place of the slice. */
static gboolean holds(const Ellipse *ellipse, double size, Geometry geometry, double x, double y)
{
    const int middle = geometry.side / 2;
    const double dx = (x - middle) / radius_of(geometry) - ellipse->x;
    const double dy = (y - middle) / radius_of(geometry) - ellipse->y;

    if (MAX(fabs(dx), fabs(dy)) > size * MAX(ellipse->a, ellipse->b))
        return FALSE;

    const double u = (dx * cos(ellipse->turn) + dy * sin(ellipse->turn)) / ellipse->a;
    const double v = (dy * cos(ellipse->turn) - dx * sin(ellipse->turn)) / ellipse->b;
    return u * u + v * v <= size * size;
}

static double sample_offset(int sample)
{
    return (sample + 0.5) / SAMPLES - 0.5;
}

float *phantom_draw(Geometry geometry)
{
    const int side = geometry.side;
    float *slice = g_new0(float, side *side);

    for (int i = 0; i < side * side; i++) {
        const int x = i % side, y = i / side;
        double sum = 0;

        for (gsize e = 0; e < G_N_ELEMENTS(ellipses); e++) {
            for (int k = 0; k < SAMPLES * SAMPLES; k++)
                sum += ellipses[e].density * holds(&ellipses[e], 1, geometry,
                                                   x + sample_offset(k % SAMPLES),
                                                   y + sample_offset(k / SAMPLES));
        }
        slice[i] = (float)(sum / (SAMPLES * SAMPLES) * PHANTOM_WATER / side);
    }
    return slice;
}

float *phantom_project(Geometry geometry)
{
    const int side = geometry.side;
    const double radius = radius_of(geometry);
    float *sinogram = g_new0(float, side *geometry.views);

    for (int view = 0; view < geometry.views; view++) {
        const double angle = geometry.arc * view / geometry.views * G_PI / 180;

        for (const Ellipse *e = ellipses; e < ellipses + G_N_ELEMENTS(ellipses); e++) {
            const double middle = e->x * cos(angle) - e->y * sin(angle);
            const double reach = hypot(e->a * cos(angle + e->turn), e->b * sin(angle + e->turn));
            const double longest = 2 * e->a * e->b / reach * radius;

            for (int i = 0; i < side * SAMPLES; i++) {
                const int ray = i / SAMPLES;
                const double place = (ray + sample_offset(i % SAMPLES) - geometry.center) / radius;
                const double off = (place - middle) / reach;

                sinogram[view * side + ray] += (float)(longest * sqrt(fmax(1 - off * off, 0)) *
                                                       e->density * PHANTOM_WATER / side / SAMPLES);
            }
        }
    }
    return sinogram;
}

/* Over the part of that ellipse which lies well inside the slice's circle. */
static double mean_error(Geometry geometry, const float *slice, const float *truth, int ellipse,
                         double size, int power)
{
    const int side = geometry.side;
    double sum = 0, count = 0;

    for (int i = 0; i < side * side; i++) {
        const int x = i % side, y = i / side;

        if (holds(&ellipses[ellipse], size, geometry, x, y) &&
            hypot(x - side / 2.0, y - side / 2.0) < 0.47 * side) {
            sum += pow((slice[i] - truth[i]) * (double)side / PHANTOM_WATER, power);
            count++;
        }
    }
    return sum / count;
}

double phantom_worst_mean(Geometry geometry, const float *slice)
{
    g_autofree float *truth = phantom_draw(geometry);
    g_autofree float *air = g_new0(float, (gsize)geometry.side *geometry.side);
    double worst = 0;

    for (int organ = 0; organ < ORGANS; organ++) {
        const double error = fabs(mean_error(geometry, slice, truth, organ, 0.75, 1) /
                                  mean_error(geometry, air, truth, organ, 0.75, 1));
        worst = error <= worst ? worst : error; /* which keeps a NaN */
        if (isnan(worst))
            break;
    }
    return worst;
}

double phantom_error(Geometry geometry, const float *slice)
{
    g_autofree float *truth = phantom_draw(geometry);
    return sqrt(mean_error(geometry, slice, truth, 0, 1, 2));
}
