/* Whole reconstructions on the CPU, and on a stand-in for a card. Errors are in units of water, so
 * 0.001 is one Hounsfield unit. */
#include "base/error.h"
#include "cuda/kernel-image.h"
#include "engine/ct/sinogram.h"
#include "engine/run/device-backend.h"
#include "fallback/cpu-backend.h"
#include "tests/support/phantom.h"
#include "tests/support/stand-in-driver.h"
#include "tests/support/trial.h"

#include <math.h>

SgKernelImage sg_kernel_image = {"kernels", 13};

#define SIDE 128
#define VIEWS 90
#define PLAIN "luminance=0 "

/* A scan, and what became of it last. */
typedef struct {
    Geometry geometry;
    float *sinogram, *slice;
    SgSliceFacts facts;
    SgDevice *device;
    double fraction, cancels_at;
    GArray *shown_errors; /* if set, gets the error of each slice that is shown */
} Scan;

static void scan_clear(Scan *scan)
{
    g_free(scan->sinogram);
    g_free(scan->slice);
    sg_device_free(scan->device);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

static SgDevice *cpu_with(int threads)
{
    return sg_device_new_for_backend(sg_cpu_backend_new(sg_cpu_stages_get(0), threads));
}

static Scan scan_of(Geometry geometry)
{
    return (Scan){geometry, phantom_project(geometry),
                  g_new(float, (gsize)geometry.side *geometry.side), .device = cpu_with(1),
                  .cancels_at = INFINITY};
}

static int count_rays(const Scan *scan)
{
    return scan->geometry.side * scan->geometry.views;
}

static double gauss(GRand *rand)
{
    return sqrt(-2 * log(1 - g_rand_double(rand))) * cos(2 * G_PI * g_rand_double(rand));
}

static void add_noise(Scan *scan, double photons)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (int i = 0; i < count_rays(scan); i++) {
        const double mean = photons * expf(-scan->sinogram[i]);
        scan->sinogram[i] = (float)-log(fmax(mean + sqrt(mean) * gauss(rand), 1) / photons);
    }
}

static void make_transmission(Scan *scan, float air)
{
    for (int i = 0; i < count_rays(scan); i++)
        scan->sinogram[i] = air * expf(-scan->sinogram[i]);
}

static gboolean follow(double fraction, gpointer data)
{
    Scan *scan = data;

    g_assert_true(fraction >= scan->fraction && fraction <= 1);
    scan->fraction = fraction;
    return fraction < scan->cancels_at;
}

static void note_error(G_GNUC_UNUSED const SgSliceFacts *facts, gpointer data)
{
    Scan *scan = data;
    const double error = phantom_error(scan->geometry, scan->slice);

    g_array_append_val(scan->shown_errors, error);
}

static gboolean try(Scan *scan, const char *words, GError **error)
{
    g_auto(SgSettings) settings;
    SgMemoryLayer memory;
    const SgSliceJob job = {
        &settings, &memory.layer, scan->slice, follow, scan->shown_errors ? note_error : NULL,
        scan};

    settings_from_words(&settings, words);
    settings.arc = scan->geometry.arc;
    scan->fraction = 0;
    sg_memory_layer_init(&memory, scan->geometry.side, scan->geometry.views,
                         (SgFormat){SG_SAMPLE_FLOAT, .colors = 1}, scan->sinogram, NULL);
    return sg_reconstruct(scan->device, &job, &scan->facts, error);
}

/* Returns the error inside the body. */
static double run(Scan *scan, const char *words)
{
    g_autoptr(GError) error = NULL;

    try(scan, words, &error);
    g_assert_no_error(error);

    const double result = phantom_error(scan->geometry, scan->slice);
    g_test_message("%s: error %.4f, axis %.2f, %d iterations, %d columns leveled", words, result,
                   scan->facts.center, scan->facts.iterations, scan->facts.leveled_columns);
    return result;
}

static double worst_mean(const Scan *scan)
{
    return phantom_worst_mean(scan->geometry, scan->slice);
}

