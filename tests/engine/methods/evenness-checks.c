/* No part of a result, and no channel, may be left noisy or made worse. */
#include "engine/engine.h"
#include "stages/plane-math.h"
#include "tests/engine/checks.h"
#include "tests/support/scenes.h"
#include "tests/support/trial.h"

#include <math.h>

#define WIDTH 256
#define HEIGHT 160
#define PART 64

/* Grain and colour blotches, sharpened as by a camera. The top PART rows are an empty sky. */
static Picture *new_grainy_landscape(void)
{
    g_autoptr(Picture) photo = picture_new_photo(WIDTH, HEIGHT, 3);

    picture_fill(photo, (SgRect){0, 0, WIDTH, PART + 12}, 0.35F);
    picture_add_blurred_noise(photo, 1, 0.9, 7 * LEVEL);
    picture_add_blurred_noise(photo, 3, 2, 3 * LEVEL);
    g_autoptr(Picture) soft = picture_new_blurred(photo, 1.5);
    picture_add(soft, photo, -1);
    picture_add(photo, soft, -0.7);
    return picture_convert(photo, SG_SAMPLE_U8);
}

/* Of the luminance, and finer than 4 px. */
static Picture *new_speckle(const Picture *picture)
{
    Picture *luminance = picture_new(WIDTH, HEIGHT, 1, FALSE);

    for (int i = 0; i < 3 * WIDTH * HEIGHT; i++)
        picture_at(luminance, 0, 0)[i / 3] +=
            picture_get(picture, i / 3 % WIDTH, i / 3 / WIDTH, i % 3) / 3;
    g_autoptr(Picture) coarse = picture_new_blurred(luminance, 4);
    picture_add(luminance, coarse, -1);
    return luminance;
}

static void assert_sky_is_calm(Trial *trial, const Picture *noisy)
{
    g_autoptr(Picture) before = new_speckle(noisy);
    g_autoptr(Picture) after = new_speckle(trial_run(trial));

    for (SgRect part = {0, 0, PART, PART}; part.x < WIDTH; part.x += PART)
        g_assert_cmpfloat(picture_moments(after, part, 0).deviation, <,
                          picture_moments(before, part, 0).deviation / 3.5);
}

static void check_no_islands_of_noise(const char *settings)
{
    g_autoptr(Picture) noisy = new_grainy_landscape();
    g_autoptr(Trial) trial = trial_new(noisy, "%s", settings);

    for (SgQuality quality = SG_QUALITY_FAST; quality <= SG_QUALITY_BEST; quality++) {
        trial->settings.quality = quality;
        assert_sky_is_calm(trial, noisy);
    }
}

static void check_presets_leave_no_islands(const char *settings)
{
    g_autoptr(Picture) noisy = new_grainy_landscape();
    g_autoptr(Trial) trial = trial_new(noisy, "%s", settings);

    for (const SgBuiltInPreset *preset = sg_built_in_presets; preset->name; preset++) {
        g_assert_true(sg_preset_load(&trial->settings, preset->name, NULL));
        trial->settings.grain = 0;
        assert_sky_is_calm(trial, noisy);
    }
}

/* Small pebbles lit from the left, which lie on top of each other. */
static Picture *new_gravel(void)
{
    g_autoptr(Picture) gravel = picture_new(WIDTH, HEIGHT, 3, FALSE);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const double tint[] = {1.1, 1, 0.8};

    picture_fill(gravel, picture_bounds(gravel), 0.3F);
    for (int i = 0; i < WIDTH * HEIGHT / 6; i++) {
        const int x0 = g_rand_int_range(random, 0, WIDTH), y0 = g_rand_int_range(random, 0, HEIGHT);
        const double radius = g_rand_double_range(random, 1.5, 4);
        const double grey = g_rand_double_range(random, 0.35, 0.65);
        const SgRect rect =
            sg_rect_intersect(sg_rect_grow((SgRect){x0, y0, 1, 1}, 4), picture_bounds(gravel));

        for (int k = 0; k < rect.width * rect.height * 3; k++) {
            const int x = rect.x + k / 3 % rect.width, y = rect.y + k / 3 / rect.width;
            const double lit = tint[k % 3] * (grey - 0.08 * (x - x0) / radius);
            float *value = picture_at(gravel, x, y) + k % 3;
            *value += (float)(CLAMP(radius - hypot(x - x0, y - y0), 0, 1) * (lit - *value));
        }
    }
    return picture_convert(gravel, SG_SAMPLE_U8);
}

