/* Each setting does what its tooltip says. */
#include "engine/run/changes.h"
#include "stages/pixel-math.h"
#include "tests/engine/checks.h"
#include "tests/support/scenes.h"
#include "tests/support/trial.h"

#define SIDE 128
#define SIGMA (12 * LEVEL)

typedef struct {
    double luma, chroma; /* as shares of SIGMA */
} Left;

static Picture *new_flat_noise(void)
{
    Picture *noisy = picture_new(SIDE, SIDE, 3, FALSE);

    picture_fill(noisy, picture_bounds(noisy), 0.5F);
    picture_add_noise(noisy, picture_bounds(noisy), SIGMA, 1);
    return noisy;
}

/* The result, with luma and chroma in place of red, green and blue. */
static Picture *new_opponent_result(const Picture *noisy, const char *settings, const char *more)
{
    Picture *result = denoise(noisy, settings, more);

    for (int i = 0; i < result->width * result->height; i++) {
        float *pixel = picture_at(result, i % result->width, i / result->width);
        sg_to_opponent(pixel[0], pixel[1], pixel[2], pixel);
    }
    return result;
}

static Left noise_left(const char *settings, const char *more)
{
    g_autoptr(Picture) noisy = new_flat_noise();
    g_autoptr(Picture) result = new_opponent_result(noisy, settings, more);

    return (Left){picture_moments(result, picture_bounds(result), 0).deviation / SIGMA,
                  picture_moments(result, picture_bounds(result), 1).deviation / SIGMA};
}

static void check_even_steps(const char *settings)
{
    const Left usual = noise_left(settings, "");

    g_assert_cmpfloat(MAX(usual.luma, usual.chroma), <, 0.2);
    for (int percent = 0; percent <= 100; percent += 25) {
        g_autofree char *words = g_strdup_printf("luminance=%d color=%d", percent, 100 - percent);
        const Left left = noise_left(settings, words);

        g_assert_cmpfloat_with_epsilon(100 * (1 - left.luma) / (1 - usual.luma), percent, 10);
        g_assert_cmpfloat_with_epsilon(100 * (1 - left.chroma) / (1 - usual.chroma), 100 - percent,
                                       10);
    }
}

/* Told too little, so that there is noise left to remove. */
static void check_more_removes_more(const char *settings)
{
    Left last = noise_left(settings, "sigma=3.5");

    for (int percent = 150; percent <= 300; percent += 75) {
        g_autofree char *words =
            g_strdup_printf("sigma=3.5 luminance=%d color=%d", percent, percent);
        const Left left = noise_left(settings, words);

        g_assert_cmpfloat(left.luma, <, last.luma);
        g_assert_cmpfloat(left.chroma, <, last.chroma);
        last = left;
    }
}

static void check_sliders_are_independent(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_photo(96, 64, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, SIGMA, 1);
    g_autoptr(Picture) usual = new_opponent_result(noisy, settings, "");
    const char *const changes[] = {"luminance=40", "luminance=300", "color=40", "color=300"};

    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(Picture) result = new_opponent_result(noisy, settings, changes[i]);

        for (int c = 0; c < 3; c++) {
            const double moved = picture_error(result, usual, picture_bounds(usual), c);
            if ((c > 0) == g_str_has_prefix(changes[i], "color"))
                g_assert_cmpfloat(moved, >, 0.1 * LEVEL);
            else
                g_assert_cmpfloat(moved, <, 0.001 * LEVEL);
        }
    }
}

static void check_sigma(const char *settings)
{
    double too_low = noise_left(settings, "sigma=6").luma;
    double right = noise_left(settings, "sigma=12").luma;

    g_assert_cmpfloat(too_low, >, 2 * right);
    g_assert_cmpfloat_with_epsilon(noise_left(settings, "sigma=6 luminance=200 color=200").luma,
                                   right, 0.001);
}