static void test_exact_phantom(void)
{
    g_auto(Scan) scan = scan_of(geometry_of(SIDE, 360));
    const char *const settings[] = {"", PLAIN, PLAIN "iterations=20 subsets=128",
                                    PLAIN "iterations=10 subsets=1"};

    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_assert_cmpfloat(run(&scan, settings[i]), <, 0.035);
        g_assert_cmpfloat(worst_mean(&scan), <, 0.01);
        g_assert_cmpint(scan.facts.leveled_columns, ==, 0);
    }
    g_assert_cmpint(scan.facts.iterations, ==, 10);
    g_assert_cmpint(scan.facts.subsets, ==, 1);
}

/* Few views leave the most to the iterations. */
static void test_converges_in_view(void)
{
    g_auto(Scan) scan = scan_of(geometry_of(SIDE, 16));
    g_autoptr(GArray) errors = scan.shown_errors = g_array_new(FALSE, FALSE, sizeof(double));
    const double plain = run(&scan, PLAIN "iterations=40 subsets=999");
    const double *shown = (double *)errors->data;

    g_assert_cmpint(scan.facts.subsets, ==, 16);
    g_assert_cmpuint(errors->len, ==, 10);
    for (guint i = 1; i < errors->len; i++)
        g_assert_cmpfloat(shown[i], <, 1.01 * shown[i - 1]);
    g_assert_cmpfloat(plain, <, 0.75 * shown[0]);
    scan.shown_errors = NULL;
    g_assert_cmpfloat(run(&scan, ""), <, 0.8 * plain);
}

static void test_low_dose(void)
{
    g_auto(Scan) scan = scan_of(geometry_of(2 * SIDE, 2 * VIEWS));

    add_noise(&scan, 50000);
    const double plain = run(&scan, PLAIN);
    g_assert_cmpint(scan.facts.iterations, <=, 4);
    g_assert_cmpfloat(run(&scan, PLAIN "iterations=40"), >, 1.2 * plain);
    g_assert_cmpfloat(run(&scan, ""), <, 0.75 * plain);
    g_assert_cmpfloat(worst_mean(&scan), <, 0.02);
}

/* Where all rays are noisy, smoothing them would blur what the default method can keep. */
static void test_only_starved_rays_are_smoothed(void)
{
    const SgDose dose = {.start = -3, .slope = 0.5F, .density = 0.01F, .noise = 4};

    for (int spares_typical = 0; spares_typical < 2; spares_typical++) {
        float rows[2][8] = {{2, 2, 2, 2.5F, 2, 2, 2, 2}, {9, 9, 9, 9.5F, 9, 9, 9, 9}};
        SgSinogram sinogram = {8, 2, .values = (float *)rows, .peak = 9.5F};

        sg_dose_calm_starved_rays(&dose, spares_typical, &sinogram);
        g_assert_cmpint(rows[0][3] > 2.49, ==, spares_typical);
        g_assert_cmpfloat(rows[1][3], <, 9.3);
    }
}

static int draw_photons(GRand *rand, double mean)
{
    int count = -1;

    for (; mean > 0; count++)
        mean += log(1 - g_rand_double(rand));
    return count;
}

/* Bands of 200 down to 4 photons a ray, in two units. The plain logarithm errs by 0.14 there. */
static void test_few_photons_are_unbiased(void)
{
    const int bands = 8, rays = 32 * SIDE * 2;
    const double air = 200, step = log(air / 4) / (bands - 1), units[] = {1, 0.1};
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (gsize u = 0; u < G_N_ELEMENTS(units); u++) {
        g_auto(SgSinogram) sinogram = {
            SIDE, bands * rays / SIDE, .values = g_new(float, bands *rays),
            .is_missing = g_new0(guint8, bands * rays), .peak = (float)(units[u] * log(air))};

        for (int band = 0; band < bands; band++) {
            for (int i = band * rays; i < (band + 1) * rays; i++)
                sinogram.values[i] =
                    (float)(units[u] *
                            log(air / fmax(draw_photons(rand, air * exp(-band * step)), 1)));
        }

        const SgDose dose = sg_dose_measure(&sinogram);
        sg_dose_remove_bias(&dose, &sinogram);
        for (int band = 0; band < bands; band++) {
            double mean = 0;

            for (int i = band * rays; i < (band + 1) * rays; i++)
                mean += sinogram.values[i] / units[u] / rays;
            g_assert_cmpfloat_with_epsilon(mean, band * step, 0.05);
        }
    }
}