static void check_clean_texture_stays(const char *settings)
{
    g_autoptr(Picture) gravel = new_gravel();
    g_autoptr(Picture) result = denoise(gravel, settings, "");

    g_assert_cmpfloat(picture_psnr(result, gravel), >, 34);
}

static void check_missing_even_area_is_told(const char *settings)
{
    g_autoptr(Picture) gravel = new_gravel();
    g_autoptr(Picture) photo = picture_new_photo(160, 128, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(photo, 10 * LEVEL, 1);
    g_autoptr(Trial) textured = trial_new(gravel, "%s", settings);
    g_autoptr(Trial) with_sky = trial_new(noisy, "%s", settings);

    g_assert_true(textured->profile.lacks_even_area);
    g_assert_false(with_sky->profile.lacks_even_area);
}

static void check_marked_texture_goes(const char *settings)
{
    g_autoptr(Picture) gravel = new_gravel();
    g_autoptr(Trial) trial = trial_new(gravel, "%s", settings);

    g_assert_true(sg_profile_measure_even(&trial->profile, &trial->memory.layer, NULL));
    g_assert_cmpfloat(picture_psnr(trial_run(trial), gravel), <, 34);
}

static void check_quiet_color_gets_no_worse(const char *settings)
{
    const double sigmas[] = {3, 9, 20};
    g_autoptr(Picture) clean = picture_new_photo(160, 128, 3);
    const SgRect all = picture_bounds(clean);

    for (int turn = 0; turn < 3; turn++) {
        g_autoptr(Picture) noisy = picture_new(all.width, all.height, 3, FALSE);

        picture_add_noise(noisy, all, LEVEL, turn);
        for (int i = 0; i < 3 * all.width * all.height; i++)
            picture_at(noisy, 0, 0)[i] *= (float)sigmas[(i + turn) % 3];
        picture_add(noisy, clean, 1);

        g_autoptr(Trial) trial = trial_new(noisy, "%s", settings);
        trial_run(trial);
        for (int c = 0; c < 3; c++) {
            const double sigma = sigmas[(c + turn) % 3];
            g_assert_cmpfloat(picture_error(trial->result, clean, all, c), <,
                              LEVEL * (sigma == sigmas[2] ? sigma / 2 : sigma));
            if (sigma == sigmas[0])
                assert_between(trial->profile.color_shares[c], 0.01, 0.04);
        }
    }
}

/* As after a raw converter has removed the colour noise. It differs from sand only in its tails. */
static void check_grain_without_color_goes(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_photo(WIDTH, HEIGHT, 3);

    for (int sigma = 3; sigma <= 12; sigma *= 2) {
        g_autoptr(Picture) grain = picture_new(WIDTH, HEIGHT, 1, FALSE);
        g_autoptr(Picture) noisy = picture_crop(clean, picture_bounds(clean));

        picture_add_noise(grain, picture_bounds(grain), sigma * LEVEL, sigma);
        picture_add(noisy, grain, 1);
        g_autoptr(Picture) result = denoise(noisy, settings, "");
        g_assert_cmpfloat(picture_psnr(result, clean), >, picture_psnr(noisy, clean) + 5);
    }
}

/* From the green channel. */
static Picture *new_toned(const Picture *picture, float red, float green, float blue)
{
    const float tint[] = {red, green, blue};
    Picture *toned = picture_new(WIDTH, HEIGHT, 3, FALSE);

    for (int i = 0; i < 3 * WIDTH * HEIGHT; i++)
        picture_at(toned, 0, 0)[i] =
            tint[i % 3] * picture_get(picture, i / 3 % WIDTH, i / 3 / WIDTH, 1);
    return toned;
}

/* Its noise has the picture's own colour, just as texture has. */
static void check_toned_picture(const char *settings)
{
    g_autoptr(Picture) noisy = new_grainy_landscape();
    g_autoptr(Picture) sepia = new_toned(noisy, 1, 0.85F, 0.65F);
    g_autoptr(Picture) stored = picture_convert(sepia, SG_SAMPLE_U8);
    g_autoptr(Trial) trial = trial_new(stored, "%s", settings);

    assert_sky_is_calm(trial, stored);
}

static void check_toned_texture_is_measured_as_gray(const char *settings)
{
    g_autoptr(Picture) gravel = new_gravel();
    g_autoptr(Picture) noisy = picture_convert(gravel, SG_SAMPLE_FLOAT);

    picture_add_blurred_noise(noisy, 1, 0.9, 3 * LEVEL);
    g_autoptr(Picture) sepia = new_toned(noisy, 1, 0.85F, 0.55F);
    g_autoptr(Picture) gray = new_toned(noisy, 0.8F, 0.8F, 0.8F);
    g_autoptr(Trial) toned = trial_new(sepia, "%s", settings);
    g_autoptr(Trial) plain = trial_new(gray, "%s", settings);
    assert_between(sg_level_at(&toned->profile.network.levels, 0, 0.4F) /
                       sg_level_at(&plain->profile.network.levels, 0, 0.4F),
                   0.999, 1.001);
    g_assert_cmpfloat(sg_level_at(&toned->profile.network.levels, 1, 0.4F), >, 0);
}

static double backdrop(int x, int y)
{
    return 0.5 + 0.0002 * x + 0.0001 * y;
}

/* `subject` takes a sixth of the picture, and around it is a faint white noise. */
static Picture *denoise_cut_out(const Picture *subject, const char *settings)
{
    const SgRect place = {160, 144, WIDTH, HEIGHT};
    g_autoptr(Picture) floats = picture_convert(subject, SG_SAMPLE_FLOAT);
    g_autoptr(Picture) whole = picture_new_drawn(576, 448, 3, backdrop);

    picture_add_noise(whole, picture_bounds(whole), LEVEL, 1);
    picture_paste(whole, floats, place.x, place.y);
    g_autoptr(Picture) result = denoise(whole, settings, "");
    return picture_crop(result, place);
}

static void check_cut_out_subject(const char *settings)
{
    const SgRect inside = {16, 16, WIDTH - 32, HEIGHT - 32};
    g_autoptr(Picture) clean = picture_new_photo(WIDTH, HEIGHT, 3);
    g_autoptr(Picture) noisy = picture_crop(clean, picture_bounds(clean));

    picture_add_blurred_noise(noisy, 1, 0.7, 5 * LEVEL);
    picture_add_blurred_noise(noisy, 3, 1.2, 7 * LEVEL);
    g_autoptr(Picture) alone = denoise(noisy, settings, "");
    g_autoptr(Picture) cut_out = denoise_cut_out(noisy, settings);
    g_assert_cmpfloat(picture_psnr_in(cut_out, clean, inside), >,
                      picture_psnr_in(alone, clean, inside) - 1);
}

static void check_cut_out_texture_stays(const char *settings)
{
    g_autoptr(Picture) gravel = new_gravel();
    g_autoptr(Picture) result = denoise_cut_out(gravel, settings);

    g_assert_cmpfloat(picture_psnr(result, gravel), >, 34);
}

/* The patch is no subject, since the rest has noise of its own. */
static void check_loud_patch_spares_the_rest(const char *settings)
{
    const SgRect patch = {400, 272, 96, 96}, far = {0, 0, 256, 384};
    g_autoptr(Picture) clean = picture_new_photo(512, 384, 3);
    g_autoptr(Picture) noisy = picture_crop(clean, picture_bounds(clean));

    picture_add_blurred_noise(noisy, 1, 0.7, 5 * LEVEL);
    picture_add_blurred_noise(noisy, 3, 1.2, 3 * LEVEL);
    g_autoptr(Picture) alone = denoise(noisy, settings, "");
    picture_add_noise(noisy, patch, 70 * LEVEL, 1);
    g_autoptr(Picture) beside = denoise(noisy, settings, "");
    g_assert_cmpfloat(picture_psnr_in(beside, clean, far), >,
                      picture_psnr_in(alone, clean, far) - 1);
}

static const Promise promises[] = {
    {"evenness/islands", check_no_islands_of_noise, "adaptive bm3d nlm"},
    {"evenness/presets", check_presets_leave_no_islands, "adaptive"},
    {"evenness/clean-texture", check_clean_texture_stays, "adaptive bm3d dncnn nlm"},
    {"evenness/gray-grain", check_grain_without_color_goes, "adaptive bm3d nlm"},
    {"evenness/toned", check_toned_picture, "adaptive bm3d"},
    {"evenness/toned-texture", check_toned_texture_is_measured_as_gray, "adaptive"},
    {"evenness/cut-out", check_cut_out_subject, "adaptive bm3d"},
    {"evenness/cut-out-texture", check_cut_out_texture_stays, "adaptive"},
    {"evenness/loud-patch", check_loud_patch_spares_the_rest, "adaptive bm3d"},
    {"evenness/no-even-area", check_missing_even_area_is_told, "bm3d"},
    {"evenness/marked-texture", check_marked_texture_goes, "adaptive bm3d"},
    {"evenness/quiet-color", check_quiet_color_gets_no_worse, "adaptive bm3d dncnn nlm"},
};

void add_evenness_checks(const char *device)
{
    add_promises(promises, G_N_ELEMENTS(promises), device);
}
