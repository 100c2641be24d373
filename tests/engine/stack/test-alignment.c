/* The scenes and motions that merging must cope with. They are judged on the mean itself. */
#include "tests/support/burst.h"
#include "tests/support/scenes.h"
#include "tests/support/trial.h"

#include <math.h>

#define WIDTH 208
#define HEIGHT 160
#define FRAMES 4
#define DEVIATION (8 * LEVEL)
#define RAW "device=cpu method=nlm quality=fast luminance=0 color=0"
#define SKY 0.02
#define SKY_NOISE 0.001
#define STAR_SPACING_PX 16

static const SgRect inside = {12, 12, WIDTH - 24, HEIGHT - 24};

/* What is left of the noise in the first channel. Four frames leave a half at best. */
static double find_left(Burst *burst, Shooting shooting, SgRect rect)
{
    const double deviation = shooting.deviation;

    shooting.deviation = 0;
    g_autoptr(Picture) truth = shoot(shooting, 0, (Pose){0});
    return picture_error(burst_run(burst), truth, rect, 0) / deviation;
}

static void assert_pose(const Burst *burst, int index, Pose pose, double tolerance_px)
{
    const SgFrameReport *report = &burst->merged->frames[index];
    const double radius_px = hypot(burst->result->width, burst->result->height) / 2;

    g_assert_cmpint(report->fate, ==, SG_FATE_MERGED);
    g_assert_cmpfloat_with_epsilon(report->shift_x, pose.dx, tolerance_px);
    g_assert_cmpfloat_with_epsilon(report->shift_y, pose.dy, tolerance_px);
    g_assert_cmpfloat_with_epsilon(remainder(report->turn_degrees - pose.degrees, 360), 0,
                                   tolerance_px / radius_px * 180 / G_PI);
}

static void test_poses(void)
{
    const Pose poses[] = {{0}, {0.4, -0.3, 0}, {-41.5, 22.2, 1}, {7, 3, -6}};
    const Shooting shooting = {WIDTH, HEIGHT, 1, landscape, DEVIATION};
    g_autoptr(Burst) burst = burst_new(shooting, 0, RAW);

    for (int i = 0; i < FRAMES; i++)
        burst_add(burst, shoot(shooting, i, poses[i]));
    burst_run(burst);
    for (int i = 1; i < FRAMES; i++)
        assert_pose(burst, i, poses[i], 0.1);
    assert_between(burst->merged->frames[1].used, 0.97, 1);
    assert_between(burst->merged->frames[2].used, 0.64, 0.7); /* all that it overlaps */
}

static double enlarged(double x, double y, int channel, int frame)
{
    return landscape(x / 3, y / 3, channel, frame);
}

/* Large enough to be aligned on copies of half the size. */
static void test_large(void)
{
    const Shooting shooting = {1500, 1100, 1, enlarged, DEVIATION};
    const Pose pose = {44.3, -30.6, 0.9};
    g_autoptr(Burst) burst = burst_new(shooting, 1, RAW);

    burst_add(burst, shoot(shooting, 1, pose));
    burst_run(burst);
    assert_pose(burst, 1, pose, 0.05);
    assert_between(burst->merged->frames[1].used, 0.92, 0.95);
}

static double with_perspective(double x, double y, int channel, int frame)
{
    const double depth = 1 + 1.2e-4 * frame * (x - y);
    return landscape(x / depth, y / depth, channel, frame);
}

/* A near wall, at the right, passes before the landscape. */
static double with_parallax(double x, double y, int channel, int frame)
{
    const double across = x + 2.3 * frame;
    return across > 130 ? landscape_at(across, y - 1.1 * frame, channel, 1)
                        : landscape(x, y, channel, 0);
}

static double with_rolling_shutter(double x, double y, int channel, int frame)
{
    return landscape(x + (frame > 0) * 1.2 * sin(y / 30 + 2 * frame), y, channel, frame);
}

static double with_other_exposure(double x, double y, int channel, int frame)
{
    const double value = landscape(x, y, channel, frame);
    return pow(value, 1 + 0.05 * frame) * (1 + 0.04 * frame * (channel + 1));
}

