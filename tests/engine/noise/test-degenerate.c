/* Pictures with no noise, or nothing but oddities, from a seed. Whatever is measured in them is a
 * number, and so is every pixel of the result. */
#include "engine/files/profile-file.h"
#include "tests/support/trial.h"

#include <math.h>

typedef enum {
    FLAT,
    RAMP,
    CURVE,
    STAIRS,
    STRIPES,
    CHECKS,
    WAVES,
    DOTS,
    PATTERN_COUNT
} Pattern;

typedef struct {
    Pattern pattern;
    int width, height, period;
    int along_x, along_y; /* 0 or 1 */
    float white, tint[SG_MAX_COLORS];
} Drawing;

static float shade(const Drawing *drawing, int x, int y)
{
    int place = drawing->along_x * x + drawing->along_y * y, period = drawing->period;
    int length = drawing->along_x * drawing->width + drawing->along_y * drawing->height;
    float share = (float)place / (float)MAX(length - 1, 1);

    switch (drawing->pattern) {
    case RAMP:
        return share;
    case CURVE:
        return share * share;
    case STAIRS:
        return floorf(share * (float)period) / (float)period;
    case STRIPES:
        return (float)(place / period % 2);
    case CHECKS:
        return (float)((x / period + y / period) % 2);
    case WAVES:
        return 0.5F + 0.4F * sinf((float)place / (float)period);
    case DOTS:
        return x % (3 * period) == 0 && y % (3 * period) == 0 ? 1 : 0;
    default:
        return 1;
    }
}

static Picture *draw(const Drawing *drawing, int colors, SgSampleType type)
{
    g_autoptr(Picture) picture = picture_new(drawing->width, drawing->height, colors, FALSE);

    for (int y = 0; y < drawing->height; y++) {
        for (int x = 0; x < drawing->width; x++) {
            for (int c = 0; c < colors; c++)
                picture_at(picture, x, y)[c] =
                    drawing->white * drawing->tint[c] * shade(drawing, x, y);
        }
    }
    return picture_convert(picture, type);
}

static Picture *draw_at_random(GRand *random, Pattern pattern)
{
    const int sides[] = {1, 9, 33, 64, 96, 128};
    SgSampleType type = g_rand_int_range(random, SG_SAMPLE_U8, SG_SAMPLE_DOUBLE + 1);
    int direction = g_rand_int_range(random, 1, 4);
    Drawing drawing = {pattern, .along_x = direction & 1, .along_y = direction >> 1, .white = 1};

    drawing.width = sides[g_rand_int_range(random, 0, G_N_ELEMENTS(sides))];
    drawing.height = sides[g_rand_int_range(random, 2, G_N_ELEMENTS(sides))];
    drawing.period = g_rand_int_range(random, 1, 12);
    if (type >= SG_SAMPLE_FLOAT && g_rand_boolean(random))
        drawing.white = powf(10, (float)g_rand_int_range(random, -30, 12));
    gboolean is_neutral = g_rand_boolean(random);
    for (int c = 0; c < SG_MAX_COLORS; c++)
        drawing.tint[c] = is_neutral ? 1 : (float)g_rand_int_range(random, 0, 4) / 3;

    Picture *picture = draw(&drawing, g_rand_boolean(random) ? 3 : 1, type);
    picture->format.is_linear = g_rand_boolean(random);
    return picture;
}

static void assert_finite(const Picture *picture)
{
    for (int i = 0; i < picture->width * picture->height; i++) {
        for (int c = 0; c < picture->format.colors; c++)
            g_assert_true(
                isfinite(picture_get(picture, i % picture->width, i / picture->width, c)));
    }
}

/* The reader refuses what is no number, and the editable filter depends on it. */
static void assert_readable(const SgProfile *profile)
{
    g_autofree char *text = sg_profile_to_text(profile);
    g_autoptr(GError) error = NULL;
    SgProfile read;

    sg_profile_from_text(&read, text, &error);
    g_assert_no_error(error);
}

static void check_ramp(const char *settings)
{
    const Drawing ramp = {RAMP, 128, 128, .along_y = 1, .white = 1, .tint = {1, 1, 1}};

    for (SgSampleType type = SG_SAMPLE_U8; type <= SG_SAMPLE_U16; type++) {
        g_autoptr(Picture) input = draw(&ramp, 3, type);
        g_autoptr(Trial) trial = trial_new(input, "%s", settings);
        assert_between(sg_profile_luminance_noise(&trial->profile), 0, 0.5);
        assert_between(picture_largest_difference(trial_run(trial), input), 0, 1.01 * LEVEL);
    }
}

static void check_drawings(const char *settings)
{
    int count = is_full_run() ? 400 : 2 * PATTERN_COUNT;

    for (int i = 0; i < count; i++) {
        guint32 seed = g_str_hash(settings) + i;
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Picture) input = draw_at_random(random, i % PATTERN_COUNT);

        g_test_message("Seed %u", seed);
        g_autoptr(Trial) trial = trial_new(input, "%s", settings);
        assert_readable(&trial->profile);
        assert_finite(trial_run(trial));
    }
}

/* As if a method had gone wrong. */
static void check_spoilt_levels(const char *settings)
{
    g_autoptr(Picture) photo = picture_new_photo(70, 40, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(photo, 10 * LEVEL, 1);

    for (SgSampleType type = SG_SAMPLE_U8; type <= SG_SAMPLE_DOUBLE; type++) {
        g_autoptr(Picture) input = picture_convert(noisy, type);
        g_autoptr(Trial) trial = trial_new(input, "%s sigma=10", settings);
        trial->profile.levels.deviation[0][0] = trial->profile.spectrum[0][0] = NAN;
        assert_finite(trial_run(trial));
        g_assert_cmpfloat(picture_psnr(trial->result, input), >, 20);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_for_each_method("degenerate/ramp", "cpu", check_ramp);
    add_for_each_method("degenerate/drawings", "cpu", check_drawings);
    add_for_each_method("degenerate/spoilt-levels", "cpu", check_spoilt_levels);
    return g_test_run();
}
