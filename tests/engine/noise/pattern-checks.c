/* A regular pattern is not noise, and does not hide the noise that lies on it. */
#include "tests/engine/checks.h"
#include "tests/support/scenes.h"
#include "tests/support/trial.h"

#include <math.h>

#define SIDE 256

/* Two waves at right angles, from -2 to 2. */
static double mesh(int x, int y, double period_px, double degrees)
{
    const double angle = degrees * G_PI / 180, pitch = 2 * G_PI / period_px;

    return cos(pitch * (x * cos(angle) + y * sin(angle))) +
           cos(pitch * (y * cos(angle) - x * sin(angle)));
}

static double gain_in_decibels(const Picture *noisy, const Picture *clean, const char *settings)
{
    g_autoptr(Picture) result = denoise(noisy, settings, "");

    return picture_psnr(result, clean) - picture_psnr(noisy, clean);
}

/* The inks' screens cross, which looks much like a camera's coloured noise. */
static void check_color_print(const char *settings)
{
    const double degrees[] = {15, 75, 0}, periods_px[] = {4.5, 6};
    g_autoptr(Picture) tones = picture_new_photo(SIDE, SIDE, 3);

    picture_add_blurred_noise(tones, 1, 5, 0.1);
    for (gsize p = 0; p < G_N_ELEMENTS(periods_px); p++) {
        g_autoptr(Picture) print = picture_new(SIDE, SIDE, 3, FALSE);

        for (int i = 0; i < 3 * SIDE * SIDE; i++) {
            const double screen =
                0.5 + mesh(i / 3 % SIDE, i / 3 / SIDE, periods_px[p], degrees[i % 3]) / 4;
            picture_at(print, 0, 0)[i] = picture_at(tones, 0, 0)[i] > screen ? 0.9F : 0.1F;
        }
        g_autoptr(Picture) clean = picture_new_blurred(print, 0.9);
        g_autoptr(Picture) noisy = picture_new_noisy(clean, 6 * LEVEL, 1);
        g_assert_cmpfloat(gain_in_decibels(noisy, clean, settings), >, 0);
    }
}

static double cloth(int x, int y)
{
    return 0.4 + 0.0005 * y + 20 * LEVEL * mesh(x, y, 11, 20);
}

static void check_camera_noise_on_cloth(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_drawn(SIDE, SIDE, 3, cloth);
    g_autoptr(Picture) noisy = picture_crop(clean, picture_bounds(clean));

    picture_add_blurred_noise(noisy, 1, 0.7, 5 * LEVEL);
    picture_add_blurred_noise(noisy, 3, 1.2, 5 * LEVEL);
    g_assert_cmpfloat(gain_in_decibels(noisy, clean, settings), >, 4);
}

/* Its period is odd, which the search for screens passes over. */
static double gauze(int x, int y)
{
    return 0.4 + 0.0005 * y + 11 * LEVEL * mesh(x, y, 5, 0);
}

static void check_faint_weave_stays(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_drawn(SIDE, SIDE, 3, gauze);

    picture_add_blurred_noise(clean, 1, 2, 16 * LEVEL); /* the folds */
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 3 * LEVEL, 1);
    g_assert_cmpfloat(gain_in_decibels(noisy, clean, settings), >, 0);
}

static const Promise promises[] = {
    {"patterns/color-print", check_color_print, "adaptive bm3d"},
    {"patterns/noisy-cloth", check_camera_noise_on_cloth, "adaptive bm3d"},
    {"patterns/faint-weave", check_faint_weave_stays, "adaptive bm3d"},
};

void add_pattern_checks(const char *device)
{
    add_promises(promises, G_N_ELEMENTS(promises), device);
}
