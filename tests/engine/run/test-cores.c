/* A container's quota gives the engine one core of a large machine. The linker wraps what tells. */
#include "cuda/cuda-backend.h"
#include "cuda/kernel-image.h"
#include "engine/methods/method.h"
#include "tests/support/stand-in-driver.h"
#include "tests/support/trial.h"

/* In place of the compiled kernels, so that these tests need no toolkit. */
SgKernelImage sg_kernel_image = {"kernels", 13};

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
guint __wrap_g_get_num_processors(void)
{
    return 256;
}

gboolean __wrap_g_file_get_contents(const char *path, char **contents, G_GNUC_UNUSED gsize *length,
                                    G_GNUC_UNUSED GError **error)
{
    *contents = g_strdup(g_str_equal(path, "/proc/self/cgroup")        ? "0::/\n"
                         : g_str_equal(path, "/sys/fs/cgroup/cpu.max") ? "100000 100000\n"
                                                                       : NULL);
    return *contents != NULL;
}
// NOLINTEND(bugprone-reserved-identifier)

/* What `auto` takes for a job that takes one core so many times as long as a card's start. */
static const char *choose_device(double starts)
{
    const double pixel_seconds = 1e-9 * sg_nlm_method.cpu_nanoseconds[SG_QUALITY_FAST];
    g_auto(SgSettings) settings;
    SgDeviceStatus status;

    stand_in_reset();
    settings_from_words(&settings, "method=nlm quality=fast device=auto");
    g_autoptr(SgDevice) device = sg_device_new(
        &settings, (guint64)(starts * sg_cuda_kind.start_seconds / pixel_seconds), NULL);
    g_assert_true(sg_device_get_status(device, &status, NULL));
    return status.name;
}

static void test_card_is_worth_its_start(void)
{
    g_assert_cmpstr(choose_device(1.1), ==, STAND_IN_NAME);
}

static void test_one_thread(void)
{
    g_assert_true(g_str_has_prefix(choose_device(0.9), "CPU (1 thread,"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cores/card-is-worth-its-start", test_card_is_worth_its_start);
    g_test_add_func("/cores/one-thread", test_one_thread);
    return g_test_run();
}
