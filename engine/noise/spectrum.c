#include "engine/noise/spectrum.h"

#include "stages/plane-math.h"

/* A covariance is the integral of the noise's power times the responses of the filters involved.
 * The power is radial and the filters are separable, so the midpoint rule over one quadrant of
 * frequencies becomes two matrix products. */
#define GRID 96

typedef float Response[GRID];

const float sg_spectrum_frequencies[SG_SPECTRUM_POINTS] = {0.04F,  0.08F, 0.125F, 0.2F,
                                                           0.285F, 0.39F, 0.52F};

static float grid_frequency(int index)
{
    return ((float)index + 0.5F) / (2 * GRID);
}

static float power_at(const float *amplitude, float frequency)
{
    const float *points = sg_spectrum_frequencies;
    int above = 1;

    frequency = sg_clamp(frequency, points[0], points[SG_SPECTRUM_POINTS - 1]);
    while (points[above] < frequency)
        above++;
    float along = logf(frequency / points[above - 1]) / logf(points[above] / points[above - 1]);
    float value = amplitude[above - 1] * powf(amplitude[above] / amplitude[above - 1], along);
    return value * value;
}

/* The squared gain of a filter whose taps lie `spacing` pixels apart. */
static float filter_power(const float *taps, int count, int spacing, float frequency)
{
    float phase = 2 * (float)G_PI * frequency * (float)spacing;
    float cosine = cosf(phase), sine = sinf(phase), real = 0, imaginary = 0;

    for (int i = 0; i < count; i++) {
        float turned = real * sine + imaginary * cosine;
        real = real * cosine - imaginary * sine + taps[i];
        imaginary = turned;
    }
    return real * real + imaginary * imaginary;
}

static float power_after_halvings(float power, int scale, float frequency)
{
    float taps[SG_SHRINK_TAPS];

    for (int i = 0; i < SG_SHRINK_TAPS; i++)
        taps[i] = sg_shrink_tap(i);
    for (int s = 0; s < scale; s++)
        power *= filter_power(taps, SG_SHRINK_TAPS, 1 << s, frequency);
    return power;
}

/* Fills responses[distance * stride] for `taps` applied at `scale`, at each distance. */
static void fill_responses(const float *taps, int count, int scale, int side, int stride,
                           Response *responses)
{
    for (int f = 0; f < GRID; f++) {
        float frequency = grid_frequency(f);
        float power = power_after_halvings(filter_power(taps, count, 1 << scale, frequency) / GRID,
                                           scale, frequency);
        for (gsize distance = 0; distance < (gsize)side; distance++)
            responses[distance * stride][f] =
                power * cosf(2 * (float)G_PI * frequency * (float)(distance << scale));
    }
}

/* Interpolates in a table by radius, which saves a logarithm and a power at each point. */
static void fill_power(const float *amplitude, Response *power)
{
    float by_radius[3 * GRID / 2];

    for (gsize i = 0; i < G_N_ELEMENTS(by_radius); i++)
        by_radius[i] = power_at(amplitude, (float)i / (2 * GRID));
    for (int y = 0; y < GRID; y++) {
        for (int x = 0; x <= y; x++) {
            float radius = sqrtf((float)(x * (x + 1) + y * (y + 1)) + 0.5F);
            const float *below = &by_radius[(int)radius];
            power[y][x] = power[x][y] =
                below[0] + (radius - (float)(int)radius) * (below[1] - below[0]);
        }
    }
}

/* Returns float[count][count]: the integral for each vertical and horizontal response. */
static float *integrate(const float *amplitude, Response *responses, int count)
{
    g_autofree Response *power = g_new(Response, GRID);
    float *integrals = g_new(float, (gsize)count *count);

    fill_power(amplitude, power);
    for (int vertical = 0; vertical < count; vertical++) {
        Response folded = {0};
        for (int y = 0; y < GRID; y++) {
            for (int x = 0; x < GRID; x++)
                folded[x] += responses[vertical][y] * power[y][x];
        }
        for (int horizontal = 0; horizontal <= vertical; horizontal++) {
            float sum = 0;
            for (int x = 0; x < GRID; x++)
                sum += folded[x] * responses[horizontal][x];
            integrals[vertical * count + horizontal] = sum;
            integrals[horizontal * count + vertical] = sum;
        }
    }
    return integrals;
}

void sg_spectrum_pixel_covariance(const float *amplitude, int scale, int side, float *covariance)
{
    const float identity = 1;
    g_autofree Response *responses = g_new(Response, side);

    fill_responses(&identity, 1, scale, side, 1, responses);
    g_autofree float *integrals = integrate(amplitude, responses, side);
    memcpy(covariance, integrals, sizeof(float) * side * side);
}

void sg_spectrum_patch_covariance(const float *amplitude, SgBasis basis, int scale, int side,
                                  float *covariance)
{
    int count = side * SG_PATCH;
    g_autofree Response *responses = g_new(Response, count);

    for (int u = 0; u < SG_PATCH; u++) {
        float taps[SG_PATCH];
        for (int i = 0; i < SG_PATCH; i++)
            taps[i] = sg_basis_value(basis, u, i);
        fill_responses(taps, SG_PATCH, scale, side, SG_PATCH, responses + u);
    }
    g_autofree float *integrals = integrate(amplitude, responses, count);
    for (int row = 0; row < count; row++) {
        for (int column = 0; column < count; column++) {
            int pair = row / SG_PATCH * side + column / SG_PATCH;
            covariance[pair * SG_PATCH_AREA + row % SG_PATCH * SG_PATCH + column % SG_PATCH] =
                integrals[row * count + column];
        }
    }
}

float sg_spectrum_variance(const float *amplitude, int scale)
{
    float variance = 0;
    sg_spectrum_pixel_covariance(amplitude, scale, 1, &variance);
    return variance;
}

void sg_spectrum_shrink(const float *amplitude, int scale, float *shrunk)
{
    memcpy(shrunk, amplitude, SG_SPECTRUM_POINTS * sizeof *shrunk);
    if (scale == 0)
        return;

    for (int i = 0; i < SG_SPECTRUM_POINTS; i++) {
        const float own = sg_spectrum_frequencies[i] / (float)(1 << scale);
        const float alias = 1 / (float)(1 << scale) - own;

        shrunk[i] = sqrtf(power_after_halvings(power_at(amplitude, own), scale, own) +
                          power_after_halvings(power_at(amplitude, alias), scale, alias));
    }

    const float total = sqrtf(sg_spectrum_variance(shrunk, 0));
    for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
        shrunk[i] /= total;
}