static double with_flicker(double x, double y, int channel, int frame)
{
    return landscape(x, y, channel, frame) * (1 + (frame > 0) * 0.08 * sin(y / 14 + 2 * frame));
}

typedef struct {
    const char *name;
    Scenery scenery;
    int colors;
    double most_left;
} Trouble;

static const Trouble troubles[] = {
    {"perspective", with_perspective, 1, 0.53},
    {"parallax", with_parallax, 1, 0.58},
    {"rolling-shutter", with_rolling_shutter, 1, 0.55},
    {"exposure", with_other_exposure, 3, 0.53},
    {"flicker", with_flicker, 1, 0.58},
};

static void test_trouble(gconstpointer data)
{
    const Trouble *trouble = data;
    const Shooting shooting = {WIDTH, HEIGHT, trouble->colors, trouble->scenery, DEVIATION};
    g_autoptr(Burst) burst = burst_new(shooting, FRAMES, RAW);

    g_assert_cmpfloat(find_left(burst, shooting, inside), <, trouble->most_left);
}

/* Only the reference lacks it, and it is half as strong as the noise. */
static double with_faint_shadow(double x, double y, int channel, int frame)
{
    const gboolean is_shaded = frame > 0 && fabs(x - 100) < 12 && fabs(y - 80) < 12;
    return landscape(x, y, channel, frame) - (is_shaded ? DEVIATION / 2 : 0);
}

static void test_faint_ghost(void)
{
    const SgRect shadow = {91, 71, 18, 18};
    g_autoptr(Burst) burst =
        burst_new((Shooting){WIDTH, HEIGHT, 3, with_faint_shadow, DEVIATION}, FRAMES, RAW);
    const Picture *result = burst_run(burst), *reference = burst->pictures->pdata[0];

    g_assert_cmpfloat_with_epsilon(picture_moments(result, shadow, 0).mean,
                                   picture_moments(reference, shadow, 0).mean, DEVIATION / 10);
}

/* With equal weights, it would be left with 0.9 of the reference's noise. */
static void test_noisier_frames(void)
{
    const Shooting shooting = {WIDTH, HEIGHT, 1, landscape, DEVIATION};
    g_autoptr(Burst) burst =
        burst_new((Shooting){WIDTH, HEIGHT, 1, landscape, 2 * DEVIATION}, FRAMES, RAW);

    burst_replace(burst, 0, shoot(shooting, 0, (Pose){0}));
    g_assert_cmpfloat(find_left(burst, shooting, inside), <, 0.78);
}

static double scatter(int column, int row, int which)
{
    const double value = 4375.85 * sin(12.9898 * column + 78.233 * row + 37.719 * which);
    return value - floor(value);
}

/* One star in each square. Frame 2 has a satellite's trail. */
static double night_sky(double x, double y, G_GNUC_UNUSED int channel, int frame)
{
    const int column = (int)floor(x / STAR_SPACING_PX), row = (int)floor(y / STAR_SPACING_PX);
    const double dx = x - column * STAR_SPACING_PX - 4 - 8 * scatter(column, row, 0);
    const double dy = y - row * STAR_SPACING_PX - 4 - 8 * scatter(column, row, 1);
    const double peak = SKY_NOISE / (0.01 + pow(scatter(column, row, 2), 1.5));
    const double trail = frame == 2 ? 8 * SKY_NOISE * exp(-pow(y - 64 - x / 20, 2)) : 0;

    return SKY + peak * exp(-(dx * dx + dy * dy) / 2.4) + trail;
}

static Burst *new_night(const Pose *poses, int count)
{
    Burst *burst = burst_new((Shooting){0}, 0, RAW);

    for (int i = 0; i < count; i++) {
        Picture *frame = shoot((Shooting){WIDTH, HEIGHT, 1, night_sky, SKY_NOISE}, i, poses[i]);

        frame->format.is_linear = TRUE;
        burst_add(burst, frame);
    }
    return burst;
}

