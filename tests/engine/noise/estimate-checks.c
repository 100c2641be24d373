/* The automatic noise profile, judged by its figures and by what the methods make of it. */
#include "engine/run/measure.h"
#include "stages/plane-math.h"
#include "tests/engine/checks.h"
#include "tests/support/trial.h"

static Picture *new_blurred_noise(int side, double deviation)
{
    const int radius = 4;
    g_autoptr(Picture) white = picture_new(side + 2 * radius, side + 2 * radius, 3, FALSE);
    Picture *result = picture_new(side, side, 3, FALSE);

    picture_add_noise(white, picture_bounds(white), deviation, 1);
    picture_fill(result, picture_bounds(result), 0.5F);
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            /* A Gaussian of 1 px whose squares add up to 1. */
            float tap = (float)(exp(-(dx * dx + dy * dy) / 2.0) / sqrt(G_PI));
            for (int y = 0; y < side; y++) {
                for (int i = 0; i < 3 * side; i++)
                    picture_at(result, 0, y)[i] +=
                        tap * picture_at(white, radius + dx, y + radius + dy)[i];
            }
        }
    }
    return result;
}

static void check_coarse_noise(const char *settings)
{
    g_autoptr(Picture) noisy = new_blurred_noise(512, 10 * LEVEL);
    g_autoptr(Trial) trial = trial_new(noisy, "%s", settings);

    assert_between(sg_profile_luminance_noise(&trial->profile), 8, 12);
    assert_between(sg_profile_color_noise(&trial->profile), 8, 12);
    g_assert_cmpfloat(picture_moments(trial_run(trial), picture_bounds(noisy), 1).deviation, <=,
                      5 * LEVEL);
}

static void check_noise_that_follows_brightness(const char *settings)
{
    enum {
        STEPS = 8,
        SIDE = 128
    };
    g_autoptr(Picture) noisy = picture_new(STEPS * SIDE, SIDE, 3, FALSE);
    double values[STEPS], deviations[STEPS];

    noisy->format.is_linear = TRUE;
    for (int i = 0; i < STEPS; i++) {
        SgRect step = {i * SIDE, 0, SIDE, SIDE};
        values[i] = 0.02 + 0.78 * i / (STEPS - 1);
        deviations[i] = sqrt(0.002 * values[i] + 0.00001);
        picture_fill(noisy, step, (float)values[i]);
        picture_add_noise(noisy, step, deviations[i], i);
    }
    g_autoptr(Trial) trial = trial_new(noisy, "%s", settings);
    trial_run(trial);
    for (int i = 0; i < STEPS; i++) {
        SgRect step = {i * SIDE, 0, SIDE, SIDE};
        for (int c = 0; c < 3; c++) {
            assert_between(sg_level_at(&trial->profile.levels, c, (float)values[i]) / deviations[i],
                           0.85, 1.15);
            g_assert_cmpfloat(picture_moments(trial->result, step, c).deviation, <=,
                              deviations[i] / 2);
        }
    }
}

static void check_texture_is_not_noise(const char *settings)
{
    const SgRect weave = {0, 0, 512, 384};
    g_autoptr(Picture) clean = picture_new(512, 512, 3, FALSE);

    picture_fill(clean, picture_bounds(clean), 0.5F);
    for (int y = 0; y < weave.height; y++) {
        for (int x = 0; x < weave.width; x++) {
            double wave = sin(2 * G_PI * x / 3) + sin(2 * G_PI * y / 5);
            picture_fill(clean, (SgRect){x, y, 1, 1}, (float)(0.5 + 20 * LEVEL * wave));
        }
    }
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 2 * LEVEL, 1);
    g_autoptr(Trial) trial = trial_new(noisy, "%s", settings);

    assert_between(sg_profile_luminance_noise(&trial->profile), 1.5, 3);
    g_assert_cmpfloat(picture_moments(trial_run(trial), weave, 1).deviation, >=,
                      0.9 * picture_moments(clean, weave, 1).deviation);
}

