/* What the preview shows, and how little it computes for that. */
#include "tests/engine/settings/refusal.h"
#include "tests/ui/preview/rig.h"
#include "ui/preview/noise.h"
#include "ui/preview/order.h"
#include "ui/preview/survey.h"

#include <math.h>

#define QUICK "device=cpu method=bm3d quality=fast"

/* Noise of 5 on the left and 25 on the right, so that measuring only the view would show. */
static Picture *new_uneven(int width, int height, int colors)
{
    Picture *picture = picture_new_photo(width, height, colors);

    picture_add_noise(picture, (SgRect){0, 0, width / 2, height}, 5 * LEVEL, 1);
    picture_add_noise(picture, (SgRect){width / 2, 0, width / 2, height}, 25 * LEVEL, 2);
    return picture;
}

static void test_is_the_result(const char *settings)
{
    static const SgFormat formats[] = {
        {SG_SAMPLE_U8, 3, 0, 0}, {SG_SAMPLE_U16, 3, 0, 0}, {SG_SAMPLE_FLOAT, 1, 0, 0}};
    const SgRect views[] = {{37, 91, 200, 200}, {230, 100, 200, 200}};

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(Picture) noisy = new_uneven(430, 300, formats[i].colors);
        g_autoptr(Picture) stored = picture_convert(noisy, formats[i].type);
        g_autoptr(Rig) rig = rig_new(stored, settings);

        rig_set(rig, i == 1 ? "grain=35 color=140" : "grain=0");
        g_autoptr(Picture) result = rig_denoise(rig);
        for (gsize v = 0; v < G_N_ELEMENTS(views); v++) {
            rig_show(rig, views[v], 0);
            rig_assert_is_result(rig, views[v], result);
        }
    }
}

/* Each move leaves one of the two sliders alone, whose part then comes from the cells before. */
static void test_moves_give_the_result(const char *settings)
{
    const char *const moves[] = {"luminance=160",        "color=70",  "luminance=90", "color=130",
                                 "sharpen=40 coarse=80", "color=200", "luminance=120"};
    g_autoptr(Picture) noisy = new_uneven(96, 64, 3);
    g_autoptr(Rig) rig = rig_new(noisy, settings);

    rig_set(rig, "grain=30");
    rig_show(rig, picture_bounds(noisy), 0);
    for (gsize i = 0; i < G_N_ELEMENTS(moves); i++) {
        rig_set(rig, moves[i]);
        rig_show(rig, picture_bounds(noisy), 0);
        g_autoptr(Picture) result = rig_denoise(rig);
        rig_assert_is_result(rig, picture_bounds(noisy), result);
    }
}

static void test_finished_work_is_kept(void)
{
    g_autoptr(Picture) noisy = new_uneven(430, 300, 1);
    g_autoptr(Rig) rig = rig_new(noisy, QUICK);
    const SgRect view = {0, 0, 200, 100};

    rig_show(rig, view, 0);
    rig_set(rig, "luminance=150");
    rig_show(rig, (SgRect){300, 200, 100, 100}, 0);
    guint jobs = rig->state->finished_jobs;

    rig_set(rig, "luminance=100 grain=60");
    rig_show(rig, view, 0);
    g_autoptr(Picture) result = rig_denoise(rig);
    rig_assert_is_result(rig, view, result);
    rig_show(rig, view, 2);
    g_assert_cmpuint(rig->state->finished_jobs, ==, jobs);
}

