/* Which frames count, what is refused, and what a failing card does. It links the stand-in driver.
 */
#include "base/error.h"
#include "cuda/kernel-image.h"
#include "tests/support/burst.h"
#include "tests/support/scenes.h"
#include "tests/support/stand-in-driver.h"
#include "tests/support/trial.h"

#include <math.h>

#define DEVIATION (8 * LEVEL)
#define SETTINGS "device=cpu method=bm3d quality=fast"

/* The stand-in loads no kernels. */
SgKernelImage sg_kernel_image = {"", 13};

static const Shooting usual = {176, 128, 1, landscape, DEVIATION};

static double elsewhere(double x, double y, int channel, int frame)
{
    return landscape_at(2 * x, 2 * y, channel, frame);
}

static double shaken(double x, double y, int channel, int frame)
{
    double sum = 0;

    for (int i = -4; i <= 4; i++)
        sum += landscape(x + i, y + i / 2.0, channel, frame) / 9;
    return sum;
}

static Picture *shoot_other(Scenery scenery, int frame)
{
    return shoot((Shooting){usual.width, usual.height, 1, scenery, DEVIATION}, frame,
                 pose_of(frame));
}

static void add_copy(Burst *burst, int index)
{
    burst_add(burst, picture_convert(burst->pictures->pdata[index], SG_SAMPLE_FLOAT));
}

static void assert_explained(const Burst *burst, int index, const char *expected)
{
    g_autofree char *text = sg_merged_explain(burst->merged, burst->frames, index);
    g_assert_cmpstr(text, ==, expected);
}

static void test_left_out(void)
{
    g_autoptr(Burst) burst = burst_new(usual, 2, SETTINGS);

    burst_run(burst);
    g_autoptr(Picture) expected = g_steal_pointer(&burst->result);
    burst_add(burst, shoot_other(elsewhere, 2));
    burst_add(burst, shoot_other(shaken, 3));
    add_copy(burst, 1);
    add_copy(burst, 0);
    burst_run(burst);
    assert_same_bits(burst->result, expected);
    assert_explained(burst, 0, NULL);
    assert_explained(burst, 1, NULL);
    assert_explained(burst, 2,
                     "\"frame 3\" is left out, since it cannot be aligned with \"frame 1\".");
    assert_explained(burst, 3, "\"frame 4\" is left out, since it is shaken or out of focus.");
    assert_explained(burst, 4, "\"frame 5\" is left out, since it is a copy of \"frame 2\".");
    assert_explained(burst, 5, "\"frame 6\" is left out, since it is a copy of \"frame 1\".");
}

/* Its edges are the only sharp ones in the picture. */
static double dimming_lamp(double x, double y, G_GNUC_UNUSED int channel, int frame)
{
    const double inside = MIN(MIN(x - 60, 108 - x), MIN(y - 44, 84 - y));

    return 0.3 + 0.1 * sin(x / 7 + sin(y / 9)) * sin(y / 8 + x / 30) +
           CLAMP(inside, 0, 1) * (frame > 0 ? 0.2 : 0.6);
}

static void test_dimming_lamp(void)
{
    g_autoptr(Burst) burst =
        burst_new((Shooting){320, 256, 1, dimming_lamp, DEVIATION}, 2, SETTINGS);

    burst_run(burst);
    assert_explained(burst, 1, NULL);
}

static void test_identical_frames(void)
{
    g_autoptr(Burst) burst = burst_new(usual, 1, SETTINGS);
    g_autoptr(Picture) expected = denoise(burst->pictures->pdata[0], SETTINGS, "");

    for (int i = 1; i < 8; i++)
        add_copy(burst, 0);
    g_assert_cmpfloat(picture_psnr(burst_run(burst), expected), >, 60);
}

/* As from a video, whose codec carries most of the noise over. The weights alone would take it for
 * a third of what it is. */
static void test_shared_noise(void)
{
    g_autoptr(Burst) burst = burst_new(usual, 1, SETTINGS);
    g_autoptr(Picture) truth =
        shoot((Shooting){usual.width, usual.height, 1, landscape, 0}, 0, (Pose){0});
    g_autoptr(Picture) single = denoise(burst->pictures->pdata[0], SETTINGS, "");

    for (int i = 1; i < 8; i++)
        burst_add(burst, picture_new_noisy(burst->pictures->pdata[0], DEVIATION / 2, i));
    g_assert_cmpfloat(picture_psnr(burst_run(burst), truth), >, picture_psnr(single, truth) - 0.5);
}