/* The last frame is from after a meridian flip. */
static void test_stars(void)
{
    const Pose poses[] = {{0}, {1.5, 2, 0.7}, {3, 4.2, 2}, {-2, 5, 178}};
    const Shooting shooting = {WIDTH, HEIGHT, 1, night_sky, SKY_NOISE};
    g_autoptr(Burst) burst = new_night(poses, FRAMES);

    g_assert_cmpfloat(find_left(burst, shooting, inside), <, 0.54);
    for (int i = 1; i < FRAMES; i++)
        assert_pose(burst, i, poses[i], 0.1);
    g_assert_cmpfloat(find_left(burst, shooting, (SgRect){12, 64, WIDTH - 24, 11}), <, 0.65);
    burst->job.reference = 0;
    burst_run(burst);
    g_assert_cmpint(burst->merged->reference, !=, 2);
}

static void test_hot_pixels(void)
{
    const Pose poses[] = {{0}, {3, 1, 0}, {6.5, 2, 0}, {10, 3.5, 0}};
    const Shooting shooting = {WIDTH, HEIGHT, 1, night_sky, SKY_NOISE};
    g_autoptr(Burst) burst = new_night(poses, FRAMES);

    for (int i = 0; i < 40 * FRAMES; i++)
        *picture_at(burst->pictures->pdata[i / 40], 16 + i % 8 * 16, 16 + i % 40 / 8 * 32) += 0.2F;
    g_assert_cmpfloat(find_left(burst, shooting, inside), <, 0.62);
    assert_pose(burst, 3, poses[3], 0.1);
}

static double sparse_sky(double x, double y, int channel, int frame)
{
    const int column = (int)floor(x / STAR_SPACING_PX), row = (int)floor(y / STAR_SPACING_PX);
    return column % 4 == 0 && row % 4 == 0 ? night_sky(x, y, channel, frame) : SKY;
}

/* On copies of half the size, they are as wide as the stars. */
static void test_more_hot_pixels_than_stars(void)
{
    const Shooting shooting = {1500, 1100, 1, sparse_sky, SKY_NOISE};
    const Pose pose = {14.3, -9.6, 0.2};
    g_autoptr(Burst) burst = burst_new(shooting, 1, RAW);

    burst_add(burst, shoot(shooting, 1, pose));
    for (int i = 0; i < 2 * 2000; i++)
        *picture_at(burst->pictures->pdata[i % 2], (int)(1500 * scatter(i / 2, 0, 0)),
                    (int)(1100 * scatter(i / 2, 0, 1))) += 0.2F;
    burst_run(burst);
    assert_pose(burst, 1, pose, 0.1);
}

/* A glint beside a bright wall, which the second frame has moved to the glint's pixel. */
static double with_glint(double x, double y, int channel, int frame)
{
    const double wall = 0.3 * CLAMP(MIN(x - 106, 140 - x), 0, 1);
    const double glint = 0.3 * exp(-(pow(x - 100, 2) + pow(y - 80, 2)) / 2);

    return landscape(x, y, channel, frame) / 2 + wall + glint;
}

static void test_glint(void)
{
    const Shooting shooting = {WIDTH, HEIGHT, 1, with_glint, DEVIATION / 4};
    g_autoptr(Burst) burst = burst_new(shooting, 1, RAW);

    burst_add(burst, shoot(shooting, 1, (Pose){-8, 0, 0}));
    g_assert_cmpfloat(find_left(burst, shooting, (SgRect){99, 79, 3, 3}), <, 1.5);
}

#define HORIZON 128

/* From a tripod. Most stars are too faint to be followed one by one. */
static double sky_over_land(double x, double y, int channel, int frame)
{
    const double across = x - 5.3 * frame + y * frame / 200, down = y - x * frame / 200;

    return y > HORIZON ? 4 * SKY * landscape(2 * x, 2 * y, channel, 0)
                       : night_sky(across, down, channel, 0);
}

static void test_sky_over_land(void)
{
    const Shooting shooting = {320, 256, 1, sky_over_land, SKY_NOISE};
    g_autoptr(Burst) burst = burst_new(shooting, 0, RAW);

    for (int i = 0; i < FRAMES; i++)
        burst_add(burst, shoot(shooting, i, (Pose){0}));
    g_assert_cmpfloat(find_left(burst, shooting, (SgRect){8, 8, 288, HORIZON - 24}), <, 0.54);
    g_assert_cmpfloat(find_left(burst, shooting, (SgRect){8, HORIZON + 8, 304, 112}), <, 0.54);
}

