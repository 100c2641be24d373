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
    add_property_checks("cpu");
    add_network_checks("cpu");
    add_for_methods(QUICK_METHODS, "repeatable", "cpu", check_thread_counts);
    g_test_add_func("/cpu/no-driver", test_no_driver);
    return g_test_run();
}