static void test_zingers_draw_no_cracks(void)
{
    g_auto(Scan) scan = scan_of(geometry_of(SIDE, VIEWS));

    add_noise(&scan, 1e6);
    make_transmission(&scan, 1);
    const double clean = run(&scan, "quality=fast");
    for (int i = 40; i + 1 < count_rays(&scan); i += 397) {
        scan.sinogram[i] += 0.3F;
        scan.sinogram[i + 1] += i % 2 ? 0.1F : 0;
    }
    g_assert_cmpfloat(run(&scan, "quality=fast"), <, 1.5 * clean);
}

static void test_axis_and_kind_are_found(void)
{
    const struct {
        Geometry geometry;
        double most_error;
    } cases[] = {
        {{SIDE, VIEWS, 180, 70.3, 0.9}, 0.04},   {{SIDE + 1, VIEWS, 180, 55.75, 0.9}, 0.04},
        {{SIDE, 125, 250, 66.4, 1}, 0.04},       {{SIDE, 60, 120, 61.2, 1}, 0.12},
        {{SIDE, 2 * VIEWS, 360, 30.6, 1}, 0.04}, /* each half turn sees half of the body */
        {{SIDE, VIEWS, 180, 66.5, 1.35}, 0.06},  /* the body is wider than the detector */
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Scan) scan = scan_of(cases[i].geometry);

        add_noise(&scan, 1e6);
        for (int is_transmission = 0; is_transmission < 2; is_transmission++) {
            g_assert_cmpfloat(run(&scan, PLAIN), <, cases[i].most_error);
            g_assert_cmpfloat_with_epsilon(scan.facts.center, scan.geometry.center, 0.15);
            g_assert_cmpint(scan.facts.is_transmission, ==, is_transmission);
            make_transmission(&scan, 20000);
        }
    }
}

static void test_given_values_win(void)
{
    g_auto(Scan) scan = scan_of(geometry_of(SIDE, VIEWS));

    g_assert_cmpfloat(run(&scan, PLAIN "center=67"), >, 0.1);
    make_transmission(&scan, 1);
    g_assert_cmpfloat(run(&scan, PLAIN "values=attenuation"), >, 0.5);
    for (int i = 0; i < count_rays(&scan); i++)
        scan.sinogram[i] *= (float)(i % SIDE > 3 && i % SIDE < SIDE - 4); /* a black frame */
    g_assert_cmpfloat(run(&scan, PLAIN), <, 0.03);
}

static void test_rings(void)
{
    const float offsets[2 * SIDE] = {
        [70] = 0.1F, [101] = -0.15F, [102] = -0.1F, [128] = 0.1F, [163] = 2};
    g_auto(Scan) scan = scan_of(geometry_of(2 * SIDE, 2 * VIEWS));

    add_noise(&scan, 1e6);
    const double clean = run(&scan, PLAIN);
    for (int i = 0; i < count_rays(&scan); i++)
        scan.sinogram[i] += offsets[i % (2 * SIDE)];
    g_assert_cmpfloat(run(&scan, PLAIN), <, 1.2 * clean);
    g_assert_cmpint(scan.facts.leveled_columns, ==, 5);
}