/* As where the reference was saved once more. The other frames must not seem too noisy. */
static void test_near_copy(void)
{
    g_autoptr(Burst) burst = burst_new(usual, 4, SETTINGS);

    burst_replace(burst, 1, picture_new_noisy(burst->pictures->pdata[0], DEVIATION / 3, 1));
    burst_run(burst);
    g_assert_cmpfloat(burst->merged->frames[3].used, >, 0.8);
}

/* No single frame tells it from noise. */
static double sand(double x, double y, int channel, int frame)
{
    const double random = 43758.5 * sin(12.9898 * floor(x + 0.25) + 78.233 * floor(y + 0.25));
    return landscape(x, y, channel, frame) + 8 * DEVIATION * (random - floor(random) - 0.5);
}

static void test_sand(void)
{
    const Shooting shooting = {usual.width, usual.height, 3, sand, 0};
    g_autoptr(Picture) truth = shoot(shooting, 0, (Pose){0});
    g_autoptr(Burst) burst = burst_new(shooting, 0, SETTINGS);

    for (int i = 0; i < 4; i++)
        burst_add(burst, picture_new_noisy(truth, DEVIATION, i));
    g_assert_cmpfloat(picture_psnr(burst_run(burst), truth), >, -20 * log10(DEVIATION / 2) + 1);
}

/* A given level is one frame's, as in the filter. */
static void test_given_level(void)
{
    g_autoptr(Burst) burst = burst_new(usual, 6, SETTINGS);

    burst_run(burst);
    g_autoptr(Picture) measured = g_steal_pointer(&burst->result);
    settings_change(&burst->settings, "sigma=8");
    g_assert_cmpfloat(picture_psnr(burst_run(burst), measured), >, 50);
}

/* The unrelated frame has the finest detail. */
static void test_sharpest(void)
{
    g_autoptr(Burst) burst = burst_new(usual, 0, SETTINGS);

    burst_add(burst, shoot_other(shaken, 0));
    burst_add(burst, shoot_other(elsewhere, 1));
    burst_add(burst, shoot_other(landscape, 2));
    burst_add(burst, shoot_other(shaken, 3));
    picture_add_noise(burst->pictures->pdata[0], (SgRect){0, 0, usual.width, usual.height},
                      DEVIATION, 1);
    burst->job.reference = 0;
    burst_run(burst);
    g_assert_cmpint(burst->merged->reference, ==, 2);
    g_assert_cmpint(burst->merged->frames[1].fate, ==, SG_FATE_UNRELATED);
}

static void assert_refused(Burst *burst, const char *pattern)
{
    g_autoptr(GError) error = NULL;

    g_assert_false(burst_try(burst, &error));
    if (!g_pattern_match_simple(pattern, error->message))
        g_assert_cmpstr(error->message, ==, pattern);
}

static void test_refusals(void)
{
    const Shooting tiny = {9, 7, 1, landscape, DEVIATION};
    g_autoptr(Burst) burst = burst_new(tiny, 1, SETTINGS), many = burst_new(tiny, 65, SETTINGS);

    assert_refused(burst, "*from 2 to 64 frames*not 1.");
    assert_refused(many, "*from 2 to 64 frames*not 65.");
    burst_add(burst, picture_new(9, 8, 1, FALSE));
    assert_refused(burst, "\"frame 2\" has 9 x 8 pixels, and \"frame 1\" has 9 x 7.*");
    burst_replace(burst, 1, picture_new(9, 7, 3, FALSE));
    assert_refused(burst, "\"frame 1\" is gray, and \"frame 2\" is RGB.*");
    burst_replace(burst, 1, picture_new(9, 7, 1, FALSE));
    ((Picture *)burst->pictures->pdata[1])->format.is_linear = TRUE;
    assert_refused(burst, "\"frame 2\" is in linear light, and \"frame 1\" is not.*");
    burst->job.reference = 3;
    assert_refused(burst, "*frame 3 of 2*");
    g_ptr_array_set_size(many->pictures, SG_MAX_FRAMES);
    burst_run(many);
}

static void assert_no_worse(Burst *burst, const Picture *truth, double white)
{
    const Picture *result = burst_run(burst);
    const Picture *reference = burst->pictures->pdata[burst->merged->reference];

    g_assert_cmpfloat(picture_largest_difference(result, truth), <=,
                      picture_largest_difference(reference, truth) + white * 2 * DEVIATION);
}

