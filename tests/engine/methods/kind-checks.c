/* Small pictures of the kinds that trouble denoisers, with the limits of bench/quality. */
#include "tests/engine/checks.h"
#include "tests/support/scenes.h"
#include "tests/support/trial.h"

#include <math.h>

#define WIDTH 320
#define HEIGHT 192

static double faint(G_GNUC_UNUSED int x, G_GNUC_UNUSED int y)
{
    return 4 * LEVEL;
}

static double strong(G_GNUC_UNUSED int x, G_GNUC_UNUSED int y)
{
    return 14 * LEVEL;
}

/* In `part`, the uneven picture has the same pixels as one with that noise everywhere. */
static void assert_as_good_as_even(const char *settings, const Picture *result,
                                   const Picture *clean, Field deviation, SgRect part)
{
    g_autoptr(Picture) even = picture_new_unevenly_noisy(clean, deviation);
    g_autoptr(Picture) control = denoise(even, settings, "");

    g_assert_cmpfloat(picture_psnr_in(result, clean, part), >,
                      picture_psnr_in(control, clean, part) - 1);
}

static double lifted_sides(int x, int y)
{
    const double outward = CLAMP((fabs(x - WIDTH / 2.0) - 40) / 80, 0, 1);
    return faint(x, y) + outward * (strong(x, y) - faint(x, y));
}

static void check_vignette(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_photo(WIDTH, HEIGHT, 3);
    g_autoptr(Picture) noisy = picture_new_unevenly_noisy(clean, lifted_sides);
    g_autoptr(Picture) result = denoise(noisy, settings, "");

    assert_as_good_as_even(settings, result, clean, faint, (SgRect){120, 0, 80, HEIGHT});
    assert_as_good_as_even(settings, result, clean, strong, (SgRect){0, 0, 40, HEIGHT});
}

static void check_subject(const char *settings)
{
    const SgRect subject = {91, 0, 150, HEIGHT};
    g_autoptr(Picture) clean = picture_new_photo(WIDTH, HEIGHT, 3);
    g_autoptr(Picture) noisy = picture_new_unevenly_noisy(clean, strong);
    g_autoptr(Picture) sharp = picture_crop(noisy, subject);
    g_autoptr(Picture) portrait = picture_new_blurred(clean, 6);

    picture_paste(portrait, sharp, subject.x, subject.y);
    g_autoptr(Picture) stored = picture_convert(portrait, SG_SAMPLE_U8);
    g_autoptr(Picture) result = denoise(stored, settings, "");
    assert_as_good_as_even(settings, result, clean, strong, sg_rect_grow(subject, -16));
}

static double dusk(int x, int y)
{
    return 0.25 + 0.0003 * x + 0.0002 * y;
}

static double row_error(const Picture *picture, const Picture *clean)
{
    double sum = 0;

    for (int y = 0; y < HEIGHT; y++) {
        const SgRect row = {0, y, WIDTH, 1};
        sum += pow(picture_moments(picture, row, 1).mean - picture_moments(clean, row, 1).mean, 2);
    }
    return sqrt(sum / HEIGHT);
}

static void check_banding(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_drawn(WIDTH, HEIGHT, 3, dusk);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 8 * LEVEL, 1);
    g_autoptr(Picture) offsets = picture_new(1, HEIGHT, 1, FALSE);

    picture_add_noise(offsets, picture_bounds(offsets), 3 * LEVEL, 2);
    g_autoptr(Picture) bands = picture_new_enlarged(offsets, WIDTH, 1, FALSE);
    picture_add(noisy, bands, 1);
    g_autoptr(Picture) result = denoise(noisy, settings, "");
    g_assert_cmpfloat(row_error(result, clean), <, row_error(noisy, clean) / 2);
}

/* Resizing loses nothing, so denoising after it should gain most of what denoising before does. */
static void check_resized(const char *settings, int across, int down, gboolean is_smooth)
{
    g_autoptr(Picture) photo = picture_new_photo(WIDTH, HEIGHT, 3);
    g_autoptr(Picture) small = picture_crop(photo, (SgRect){100, 50, 96, 96});
    g_autoptr(Picture) small_noisy = picture_new_noisy(small, 12 * LEVEL, 1);
    g_autoptr(Picture) small_result = denoise(small_noisy, settings, "");
    g_autoptr(Picture) clean = picture_new_enlarged(small, across, down, is_smooth);
    g_autoptr(Picture) noisy = picture_new_enlarged(small_noisy, across, down, is_smooth);
    g_autoptr(Picture) before = picture_new_enlarged(small_result, across, down, is_smooth);
    g_autoptr(Picture) after = denoise(noisy, settings, "");
    const double start = picture_psnr(noisy, clean);

    g_assert_cmpfloat(picture_psnr(after, clean) - start, >,
                      (picture_psnr(before, clean) - start) * 2 / 3);
}