static void check_grain(const char *settings)
{
    Left half = noise_left(settings, "grain=50");

    assert_between(half.luma, 0.45, 0.6);
    g_assert_cmpfloat_with_epsilon(half.chroma, noise_left(settings, "").chroma, 0.001);
    assert_between(noise_left(settings, "grain=100").luma, 0.9, 1);
}

typedef struct {
    const Picture *noisy;
    Picture *result;
    double grain;
} Applying;

static void apply_changes(SgRect rect, const void *changes, gsize stride_bytes, gpointer user_data)
{
    const Applying *applying = user_data;
    const Picture *noisy = applying->noisy;

    for (gsize row = 0; row < (gsize)rect.height; row++) {
        gsize start = ((rect.y + row) * noisy->width + rect.x) * sg_pixel_bytes(noisy->format);
        sg_changes_apply(noisy->format, (const uint8_t *)noisy->samples + start,
                         (const uint8_t *)changes + row * stride_bytes, applying->grain, rect.width,
                         (uint8_t *)applying->result->samples + start);
    }
}

static void check_kept_changes_give_the_result(const char *settings)
{
    const int types = SG_SAMPLE_DOUBLE + 1;

    /* Without grain, a card may pack in another kernel. */
    for (int i = 0; i < (strstr(settings, "device=cpu") ? types : 2 * types); i++) {
        const int type = i % types, grain = i < types ? 19 * type : 0;
        g_autoptr(Picture) clean = picture_new_photo(64, 48, type % 3 == 2 ? 1 : 3);
        g_autoptr(Picture) as_float = picture_new_noisy(clean, SIGMA, 1);
        g_autoptr(Picture) noisy = picture_convert(as_float, type);
        g_autoptr(Trial) direct = trial_new(noisy, "%s sigma=12 grain=%d", settings, grain);
        g_autoptr(Trial) kept = trial_new(noisy, "%s sigma=12", settings);
        Applying applying = {noisy, kept->result, direct->settings.grain};

        kept->job.writes_changes = TRUE;
        kept->job.write = apply_changes;
        kept->job.user_data = &applying;
        const Picture *expected = trial_run(direct), *result = trial_run(kept);
        assert_same_bits(result, expected);
    }
}

static void check_zero_changes_nothing(const char *settings)
{
    g_autoptr(Picture) as_float = new_flat_noise();

    for (SgSampleType type = SG_SAMPLE_U8; type <= SG_SAMPLE_DOUBLE; type++) {
        g_autoptr(Picture) noisy = picture_convert(as_float, type);
        g_autoptr(Picture) result = denoise(noisy, settings, "luminance=0 color=0");
        assert_same_bits(result, noisy);
    }
}

static void check_better_quality_is_better(const char *settings)
{
    const char *const qualities[] = {"quality=fast", "quality=balanced", "quality=best"};
    g_autoptr(Picture) clean = picture_new_photo(256, 256, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);
    double least = picture_psnr(noisy, clean) + 12;

    for (gsize q = 0; q < G_N_ELEMENTS(qualities); q++) {
        g_autoptr(Picture) result = denoise(noisy, settings, qualities[q]);
        g_assert_cmpfloat(picture_psnr(result, clean), >, least);
        if (!strstr(settings, "dncnn")) /* which has one quality */
            least = picture_psnr(result, clean);
    }
}

void add_slider_checks(const char *device)
{
    add_for_each_method("sliders/even-steps", device, check_even_steps);
    add_for_each_method("sliders/above-100", device, check_more_removes_more);
    add_for_each_method("sliders/independent", device, check_sliders_are_independent);
    add_for_each_method("sliders/sigma", device, check_sigma);
    add_for_each_method("sliders/grain", device, check_grain);
    add_for_each_method("sliders/kept-changes", device, check_kept_changes_give_the_result);
    add_for_methods(QUICK_METHODS, "sliders/zero", device, check_zero_changes_nothing);
    add_for_methods(QUICK_METHODS, "sliders/quality", device, check_better_quality_is_better);
}
