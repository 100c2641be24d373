/* Values that are not a plain 8-bit colour photo's. */
#include "tests/engine/checks.h"
#include "tests/support/trial.h"

#include <math.h>

static void check_bad_numbers_stay_put(const char *settings)
{
    const int places[][2] = {{60, 70}, {250, 400}, {440, 130}};
    const float values[] = {NAN, INFINITY, -INFINITY};
    g_autoptr(Picture) clean = picture_new_photo(512, 512, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);
    g_autoptr(Picture) spoilt = picture_crop(noisy, picture_bounds(noisy));

    for (int i = 0; i < 3; i++)
        picture_at(spoilt, places[i][0], places[i][1])[i] = values[i];

    g_autoptr(Trial) plain = trial_new(noisy, "%s", settings);
    g_autoptr(Trial) trial = trial_new(spoilt, "%s", settings);
    trial_run(plain);
    assert_between(sg_profile_luminance_noise(&trial->profile) /
                       sg_profile_luminance_noise(&plain->profile),
                   0.99, 1.01);

    /* The least change of the estimate tips a few of BM3D's choices anywhere in the picture, by up
     * to 3 levels. That is no spreading, so compare at one profile. */
    trial->profile = plain->profile;
    trial_run(trial);
    for (int i = 0; i < 3; i++) {
        int x = places[i][0], y = places[i][1];
        /* Each of BM3D's passes reaches 29 px, so 32 px cannot hold for it. */
        SgRect around = sg_rect_grow((SgRect){x, y, 1, 1}, strstr(settings, "bm3d") ? 58 : 32);

        g_assert_cmpmem(picture_at(trial->result, x, y), 12, picture_at(spoilt, x, y), 12);
        picture_fill(trial->result, (SgRect){x, y, 1, 1}, 0.5F);
        g_assert_cmpfloat(picture_moments(trial->result, around, i).mean, <, 1);
        picture_fill(trial->result, around, 0);
        picture_fill(plain->result, around, 0);
    }
    g_assert_cmpfloat(picture_largest_difference(trial->result, plain->result), <=, LEVEL);
}

static void check_high_dynamic_range(const char *settings)
{
    const float values[] = {0.18F, 1, 4, 50};
    g_autoptr(Picture) noisy = picture_new(4 * 64, 64, 3, FALSE);

    noisy->format.is_linear = TRUE;
    for (int i = 0; i < 4; i++) {
        picture_fill(noisy, (SgRect){64 * i, 0, 64, 64}, values[i]);
        picture_add_noise(noisy, (SgRect){64 * i, 0, 64, 64}, 0.02 * values[i], i);
    }
    g_autoptr(Picture) result = denoise(noisy, settings, "");
    for (int i = 0; i < 4; i++) {
        SgRect patch = {64 * i, 0, 64, 64};
        for (int c = 0; c < 3; c++) {
            Moments moments = picture_moments(result, patch, c);
            assert_between(moments.mean / values[i], 0.995, 1.005);
            g_assert_cmpfloat(moments.deviation, <, picture_moments(noisy, patch, c).deviation);
            g_assert_cmpfloat(picture_moments(result, sg_rect_grow(patch, -16), c).deviation, <,
                              0.015 * values[i]);
        }
    }
}

static void check_shadows_keep_their_mean(const char *settings)
{
    const float values[] = {0, 0.002F, 0.01F};
    g_autoptr(Picture) noisy = picture_new(3 * 256, 256, 3, FALSE);

    noisy->format.is_linear = TRUE;
    for (int i = 0; i < 3; i++)
        picture_fill(noisy, (SgRect){256 * i, 0, 256, 256}, values[i]);
    picture_add_noise(noisy, picture_bounds(noisy), 0.01, 1);

    g_autoptr(Picture) result = denoise(noisy, settings, "");
    for (int k = 0; k < 9; k++) {
        SgRect patch = {k / 3 * 256, 0, 256, 256};
        Moments moments = picture_moments(result, patch, k % 3);
        g_assert_cmpfloat_with_epsilon(moments.mean, picture_moments(noisy, patch, k % 3).mean,
                                       0.0005);
        g_assert_cmpfloat(moments.deviation, <, 0.005);
    }
}

/* Repeats a grey picture in `colors` channels, and adds an opaque alpha channel if asked. */
static Picture *spread_grey(const Picture *grey, int colors, gboolean has_alpha)
{
    Picture *result = picture_new(grey->width, grey->height, colors, has_alpha);

    for (int i = 0; i < grey->width * grey->height; i++) {
        int x = i % grey->width, y = i / grey->width;
        for (int c = 0; c < colors + has_alpha; c++)
            picture_at(result, x, y)[c] = c < colors ? picture_get(grey, x, y, 0) : 1;
    }
    return result;
}

