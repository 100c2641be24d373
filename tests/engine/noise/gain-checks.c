/* Noise that follows position: the grid, and what a stored profile makes of it. */
#include "engine/files/profile-file.h"
#include "engine/run/measure.h"
#include "tests/engine/checks.h"
#include "tests/support/scenes.h"
#include "tests/support/trial.h"

#define WIDTH 288
#define HEIGHT 96

static void test_grid(void)
{
    const int sizes[][3] = {
        {1, 1, 16}, {1024, 1024, 16}, {1025, 1024, 32}, {6000, 4000, 80}, {SG_MAX_SIDE_PX, 1, 128}};
    SgGains gains = {0};

    g_assert_cmpfloat(sg_gains_at(&gains, 5, 5), ==, 1);
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        sg_gains_init(&gains, sizes[i][0], sizes[i][1]);
        g_assert_cmpint(gains.cell_px, ==, sizes[i][2]);
    }
    sg_gains_init(&gains, 32, 20);
    memcpy(gains.values, (float[]){1, 3, 5, 11}, 4 * sizeof(float));
    g_assert_cmpfloat(sg_gains_at(&gains, -9, 0), ==, 1);
    g_assert_cmpfloat(sg_gains_at(&gains, 12, 8), ==, 1.5);
    g_assert_cmpfloat(sg_gains_at(&gains, 16, 16), ==, 5);
    g_assert_cmpfloat(sg_gains_at(&gains, 99, 99), ==, 11);
}

/* The picture took its texture for noise, and someone marked its sky, which has a gain of 1/4. */
static void test_marked_level_holds(void)
{
    SgGains gains;

    sg_gains_init(&gains, 48, 16);
    memcpy(gains.values, (float[]){0.05F, 0.25F, 1.1F}, 3 * sizeof(float));
    sg_gains_rebase(&gains, 4);
    g_assert_cmpfloat_with_epsilon(gains.values[0], 0.2, 1e-6);
    g_assert_cmpfloat(gains.values[1], ==, 1);
    g_assert_cmpfloat_with_epsilon(gains.values[2], 1.1, 1e-6);
}

/* Someone marked the ground, or saved this picture's own profile. */
static void test_subject_stays_louder(void)
{
    const float measured[] = {0.2F, 0.5F, 1};
    SgGains marked, own;

    sg_gains_init(&marked, 48, 16);
    memcpy(marked.values, measured, sizeof measured);
    marked.ground_gain = measured[0];
    own = marked;
    sg_gains_rebase(&marked, 5);
    sg_gains_rebase(&own, 1);
    for (int i = 0; i < 3; i++) {
        g_assert_cmpfloat_with_epsilon(marked.values[i], 5 * measured[i], 1e-5);
        g_assert_cmpfloat(own.values[i], ==, measured[i]);
    }
}

static double rising(int x, G_GNUC_UNUSED int y)
{
    return (4 + 12.0 * x / WIDTH) * LEVEL;
}

static double falling(int x, int y)
{
    return rising(WIDTH - x, y);
}

static void check_series(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_photo(WIDTH, HEIGHT, 3);
    g_autoptr(Picture) first = picture_new_unevenly_noisy(clean, rising);
    g_autoptr(Picture) second = picture_new_unevenly_noisy(clean, falling);
    g_autoptr(Trial) source = trial_new(first, "%s", settings);
    g_autoptr(Trial) trial = trial_new(second, "%s", settings);
    const SgGains *gains = &trial->profile.gains;
    const double own_psnr = picture_psnr(trial_run(trial), clean);

    trial->settings.profile_data = sg_profile_to_text(&source->profile);
    g_assert_true(sg_profile_obtain(&trial->profile, &trial->settings, &trial->memory.layer, NULL));
    g_assert_cmpmem(&trial->profile.levels, sizeof(SgLevels), &source->profile.levels,
                    sizeof(SgLevels));
    g_assert_cmpfloat(sg_gains_at(gains, 24, 48), >, 2 * sg_gains_at(gains, WIDTH - 24, 48));
    g_assert_cmpfloat(picture_psnr(trial_run(trial), clean), >, own_psnr - 0.7);
}

/* With a quiet colour and two strengths too, so that every stage takes part. */
static void check_tiles_do_not_show(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_photo(141, 75, 3);
    g_autoptr(Picture) noisy = picture_new_unevenly_noisy(clean, rising);
    g_autoptr(Trial) whole = trial_new(noisy, "%s luminance=150 color=70 grain=10", settings);
    g_autoptr(Trial) tiled = trial_new(noisy, "%s luminance=150 color=70 grain=10", settings);

    g_assert_cmpfloat(sg_gains_highest(&whole->profile.gains), >, 1.1);
    memcpy(whole->profile.color_shares, (float[]){1, 0.1F, 1}, sizeof(float[3]));
    tiled->profile = whole->profile;
    tiled->job.tile_px = 69;
    trial_run(whole);
    trial_run(tiled);
    assert_same_bits(tiled->result, whole->result);
}

void add_gain_checks(const char *device)
{
    g_autofree char *grid = g_strdup_printf("/%s/gains/grid", device);
    g_autofree char *marked = g_strdup_printf("/%s/gains/marked-level", device);
    g_autofree char *subject = g_strdup_printf("/%s/gains/subject", device);

    g_test_add_func(subject, test_subject_stays_louder);
    g_test_add_func(grid, test_grid);
    g_test_add_func(marked, test_marked_level_holds);
    add_for_each_method("gains/series", device, check_series);
    add_for_each_method("gains/tiles", device, check_tiles_do_not_show);
}
