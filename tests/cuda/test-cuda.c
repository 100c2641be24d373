#include "cuda/cuda-backend.h"
#include "engine/run/device-backend.h"
#include "tests/engine/checks.h"
#include "tests/support/made-up-layer.h"
#include "tests/support/trial.h"

#include <math.h>

static SgBackend *new_backend(const SgNetworkFormat *format)
{
    g_autoptr(GError) error = NULL;
    SgBackend *backend = sg_cuda_kind.open(0, &error);

    g_assert_no_error(error);
    backend->network_format = format;
    return backend;
}

static GPtrArray *new_backends(void)
{
    if (skip_without_card())
        return NULL;
    GPtrArray *backends = g_ptr_array_new_with_free_func((GDestroyNotify)sg_backend_free);
    g_ptr_array_add(backends, new_backend(&sg_half_squares));
    g_setenv("STILLGRAIN_COMMON_KERNELS", "1", TRUE);
    g_ptr_array_add(backends, new_backend(&sg_half_squares));
    g_unsetenv("STILLGRAIN_COMMON_KERNELS");
    g_ptr_array_add(backends, new_backend(&sg_float_squares));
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

static void assert_half_is_near_float(const Picture *input, double peak, const char *settings,
                                      const char *more)
{
    g_autoptr(SgDevice) plain = sg_device_new_for_backend(new_backend(&sg_float_squares));
    g_autoptr(Trial) trial = trial_new(input, "%s %s", settings, more);
    g_autoptr(Picture) half = denoise(input, settings, more);
    double psnr = picture_psnr(half, trial_run_on(trial, plain)) + 20 * log10(peak);

    g_test_message("Peak %g: %.1f dB between half and single precision", peak, psnr);
    g_assert_cmpfloat(psnr, >=, 55);
}

static void check_half_precision(gconstpointer settings)
{
    if (skip_without_card())
        return;

    const float peaks[] = {1e-4F, 1000, 100000};
    g_autoptr(Picture) clean = picture_new_photo(256, 256, 3);
    g_autoptr(Picture) board = picture_new(64, 64, 3, FALSE);

    for (int i = 0; i < 64 * 64; i++)
        picture_fill(board, (SgRect){i % 64, i / 64, 1, 1}, (float)((i + i / 64) % 2));
    assert_half_is_near_float(board, 1, settings, "");
    assert_half_is_near_float(board, 1, settings, "sigma=0.001");
    for (gsize p = 0; p < G_N_ELEMENTS(peaks); p++) {
        g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);
        for (int i = 0; i < 256 * 256 * 3; i++)
            picture_at(noisy, 0, 0)[i] *= peaks[p];
        assert_half_is_near_float(noisy, peaks[p], settings, "");
    }
}

static void check_24_megapixels_in_256_mb(const char *settings)
{
    g_autoptr(MadeUp) made_up = made_up_new(6000, 4000, settings);
    SgBackend *backend = new_backend(&sg_half_squares);
    g_autoptr(SgDevice) device = sg_device_new_for_backend(backend);
    SgJobCost cost;

    backend->budget_bytes = 256000000;
    g_assert_true(made_up_run(made_up, device, &cost, NULL));
    made_up_assert_denoised(made_up);
    g_assert_cmpuint(cost.device_bytes, <=, backend->budget_bytes);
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
    add_gain_checks("cuda");
    add_geometry_checks("cuda");
    add_value_checks("cuda");
    add_tone_checks("cuda");
    add_slider_checks("cuda");
    add_finish_checks("cuda");
    add_kind_checks("cuda");
    add_evenness_checks("cuda");
    add_property_checks("cuda");
    add_network_checks("cuda");
    add_for_each_method("agrees-with-cpu", "cuda", check_against_cpu);
    g_test_add_data_func("/cuda/half-precision/adaptive", "device=cuda method=adaptive",
                         check_half_precision);
    g_test_add_data_func("/cuda/half-precision/dncnn", "device=cuda method=dncnn",
                         check_half_precision);
    add_for_each_method("little-memory", "cuda", check_24_megapixels_in_256_mb);
    add_for_each_method("repeatable", "cuda", check_ten_runs);
    return g_test_run();
}
