/* The operation under GEGL alone, with a stand-in for NVIDIA's driver. */
#include "cuda/kernel-image.h"
#include "operation/regions.h"
#include "tests/operation/graph.h"
#include "tests/support/stand-in-driver.h"
#include "tests/support/trial.h"

SgKernelImage sg_kernel_image = {.fatbin = "kernels", .cuda_major = 13};

#define QUICK "method", SG_METHOD_BM3D, "quality", SG_QUALITY_FAST
#define QUICK_WORDS "device=cpu method=bm3d quality=fast"

static void assert_renders(Graph *graph, const Picture *expected)
{
    g_autoptr(Picture) result = graph_render(graph);
    assert_same_bits(result, expected);
}

static void assert_said_once(const char *pattern)
{
    g_assert_cmpuint(heard.messages->len, ==, 1);
    if (!g_pattern_match_simple(pattern, heard.messages->pdata[0]))
        g_error("\"%s\" does not match \"%s\"", (char *)heard.messages->pdata[0], pattern);
}

/* Across a region's edge, so a halo that was not asked for would show. */
static void test_chunks(const char *settings)
{
    g_autoptr(Picture) noisy = new_noisy_input(900, 24, 15);
    g_autoptr(Trial) trial = trial_new(noisy, "%s grain=20", settings);
    g_autoptr(Graph) graph =
        graph_new(noisy, "method", trial->settings.method, "grain", 20.0, "device", "cpu", NULL);

    assert_renders(graph, trial_run(trial));
    g_assert_cmpint(heard.measurements, ==, 1);
    g_assert_cmpuint(heard.computed_pixels, ==, sg_rect_area(picture_bounds(noisy)));
}

static void test_retouching(void)
{
    g_autoptr(Picture) noisy = new_noisy_input(700, 600, 15);
    g_autoptr(Trial) trial = trial_new(noisy, "device=cpu quality=fast");
    g_autoptr(Graph) graph = graph_new(noisy, "quality", SG_QUALITY_FAST, "device", "cpu", NULL);
    SgRect dab = {500, 500, 8, 8};

    picture_free(graph_render(graph));
    heard.computed_pixels = 0;
    picture_fill(noisy, dab, 1);
    graph_paint(graph, noisy, dab);
    assert_renders(graph, trial_run(trial));
    g_assert_cmpint(heard.measurements, ==, 1);
    assert_between(heard.computed_pixels, 1, 9 * SG_CELL_PX * SG_CELL_PX);
}

static void test_what_measures_again(void)
{
    g_autoptr(Picture) noisy = new_noisy_input(150, 100, 15);
    g_autoptr(Picture) other = new_noisy_input(150, 100, 4);
    g_autoptr(Picture) weaker = denoise(noisy, QUICK_WORDS, "luminance=40");
    g_autoptr(Picture) of_other = denoise(other, QUICK_WORDS, "luminance=40");
    g_autoptr(Graph) graph = graph_new(noisy, QUICK, "device", "cpu", NULL);

    picture_free(graph_render(graph));
    gegl_node_set(graph->denoise, "luminance", 40.0, NULL);
    assert_renders(graph, weaker);
    g_assert_cmpint(heard.measurements, ==, 1);

    for (int y = 0; y < other->height; y += 50)
        graph_paint(graph, other, (SgRect){0, y, other->width, 50});
    assert_renders(graph, of_other);
    g_assert_cmpint(heard.measurements, ==, 2);
}

static void test_change_while_switched_off(void)
{
    g_autoptr(Picture) noisy = new_noisy_input(60, 40, 15);
    g_autoptr(Trial) trial = trial_new(noisy, QUICK_WORDS " sigma=15");
    g_autoptr(Graph) graph = graph_new(noisy, QUICK, "sigma", 15.0, "device", "cpu", NULL);

    picture_free(graph_render(graph));
    gegl_node_set_passthrough(graph->denoise, TRUE);
    picture_fill(noisy, (SgRect){5, 5, 8, 8}, 1);
    graph_paint(graph, noisy, (SgRect){5, 5, 8, 8});
    assert_renders(graph, noisy);
    gegl_node_set_passthrough(graph->denoise, FALSE);
    assert_renders(graph, trial_run(trial));
}

static void test_unusable_settings(void)
{
    static const char *const cases[][3] = {
        {"profile-data", "nonsense", "*profile*measures the noise instead."},
        {"profile", "absent.profile", "*absent.profile*measures the noise instead."},
        {"device", "toaster", "*toaster*uses the CPU instead."},
    };
    g_autoptr(Picture) noisy = new_noisy_input(600, 16, 15);
    g_autoptr(Picture) expected = denoise(noisy, QUICK_WORDS, "");

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Graph) graph = graph_new(noisy, QUICK, cases[i][0], cases[i][1], NULL);
        assert_renders(graph, expected);
        assert_said_once(cases[i][2]);
    }
}

static void test_endless_and_absent_input(void)
{
    g_autoptr(Picture) noisy = new_noisy_input(8, 8, 15);
    g_autoptr(Graph) graph = graph_new(noisy, "device", "cpu", NULL);
    g_autoptr(GObject) white = G_OBJECT(gegl_color_new("white"));

    gegl_node_link(
        gegl_node_new_child(graph->root, "operation", "gegl:color", "value", white, NULL),
        graph->denoise);
    g_autoptr(Picture) endless = graph_render(graph);
    g_assert_cmpfloat(picture_get(endless, 3, 3, 0), ==, 1);
    assert_said_once("*524288*leaves the picture as it is.");

    gegl_node_disconnect(graph->denoise, "input");
    picture_free(graph_render(graph));
    g_assert_cmpuint(heard.computed_pixels, ==, 0);
}

