/* The preview's worker under the dialog's worst habits. Small enough for ThreadSanitizer. */
#include "tests/ui/preview/rig.h"

#define QUICK "device=cpu method=bm3d quality=fast"
#define STORM_STEPS 120

static Picture *new_input(void)
{
    g_autoptr(Picture) clean = picture_new_photo(400, 150, 1);
    return picture_new_noisy(clean, 15 * LEVEL, 1);
}

static void test_stale_work_is_cancelled(void)
{
    g_autoptr(Picture) noisy = new_input();
    g_autoptr(Rig) rig = rig_new(noisy, QUICK " sigma=15");
    const SgRect view = {0, 0, 100, 100};

    rig_show(rig, view, 0);
    rig_set(rig, "luminance=50");
    SgCellKey stale = {sg_preview_get_recipe(rig->preview, SG_METHOD_BM3D), 0, 0, 0};
    rig_set(rig, "luminance=60");
    rig_wait(rig);
    g_assert_cmpuint(rig->state->finished_jobs, ==, 2);
    g_assert_null(sg_preview_get_cell(rig->preview, stale));

    g_autoptr(Picture) result = rig_denoise(rig);
    rig_assert_is_result(rig, view, result);
}

static void do_something(Rig *rig, GRand *dice)
{
    static const char *const changes[] = {
        "luminance=80", "luminance=120", "grain=30",    "grain=0",    "sigma=0",
        "sigma=12",     "method=nlm",    "method=bm3d", "device=cpu", "device=cuda:999",
    };
    SgRect rect = {g_rand_int_range(dice, 0, 340), g_rand_int_range(dice, 0, 90), 60, 60};

    switch (g_rand_int_range(dice, 0, 8)) {
    case 0:
        sg_preview_measure_area(rig->preview, rect);
        break;
    case 1:
    case 2:
        sg_preview_set_view(rig->preview, rect, g_rand_int_range(dice, 0, 3), FALSE);
        break;
    case 3:
    case 4:
        rig_set(rig, changes[g_rand_int_range(dice, 0, G_N_ELEMENTS(changes))]);
        break;
    default:
        g_usleep(g_rand_int_range(dice, 0, 3000));
        g_main_context_iteration(NULL, FALSE);
    }
}

/* No zeros from a cancelled read, and no cell of other settings, may get into the picture. */
static void test_storm_ends_in_the_result(void)
{
    g_autoptr(Picture) noisy = new_input();

    for (guint32 seed = 0; seed < 3; seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        g_autoptr(Rig) rig = rig_new(noisy, QUICK);

        g_test_message("Seed %u", seed);
        for (int i = 0; i < STORM_STEPS; i++)
            do_something(rig, dice);
        rig_set(rig, "device=cpu");
        rig_show(rig, picture_bounds(noisy), 0);

        g_autoptr(Picture) result = rig_denoise(rig);
        rig_assert_is_result(rig, picture_bounds(noisy), result);
    }
}

/* The worker may be waiting for a read that will never be served. */
static void test_ending_at_any_step(void)
{
    g_autoptr(Picture) noisy = new_input();
    gboolean has_finished = FALSE;

    for (int steps = 0; !has_finished; steps++) {
        g_autoptr(Rig) rig = rig_new(noisy, QUICK);

        sg_preview_set_view(rig->preview, (SgRect){0, 0, 50, 50}, 0, FALSE);
        for (int i = 0; i < steps && rig->state->progress < 1; i++)
            g_main_context_iteration(NULL, TRUE);
        has_finished = rig->state->progress == 1;
        g_clear_pointer(&rig, rig_free);
        g_assert_false(g_main_context_pending(NULL));
    }
}

static void test_error_lasts_until_the_settings_change(void)
{
    g_autoptr(Picture) noisy = new_input();
    g_autoptr(Rig) rig = rig_new(noisy, QUICK " sigma=15 device=cuda:999");

    sg_preview_set_view(rig->preview, (SgRect){0, 0, 50, 50}, 0, FALSE);
    rig_wait(rig);
    g_assert_nonnull(rig->state->error);
    g_assert_nonnull(strstr(rig->state->error->message, "NVIDIA"));
    rig_set(rig, "device=cpu");
    rig_wait(rig);
    g_assert_no_error(rig->state->error);
    g_assert_true(g_str_has_prefix(rig->state->device.name, "CPU"));
    g_assert_cmpfloat(rig->state->expected_seconds, >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/worker/stale-work-is-cancelled", test_stale_work_is_cancelled);
    g_test_add_func("/worker/storm-ends-in-the-result", test_storm_ends_in_the_result);
    g_test_add_func("/worker/ending-at-any-step", test_ending_at_any_step);
    g_test_add_func("/worker/error-lasts", test_error_lasts_until_the_settings_change);
    return g_test_run();
}