static void check_grey_in_every_format(const char *settings)
{
    g_autoptr(Picture) clean_grey = picture_new_photo(160, 128, 1);
    g_autoptr(Picture) noisy_grey = picture_new_noisy(clean_grey, 25 * LEVEL, 1);

    for (int k = 0; k < 4 * (SG_SAMPLE_DOUBLE + 1); k++) {
        int colors = k % 2 ? 3 : 1;
        g_autoptr(Picture) clean = spread_grey(clean_grey, colors, k / 2 % 2);
        g_autoptr(Picture) as_float = spread_grey(noisy_grey, colors, k / 2 % 2);
        g_autoptr(Picture) noisy = picture_convert(as_float, k / 4);
        g_autoptr(Picture) result = denoise(noisy, settings, "");

        g_assert_cmpfloat(picture_psnr(result, clean), >=, picture_psnr(noisy, clean) + 8);
        for (int i = 0; i < result->width * result->height; i++) {
            int x = i % result->width, y = i / result->width;
            for (int c = 1; c < colors; c++)
                g_assert_cmpfloat(picture_get(result, x, y, c), ==, picture_get(result, x, y, 0));
        }
    }
}

static Picture *new_disc(const float hidden[3])
{
    Picture *disc = picture_new(160, 160, 3, TRUE);

    picture_fill(disc, picture_bounds(disc), 0.5F);
    picture_add_noise(disc, picture_bounds(disc), 15 * LEVEL, 1);
    for (int i = 0; i < 160 * 160; i++) {
        int x = i % 160, y = i / 160;
        float *pixel = picture_at(disc, x, y);
        pixel[3] = (float)CLAMP((70 - hypot(x - 80, y - 80)) / 8, 0, 1);
        if (pixel[3] == 0)
            memcpy(pixel, hidden, 3 * sizeof *pixel);
    }
    return disc;
}

static void check_hidden_color_has_no_say(const char *settings)
{
    g_autoptr(Picture) green = new_disc((float[]){0, 1, 0});
    g_autoptr(Picture) magenta = new_disc((float[]){1, 0, 1});
    g_autoptr(Picture) on_green = denoise(green, settings, "");
    g_autoptr(Picture) on_magenta = denoise(magenta, settings, "");
    double rim_error = 0, rim_count = 0;

    for (int i = 0; i < 160 * 160; i++) {
        const float *pixel = picture_at(on_green, i % 160, i / 160);
        const float *before = picture_at(green, i % 160, i / 160);
        const float *expected = before[3] > 0 ? picture_at(on_magenta, i % 160, i / 160) : before;

        g_assert_cmpfloat(pixel[3], ==, before[3]);
        for (int c = 0; c < 3; c++)
            g_assert_cmpfloat(pixel[c], ==, expected[c]);
        if (before[3] > 0 && before[3] < 0.25F) {
            rim_error += pow(pixel[1] - 0.5, 2);
            rim_count++;
        }
    }
    g_assert_cmpfloat(sqrt(rim_error / rim_count), <, 7.5 * LEVEL);
}

static void check_alpha_keeps_its_bits(const char *settings)
{
    const uint16_t infinite_half = 0x7C00;
    g_autoptr(Picture) as_float = picture_new(20, 6, 3, TRUE);

    for (int i = 0; i < 20 * 6 * 4; i++)
        picture_at(as_float, 0, 0)[i] = (float)(1 + i * 37 % 101) / 101;
    for (SgSampleType type = SG_SAMPLE_U8; type <= SG_SAMPLE_DOUBLE; type++) {
        g_autoptr(Picture) noisy = picture_convert(as_float, type);
        const gsize bytes = sg_sample_bytes(type);

        if (type == SG_SAMPLE_HALF)
            ((uint16_t *)noisy->samples)[3] = infinite_half;
        g_autoptr(Picture) result = denoise(noisy, settings, "sigma=25");
        for (gsize at = 3 * bytes; at < picture_bytes(noisy); at += 4 * bytes)
            g_assert_cmpmem((char *)result->samples + at, bytes, (char *)noisy->samples + at,
                            bytes);
    }
}

void add_value_checks(const char *device)
{
    add_for_methods(QUICK_METHODS, "values/bad-numbers", device, check_bad_numbers_stay_put);
    add_for_each_method("values/high-dynamic-range", device, check_high_dynamic_range);
    add_for_methods(QUICK_METHODS, "values/shadows", device, check_shadows_keep_their_mean);
    add_for_methods(QUICK_METHODS, "values/grey", device, check_grey_in_every_format);
    add_for_each_method("values/alpha", device, check_alpha_keeps_its_bits);
    add_for_each_method("values/hidden-color", device, check_hidden_color_has_no_say);
}
