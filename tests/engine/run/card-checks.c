/* What a card must pass besides the checks of every device. */
#include "engine/run/device-backend.h"
#include "tests/engine/checks.h"
#include "tests/support/made-up-layer.h"
#include "tests/support/phantom.h"
#include "tests/support/trial.h"

#include <math.h>

static const char *card;

static SgBackend *open_card(void)
{
    g_autoptr(GError) error = NULL;
    SgBackend *backend = sg_device_open_untested(card, &error);

    g_assert_no_error(error);
    return backend;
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
    SgBackend *backend = open_card();
    g_autoptr(SgDevice) plain = sg_device_new_for_backend(backend);
    g_autoptr(Trial) trial = trial_new(input, "%s %s", settings, more);
    g_autoptr(Picture) half = denoise(input, settings, more);

    backend->network_format = &sg_float_squares;
    double psnr = picture_psnr(half, trial_run_on(trial, plain)) + 20 * log10(peak);

    g_test_message("Peak %g: %.1f dB between half and single precision", peak, psnr);
    g_assert_cmpfloat(psnr, >=, 55);
}

static void check_half_precision(const char *settings)
{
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
    SgBackend *backend = open_card();
    g_autoptr(SgDevice) device = sg_device_new_for_backend(backend);
    SgJobCost cost;

    backend->budget_bytes = MIN(backend->budget_bytes, 256000000);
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

static void check_slice_against_cpu(void)
{
    const Geometry geometry = geometry_of(200, 90);
    const int pixels = geometry.side * geometry.side;
    g_autofree float *sinogram = phantom_project(geometry), *slices = g_new(float, 2 * pixels);
    SgMemoryLayer memory;

    if (g_str_equal(card, "cuda") && skip_without_card())
        return;
    for (int i = 0; i < geometry.side * geometry.views; i++)
        sinogram[i] += (float)g_test_rand_double_range(-0.1, 0.1);
    sg_memory_layer_init(&memory, geometry.side, geometry.views,
                         (SgFormat){SG_SAMPLE_FLOAT, .colors = 1}, sinogram, NULL);
    for (int i = 0; i < 2; i++) {
        g_auto(SgSettings) settings;

        settings_from_words(&settings, "iterations=4");
        g_assert_true(sg_settings_set(&settings, "device", i ? card : "cpu", NULL));

        g_autoptr(SgDevice) device = sg_device_new(&settings, G_MAXUINT32, NULL);
        const SgSliceJob job = {&settings, &memory.layer, .slice = slices + (gsize)i * pixels};
        g_assert_true(sg_reconstruct(device, &job, &(SgSliceFacts){0}, NULL));
    }
    g_assert_cmpfloat_with_epsilon(phantom_error(geometry, slices + pixels),
                                   phantom_error(geometry, slices), 0.001);
}

void add_card_checks(const char *device)
{
    const Promise half_precision = {"half-precision", check_half_precision, "adaptive dncnn"};
    g_autofree char *slice = g_strdup_printf("/%s/ct/agrees-with-cpu", device);

    card = device;
    g_test_add_func(slice, check_slice_against_cpu);
    add_estimate_checks(device);
    add_gain_checks(device);
    add_geometry_checks(device);
    add_value_checks(device);
    add_tone_checks(device);
    add_slider_checks(device);
    add_finish_checks(device);
    add_kind_checks(device);
    add_evenness_checks(device);
    add_pattern_checks(device);
    add_property_checks(device);
    add_network_checks(device);
    add_stack_checks(device);
    add_for_each_method("agrees-with-cpu", device, check_against_cpu);
    add_promises(&half_precision, 1, device);
    add_for_each_method("little-memory", device, check_24_megapixels_in_256_mb);
    add_for_each_method("repeatable", device, check_ten_runs);
}