static double spots(double x, double y)
{
    return 0.2 + 0.6 * (scatter((int)(x / 4), (int)(y / 4), 0) > 0.85);
}

/* The spots move like stars. The ripples around them are too faint to object one by one. */
static double with_spotted_ball(double x, double y, int channel, int frame)
{
    const double across = x - 11 * frame;

    if (hypot(across - 150, y - 90) < 40)
        return spots(across, y);
    if (y < 24 || x < 24 || x > 296)
        return landscape(3 * x, 3 * y, channel, 0);
    return 0.5 + DEVIATION * sin(x / 1.1 + 3 * sin(y / 9)) * sin(y / 1.3 + 2 * sin(x / 7));
}

static void test_subject_is_no_sky(void)
{
    const Shooting shooting = {320, 256, 1, with_spotted_ball, DEVIATION};
    g_autoptr(Burst) burst = burst_new(shooting, 0, RAW);

    for (int i = 0; i < FRAMES; i++)
        burst_add(burst, shoot(shooting, i, (Pose){0}));
    g_assert_cmpfloat(find_left(burst, shooting, (SgRect){100, 150, 120, 50}), <, 0.54);
}

static double ball_in_mist(double x, double y, int channel, int frame)
{
    const double across = x - 23 * frame;

    return hypot(across - 150, y - 128) < 48 ? spots(across, y)
                                             : 0.4 + landscape(x / 2, y / 2, channel, 0) / 10;
}

/* The ball has nearly all the distinct patches. */
static void test_subject_does_not_lead(void)
{
    const Shooting shooting = {320, 256, 1, ball_in_mist, DEVIATION};
    const Pose pose = {3, -2, 0};
    g_autoptr(Burst) burst = burst_new(shooting, 1, RAW);

    burst_add(burst, shoot(shooting, 1, pose));
    burst_run(burst);
    assert_pose(burst, 1, pose, 1.5);
}

/* As JPEG leaves it, the colour noise is smooth. */
static void test_color_blotches(void)
{
    const Shooting shooting = {WIDTH, HEIGHT, 3, landscape, 0};
    g_autoptr(Burst) burst = burst_new(shooting, 0, RAW);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < 2; i++) {
        Picture *frame = shoot(shooting, i, (Pose){0});
        g_autoptr(Picture) blotches = picture_new(WIDTH / 8, HEIGHT / 8, 3, FALSE);

        picture_add_noise(blotches, picture_bounds(blotches), DEVIATION, i + 1);
        for (int k = 0; k < WIDTH * HEIGHT; k++) {
            float *pixel = picture_at(frame, k % WIDTH, k / WIDTH);
            const float grain = (float)(g_rand_double_range(random, -2, 2) * DEVIATION);
            const float *tint = picture_at(blotches, k % WIDTH / 8, k / WIDTH / 8);

            for (int c = 0; c < 3; c++)
                pixel[c] += grain + (tint[c] - tint[(c + 1) % 3]) / 4;
        }
        burst_add(burst, frame);
    }
    burst_run(burst);
    g_assert_cmpfloat(burst->merged->frames[1].used, >, 0.95);
}

/* Black at the left, with colour. */
static double with_shadow(double x, double y, int channel, int frame)
{
    return landscape(x, y, channel, frame) * CLAMP((x - 40) / 200, 0.02, 1);
}

static void test_clipped_noise(void)
{
    const SgRect black = {8, 8, 30, HEIGHT - 16};
    g_autoptr(Burst) burst =
        burst_new((Shooting){WIDTH, HEIGHT, 3, with_shadow, 20 * LEVEL}, 8, RAW);

    for (int i = 0; i < 8; i++)
        burst_replace(burst, i, picture_convert(burst->pictures->pdata[i], SG_SAMPLE_U8));
    g_assert_cmpfloat(picture_moments(burst->pictures->pdata[0], black, 0).mean, >, 9 * LEVEL);
    g_assert_cmpfloat(picture_moments(burst_run(burst), black, 0).mean, <, 6 * LEVEL);
}