/* They draw straight lines in a sinogram, as bad columns do. */
static void test_round_things_on_the_axis_stay(void)
{
    const double radii[] = {50, 47, 2}, densities[] = {0.02, -0.02, 0.05};
    g_auto(Scan) scan = scan_of(geometry_of(SIDE, VIEWS));
    const float *middle = &scan.slice[SIDE / 2 * SIDE + SIDE / 2];

    for (int i = 0; i < count_rays(&scan); i++) {
        const int distance = i % SIDE - SIDE / 2;

        scan.sinogram[i] = 0;
        for (int k = 0; k < 3; k++)
            scan.sinogram[i] += (float)(2 * densities[k] *
                                        sqrt(fmax(radii[k] * radii[k] - distance * distance, 0)));
    }
    add_noise(&scan, 1e6);
    run(&scan, PLAIN);
    g_assert_cmpfloat_with_epsilon(middle[0], 0.05, 0.01);
    g_assert_cmpfloat_with_epsilon(middle[48], 0.02, 0.004);
}

static void test_holes_do_not_spread(void)
{
    const float holes[] = {0, NAN, INFINITY, 0, -3e38F};

    for (int is_transmission = 0; is_transmission < 2; is_transmission++) {
        g_auto(Scan) scan = scan_of(geometry_of(SIDE, VIEWS));

        if (is_transmission)
            make_transmission(&scan, 1);
        const double clean = run(&scan, PLAIN);
        for (int i = 0; i < count_rays(&scan); i++) {
            const int x = i % SIDE, y = i / SIDE;

            if (x == 0 || x == 45 || y == 20)
                scan.sinogram[i] = 0;
            else if (y > 50 && y < 55 && x > 30 && x < 70)
                scan.sinogram[i] = NAN;
            else if (i % 97 == 0)
                scan.sinogram[i] = holes[i % G_N_ELEMENTS(holes)];
        }
        g_assert_cmpfloat(run(&scan, PLAIN), <, 1.5 * clean);
        g_assert_cmpint(scan.facts.is_transmission, ==, is_transmission);
    }
}

static void test_sinograms_of_nothing(void)
{
    const float values[] = {0, 1, -1, NAN, 1e-30F, 1e12F};

    for (gsize k = 0; k < 2 * G_N_ELEMENTS(values); k++) {
        g_auto(Scan) scan = scan_of(geometry_of(SG_MIN_SINOGRAM_PX + (int)k, SG_MIN_SINOGRAM_PX));

        for (int i = 0; i < count_rays(&scan); i++)
            scan.sinogram[i] = values[k / 2] * (k % 2 ? (float)g_test_rand_double() : 1);
        g_assert_true(try(&scan, "", NULL));
        for (int i = 0; i < scan.geometry.side * scan.geometry.side; i++)
            g_assert_true(isfinite(scan.slice[i]));
    }
}

/* For the sanitizers: every size, arc and axis stays inside its arrays. */
static void test_odd_geometries(void)
{
    for (int round = 0; round < 60; round++) {
        const int side = g_test_rand_int_range(SG_MIN_SINOGRAM_PX, 70);
        const double axes[] = {0, 0.01, side - 1, g_test_rand_double_range(0, side - 1)};
        g_auto(Scan) scan =
            scan_of((Geometry){side, g_test_rand_int_range(SG_MIN_SINOGRAM_PX, 20),
                               g_test_rand_double_range(1, 720), side / 2.0, 0.5 + round % 3});
        g_autofree char *words = g_strdup_printf(PLAIN "iterations=2 center=%.2f", axes[round % 4]);

        add_noise(&scan, 1000);
        scan.sinogram[g_test_rand_int_range(0, count_rays(&scan))] = NAN;
        g_assert_true(try(&scan, words, NULL));
        for (int i = 0; i < side * side; i++)
            g_assert_cmpfloat(fabsf(scan.slice[i]), <, 1000);
    }
}

