/* A pixel's value depends on neither tiles nor rectangles, and any size works. */
#include "base/error.h"
#include "tests/engine/checks.h"
#include "tests/support/trial.h"

static const char *const qualities[] = {"fast", "balanced", "best"};

static void check_tile_seams(const char *settings)
{
    int side = is_full_run() ? 1100 : 300;
    g_autoptr(Picture) noisy = picture_new(side, side, 3, FALSE);

    for (int y = 0; y < side; y++)
        picture_fill(noisy, (SgRect){0, y, side, 1}, 0.2F + 0.6F * (float)y / (float)side);
    picture_add_noise(noisy, picture_bounds(noisy), 15 * LEVEL, 1);

    g_autoptr(Picture) whole = denoise(noisy, settings, "grain=20");
    for (int tile_px = 128; tile_px <= 256; tile_px *= 2) {
        g_autoptr(Trial) trial = trial_new(noisy, "%s grain=20", settings);
        trial->job.tile_px = tile_px;
        trial_run(trial);
        assert_same_bits(trial->result, whole);
    }
}

static void check_rectangles(const char *settings)
{
    const SgRect rects[] = {{201, 213, 31, 17}, {0, 0, 1, 1}, {399, 7, 22, 90}, {5, 5, 0, 0}};
    g_autoptr(Picture) clean = picture_new_photo(421, 430, 1);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 15 * LEVEL, 1);

    for (gsize q = 0; q < G_N_ELEMENTS(qualities); q++) {
        g_autoptr(Trial) whole = trial_new(noisy, "%s quality=%s", settings, qualities[q]);
        trial_run(whole);
        for (gsize i = 0; i < G_N_ELEMENTS(rects); i++) {
            g_autoptr(Trial) part = trial_new(noisy, "%s quality=%s", settings, qualities[q]);
            g_autoptr(Picture) inside = picture_crop(whole->result, rects[i]);
            g_autoptr(Picture) expected = picture_crop(noisy, picture_bounds(noisy));

            picture_paste(expected, inside, rects[i].x, rects[i].y);
            part->job.rect = rects[i];
            trial_run(part);
            assert_same_bits(part->result, expected);
        }
    }
}

static void check_odd_sizes(const char *settings)
{
    const int sizes[][2] = {{1, 1}, {1, 300}, {300, 1}, {7, 7}, {50, 50}, {69, 71}, {513, 257}};
    g_autoptr(Picture) photo = picture_new_photo(513, 300, 3);

    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(Picture) clean = picture_crop(photo, (SgRect){0, 0, sizes[i][0], sizes[i][1]});
        g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);

        /* The largest size is slow, and its parts are cut alike at every quality. */
        gsize count =
            i + 1 < G_N_ELEMENTS(sizes) || is_full_run() ? 2 * G_N_ELEMENTS(qualities) : 2;
        for (gsize q = 0; q < count; q++) {
            g_autoptr(Trial) trial = trial_new(noisy, "%s quality=%s sigma=%d", settings,
                                               qualities[q / 2], q % 2 ? 25 : 0);
            double gain = picture_psnr(trial_run(trial), clean) - picture_psnr(noisy, clean);
            /* A lone pixel has nothing to gain, and half a level costs it 0.2 dB. */
            const double least = i == 0 ? -0.2 : -0.1;
            g_assert_cmpfloat(gain, >=, MIN(clean->width, clean->height) >= 50 ? 6 : least);
        }
    }
}

static gboolean cancel_midway(double fraction, G_GNUC_UNUSED gpointer user_data)
{
    return fraction < 0.5;
}

static gboolean follow_progress(double fraction, G_GNUC_UNUSED gpointer user_data)
{
    static double last = 1;

    g_assert_true(fraction == 0 ? last == 1 : fraction > last && fraction <= 1);
    last = fraction;
    return TRUE;
}

static void check_cancel(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_photo(128, 512, 1);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 15 * LEVEL, 1);
    g_autoptr(Picture) expected = denoise(noisy, settings, "");
    g_autoptr(Trial) trial = trial_new(noisy, "%s", settings);
    g_autoptr(SgDevice) device = sg_device_new(&trial->settings, 1, NULL);
    g_autoptr(GError) error = NULL;

    trial->job.tile_px = 128;
    trial->job.progress = cancel_midway;
    g_assert_false(sg_denoise(device, &trial->job, NULL, &error));
    g_assert_error(error, SG_ERROR, SG_ERROR_CANCELLED);
    g_assert_cmpfloat(picture_get(trial->result, 9, 255, 0), ==, picture_get(expected, 9, 255, 0));
    g_assert_cmpfloat(picture_get(trial->result, 9, 256, 0), ==, picture_get(noisy, 9, 256, 0));

    /* The second run finds that the first ended at 1. */
    trial->job.progress = follow_progress;
    for (int run = 0; run < 2; run++) {
        trial_run_on(trial, device);
        assert_same_bits(trial->result, expected);
    }
}

void add_geometry_checks(const char *device)
{
    add_for_each_method("geometry/tile-seams", device, check_tile_seams);
    add_for_methods(QUICK_METHODS, "geometry/rectangles", device, check_rectangles);
    add_for_methods(QUICK_METHODS, "geometry/odd-sizes", device, check_odd_sizes);
    add_for_methods(QUICK_METHODS, "geometry/cancel", device, check_cancel);
}