static float count_photons(GRand *random, double rate)
{
    double left = g_rand_double(random);
    float count = 0;

    while (left > exp(-rate)) {
        left *= g_rand_double(random);
        count++;
    }
    return count;
}

/* Most pixels of the dark part get none, and that must not pass for clipping, or for a shake. */
static void test_counted_photons(void)
{
    const Shooting shooting = {WIDTH, HEIGHT, 3, with_shadow, 0};
    const SgRect dark = {50, 8, 40, HEIGHT - 16};
    g_autoptr(Burst) burst = burst_new(shooting, FRAMES, RAW);
    g_autoptr(Picture) truth = shoot(shooting, 0, (Pose){0});
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < FRAMES; i++) {
        float *values = picture_at(burst->pictures->pdata[i], 0, 0);

        for (int k = 0; k < WIDTH * HEIGHT * 3; k++)
            values[k] = count_photons(random, 16 * values[k]) / 16;
    }

    const Picture *result = burst_run(burst);
    assert_between(picture_moments(result, dark, 0).mean / picture_moments(truth, dark, 0).mean,
                   0.97, 1.03);
    g_assert_cmpfloat(picture_error(result, truth, inside, 0), <,
                      0.56 * picture_error(burst->pictures->pdata[0], truth, inside, 0));
}

/* Most differences are then 0, though the frames have much noise. */
static void test_sparse_photons(void)
{
    g_autoptr(Burst) burst = burst_new((Shooting){2 * WIDTH, 2 * HEIGHT, 1, landscape, 0}, 3, RAW);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < 3; i++) {
        Picture *picture = burst->pictures->pdata[i];
        float *values = picture_at(picture, 0, 0);

        picture->format.is_linear = TRUE;
        for (int k = 0; k < picture->width * picture->height; k++)
            values[k] = count_photons(random, 20 * pow(values[k], 8)) / 4;
    }
    burst_run(burst);
    g_assert_cmpfloat(burst->merged->frames[2].used, >, 0.7);
}

static double blank(G_GNUC_UNUSED double x, G_GNUC_UNUSED double y, G_GNUC_UNUSED int channel,
                    G_GNUC_UNUSED int frame)
{
    return 0.4;
}

static void test_nothing_to_align(void)
{
    const Shooting shooting = {WIDTH, HEIGHT, 1, blank, DEVIATION};
    g_autoptr(Burst) burst = burst_new(shooting, FRAMES, RAW);

    g_assert_cmpfloat(find_left(burst, shooting, inside), <, 0.53);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stack/poses", test_poses);
    g_test_add_func("/stack/large", test_large);
    for (gsize i = 0; i < G_N_ELEMENTS(troubles); i++) {
        g_autofree char *path = g_strconcat("/stack/", troubles[i].name, NULL);
        g_test_add_data_func(path, &troubles[i], test_trouble);
    }
    g_test_add_func("/stack/faint-ghost", test_faint_ghost);
    g_test_add_func("/stack/noisier-frames", test_noisier_frames);
    g_test_add_func("/stack/stars", test_stars);
    g_test_add_func("/stack/hot-pixels", test_hot_pixels);
    g_test_add_func("/stack/more-hot-pixels-than-stars", test_more_hot_pixels_than_stars);
    g_test_add_func("/stack/glint", test_glint);
    g_test_add_func("/stack/sky-over-land", test_sky_over_land);
    g_test_add_func("/stack/subject-is-no-sky", test_subject_is_no_sky);
    g_test_add_func("/stack/subject-does-not-lead", test_subject_does_not_lead);
    g_test_add_func("/stack/color-blotches", test_color_blotches);
    g_test_add_func("/stack/clipped-noise", test_clipped_noise);
    g_test_add_func("/stack/counted-photons", test_counted_photons);
    g_test_add_func("/stack/sparse-photons", test_sparse_photons);
    g_test_add_func("/stack/nothing-to-align", test_nothing_to_align);
    return g_test_run();
}