static void test_refusals(void)
{
    const struct {
        SgLayer layer;
        const char *settings, *message;
    } cases[] = {
        {{64, 64, .format.colors = 3}, "", "must be gray"},
        {{64, 7, .format.colors = 1}, "", "at least 8"},
        {{8193, 64, .format.colors = 1}, "", "at most 8192"},
        {{64, 8193, .format.colors = 1}, "", "at most 8192"},
        {{64, 64, .format.colors = 1}, "arc=0", "at least 1 degree"},
        {{64, 64, .format.colors = 1}, "center=63.5", "outside the detector"},
        {{64, 64, .format.colors = 1}, "iterations=2.5", "whole number"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_auto(SgSettings) settings;

        settings_from_words(&settings, cases[i].settings);
        g_assert_false(sg_sinogram_check(&cases[i].layer, &settings, &error));
        g_assert_nonnull(strstr(error->message, cases[i].message));
    }
}

static void test_cancel_and_threads(void)
{
    g_auto(Scan) scan = scan_of(geometry_of(2 * SIDE + 9, 20));
    const gsize bytes = sizeof(float) * scan.geometry.side * scan.geometry.side;
    const char *const settings[] = {PLAIN "iterations=200", "iterations=1 quality=fast"};

    run(&scan, settings[1]);
    g_autofree float *first = g_memdup2(scan.slice, bytes);
    sg_device_free(scan.device);
    scan.device = cpu_with(3);
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autoptr(GError) error = NULL;

        scan.cancels_at = 0.02;
        g_assert_false(try(&scan, settings[i], &error));
        g_assert_error(error, SG_ERROR, SG_ERROR_CANCELLED);
        g_assert_cmpfloat(scan.fraction, <, 0.6);
    }
    scan.cancels_at = INFINITY;
    run(&scan, settings[1]);
    g_assert_cmpmem(scan.slice, bytes, first, bytes);
}

static SgDeviceStatus run_on_card(Scan *scan, const char *device, void (*spoil)(StandIn *driver))
{
    StandIn *driver = stand_in_reset();
    g_auto(SgSettings) settings;
    SgDeviceStatus status;

    settings_from_words(&settings, device);
    sg_device_free(scan->device);
    scan->device = sg_device_new(&settings, G_MAXUINT32, NULL);
    g_assert_true(sg_device_get_status(scan->device, &status, NULL) && status.is_gpu);
    if (spoil)
        spoil(driver);
    g_assert_cmpfloat(run(scan, PLAIN "method=nlm iterations=3"), <, 0.08);
    g_assert_true(sg_device_get_status(scan->device, &status, NULL));
    sg_device_free(scan->device);
    scan->device = cpu_with(1);
    return status;
}

static void fail_soon(StandIn *driver)
{
    driver->failing_call = driver->calls + 70;
    driver->stays_failed = TRUE;
}

static void compute_nothing(StandIn *driver)
{
    driver->computes_nothing = TRUE;
}

static void test_bad_card_leaves_it_to_the_cpu(void)
{
    g_auto(Scan) scan = scan_of(geometry_of(SIDE / 2, VIEWS / 2));

    g_assert_true(run_on_card(&scan, "method=nlm", NULL).is_gpu);
    g_assert_true(run_on_card(&scan, "method=nlm", fail_soon).warn);
    g_assert_nonnull(
        strstr(run_on_card(&scan, "method=nlm", compute_nothing).note, "wrong result"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ct/large/exact-phantom", test_exact_phantom);
    g_test_add_func("/ct/large/converges-in-view", test_converges_in_view);
    g_test_add_func("/ct/large/low-dose", test_low_dose);
    g_test_add_func("/ct/starved-rays", test_only_starved_rays_are_smoothed);
    g_test_add_func("/ct/few-photons", test_few_photons_are_unbiased);
    g_test_add_func("/ct/zingers", test_zingers_draw_no_cracks);
    g_test_add_func("/ct/large/axis-and-kind", test_axis_and_kind_are_found);
    g_test_add_func("/ct/given-values", test_given_values_win);
    g_test_add_func("/ct/rings", test_rings);
    g_test_add_func("/ct/round-things", test_round_things_on_the_axis_stay);
    g_test_add_func("/ct/holes", test_holes_do_not_spread);
    g_test_add_func("/ct/nothing", test_sinograms_of_nothing);
    g_test_add_func("/ct/odd-geometries", test_odd_geometries);
    g_test_add_func("/ct/refusals", test_refusals);
    g_test_add_func("/ct/cancel-and-threads", test_cancel_and_threads);
    g_test_add_func("/ct/bad-card", test_bad_card_leaves_it_to_the_cpu);
    return g_test_run();
}
