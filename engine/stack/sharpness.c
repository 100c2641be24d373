/* Sharpness is the strength of corners at full size, over their strength at a quarter of it. Only
 * corners count, since a shake spares the edges that run along it, and since a satellite's trail
 * should not make its frame the reference. */
#include "engine/stack/sharpness.h"

#include "base/share.h"
#include "engine/stack/align/image.h"
#include "engine/stack/align/samples.h"
#include "stages/stages.h"

#include <math.h>

#define WINDOW_PX 128 /* one of GIMP's tiles */
#define WINDOW_AREA (WINDOW_PX * WINDOW_PX)
#define MOST_WINDOWS 48
#define WINDOW_NANOSECONDS 200000
#define SQUARE_PX 32
#define SQUARES (WINDOW_AREA / (SQUARE_PX * SQUARE_PX))
#define LINE_LEAK 0.03F /* of a line's strength, which its pixels' steps give as a corner's */
#define QUIET_SHARE 0.15F
#define STRONG_SHARE 0.2F

typedef struct {
    SgRect rect;
    guint8 *pixels;
    float values[WINDOW_AREA], smooth[WINDOW_AREA], quarter[WINDOW_AREA / 16];
    float fine[SQUARES], coarse[SQUARES]; /* NaN where there is no whole square */
} Window;

typedef struct {
    SgFormat format;
    Window *windows;
} Sample;

/* The lesser eigenvalue of the slopes' tensor. */
static float measure_corner(SgImage image, int index, int side)
{
    const int left = index % (WINDOW_PX / SQUARE_PX) * side,
              top = index / (WINDOW_PX / SQUARE_PX) * side;
    float xx[SQUARE_PX] = {0}, xy[SQUARE_PX] = {0}, yy[SQUARE_PX] = {0};
    double sums[3] = {0};

    if (left + side > image.width || top + side > image.height)
        return NAN;
    for (int y = top; y < top + side - 1; y++) {
        const float *row = sg_image_row(image, y) + left, *below = row + image.width;

        for (int x = 0; x < side - 1; x++) {
            const float falling = below[x + 1] - row[x], rising = row[x + 1] - below[x];

            xx[x] += falling * falling;
            xy[x] += falling * rising;
            yy[x] += rising * rising;
        }
    }
    for (int x = 0; x < side; x++) {
        sums[0] += xx[x];
        sums[1] += xy[x];
        sums[2] += yy[x];
    }

    const double mean = (sums[0] + sums[2]) / 2, spread = hypot((sums[0] - sums[2]) / 2, sums[1]);
    const double corner = mean - spread - LINE_LEAK * 2 * spread;
    return corner < 0 ? 0 : (float)corner;
}

static void measure_window(Window *window, SgFormat format)
{
    const int width = window->rect.width, height = window->rect.height;
    const gsize channels = format.colors + format.has_alpha;
    const SgImage full = {width, height, window->values}, smooth = {width, height, window->smooth};
    const SgImage half = {sg_divide_up(width, 2), sg_divide_up(height, 2), window->smooth};
    const SgImage quarter = {sg_divide_up(width, 4), sg_divide_up(height, 4), window->quarter};
    float row[WINDOW_PX * (SG_MAX_COLORS + 1)];

    for (int y = 0; y < height; y++) {
        sg_samples_load(window->pixels + sg_pixel_bytes(format) * width * y, format, width, row);
        for (gsize x = 0; x < (gsize)width; x++) {
            const float *pixel = row + x * channels;
            sg_image_row(full, y)[x] =
                pixel[0] + pixel[format.colors / 2] + pixel[format.colors - 1];
        }
    }
    sg_image_halve(full, half);
    sg_image_halve(half, quarter);
    sg_image_smooth(full, smooth);
    for (int i = 0; i < SQUARES; i++) {
        window->fine[i] = measure_corner(smooth, i, SQUARE_PX);
        window->coarse[i] = measure_corner(quarter, i, SQUARE_PX / 4);
    }
}

static void measure_windows(int first, int end, gpointer data)
{
    const Sample *sample = data;

    for (int i = first; i < end; i++)
        measure_window(&sample->windows[i], sample->format);
}

/* Roots are added, so that no single square decides. */
static float compare_sizes(const Window *windows, int count)
{
    float fine[MOST_WINDOWS * SQUARES], coarse[MOST_WINDOWS * SQUARES];
    double fine_sum = 0, coarse_sum = 0;
    gsize known = 0;

    for (int i = 0; i < count * SQUARES; i++) {
        fine[known] = windows[i / SQUARES].fine[i % SQUARES];
        coarse[known] = windows[i / SQUARES].coarse[i % SQUARES];
        known += fine[known] > 0 && coarse[known] >= 0;
    }

    const float noise = sg_quantile(fine, known, QUIET_SHARE);
    const float strong = sg_quantile(coarse, known, 1 - STRONG_SHARE);
    for (int i = 0; i < count * SQUARES; i++) {
        const Window *window = &windows[i / SQUARES];

        if (window->coarse[i % SQUARES] >= strong && window->fine[i % SQUARES] >= 0) {
            fine_sum += sqrtf(MAX(window->fine[i % SQUARES] - noise, 0));
            coarse_sum += sqrtf(window->coarse[i % SQUARES]);
        }
    }
    return coarse_sum > 0 ? (float)(fine_sum / coarse_sum) : 0;
}

gboolean sg_measure_sharpness(const SgLayer *frame, float *sharpness, GError **error)
{
    const SgRect bounds = {0, 0, frame->width, frame->height},
                 grid = sg_rect_divide(bounds, WINDOW_PX);
    const int even_rows = (int)lround(sqrt((double)MOST_WINDOWS * grid.height / grid.width));
    const int rows = MAX(MIN(even_rows, MIN(grid.height, MOST_WINDOWS)), 1);
    const int columns = MIN(grid.width, MOST_WINDOWS / rows), count = columns * rows;
    const gsize pixel_bytes = sg_pixel_bytes(frame->format);
    SgArena arena;

    if (!sg_arena_init(&arena, (count + 1) * (sizeof(Window) + (gsize)WINDOW_AREA * pixel_bytes),
                       error))
        return FALSE;

    Sample sample = {frame->format, SG_ARENA_NEW(&arena, Window, count)};
    for (int i = 0; i < count; i++) {
        Window *window = &sample.windows[i];
        const SgRect tile = {(2 * (i % columns) + 1) * grid.width / (2 * columns),
                             (2 * (i / columns) + 1) * grid.height / (2 * rows), 1, 1};

        window->rect = sg_rect_intersect(sg_rect_multiply(tile, WINDOW_PX), bounds);
        window->pixels = sg_arena_take(&arena, (gsize)WINDOW_AREA * pixel_bytes);
        frame->read(window->rect, window->pixels, window->rect.width * pixel_bytes,
                    frame->user_data);
    }
    sg_share(count, WINDOW_NANOSECONDS, measure_windows, &sample);
    *sharpness = compare_sizes(sample.windows, count);
    g_free(arena.start);
    return TRUE;
}
