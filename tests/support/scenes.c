#include "tests/support/scenes.h"

#include "stages/stages.h"

#include <math.h>

static Picture *new_like(const Picture *picture, int width, int height)
{
    Picture *result = picture_new(width, height, picture->format.colors, FALSE);

    result->format.is_linear = picture->format.is_linear;
    return result;
}

Picture *picture_new_drawn(int width, int height, int colors, Field value)
{
    Picture *picture = picture_new(width, height, colors, FALSE);

    for (int i = 0; i < width * height; i++)
        picture_fill(picture, (SgRect){i % width, i / width, 1, 1},
                     (float)value(i % width, i / width));
    return picture;
}

Picture *picture_new_unevenly_noisy(const Picture *clean, Field deviation)
{
    Picture *noisy = new_like(clean, clean->width, clean->height);

    picture_add_noise(noisy, picture_bounds(noisy), 1, 1);
    for (int i = 0; i < clean->width * clean->height; i++) {
        const int x = i % clean->width, y = i / clean->width;
        for (int c = 0; c < clean->format.colors; c++)
            picture_at(noisy, x, y)[c] *= (float)deviation(x, y);
    }
    picture_add(noisy, clean, 1);
    return noisy;
}

void picture_add(Picture *picture, const Picture *other, double factor)
{
    for (int i = 0; i < picture->width * picture->height; i++) {
        const int x = i % picture->width, y = i / picture->width;
        for (int c = 0; c < picture->format.colors; c++)
            picture_at(picture, x, y)[c] +=
                (float)factor * picture_get(other, x, y, c % other->format.colors);
    }
}

static double gaussian(double distance)
{
    return exp(-distance * distance / 2);
}

static double cubic(double distance)
{
    const double d = fabs(distance);
    return d < 1 ? 1 + d * d * (1.5 * d - 2.5) : d < 2 ? (d - 1) * (d - 2) * (2 - d) / 2 : 0;
}

static double box(double distance)
{
    return fabs(distance) < 0.5;
}

/* Filters and enlarges the rows, and makes them the result's columns. */
static Picture *resample_and_turn(const Picture *picture, int factor, double (*kernel)(double),
                                  double radius_px)
{
    Picture *result = new_like(picture, picture->height, picture->width * factor);
    const int reach = (int)ceil(3 * radius_px), colors = picture->format.colors;

    for (int x = 0; x < result->height; x++) {
        const double centre = (x + 0.5) / factor - 0.5;
        double total = 0;

        for (int from = x / factor - reach; from <= x / factor + reach; from++)
            total += kernel((from - centre) / radius_px);
        for (int from = x / factor - reach; from <= x / factor + reach; from++) {
            const float tap = (float)(kernel((from - centre) / radius_px) / total);
            for (int i = 0; i < picture->height * colors; i++)
                picture_at(result, 0, x)[i] +=
                    tap * picture_get(picture, sg_mirror(from, 0, picture->width), i / colors,
                                      i % colors);
        }
    }
    return result;
}

Picture *picture_new_blurred(const Picture *picture, double radius_px)
{
    g_autoptr(Picture) turned = resample_and_turn(picture, 1, gaussian, radius_px);
    return resample_and_turn(turned, 1, gaussian, radius_px);
}

Picture *picture_new_enlarged(const Picture *picture, int across, int down, gboolean is_smooth)
{
    g_autoptr(Picture) turned = resample_and_turn(picture, across, is_smooth ? cubic : box, 1);
    return resample_and_turn(turned, down, is_smooth ? cubic : box, 1);
}

void picture_add_blurred_noise(Picture *picture, int colors, double radius_px, double deviation)
{
    g_autoptr(Picture) white = picture_new(picture->width, picture->height, colors, FALSE);

    picture_add_noise(white, picture_bounds(white), 1, colors);
    g_autoptr(Picture) noise = picture_new_blurred(white, radius_px);
    picture_add(picture, noise,
                deviation / picture_moments(noise, picture_bounds(noise), 0).deviation);
}

double picture_error(const Picture *a, const Picture *b, SgRect rect, int channel)
{
    double sum = 0;

    for (int y = rect.y; y < sg_rect_bottom(rect); y++) {
        for (int x = rect.x; x < sg_rect_right(rect); x++)
            sum += pow(picture_get(a, x, y, channel) - picture_get(b, x, y, channel), 2);
    }
    return sqrt(sum / (double)sg_rect_area(rect));
}

double picture_psnr_in(const Picture *a, const Picture *b, SgRect rect)
{
    double sum = 0;

    for (int c = 0; c < a->format.colors; c++)
        sum += pow(picture_error(a, b, rect, c), 2);
    return -10 * log10(sum / a->format.colors);
}