static void test_cache_is_bounded(void)
{
    const int fitting = 256;
    const gsize bytes = SG_CACHE_BYTES / fitting;
    g_autoptr(GBytes) pixels = g_bytes_new_take(g_malloc0(bytes), bytes);
    SgCells layers[] = {sg_cells_new(), sg_cells_new()};
    int held = 0;

    for (int i = 0; i < 2 * fitting; i++) {
        sg_cells_put(layers[i % 2], i * SG_CELL_PX, 0, pixels);
        g_autoptr(GBytes) in_use = sg_cells_get(layers[0], 0, 0);
        g_assert_nonnull(in_use);
    }
    for (int i = 0; i < 2 * fitting; i++) {
        g_autoptr(GBytes) cell = sg_cells_get(layers[i % 2], i * SG_CELL_PX, 0);
        held += cell != NULL;
    }
    g_assert_cmpint(held, ==, fitting);
    for (int i = 0; i < 2; i++)
        sg_cells_drop(layers[i], (SgRect){0, 0, SG_MAX_SIDE_PX, 1});

    SgLayer panorama = {.width = 40000, .height = 4000, .format = {SG_SAMPLE_FLOAT, 3, TRUE, TRUE}};
    SgRect row = sg_regions_around(&panorama, (SgRect){0, 0, panorama.width, 1});
    g_assert_cmpuint(sg_rect_area(row) * sg_pixel_bytes(panorama.format), <, SG_CACHE_BYTES);
}

/* Two regions, on a named card. Returns the graph, with its device still started. */
static Graph *run_on_card(void)
{
    g_autoptr(Picture) noisy = new_noisy_input(520, 8, 15);
    g_autoptr(Picture) expected = denoise(noisy, QUICK_WORDS, "sigma=15");
    Graph *graph = graph_new(noisy, QUICK, "sigma", 15.0, "device", "cuda", NULL);
    g_autoptr(Picture) result = graph_render(graph);

    g_assert_cmpfloat(picture_psnr(result, expected), >=, 55);
    return graph;
}

static void assert_survives(const char *pattern)
{
    g_autoptr(Graph) graph = run_on_card();
    g_assert_true(g_str_has_prefix(heard.device, "CPU"));
    assert_said_once(pattern);
}

static void test_unusable_cards(void)
{
    stand_in_reset()->card_count = 0;
    assert_survives("*No NVIDIA card*CPU*");
    stand_in_reset()->version = 12080;
    assert_survives("*driver is too old*CPU*");
    stand_in_reset()->capability = 61;
    assert_survives("*" STAND_IN_NAME " is too old*CPU*");
    stand_in_reset()->refuses_kernels = TRUE;
    assert_survives("*kernels*CPU*");
    stand_in_reset()->computes_nothing = TRUE;
    assert_survives("*wrong result*CPU*");
    stand_in_reset()->memory_bytes = 1000;
    assert_survives("*CUDA error 2*CPU*");
}

static void test_card_lost_at_any_call(void)
{
    StandIn *driver = stand_in_reset();
    Graph *sound = run_on_card();
    int calls = driver->calls;

    g_assert_cmpstr(heard.device, ==, STAND_IN_NAME ".");
    graph_free(sound);
    int stride = is_full_run() ? 1 : calls / 8;
    for (int call = calls; call >= 1; call -= stride) {
        stand_in_reset()->failing_call = call;
        driver->stays_failed = TRUE;
        g_autoptr(Graph) graph = run_on_card();
        g_assert_true(g_str_has_prefix(heard.device, "CPU"));
        g_assert_cmpuint(heard.messages->len, <=, 1);
        g_assert_cmpuint(driver->held_bytes, ==, 0);
    }
}

static void test_card_is_started_late_and_given_back(void)
{
    StandIn *driver = stand_in_reset();
    g_autoptr(Picture) noisy = new_noisy_input(16, 8, 15);
    g_autoptr(Graph) graph = graph_new(noisy, QUICK, "sigma", 15.0, "device", "cuda", NULL);

    gegl_node_get_bounding_box(graph->cache);
    g_assert_cmpint(driver->calls, ==, 0);
    picture_free(graph_render(graph));
    g_assert_cmpuint(driver->held_bytes, >, 0);
    while (driver->held_bytes > 0)
        g_main_context_iteration(NULL, TRUE);

    gegl_node_set(graph->denoise, "luminance", 50.0, NULL);
    picture_free(graph_render(graph));
    g_assert_cmpuint(driver->held_bytes, >, 0);
}

int main(int argc, char **argv)
{
    /* Away from a copy of the operation that the user may have installed. */
    g_setenv("GEGL_PATH", GEGL_PLUGINS_DIR, TRUE);
    g_test_init(&argc, &argv, NULL);
    graph_init();
    add_for_each_method("/graph/chunks", "cpu", test_chunks);
    g_test_add_func("/graph/retouching", test_retouching);
    g_test_add_func("/graph/what-measures-again", test_what_measures_again);
    g_test_add_func("/graph/change-while-switched-off", test_change_while_switched_off);
    g_test_add_func("/graph/unusable-settings", test_unusable_settings);
    g_test_add_func("/graph/endless-and-absent-input", test_endless_and_absent_input);
    g_test_add_func("/graph/cache-is-bounded", test_cache_is_bounded);
    g_test_add_func("/graph/unusable-cards", test_unusable_cards);
    g_test_add_func("/graph/card-lost-at-any-call", test_card_lost_at_any_call);
    g_test_add_func("/graph/card-given-back", test_card_is_started_late_and_given_back);
    return g_test_run();
}
