/* `sharpen`, `shadows`, `highlights` and `coarse`. */
#include "tests/engine/checks.h"
#include "tests/support/scenes.h"
#include "tests/support/trial.h"

#include <math.h>

#define SIGMA (10 * LEVEL)
#define RAMP_WIDTH 256
#define RAMP_HEIGHT 48
#define STRIP 16

static double ramp(int x, G_GNUC_UNUSED int y)
{
    return (x + 0.5) / RAMP_WIDTH;
}

static Picture *new_noisy_ramp(void)
{
    g_autoptr(Picture) clean = picture_new_drawn(RAMP_WIDTH, RAMP_HEIGHT, 3, ramp);
    return picture_new_noisy(clean, SIGMA, 1);
}

/* Counted from black, or from white. */
static SgRect strip(int index, gboolean from_white)
{
    return (SgRect){from_white ? RAMP_WIDTH - (index + 1) * STRIP : index * STRIP, 0, STRIP,
                    RAMP_HEIGHT};
}

static void check_tones_fade(const char *settings)
{
    g_autoptr(Picture) noisy = new_noisy_ramp();
    g_autoptr(Picture) usual = denoise(noisy, settings, "sigma=10");

    for (int is_bright = 0; is_bright < 2; is_bright++) {
        g_autoptr(Picture) result =
            denoise(noisy, settings, is_bright ? "sigma=10 highlights=0" : "sigma=10 shadows=0");
        double last = 0;

        for (int i = 0; i < RAMP_WIDTH / STRIP; i++) {
            const SgRect rect = strip(i, is_bright);
            const double share =
                picture_error(result, noisy, rect, 1) / picture_error(usual, noisy, rect, 1);

            if (i < 2)
                g_assert_cmpfloat(share, ==, 0);
            if (i > 8)
                g_assert_cmpfloat(picture_error(result, usual, rect, 1), <, 0.001 * LEVEL);
            assert_between(share - last, -0.001, 0.3); /* a band would be a jump */
            last = share;
        }
    }
}

/* Told too little, so that there is noise left to remove. */
static void check_tones_strengthen(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_drawn(RAMP_WIDTH, RAMP_HEIGHT, 3, ramp);
    g_autoptr(Picture) noisy = new_noisy_ramp();
    g_autoptr(Picture) usual = denoise(noisy, settings, "sigma=4");
    g_autoptr(Picture) result = denoise(noisy, settings, "sigma=4 shadows=250");
    const SgRect dark = strip(1, FALSE), bright = strip(1, TRUE);

    g_assert_cmpfloat(picture_error(result, clean, dark, 1), <,
                      0.4 * picture_error(usual, clean, dark, 1));
    g_assert_cmpfloat(picture_error(result, usual, bright, 1), <, 0.02 * SIGMA);
}

static void check_tones_multiply(const char *settings)
{
    g_autoptr(Picture) noisy = new_noisy_ramp();
    g_autoptr(Picture) usual = denoise(noisy, settings, "sigma=10");
    g_autoptr(Picture) result =
        denoise(noisy, settings, "sigma=10 luminance=50 color=50 shadows=200");

    g_assert_cmpfloat(picture_error(result, usual, strip(1, FALSE), 1), <, 0.001 * LEVEL);
    g_assert_cmpfloat(picture_error(result, usual, strip(1, TRUE), 1), >, 0.4 * SIGMA);
}

static void check_tones_as_the_eye_sees_them(const char *settings)
{
    g_autoptr(Picture) noisy = picture_new(48, 48, 1, FALSE);

    picture_fill(noisy, picture_bounds(noisy), 0.22F); /* the middle tone, if linear */
    picture_add_noise(noisy, picture_bounds(noisy), SIGMA, 1);
    for (int is_linear = 0; is_linear < 2; is_linear++) {
        noisy->format.is_linear = is_linear;

        g_autoptr(Picture) result = denoise(noisy, settings, "sigma=10 shadows=0");
        const double left = picture_moments(result, picture_bounds(result), 0).deviation / SIGMA;
        assert_between(left, is_linear ? 0 : 0.8, is_linear ? 0.2 : 1);
    }
}

typedef struct {
    double fine, coarse;
} Noise;

static Noise noise_in(const Picture *picture)
{
    g_autoptr(Picture) barely = picture_new_blurred(picture, 1);
    g_autoptr(Picture) widely = picture_new_blurred(picture, 4);

    return (Noise){picture_error(picture, barely, picture_bounds(picture), 0),
                   picture_moments(widely, picture_bounds(picture), 0).deviation};
}