static void test_zoomed_out_is_the_result_scaled_down(void)
{
    const int level = 2, side = 1 << level, column = 3, row = 2; /* the last cell, cut twice */
    g_autoptr(Picture) noisy = new_uneven(430, 301, 3);
    g_autoptr(Rig) rig = rig_new(noisy, QUICK " grain=50");
    g_autoptr(Picture) result = rig_denoise(rig);

    rig_show(rig, picture_bounds(noisy), level);
    g_assert_null(rig_get_changes(rig, 0, column, row));
    g_autoptr(Picture) small = rig_get_result(rig, level, column, row);
    g_assert_true(small->width == 12 && small->height == 12);
    for (int i = 0; i < small->width * small->height; i++) {
        int x = i % small->width, y = i / small->width;
        SgRect box = {column * SG_CELL_PX + x * side, row * SG_CELL_PX + y * side, side, side};
        Moments moments =
            picture_moments(result, sg_rect_intersect(box, picture_bounds(result)), 1);
        g_assert_cmpfloat_with_epsilon(picture_get(small, x, y, 1), moments.mean, 1e-5);
    }
}

static void test_only_the_selection_is_computed(void)
{
    g_autoptr(Picture) noisy = new_uneven(430, 300, 1);
    g_autoptr(Rig) rig = rig_new(noisy, QUICK " sigma=15");

    rig->subject.bounds = (SgRect){130, 130, 50, 50};
    sg_preview_set_view(rig->preview, picture_bounds(noisy), 0, TRUE);
    rig_wait(rig);
    for (int method = 0; method < SG_METHOD_COUNT; method++) {
        rig->settings.method = method;
        g_assert_nonnull(rig_get_changes(rig, 0, 1, 1));
        g_assert_null(rig_get_changes(rig, 0, 0, 0));
    }
}

static void test_order(void)
{
    enum {
        COLUMNS = 7,
        ROWS = 5,
        MOST_CELLS = 6
    };
    guint8 is_missing[ROWS][COLUMNS];
    gsize done = 0;

    memset(is_missing, TRUE, sizeof is_missing);
    g_assert_cmpuint(sg_rect_area(sg_order_next_region(*is_missing, COLUMNS, ROWS, 99)), ==,
                     sizeof is_missing);
    while (done < sizeof is_missing) {
        SgRect region = sg_order_next_region(*is_missing, COLUMNS, ROWS, MOST_CELLS);

        assert_between(sg_rect_area(region), 1, MOST_CELLS);
        g_assert_cmpint(sg_rect_contains(region, COLUMNS / 2, ROWS / 2), ==, done == 0);
        for (int i = 0; i < region.width * region.height; i++, done++) {
            guint8 *cell = &is_missing[region.y + i / region.width][region.x + i % region.width];
            g_assert_true(*cell);
            *cell = FALSE;
        }
    }
    g_assert_cmpuint(sg_rect_area(sg_order_next_region(*is_missing, COLUMNS, ROWS, 99)), ==, 0);
}

static void measure_area(Rig *rig, SgRect area)
{
    rig->has_area = FALSE;
    sg_preview_measure_area(rig->preview, area);
    while (!rig->has_area)
        g_main_context_iteration(NULL, TRUE);
}

static void test_area(void)
{
    g_autoptr(Picture) noisy = new_uneven(430, 300, 1);
    picture_fill(noisy, (SgRect){0, 200, 100, 100}, 1);
    g_autoptr(Rig) rig = rig_new(noisy, QUICK);

    measure_area(rig, (SgRect){0, 0, 200, 200});
    assert_between(sg_profile_luminance_noise(&rig->area.profile), 4, 6);
    assert_between(sg_profile_grain_px(&rig->area.profile), 0.9, 1.2);
    measure_area(rig, (SgRect){300, 100, SG_MIN_AREA_PX, SG_MIN_AREA_PX});
    assert_between(sg_profile_luminance_noise(&rig->area.profile), 20, 30);

    measure_area(rig, (SgRect){400, 0, 200, 200});
    assert_refusal(g_steal_pointer(&rig->area_error), SG_ERROR_PROFILE, "too small");
    measure_area(rig, (SgRect){0, 200, 100, 100});
    assert_refusal(g_steal_pointer(&rig->area_error), SG_ERROR_PROFILE, "no noise");
    g_assert_no_error(rig->state->error);
}

