#include "engine/run/device-backend.h"
#include "fallback/cpu-backend.h"
#include "tests/engine/checks.h"
#include "tests/support/trial.h"

#include <gmodule.h>

static GPtrArray *new_backends(void)
{
    GPtrArray *backends = g_ptr_array_new_with_free_func((GDestroyNotify)sg_backend_free);

    for (int rank = 0; sg_cpu_stages_get(rank); rank++)
        g_ptr_array_add(backends, sg_cpu_backend_new(sg_cpu_stages_get(rank), 3));
    return backends;
}

static void check_thread_counts(const char *settings)
{
    const int counts[] = {1, 3, 8};
    g_autoptr(Picture) clean = picture_new_photo(512, 512, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);
    g_autoptr(Picture) expected = denoise(noisy, settings, "");

    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_autoptr(SgDevice) device =
            sg_device_new_for_backend(sg_cpu_backend_new(sg_cpu_stages_get(0), counts[i]));
        g_autoptr(Trial) trial = trial_new(noisy, "%s", settings);
        trial_run_on(trial, device);
        assert_same_bits(trial->result, expected);
    }
}

/* The result by default, and in single precision. */
typedef struct {
    Picture *usual, *exact;
} Results;

static Results denoise_both_ways(const Picture *noisy, const char *settings)
{
    SgBackend *backend = sg_cpu_kind.open(0, NULL);
    g_autoptr(SgDevice) device = sg_device_new_for_backend(backend);
    g_autoptr(Trial) trial = trial_new(noisy, "%s", settings);

    backend->network_format = &sg_winograd_squares;
    trial_run_on(trial, device);
    return (Results){denoise(noisy, settings, ""), g_steal_pointer(&trial->result)};
}

/* In faint noise the picture's edges stand far beyond 8 bits, and must not be clipped. */
static void check_8_bits_lose_little(const char *settings)
{
    const int sigmas[] = {25, 2};
    g_autoptr(Picture) clean = picture_new_photo(128, 96, 3);

    if (!sg_cpu_stages_get(0)->format->integers) {
        g_test_skip("This processor has no integer kernel.");
        return;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(sigmas); i++) {
        g_autoptr(Picture) noisy = picture_new_noisy(clean, sigmas[i] * LEVEL, 1);
        g_autofree char *told = g_strdup_printf("%s sigma=%d", settings, sigmas[i]);
        const Results results = denoise_both_ways(noisy, told);
        g_autoptr(Picture) usual = results.usual, exact = results.exact;
        const double agreement = picture_psnr(usual, exact);
        const double loss = picture_psnr(exact, clean) - picture_psnr(usual, clean);

        g_test_message("Sigma %d: they agree to %.1f dB, and 8 bits lose %.3f dB", sigmas[i],
                       agreement, loss);
        assert_between(agreement, 58, 100);
        g_assert_cmpfloat(picture_largest_difference(usual, exact), <=, sigmas[i] * LEVEL / 4);
        g_assert_cmpfloat(loss, <=, 0.1);
    }
}

static void check_8_bits_stay_out(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_photo(32, 24, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);

    noisy->format.is_linear = TRUE;
    const Results results = denoise_both_ways(noisy, settings);
    g_autoptr(Picture) usual = results.usual, exact = results.exact;
    assert_same_bits(usual, exact);
}

/* The picture is wider than a part, and odd, so that the last cells stick out. */
static void check_chains_change_nothing(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_photo(strstr(settings, "dncnn") ? 101 : 205, 43, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);

    for (int rank = 0; sg_cpu_stages_get(rank); rank++) {
        const SgCpuStages *stages = sg_cpu_stages_get(rank);

        if (!stages->format->integers)
            continue;
        SgNetworkFormat integers = *stages->format->integers, unchained = *stages->format;
        SgBackend *backend = sg_cpu_backend_new(stages, 1);
        g_autoptr(SgDevice) plain = sg_device_new_for_backend(backend);
        g_autoptr(SgDevice) usual = sg_device_new_for_backend(sg_cpu_backend_new(stages, 3));
        g_autoptr(Trial) expected = trial_new(noisy, "%s", settings);
        g_autoptr(Trial) actual = trial_new(noisy, "%s", settings);

        integers.chained_channels = 0;
        unchained.integers = &integers;
        backend->network_format = &unchained;
        trial_run_on(expected, plain);
        trial_run_on(actual, usual);
        assert_same_bits(actual->result, expected->result);
    }
}

static const Promise rounding[] = {
    {"networks/8-bits/lose-little", check_8_bits_lose_little, "adaptive dncnn"},
    {"networks/8-bits/not-in-linear-light", check_8_bits_stay_out, "adaptive"},
    {"networks/8-bits/chains", check_chains_change_nothing, "adaptive dncnn"},
};

/* Only a machine without NVIDIA's driver can show this. */
static void test_no_driver(void)
{
    g_autoptr(SgDevice) device = sg_device_new(&(SgSettings){0}, G_MAXUINT64, NULL);
    SgDeviceStatus status;

    if (g_module_open("libcuda.so.1", G_MODULE_BIND_LAZY)) {
        g_test_skip("An NVIDIA driver is installed.");
        return;
    }
    g_assert_true(sg_device_get_status(device, &status, NULL));
    g_assert_false(status.is_gpu || status.warn);
    g_assert_cmpstr(status.note, ==,
                    "No NVIDIA driver is installed. Stillgrain uses the CPU instead.");
}

static void test_linear_light_weighs_more(void)
{
    const SgSettings network = {.method = SG_METHOD_ADAPTIVE}, patches = {.method = SG_METHOD_BM3D};

    g_assert_cmpuint(sg_device_weigh(&network, FALSE, 1000), ==, 1000);
    g_assert_cmpuint(sg_device_weigh(&network, TRUE, 1000), ==, 2000);
    g_assert_cmpuint(sg_device_weigh(&patches, TRUE, 1000), ==, 1000);
}

int main(int argc, char **argv)
{
    g_setenv("VK_LOADER_DRIVERS_DISABLE", "*", TRUE); /* for test_no_driver() */
    g_test_init(&argc, &argv, NULL);
    add_stage_checks("cpu", new_backends);
    add_estimate_checks("cpu");
    add_gain_checks("cpu");
    add_geometry_checks("cpu");
    add_value_checks("cpu");
    add_tone_checks("cpu");
    add_slider_checks("cpu");
    add_finish_checks("cpu");
    add_kind_checks("cpu");
    add_evenness_checks("cpu");
    add_pattern_checks("cpu");
    add_property_checks("cpu");
    add_network_checks("cpu");
    add_stack_checks("cpu");
    add_promises(rounding, G_N_ELEMENTS(rounding), "cpu");
    add_for_methods(QUICK_METHODS, "repeatable", "cpu", check_thread_counts);
    g_test_add_func("/cpu/no-driver", test_no_driver);
    g_test_add_func("/cpu/linear-light-weighs-more", test_linear_light_weighs_more);
    return g_test_run();
}