static void test_odd_sizes(void)
{
    const int sizes[][2] = {{1, 1}, {1, 300}, {700, 2}, {8, 8}, {17, 49}, {47, 900}};

    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(Picture) truth =
            shoot((Shooting){sizes[i][0], sizes[i][1], 3, landscape, 0}, 0, (Pose){0});
        g_autoptr(Burst) burst = burst_new(usual, 0, SETTINGS);

        for (int k = 0; k < 3; k++)
            burst_add(burst, picture_new_noisy(truth, DEVIATION, k));
        burst->job.reference = 0;
        assert_no_worse(burst, truth, 1);
    }
}

static void test_odd_values(void)
{
    const float whites[] = {0, 1e-6F, 1e10F};

    for (gsize i = 0; i < G_N_ELEMENTS(whites); i++) {
        g_autoptr(Burst) burst =
            burst_new((Shooting){96, 72, 1, landscape, DEVIATION}, 3, SETTINGS);
        g_autoptr(Picture) truth = shoot((Shooting){96, 72, 1, landscape, 0}, 0, (Pose){0});

        picture_add(truth, truth, whites[i] - 1.0);
        for (int k = 0; k < 3; k++)
            picture_add(burst->pictures->pdata[k], burst->pictures->pdata[k], whites[i] - 1.0);
        *picture_at(burst->pictures->pdata[1], 40, 40) = NAN;
        *picture_at(burst->pictures->pdata[2], 50, 30) = INFINITY;
        assert_no_worse(burst, truth, whites[i]);
        g_assert_cmpfloat(burst->merged->frames[2].used, >, 0.8);
    }
}

static gboolean go_on_until(double fraction, gpointer limit)
{
    return fraction < *(double *)limit;
}

static void test_cancel(void)
{
    g_autoptr(Burst) burst = burst_new(usual, 4, SETTINGS);

    burst->job.reference = 0;
    burst->job.progress = go_on_until;
    for (int tenths = 0; tenths < 6; tenths += 2) {
        g_autoptr(GError) error = NULL;

        burst->job.user_data = &(double){tenths / 10.0};
        g_assert_false(burst_try(burst, &error));
        g_assert_error(error, SG_ERROR, SG_ERROR_CANCELLED);
    }
}

static Burst *run_on_card(int failing_call, int download_error)
{
    Burst *burst =
        burst_new((Shooting){64, 100, 1, landscape, DEVIATION}, 3, "method=nlm quality=fast");
    StandIn *card = stand_in_reset();
    SgDeviceStatus status;

    burst->device = sg_device_new(&burst->settings, G_MAXUINT64, NULL);
    g_assert_true(sg_device_get_status(burst->device, &status, NULL) && status.is_gpu);
    card->failing_call = card->calls + failing_call;
    card->stays_failed = failing_call > 0;
    card->download_error = download_error;
    burst->job.tile_px = 32;
    burst_run(burst);
    g_assert_true(sg_device_get_status(burst->device, &status, NULL) && status.warn);
    return burst;
}

/* In its test, in the midst of each frame, and by a wrong result. */
static void test_lost_card(void)
{
    const int calls[] = {5, 130, 380, 0};
    g_autoptr(Burst) sound = burst_new((Shooting){64, 100, 1, landscape, DEVIATION}, 3,
                                       "device=cpu method=nlm quality=fast");

    burst_run(sound);
    for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autoptr(Burst) burst = run_on_card(calls[i], calls[i] == 0 ? 3 : 0);
        g_assert_cmpfloat(picture_psnr(burst->result, sound->result), >, 80);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stack/left-out", test_left_out);
    g_test_add_func("/stack/dimming-lamp", test_dimming_lamp);
    g_test_add_func("/stack/identical-frames", test_identical_frames);
    g_test_add_func("/stack/shared-noise", test_shared_noise);
    g_test_add_func("/stack/near-copy", test_near_copy);
    g_test_add_func("/stack/sand", test_sand);
    g_test_add_func("/stack/given-level", test_given_level);
    g_test_add_func("/stack/sharpest", test_sharpest);
    g_test_add_func("/stack/refusals", test_refusals);
    g_test_add_func("/stack/odd-sizes", test_odd_sizes);
    g_test_add_func("/stack/odd-values", test_odd_values);
    g_test_add_func("/stack/cancel", test_cancel);
    g_test_add_func("/stack/lost-card", test_lost_card);
    return g_test_run();
}