static void test_area_verdict(void)
{
    g_autoptr(Picture) picture = picture_new(300, 100, 3, FALSE);

    picture_fill(picture, picture_bounds(picture), 0.7F);
    for (int x = 110; x < 200; x += 30)
        picture_fill(picture, (SgRect){x, 0, 2, picture->height}, 0.55F); /* as between teeth */
    for (int i = 0; i < 100 * 100; i++) { /* stripes of colour, as bright as the rest */
        float *pixel = picture_at(picture, 200 + i / 100, i % 100);
        pixel[0] += i % 100 % 30 < 15 ? 0.1F : 0;
        pixel[2] = 1.4F - pixel[0];
    }
    picture_add_noise(picture, picture_bounds(picture), 5 * LEVEL, 1);
    g_autoptr(Rig) rig = rig_new(picture, QUICK);

    measure_area(rig, (SgRect){0, 0, 100, 100});
    g_assert_true(rig->area.is_even);
    measure_area(rig, (SgRect){100, 0, 100, 100});
    g_assert_false(rig->area.is_even);
    measure_area(rig, (SgRect){200, 0, 100, 100});
    g_assert_false(rig->area.is_even);
}

/* White noise under a Gaussian blur of 1 px has specks 4 sqrt(ln 2) px wide. */
static void test_grain_size(void)
{
    SgProfile profile = {0};

    for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
        profile.spectrum[0][i] = (float)exp(-2 * pow(G_PI * sg_spectrum_frequencies[i], 2));
    g_assert_cmpfloat_with_epsilon(sg_profile_grain_px(&profile), 4 * sqrt(G_LN2), 0.2);
}

/* Noise alone in the middle, clean bars to the left, and both in one cell. */
static void test_survey_finds_detail_with_noise(void)
{
    g_autoptr(Picture) picture = picture_new(5 * SG_CELL_PX, 3 * SG_CELL_PX, 1, FALSE);
    const SgRect both = sg_rect_multiply((SgRect){4, 2, 1, 1}, SG_CELL_PX);

    picture_fill(picture, picture_bounds(picture), 0.01F);
    for (int y = 0; y < picture->height; y += 64)
        picture_fill(picture, (SgRect){0, y, SG_CELL_PX, 24}, 0.9F);
    picture_fill(picture, (SgRect){both.x + 30, both.y + 30, 50, 50}, 0.05F);
    picture_add_noise(picture, (SgRect){SG_CELL_PX, 0, 4 * SG_CELL_PX, picture->height}, 0.001, 1);
    *picture_at(picture, 256, 128) = NAN;

    g_autoptr(Rig) rig = rig_new(picture, QUICK);
    SgSurvey survey = sg_survey(&rig->subject);
    g_assert_true(sg_rect_contains(both, survey.x, survey.y));
    assert_between(sg_survey_stretch(&survey, 0.01F), 0.2, 0.4);
    g_assert_cmpfloat(sg_survey_stretch(&survey, 0.011F) - sg_survey_stretch(&survey, 0.009F), >,
                      0.1);
    g_assert_cmpfloat(sg_survey_stretch(&survey, 0.05F), <, sg_survey_stretch(&survey, 0.5F));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_for_methods(QUICK_METHODS, "/result", "cpu", test_is_the_result);
    add_for_methods(QUICK_METHODS, "/moves", "cpu", test_moves_give_the_result);
    g_test_add_func("/preview/finished-work-is-kept", test_finished_work_is_kept);
    g_test_add_func("/preview/zoomed-out", test_zoomed_out_is_the_result_scaled_down);
    g_test_add_func("/preview/only-the-selection", test_only_the_selection_is_computed);
    g_test_add_func("/preview/order", test_order);
    g_test_add_func("/preview/area", test_area);
    g_test_add_func("/preview/area-verdict", test_area_verdict);
    g_test_add_func("/preview/grain-size", test_grain_size);
    g_test_add_func("/preview/survey", test_survey_finds_detail_with_noise);
    return g_test_run();
}