static void check_bars_are_skipped(const char *settings)
{
    const SgRect place = {149, 149, 512, 512}, interior = {16, 16, 480, 480};
    g_autoptr(Picture) clean = picture_new_photo(512, 512, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 15 * LEVEL, 1);
    g_autoptr(Trial) bare = trial_new(noisy, "%s", settings);
    g_autoptr(Picture) truth = picture_crop(clean, interior);
    g_autoptr(Picture) expected = picture_crop(trial_run(bare), interior);

    for (int bar = 0; bar <= 1; bar++) {
        g_autoptr(Picture) padded = picture_new(810, 810, 3, FALSE);
        picture_fill(padded, picture_bounds(padded), (float)bar);
        picture_paste(padded, noisy, place.x, place.y);

        g_autoptr(Trial) trial = trial_new(padded, "%s", settings);
        g_autoptr(Picture) actual =
            picture_crop(trial_run(trial), sg_rect_grow(place, -interior.x));
        assert_between(sg_profile_luminance_noise(&trial->profile) /
                           sg_profile_luminance_noise(&bare->profile),
                       0.9, 1.1);
        g_assert_cmpfloat_with_epsilon(picture_psnr(actual, truth), picture_psnr(expected, truth),
                                       0.2);
    }
}

/* As a JPEG leaves it: the quiet parts have lost all their colour noise. */
static void check_partly_flat_color(const char *settings)
{
    g_autoptr(Picture) grey = picture_new(256, 256, 1, FALSE);
    g_autoptr(Picture) noisy = picture_new(256, 256, 3, FALSE);

    picture_add_noise(grey, picture_bounds(grey), 5 * LEVEL, 1);
    for (int i = 0; i < 256 * 256; i++) {
        int x = i % 256, y = i / 256;
        picture_fill(noisy, (SgRect){x, y, 1, 1},
                     0.2F + (float)y / 512 + picture_get(grey, x, y, 0));
    }
    picture_add_noise(noisy, (SgRect){0, 0, 192, 256}, 4 * LEVEL, 2);

    g_autoptr(Trial) trial = trial_new(noisy, "%s", settings);
    assert_between(sg_profile_color_noise(&trial->profile), 2, 4.5);
}

static void check_drawing_is_left_alone(const char *settings)
{
    g_autoptr(Picture) drawing = picture_new(200, 150, 3, FALSE);

    for (int i = 0; i < 5; i++)
        picture_fill(drawing, (SgRect){23 * i, 17 * i, 61, 45}, 0.2F * (float)i);

    g_autoptr(Picture) result = denoise(drawing, settings, "");
    g_assert_cmpfloat(picture_largest_difference(result, drawing), <, 0.01 * LEVEL);
}

static void count_chore(gpointer count)
{
    ++*(int *)count;
}

static void test_beside_a_chore(void)
{
    g_autoptr(Picture) noisy = new_blurred_noise(160, 10 * LEVEL);

    for (int sigma = 0; sigma <= 5; sigma += 5) {
        g_autoptr(Trial) trial = trial_new(noisy, "sigma=%d", sigma);
        SgProfile profile;
        int count = 0;

        g_assert_true(sg_profile_obtain_beside(&profile, &trial->settings, &trial->memory.layer,
                                               (SgChore){count_chore, &count}, NULL));
        g_assert_cmpint(count, ==, 1);
        g_assert_cmpmem(&profile, sizeof profile, &trial->profile, sizeof profile);
    }
}

void add_estimate_checks(const char *device)
{
    g_autofree char *path = g_strdup_printf("/%s/estimate/beside-a-chore", device);

    g_test_add_func(path, test_beside_a_chore);
    add_for_methods(QUICK_METHODS, "estimate/coarse-noise", device, check_coarse_noise);
    add_for_methods(QUICK_METHODS, "estimate/follows-brightness", device,
                    check_noise_that_follows_brightness);
    add_for_methods("adaptive bm3d", "estimate/texture", device, check_texture_is_not_noise);
    add_for_methods("adaptive bm3d", "estimate/bars", device, check_bars_are_skipped);
    add_for_methods("bm3d", "estimate/partly-flat-color", device, check_partly_flat_color);
    add_for_each_method("estimate/drawing", device, check_drawing_is_left_alone);
}