static void check_enlarged(const char *settings)
{
    check_resized(settings, 2, 2, FALSE);
    check_resized(settings, 3, 3, TRUE);
}

static void check_stretched(const char *settings)
{
    check_resized(settings, 1, 3, TRUE);
}

static double slanted_stripes(int x, int y)
{
    return 0.5 + 0.2 * sin((x - y) * 2 * G_PI / 14);
}

/* A pixel at the edge has half its neighbours, which explains 3 dB. */
static void check_rim(const char *settings)
{
    const int width = 205, height = 154, rim = 4;
    const SgRect edges[] = {{0, 0, width, rim},
                            {0, height - rim, width, rim},
                            {0, 0, rim, height},
                            {width - rim, 0, rim, height}};
    g_autoptr(Picture) clean = picture_new_drawn(width, height, 3, slanted_stripes);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 10 * LEVEL, 1);
    g_autoptr(Picture) result = denoise(noisy, settings, "");
    const double inside = picture_psnr_in(result, clean, sg_rect_grow(picture_bounds(clean), -16));

    g_assert_cmpfloat(inside, >, picture_psnr(noisy, clean) + 6);
    for (gsize i = 0; i < G_N_ELEMENTS(edges); i++)
        g_assert_cmpfloat(picture_psnr_in(result, clean, edges[i]), >, inside - 4);
}

static void check_hot_pixels(const char *settings)
{
    const int count = 60;
    g_autoptr(Picture) photo = picture_new_photo(WIDTH, HEIGHT, 3);
    g_autoptr(Picture) clean = picture_new(WIDTH, HEIGHT, 3, FALSE);
    double before = 0, after = 0;

    picture_add(clean, photo, 0.4);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 5 * LEVEL, 1);
    for (int i = 1; i <= count; i++)
        picture_at(noisy, i * 5, 4 + i * 67 % 180)[i % 3] = 1;

    g_autoptr(Picture) result = denoise(noisy, settings, "");
    for (int i = 1; i <= count; i++) {
        const SgRect pixel = {i * 5, 4 + i * 67 % 180, 1, 1};
        before += picture_error(noisy, clean, pixel, i % 3);
        after += picture_error(result, clean, pixel, i % 3);
    }
    g_assert_cmpfloat(after, <, before / 4);
}

#define NIGHT 0.01
#define LAMP_SPACING 80

/* Each lamp is ten times as bright as the last. */
static double lamps(int x, int y)
{
    const int lamp = x / LAMP_SPACING;
    const double distance = hypot(x % LAMP_SPACING - LAMP_SPACING / 2.0, y - HEIGHT / 2.0);

    return NIGHT + 0.1 * pow(10, lamp) * pow(CLAMP((6 - distance) / 3, 0, 1), 2);
}

static double shot_noise(int x, int y)
{
    return sqrt(1e-4 * lamps(x, y));
}

static void check_lamps(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_drawn(WIDTH, HEIGHT, 1, lamps);

    clean->format.is_linear = TRUE;
    g_autoptr(Picture) noisy = picture_new_unevenly_noisy(clean, shot_noise);
    g_autoptr(Picture) result = denoise(noisy, settings, "");
    for (int x = LAMP_SPACING / 2; x < WIDTH; x += LAMP_SPACING) {
        const SgRect below = {x - 16, HEIGHT / 2 + 11, 32, 12};
        g_assert_cmpfloat(picture_error(result, clean, below, 0), <, shot_noise(0, 0) / 2);
    }
}

static gboolean is_in_berry(int x, int y)
{
    return hypot(x % 32 - 16, y % 32 - 16) < (y < HEIGHT / 2 ? 1.5 : 2.5);
}

static void check_berries(const char *settings)
{
    const float leaf[] = {0.3F, 0.5F, 0.3F}, berry[] = {0.65F, 0.22F, 0.23F};
    g_autoptr(Picture) clean = picture_new(WIDTH, HEIGHT, 3, FALSE);
    double kept[2] = {0}, counts[2] = {0};

    for (int i = 0; i < WIDTH * HEIGHT; i++)
        memcpy(picture_at(clean, i % WIDTH, i / WIDTH),
               is_in_berry(i % WIDTH, i / WIDTH) ? berry : leaf, sizeof leaf);

    g_autoptr(Picture) noisy = picture_new_noisy(clean, 15 * LEVEL, 1);
    g_autoptr(Picture) result = denoise(noisy, settings, "");
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int x = i % WIDTH, y = i / WIDTH;
        const float *pixel = picture_at(result, x, y), green = leaf[0] - leaf[1];

        if (is_in_berry(x, y)) {
            kept[y >= HEIGHT / 2] += (pixel[0] - pixel[1] - green) / (berry[0] - berry[1] - green);
            counts[y >= HEIGHT / 2]++;
        }
    }
    g_assert_cmpfloat(kept[0] / counts[0], >, 0.7);
    g_assert_cmpfloat(kept[1] / counts[1], >, 0.85);
}