static Noise noise_left(const Picture *noisy, const char *settings, const char *more)
{
    g_autoptr(Picture) result = denoise(noisy, settings, more);
    const Noise before = noise_in(noisy), after = noise_in(result);

    return (Noise){after.fine / before.fine, after.coarse / before.coarse};
}

static void check_coarse(const char *settings)
{
    g_autoptr(Picture) noisy = picture_new(96, 96, 3, FALSE);
    g_autoptr(Picture) seeds = picture_new_noisy(noisy, 1.5 * SIGMA, 2);
    g_autoptr(Picture) blotches = picture_new_blurred(seeds, 2);

    picture_fill(noisy, picture_bounds(noisy), 0.5F);
    picture_add_noise(noisy, picture_bounds(noisy), SIGMA, 1);
    picture_add(noisy, blotches, 1);

    const Noise none = noise_left(noisy, settings, "sigma=10 coarse=0");
    const Noise usual = noise_left(noisy, settings, "sigma=10");
    const Noise more = noise_left(noisy, settings, "sigma=10 coarse=300");
    g_assert_cmpfloat(none.coarse, >, MAX(0.9, usual.coarse));
    g_assert_cmpfloat(more.coarse, <, 0.85 * usual.coarse);
    g_assert_cmpfloat_with_epsilon(none.fine, usual.fine, 0.03);
    g_assert_cmpfloat_with_epsilon(more.fine, usual.fine, 0.03);
}

#define STEP 0.4
#define EDGE_X 48

/* A soft edge between even areas, and below it fine lines. */
static double edge_and_lines(int x, int y)
{
    return y < 64 ? 0.3 + STEP / (1 + exp(-(x - EDGE_X) / 0.8)) : 0.5 + 0.04 * sin(x * G_PI / 2.5);
}

static void check_sharpen(const char *settings)
{
    const SgRect even = {4, 4, 32, 48}, lines = {8, 72, 80, 16};
    g_autoptr(Picture) clean = picture_new_drawn(96, 96, 3, edge_and_lines);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, SIGMA, 1);
    g_autoptr(Picture) usual = denoise(noisy, settings, "sigma=10");
    g_autoptr(Picture) sharp = denoise(noisy, settings, "sigma=10 sharpen=50");
    double columns[2][17] = {{0}};

    for (int i = 0; i < 17; i++) {
        const SgRect column = {EDGE_X - 8 + i, 4, 1, 48};
        columns[0][i] = picture_moments(usual, column, 1).mean;
        columns[1][i] = picture_moments(sharp, column, 1).mean;
        assert_between(columns[1][i], 0.3 - 0.02 * STEP, 0.3 + 1.02 * STEP);
    }
    g_assert_cmpfloat(columns[1][9] - columns[1][7], >, 1.1 * (columns[0][9] - columns[0][7]));
    g_assert_cmpfloat(picture_moments(sharp, lines, 1).deviation, >,
                      1.2 * picture_moments(usual, lines, 1).deviation);
    g_assert_cmpfloat(picture_error(sharp, clean, even, 1), <,
                      1.05 * picture_error(usual, clean, even, 1));
}

static void check_no_seams(const char *settings)
{
    const char *const blotches[] = {"coarse=40", "coarse=200"};
    g_autoptr(Picture) clean = picture_new_photo(427, 151, 1);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, SIGMA, 1);

    for (gsize i = 0; i < G_N_ELEMENTS(blotches); i++) {
        g_autofree char *all = g_strconcat(
            "sigma=10 quality=fast sharpen=60 shadows=150 highlights=30 ", blotches[i], NULL);
        g_autoptr(Picture) whole = denoise(noisy, settings, all);
        g_autoptr(Trial) trial = trial_new(noisy, "%s %s", settings, all);

        trial->job.tile_px = 128;
        trial_run(trial);
        assert_same_bits(trial->result, whole);
    }
}

void add_finish_checks(const char *device)
{
    add_for_methods(QUICK_METHODS, "finish/tones-fade", device, check_tones_fade);
    add_for_each_method("finish/tones-strengthen", device, check_tones_strengthen);
    add_for_methods("nlm", "finish/tones-multiply", device, check_tones_multiply);
    add_for_methods("nlm", "finish/linear-tones", device, check_tones_as_the_eye_sees_them);
    add_for_methods(QUICK_METHODS, "finish/coarse", device, check_coarse);
    add_for_methods(QUICK_METHODS, "finish/sharpen", device, check_sharpen);
    add_for_methods(QUICK_METHODS, "finish/no-seams", device, check_no_seams);
}
