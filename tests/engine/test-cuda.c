#include "cuda/cuda-backend.h"
#include "tests/engine/checks.h"
#include "tests/support/trial.h"

static GPtrArray *new_backends(void)
{
    g_autoptr(GError) error = NULL;

    if (skip_without_card())
        return NULL;
    GPtrArray *backends = g_ptr_array_new_with_free_func((GDestroyNotify)sg_backend_free);
    g_ptr_array_add(backends, sg_cuda_backend_new(0, &error));
    g_assert_no_error(error);
    return backends;
}

static void check_against_cpu(const char *settings)
{
    const char *const qualities[] = {"fast", "balanced", "best"};
    g_autoptr(Picture) clean = picture_new_photo(512, 512, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);

    for (gsize q = 0; q < G_N_ELEMENTS(qualities); q++) {
        g_autoptr(Trial) gpu = trial_new(noisy, "%s quality=%s", settings, qualities[q]);
        g_autoptr(Trial) cpu = trial_new(noisy, "%s quality=%s device=cpu", settings, qualities[q]);
        double psnr = picture_psnr(trial_run(gpu), trial_run(cpu));

        g_test_message("%s: %.1f dB between GPU and CPU", qualities[q], psnr);
        g_assert_cmpfloat(psnr, >=, 55);
    }
}

static void check_ten_runs(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_photo(512, 512, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);
    g_autoptr(Picture) first = denoise(noisy, settings, "");

    for (int run = 1; run < 10; run++) {
        g_autoptr(Picture) again = denoise(noisy, settings, "");
        assert_same_bits(again, first);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_stage_checks("cuda", new_backends);
    add_estimate_checks("cuda");
    add_geometry_checks("cuda");
    add_value_checks("cuda");
    add_slider_checks("cuda");
    add_for_each_method("agrees-with-cpu", "cuda", check_against_cpu);
    add_for_each_method("repeatable", "cuda", check_ten_runs);
    return g_test_run();
}
