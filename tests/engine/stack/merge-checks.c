/* What merging must do on every device. */
#include "tests/engine/checks.h"
#include "tests/support/burst.h"
#include "tests/support/scenes.h"
#include "tests/support/trial.h"

#include <math.h>

#define WIDTH 176
#define HEIGHT 128
#define FRAMES 8
#define DEVIATION (20 * LEVEL)
#define RAW "luminance=0 color=0 quality=fast"

/* A ball crosses the top. */
static double with_ball(double x, double y, int channel, int frame)
{
    const double cover = CLAMP(14.5 - hypot(x - 30 - 14 * frame, y - 28), 0, 1);
    const double ball = 0.25 + 0.25 * channel + 0.05 * sin(x - 14 * frame);

    return cover * ball + (1 - cover) * landscape(x, y, channel, frame);
}

static void check_quality(const char *settings)
{
    const SgRect path = {14, 12, 132, 32}, still = {8, 56, WIDTH - 16, HEIGHT - 64};
    g_autoptr(Burst) burst =
        burst_new((Shooting){WIDTH, HEIGHT, 3, with_ball, DEVIATION}, FRAMES, settings);
    g_autoptr(Picture) truth = shoot((Shooting){WIDTH, HEIGHT, 3, with_ball, 0}, 0, (Pose){0});
    g_autoptr(Picture) mean = picture_new_noisy(truth, DEVIATION / sqrt(FRAMES), 1);
    g_autoptr(Picture) ideal = denoise(mean, settings, "");
    g_autoptr(Picture) single = denoise(burst->pictures->pdata[0], settings, "");
    const Picture *result = burst_run(burst);

    g_assert_cmpfloat(picture_psnr_in(result, truth, still), >,
                      picture_psnr_in(ideal, truth, still) - 0.5);
    g_assert_cmpfloat(picture_psnr_in(result, truth, path), >,
                      picture_psnr_in(single, truth, path));
    g_assert_cmpfloat(picture_psnr(result, truth), >, picture_psnr(single, truth) + 3);
}

/* With tiles of 48, the ring of the mean's rows is shorter than two means, and wraps. */
static void check_tiles(const char *settings)
{
    g_autoptr(Burst) burst = burst_new((Shooting){100, 200, 1, with_ball, DEVIATION}, 4, settings);

    burst_run(burst);
    g_autoptr(Picture) whole = g_steal_pointer(&burst->result);
    burst->job.tile_px = 48;
    burst_run(burst);
    assert_same_bits(burst->result, whole);
}

static Picture *add_alpha(const Picture *picture)
{
    Picture *result = picture_new(picture->width, picture->height, picture->format.colors, TRUE);

    for (int i = 0; i < picture->width * picture->height; i++) {
        const int x = i % picture->width, y = i / picture->width;

        memcpy(picture_at(result, x, y), picture_at(picture, x, y),
               sizeof(float) * picture->format.colors);
        picture_at(result, x, y)[picture->format.colors] = x < 10 ? 0 : x < 20 ? 0.4F : 1;
    }
    return result;
}

/* Every second frame has alpha, with a transparent edge. */
static void check_type(const char *settings, SgSampleType type, int colors)
{
    const Shooting shooting = {80, 64, colors, landscape, 8 * LEVEL};
    const SgRect inside = {24, 8, 48, 48};
    g_autoptr(Burst) burst = burst_new(shooting, 4, settings);
    g_autoptr(Picture) truth = shoot((Shooting){80, 64, colors, landscape, 0}, 0, (Pose){0});

    settings_change(&burst->settings, RAW);
    for (int i = 0; i < 4; i++) {
        g_autoptr(Picture) with_alpha = add_alpha(burst->pictures->pdata[i]);

        burst_replace(burst, i,
                      picture_convert(i % 2 ? burst->pictures->pdata[i] : with_alpha, type));
    }

    const Picture *reference = burst->pictures->pdata[0], *result = burst_run(burst);
    assert_between(picture_error(result, truth, inside, 0) / shooting.deviation, 0.4, 0.56);
    g_assert_cmpfloat(picture_error(result, truth, (SgRect){10, 0, 14, 64}, 0), <,
                      0.7 * shooting.deviation);
    g_assert_cmpfloat(picture_error(result, reference, picture_bounds(result), colors), ==, 0);
    g_assert_cmpfloat(picture_error(result, reference, (SgRect){0, 0, 10, 64}, 0), ==, 0);
}

static void check_types(const char *settings)
{
    for (SgSampleType type = SG_SAMPLE_U8; type <= SG_SAMPLE_DOUBLE; type++)
        check_type(settings, type, type % 2 ? 1 : 3);
    check_type(settings, SG_SAMPLE_U8, 1);
}

void add_stack_checks(const char *device)
{
    static const Promise promises[] = {
        {"stack/quality", check_quality, "adaptive bm3d"},
        {"stack/tiles", check_tiles, "adaptive"},
        {"stack/types", check_types, "nlm"},
    };

    add_promises(promises, G_N_ELEMENTS(promises), device);
}