static int draw_photons(GRand *random, double mean)
{
    double left = mean + log(1 - g_rand_double(random));
    int count = 0;

    for (; left > 0; count++)
        left += log(1 - g_rand_double(random));
    return count;
}

static void check_counts(const char *settings, double photons_at_white)
{
    const double one_photon = 1.0 / 64, radii_px[] = {1, 2, 3, 4, 6};
    g_autoptr(Picture) photo = picture_new_photo(WIDTH, HEIGHT, 1);
    g_autoptr(Picture) clean = picture_new(WIDTH, HEIGHT, 1, FALSE);
    g_autoptr(Picture) noisy = picture_new(WIDTH, HEIGHT, 1, FALSE);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const double mean = photons_at_white * pow(picture_at(photo, 0, 0)[i], 2);
        picture_at(clean, 0, 0)[i] = (float)(one_photon * mean);
        picture_at(noisy, 0, 0)[i] = (float)(one_photon * draw_photons(random, mean));
    }

    g_autoptr(Picture) stored = picture_convert(noisy, SG_SAMPLE_U16);
    g_autoptr(Picture) result = denoise(stored, settings, "");
    assert_between(picture_moments(result, picture_bounds(result), 0).mean /
                       picture_moments(stored, picture_bounds(stored), 0).mean,
                   0.97, 1.03);
    for (gsize i = 0; i < G_N_ELEMENTS(radii_px); i++) {
        g_autoptr(Picture) blurred = picture_new_blurred(noisy, radii_px[i]);
        g_assert_cmpfloat(picture_psnr(result, clean), >, picture_psnr(blurred, clean) - 0.5);
    }
}

static void check_photons(const char *settings)
{
    check_counts(settings, 1);
    check_counts(settings, 10);
}

/* Dots 7 px apart, which grow from left to right. Each colour's screen has another angle. */
static Picture *new_print(int colors)
{
    Picture *print = picture_new(WIDTH, HEIGHT, colors, FALSE);

    for (int i = 0; i < WIDTH * HEIGHT * colors; i++) {
        const int x = i / colors % WIDTH, y = i / colors / WIDTH;
        const double angle = G_PI / 6 * (1 + i % colors), pitch = 2 * G_PI / 7;
        const double dot = cos(pitch * (x * cos(angle) + y * sin(angle))) +
                           cos(pitch * (y * cos(angle) - x * sin(angle)));
        picture_at(print, 0, 0)[i] = dot > 1 - 2.0 * x / WIDTH ? 0.15F : 0.85F;
    }
    return print;
}

static void check_print(const char *settings, int colors)
{
    g_autoptr(Picture) print = new_print(colors);
    g_autoptr(Picture) clean = picture_new_blurred(print, 0.8);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 5 * LEVEL, 1);
    g_autoptr(Picture) result = denoise(noisy, settings, "");

    g_assert_cmpfloat(picture_psnr(result, clean), >, picture_psnr(noisy, clean));
    for (int i = 0; i < WIDTH / 32 * (HEIGHT / 32); i++) {
        const SgRect part = {i % (WIDTH / 32) * 32, i / (WIDTH / 32) * 32, 32, 32};
        g_assert_cmpfloat(picture_moments(result, part, 0).deviation, >,
                          0.9 * picture_moments(clean, part, 0).deviation);
    }
}

static void check_screentone(const char *settings)
{
    check_print(settings, 1);
    check_print(settings, 3);
}

static const Promise kinds[] = {
    {"kinds/vignette", check_vignette, "adaptive bm3d nlm"},
    {"kinds/subject", check_subject, "adaptive bm3d nlm"},
    {"kinds/banding", check_banding, "adaptive"},
    {"kinds/enlarged", check_enlarged, "adaptive"},
    {"kinds/stretched", check_stretched, "adaptive"},
    {"kinds/rim", check_rim, "adaptive bm3d nlm"},
    {"kinds/hot-pixels", check_hot_pixels, "adaptive"},
    {"kinds/lamps", check_lamps, "adaptive bm3d dncnn nlm"},
    {"kinds/berries", check_berries, "adaptive"},
    {"kinds/photons", check_photons, "adaptive"},
    {"kinds/screentone", check_screentone, "adaptive bm3d nlm"},
};

void add_kind_checks(const char *device)
{
    add_promises(kinds, G_N_ELEMENTS(kinds), device);
}
