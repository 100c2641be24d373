#include "tests/support/picture.h"

#include "stages/pixel-math.h"

static int count_channels(const Picture *picture)
{
    return picture->format.colors + picture->format.has_alpha;
}

static Picture *new_picture(int width, int height, SgFormat format)
{
    Picture *picture = g_new(Picture, 1);
    *picture = (Picture){width, height, format, NULL};
    picture->samples = g_malloc0(picture_bytes(picture));
    return picture;
}

Picture *picture_new(int width, int height, int colors, gboolean has_alpha)
{
    return new_picture(width, height, (SgFormat){SG_SAMPLE_FLOAT, colors, has_alpha, FALSE});
}

void picture_free(Picture *picture)
{
    g_free(picture->samples);
    g_free(picture);
}

SgRect picture_bounds(const Picture *picture)
{
    return (SgRect){0, 0, picture->width, picture->height};
}

gsize picture_bytes(const Picture *picture)
{
    return sg_rect_area(picture_bounds(picture)) * sg_pixel_bytes(picture->format);
}

Picture *picture_convert(const Picture *picture, SgSampleType type)
{
    SgFormat format = picture->format;
    format.type = type;
    Picture *result = new_picture(picture->width, picture->height, format);

    for (int i = 0; i < picture->width * picture->height * count_channels(picture); i++)
        sg_add_to_sample(result->samples, result->samples, type, i,
                         sg_load_sample(picture->samples, picture->format.type, i));
    return result;
}

float picture_get(const Picture *picture, int x, int y, int channel)
{
    return sg_load_sample(picture->samples, picture->format.type,
                          (y * picture->width + x) * count_channels(picture) + channel);
}

float *picture_at(const Picture *picture, int x, int y)
{
    return (float *)picture->samples + ((gsize)y * picture->width + x) * count_channels(picture);
}

void picture_fill(Picture *picture, SgRect rect, float value)
{
    for (int y = rect.y; y < sg_rect_bottom(rect); y++) {
        for (int i = 0; i < rect.width * count_channels(picture); i++)
            picture_at(picture, rect.x, y)[i] = value;
    }
}

void picture_paste(Picture *picture, const Picture *from, int left, int top)
{
    SgRect rect =
        sg_rect_intersect((SgRect){left, top, from->width, from->height}, picture_bounds(picture));

    for (int y = rect.y; y < sg_rect_bottom(rect); y++)
        memcpy(picture_at(picture, rect.x, y), picture_at(from, rect.x - left, y - top),
               rect.width * sg_pixel_bytes(picture->format));
}

Picture *picture_crop(const Picture *picture, SgRect rect)
{
    Picture *result = new_picture(rect.width, rect.height, picture->format);
    picture_paste(result, picture, -rect.x, -rect.y);
    return result;
}

static void draw_disc(Picture *picture, GRand *random)
{
    int radius = g_rand_int_range(random, 6, 50);
    int x0 = g_rand_int_range(random, 0, picture->width);
    int y0 = g_rand_int_range(random, 0, picture->height);
    double angle = g_rand_double_range(random, 0, G_PI),
           pitch = g_rand_double_range(random, 0.4, 1);
    double stripes = g_rand_int_range(random, 0, 3) ? 0 : 0.08;
    double grey = g_rand_double_range(random, 0.3, 0.7), color[SG_MAX_COLORS];
    SgRect rect =
        sg_rect_intersect(sg_rect_grow((SgRect){x0, y0, 1, 1}, radius), picture_bounds(picture));

    for (int c = 0; c < SG_MAX_COLORS; c++)
        color[c] = grey + g_rand_double_range(random, -0.1, 0.1);
    for (int y = rect.y; y < sg_rect_bottom(rect); y++) {
        for (int x = rect.x; x < sg_rect_right(rect); x++) {
            double along = (x - x0) * cos(angle) + (y - y0) * sin(angle);
            double shade = 0.06 * along / radius + stripes * sin(along * pitch);
            double cover = CLAMP(radius - hypot(x - x0, y - y0), 0, 1);
            float *pixel = picture_at(picture, x, y);
            for (int c = 0; c < MIN(picture->format.colors, SG_MAX_COLORS); c++)
                pixel[c] += (float)(cover * (color[c] + shade - pixel[c]));
        }
    }
}

Picture *picture_new_photo(int width, int height, int colors)
{
    Picture *picture = picture_new(width, height, colors, FALSE);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int y = 0; y < height; y++) {
        for (int i = 0; i < width * colors; i++)
            picture_at(picture, 0, y)[i] = (float)(0.3 + 0.3 * y / height + 0.05 * (i % colors));
    }
    for (int i = 0; i <= width * height / 2500; i++)
        draw_disc(picture, random);
    return picture;
}

void picture_add_noise(Picture *picture, SgRect rect, double deviation, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);

    for (int y = rect.y; y < sg_rect_bottom(rect); y++) {
        for (int x = rect.x; x < sg_rect_right(rect); x++) {
            for (int c = 0; c < picture->format.colors; c++) {
                double radius = sqrt(-2 * log(1 - g_rand_double(random)));
                picture_at(picture, x, y)[c] +=
                    (float)(deviation * radius * cos(2 * G_PI * g_rand_double(random)));
            }
        }
    }
}

Picture *picture_new_noisy(const Picture *clean, double deviation, guint32 seed)
{
    Picture *noisy = picture_crop(clean, picture_bounds(clean));
    picture_add_noise(noisy, picture_bounds(noisy), deviation, seed);
    return noisy;
}

typedef struct {
    double mean_square, largest;
} Difference;

static Difference compare(const Picture *a, const Picture *b)
{
    int count = a->width * a->height * count_channels(a);
    Difference result = {0};

    g_assert_cmpint(count, ==, (gint64)b->width * b->height * count_channels(b));
    for (int i = 0; i < count; i++) {
        double difference = sg_load_sample(a->samples, a->format.type, i) -
                            sg_load_sample(b->samples, b->format.type, i);
        g_assert_true(isfinite(difference));
        result.mean_square += difference * difference / count;
        result.largest = fmax(result.largest, fabs(difference));
    }
    return result;
}

double picture_psnr(const Picture *a, const Picture *b)
{
    return -10 * log10(compare(a, b).mean_square);
}

double picture_largest_difference(const Picture *a, const Picture *b)
{
    return compare(a, b).largest;
}

Moments picture_moments(const Picture *picture, SgRect rect, int channel)
{
    double sum = 0, squares = 0, count = (double)sg_rect_area(rect);

    for (int y = rect.y; y < sg_rect_bottom(rect); y++) {
        for (int x = rect.x; x < sg_rect_right(rect); x++) {
            double value = picture_get(picture, x, y, channel);
            sum += value;
            squares += value * value;
        }
    }
    return (Moments){sum / count, sqrt(fmax(squares / count - sum * sum / count / count, 0))};
}
