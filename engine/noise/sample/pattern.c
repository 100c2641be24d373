#include "engine/noise/sample/pattern.h"

#include "base/quantile.h"
#include "stages/tensor-math.h"

#define SIDE 64
#define RING_WIDTH 4 /* cycles a square. The first ring is mostly picture, and left out */
#define RINGS (SIDE / 2 / RING_WIDTH + 1)
#define MAX_WINDOWS 16
#define MAX_SQUARES (MAX_WINDOWS * (SG_SAMPLE_WINDOW / SIDE) * (SG_SAMPLE_WINDOW / SIDE))
#define QUIET_SHARE 0.25F /* of a ring's frequencies, and of the squares */

typedef float Plane[SIDE][SIDE];

typedef struct {
    Plane cosines, sines; /* by frequency and place, under Hann's window */
    Plane luma, rows[2], powers;
} Periodogram;

static void fill_waves(Periodogram *work)
{
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int k = i / SIDE, x = i % SIDE;
        const double window = pow(sin(G_PI * (x + 0.5) / SIDE), 2) / sqrt(SIDE * 3.0 / 8);

        work->cosines[k][x] = (float)(window * cos(2 * G_PI * k * x / SIDE));
        work->sines[k][x] = (float)(window * sin(2 * G_PI * k * x / SIDE));
    }
}

static gboolean load_luma(const SgSampleWindow *window, SgFormat format, int left, int top,
                          Plane luma)
{
    for (int i = 0; i < SIDE * SIDE; i++) {
        const gsize at = (gsize)(top + i / SIDE) * window->width + left + i % SIDE;
        float value[SG_MAX_COLORS];

        if (!sg_load_opponent(window->pixels + at * sg_pixel_bytes(format), format, value))
            return FALSE;
        luma[i / SIDE][i % SIDE] = value[0] * (format.colors == 1 ? SG_GREY_LUMA : 1);
    }
    return TRUE;
}

static void transform(Periodogram *work)
{
    memset(work->rows, 0, sizeof work->rows);
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int k = i / SIDE, y = i % SIDE;

        for (int x = 0; x < SIDE; x++) {
            work->rows[0][x][k] += work->cosines[k][y] * work->luma[y][x];
            work->rows[1][x][k] += work->sines[k][y] * work->luma[y][x];
        }
    }
    for (int j = 0; j < SIDE; j++) {
        float real[SIDE] = {0}, imaginary[SIDE] = {0};

        for (int x = 0; x < SIDE; x++) {
            const float cosine = work->cosines[j][x], sine = work->sines[j][x];

            for (int k = 0; k < SIDE; k++) {
                real[k] += cosine * work->rows[0][x][k] - sine * work->rows[1][x][k];
                imaginary[k] += sine * work->rows[0][x][k] + cosine * work->rows[1][x][k];
            }
        }
        for (int k = 0; k < SIDE; k++)
            work->powers[j][k] = real[k] * real[k] + imaginary[k] * imaginary[k];
    }
}

/* The powers of noise are distributed exponentially, so a quantile gives their mean. */
static SgPattern sum_rings(Plane powers)
{
    g_autofree float *values = g_new(float, (gsize)SIDE *SIDE);
    double floor = 0, total = 0;

    for (int ring = 1; ring < RINGS; ring++) {
        int count = 0;

        for (int i = 0; i < SIDE * SIDE; i++) {
            const int j = MIN(i / SIDE, SIDE - i / SIDE), k = MIN(i % SIDE, SIDE - i % SIDE);
            const int radius = (int)sqrtf((float)(j * j + k * k));

            if (MIN(radius / RING_WIDTH, RINGS - 1) == ring)
                total += values[count++] = powers[i / SIDE][i % SIDE];
        }
        floor -= (float)count * sg_quantile(values, count, QUIET_SHARE) / logf(1 - QUIET_SHARE);
    }
    return (SgPattern){(float)sqrt(floor) / SIDE, (float)sqrt(total) / SIDE};
}

SgPattern sg_measure_pattern(const SgSample *sample)
{
    const int windows = MIN(sample->count, MAX_WINDOWS);
    g_autofree Periodogram *work = g_new(Periodogram, 1);
    float floors[MAX_SQUARES], totals[MAX_SQUARES];
    int count = 0;

    fill_waves(work);
    for (int i = 0; i < windows; i++) {
        const SgSampleWindow *window = &sample->windows[i * sample->count / windows];

        for (int top = 0; top + SIDE <= window->height; top += SIDE) {
            for (int left = 0; left + SIDE <= window->width; left += SIDE) {
                if (!load_luma(window, sample->format, left, top, work->luma))
                    continue;
                transform(work);

                const SgPattern square = sum_rings(work->powers);
                floors[count] = square.floor;
                totals[count++] = square.total;
            }
        }
    }
    if (count == 0)
        return (SgPattern){G_MAXFLOAT, G_MAXFLOAT};
    return (SgPattern){sg_quantile(floors, count, QUIET_SHARE),
                       sg_quantile(totals, count, QUIET_SHARE)};
}
