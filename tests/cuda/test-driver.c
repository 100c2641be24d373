/* Whatever the driver does, `auto` ends with the right picture and one note that says why. */
#include "base/error.h"
#include "cuda/cuda-backend.h"
#include "cuda/kernel-image.h"
#include "engine/run/device-backend.h"
#include "tests/support/made-up-layer.h"
#include "tests/support/stand-in-driver.h"
#include "tests/support/trial.h"

/* In place of the compiled kernels, so that these tests need no toolkit. */
SgKernelImage sg_kernel_image = {"kernels", 13};

#define SETTINGS "quality=fast sigma=25"

static const char *method = "method=nlm"; /* of the jobs below */

static Picture *new_input(int width, int height)
{
    g_autoptr(Picture) clean = picture_new_photo(width, height, 1);
    return picture_new_noisy(clean, 25 * LEVEL, 1);
}

static SgDevice *new_device(const char *name, guint64 job_pixels)
{
    g_auto(SgSettings) settings;

    settings_from_words(&settings, method);
    g_assert_true(sg_settings_set(&settings, "device", name, NULL));
    return sg_device_new(&settings, job_pixels, NULL);
}

/* Runs three tiles. */
static SgDeviceStatus run_job(SgDevice *device)
{
    g_autoptr(Picture) noisy = new_input(12, 4);
    g_autoptr(Picture) expected = denoise(noisy, method, SETTINGS " device=cpu");
    g_autoptr(Trial) trial = trial_new(noisy, "%s " SETTINGS, method);
    SgDeviceStatus status;

    trial->job.tile_px = 4;
    g_assert_cmpfloat(picture_psnr(trial_run_on(trial, device), expected), >=, 55);
    g_assert_true(sg_device_get_status(device, &status, NULL));
    return status;
}

static void assert_falls_back(gboolean warn, const char *note_pattern)
{
    g_autoptr(SgDevice) device = new_device("auto", G_MAXUINT64);
    SgDeviceStatus status = run_job(device);

    g_assert_false(status.is_gpu);
    g_assert_cmpint(status.warn, ==, warn);
    if (!g_pattern_match_simple(note_pattern, status.note))
        g_error("\"%s\" does not match \"%s\"", status.note, note_pattern);
}

static void test_sound_card(void)
{
    StandIn *driver = stand_in_reset();
    SgDevice *device = new_device("auto", G_MAXUINT64);
    SgDeviceStatus status = run_job(device);

    g_assert_cmpstr(status.name, ==, STAND_IN_NAME);
    g_assert_true(status.is_gpu);
    g_assert_null(status.note);
    g_assert_cmpuint(status.card_bytes, ==, driver->memory_bytes);
    g_assert_cmpuint(driver->held_bytes, >, 0);
    sg_device_free(device);
    g_assert_cmpuint(driver->held_bytes, ==, 0);
}

static void test_small_job_starts_no_card(void)
{
    StandIn *driver = stand_in_reset();
    g_autoptr(SgDevice) device = new_device("auto", 1000);

    g_assert_false(run_job(device).warn);
    g_assert_cmpint(driver->calls, ==, 0);
}

static void test_no_card(void)
{
    stand_in_reset()->card_count = 0;
    assert_falls_back(FALSE, "No NVIDIA card was found. Stillgrain uses the CPU instead.");
}

static void test_old_driver(void)
{
    stand_in_reset()->version = 12080;
    assert_falls_back(TRUE, "*too old*CUDA 12.8*needs CUDA 13*driver 580 or newer*");
}

static void test_old_card(void)
{
    stand_in_reset()->capability = 61;
    assert_falls_back(TRUE, STAND_IN_NAME " is too old*6.1*needs 7.5*");
    sg_kernel_image.cuda_major = 12;
    stand_in_reset()->capability = 52;
    assert_falls_back(TRUE, STAND_IN_NAME " is too old*5.2*needs 6.0*");
    sg_kernel_image.cuda_major = 13;
}

static void test_tensor_cores(void)
{
    static const struct {
        const char *name;
        int capability;
        gboolean has_them;
    } cards[] = {{"NVIDIA GeForce GTX 1060 6GB", 61, FALSE},
                 {"NVIDIA TITAN V", 70, FALSE},
                 {"NVIDIA GeForce GTX 1660 SUPER", 75, FALSE},
                 {"NVIDIA GeForce MX450", 75, FALSE},
                 {"NVIDIA T400 4GB", 75, FALSE},
                 {"Quadro T2000", 75, FALSE},
                 {"Tesla T4", 75, TRUE},
                 {"NVIDIA GeForce RTX 2060", 75, TRUE},
                 {"NVIDIA GeForce MX570", 86, TRUE}};

    sg_kernel_image.cuda_major = 12;
    for (gsize i = 0; i < G_N_ELEMENTS(cards); i++) {
        StandIn *driver = stand_in_reset();

        driver->name = cards[i].name;
        driver->capability = cards[i].capability;
        g_autoptr(SgBackend) backend = sg_cuda_kind.open(0, NULL);
        g_assert_cmpint(backend->network_format->precision == SG_PRECISION_HALF, ==,
                        cards[i].has_them);
    }
    sg_kernel_image.cuda_major = 13;
}

static void test_refused_kernels(void)
{
    stand_in_reset()->refuses_kernels = TRUE;
    assert_falls_back(TRUE, "*kernels need CUDA 13*driver 580*error 209*");
}

static void check_zeros(const char *settings)
{
    method = settings;
    stand_in_reset()->computes_nothing = TRUE;
    assert_falls_back(TRUE, STAND_IN_NAME " gave a wrong result*");
}

/* The picture is denoised, but is not the CPU's. */
static void check_slightly_wrong(const char *settings)
{
    method = settings;
    stand_in_reset()->download_error = 2;
    assert_falls_back(TRUE, STAND_IN_NAME " gave a wrong result*");
}

/* As when the dialog's user tries another method. */
static void test_zeros_from_another_method(void)
{
    StandIn *driver = stand_in_reset();

    method = "method=nlm";
    g_autoptr(SgDevice) device = new_device("auto", G_MAXUINT64);
    g_assert_true(run_job(device).is_gpu);
    method = "method=bm3d";
    driver->computes_nothing = TRUE;
    g_assert_true(run_job(device).warn);
}

static void test_named_device_fails(void)
{
    g_autoptr(Picture) noisy = new_input(16, 16);
    g_autoptr(Trial) trial = trial_new(noisy, SETTINGS);
    g_autoptr(GError) error = NULL;

    stand_in_reset();
    g_autoptr(SgDevice) device = new_device("cuda:1", 1);
    g_assert_false(sg_denoise(device, &trial->job, NULL, &error));
    g_assert_error(error, SG_ERROR, SG_ERROR_DEVICE);
    g_assert_nonnull(strstr(error->message, "no card cuda:1"));
    assert_same_bits(trial->result, noisy);
}

/* A driver may refuse what it called free, and on Windows it gives more than it called free. */
static void test_little_memory(void)
{
    const char *settings = "method=bm3d device=cpu";
    g_autoptr(Picture) noisy = new_input(900, 24);
    g_autoptr(Picture) expected = denoise(noisy, settings, SETTINGS);
    g_autoptr(Trial) trial = trial_new(noisy, "%s " SETTINGS, settings);
    gsize unlimited = 0;

    method = settings;
    for (int run = 0; run < 3; run++) {
        StandIn *driver = stand_in_reset();

        driver->memory_bytes = run == 1 ? unlimited - 1 : G_MAXSIZE;
        driver->told_bytes = run == 2 ? unlimited - 1 : G_MAXSIZE;
        g_autoptr(SgDevice) device = new_device("cuda", 1);
        memset(trial->result->samples, 0, picture_bytes(trial->result));
        g_assert_cmpfloat(picture_psnr(trial_run_on(trial, device), expected), >=, 55);
        if (run == 0)
            unlimited = driver->held_bytes;
        else
            g_assert_cmpuint(driver->held_bytes, <, unlimited);
    }
}

/* The networks' reference would take hours for this, so test-cuda.c has their case. */
static void test_24_megapixels_in_256_mb(void)
{
    g_autoptr(MadeUp) made_up = made_up_new(6000, 4000, "method=bm3d quality=fast");
    StandIn *driver = stand_in_reset();

    method = "method=bm3d";
    driver->memory_bytes = 256000000;
    driver->is_fast = TRUE;
    if (!is_full_run())
        made_up->job.rect = (SgRect){0, 0, 2048, 1536};

    g_autoptr(SgDevice) device = new_device("cuda", 1);
    g_assert_true(made_up_run(made_up, device, NULL, NULL));
    made_up_assert_denoised(made_up);
}

static void read_nothing(G_GNUC_UNUSED SgRect rect, G_GNUC_UNUSED void *pixels,
                         G_GNUC_UNUSED gsize stride_bytes, G_GNUC_UNUSED gpointer data)
{
}

static void write_nothing(G_GNUC_UNUSED SgRect rect, G_GNUC_UNUSED const void *pixels,
                          G_GNUC_UNUSED gsize stride_bytes, G_GNUC_UNUSED gpointer data)
{
}

static gboolean stop_after_a_tile(double fraction, G_GNUC_UNUSED gpointer data)
{
    return fraction == 0;
}

/* Pinning takes 20 ms, so a guess that is too small would cost that twice. */
static void test_memory_reserved_ahead(void)
{
    g_autoptr(MadeUp) made_up = made_up_new(7000, 7000, "method=adaptive");
    g_autoptr(GPtrArray) log = g_ptr_array_new();
    StandIn *driver = stand_in_reset();
    SgBackend *backend = sg_cuda_kind.open(0, NULL);
    g_autoptr(SgDevice) device = sg_device_new_for_backend(backend);

    made_up->layer.format = (SgFormat){SG_SAMPLE_U8, .colors = 3};
    sg_profile_init_white(&made_up->profile, made_up->layer.format, 9);
    sg_tiling_reserve_ahead(backend, sg_rect_area(made_up->job.rect),
                            sg_pixel_bytes(made_up->layer.format));
    driver->computes_nothing = TRUE;
    driver->log = log;
    made_up->layer.read = read_nothing;
    made_up->job.write = write_nothing;
    made_up->job.progress = stop_after_a_tile;
    g_assert_false(sg_denoise(device, &made_up->job, NULL, NULL));
    driver->log = NULL;
    g_assert_true(g_ptr_array_find_with_equal_func(log, "sg_enter_from_pixels", g_str_equal, NULL));
    g_assert_false(g_ptr_array_find_with_equal_func(log, "cuMemAllocHost_v2", g_str_equal, NULL));
}

static void test_fifty_runs(void)
{
    StandIn *driver = stand_in_reset();

    method = "method=nlm";
    for (int run = 0; run < 50; run++) {
        SgDevice *device = new_device("auto", G_MAXUINT64);
        g_assert_true(run_job(device).is_gpu);
        sg_device_free(device);
        g_assert_cmpuint(driver->held_bytes, ==, 0);
    }
}

/* As between the preview and OK. */
static void check_lost_between_jobs(const char *settings)
{
    StandIn *driver = stand_in_reset();

    method = settings;
    g_autoptr(SgDevice) device = new_device("auto", G_MAXUINT64);
    g_assert_true(run_job(device).is_gpu);
    driver->failing_call = driver->calls + 1;
    driver->stays_failed = TRUE;
    g_assert_true(run_job(device).warn);

    stand_in_reset();
    g_autoptr(SgDevice) next = new_device("auto", G_MAXUINT64);
    g_assert_true(run_job(next).is_gpu);
}

/* The other methods' references are slow, so a quick run tries fewer failures with them. */
static gboolean is_exhaustive(void)
{
    return is_full_run() || strstr(method, "nlm");
}

/* The card is lost for good, a launch times out, and memory runs out for a moment. Unless the
 * run is exhaustive, the calls meet these three in turn. */
static void fail_call(int call, int turn)
{
    const SgCuResult failures[] = {SG_CU_UNKNOWN, SG_CU_LAUNCH_TIMEOUT, SG_CU_OUT_OF_MEMORY};

    for (gsize i = 0; i < G_N_ELEMENTS(failures); i++) {
        if (!is_exhaustive() && i != turn % G_N_ELEMENTS(failures))
            continue;
        g_autofree char *note = g_strdup_printf(
            "* failed: *(CUDA error %d in cu*). Stillgrain uses the CPU instead.", failures[i]);
        StandIn *driver = stand_in_reset();

        driver->failing_call = call;
        driver->failure = failures[i];
        driver->stays_failed = i == 0;
        SgDevice *device = new_device("auto", G_MAXUINT64);
        SgDeviceStatus status = run_job(device);

        /* A smaller tile may do, and a failure to free memory harms nothing. */
        if (status.is_gpu)
            g_assert_true(!driver->stays_failed && !status.note);
        else
            g_assert_true(status.warn && g_pattern_match_simple(note, status.note));
        g_assert_cmpint(driver->calls, >=, call);
        sg_device_free(device);
        g_assert_cmpuint(driver->held_bytes, ==, 0);
    }
}

static gboolean is_repeated(const GPtrArray *log, int index, int step)
{
    for (int other = index + step; other >= 0 && other < (int)log->len; other += step) {
        if (g_str_equal(log->pdata[other], log->pdata[index]))
            return TRUE;
    }
    return FALSE;
}

/* A job launches each kernel dozens of times. Every run fails the first and the last use of each
 * function and kernel: one lies in the self-check, and one in the job's last tile. */
static void check_each_call_failing(const char *settings)
{
    g_autoptr(GPtrArray) log = g_ptr_array_new();
    StandIn *driver = stand_in_reset();
    int failed = 0;

    method = settings;
    driver->log = log;
    SgDevice *device = new_device("auto", G_MAXUINT64);
    g_assert_true(run_job(device).is_gpu);
    driver->log = NULL;
    sg_device_free(device);

    for (int i = 0; i < (int)log->len; i++) {
        if (is_exhaustive() || !is_repeated(log, i, -1) || !is_repeated(log, i, 1))
            fail_call(i + 1, failed++);
    }
    g_test_message("Failed %d of %u calls", failed, log->len);
    g_assert_cmpint(failed, >=, 30);
}

static void test_list_cards(void)
{
    const char *const ids[] = {"cuda:0", "cuda:1", "cpu"};
    g_autoptr(GError) error = NULL;

    stand_in_reset()->card_count = 2;
    g_autoptr(GArray) devices = sg_device_list(&error);
    g_assert_no_error(error);
    g_assert_cmpuint(devices->len, ==, G_N_ELEMENTS(ids));
    for (guint i = 0; i < G_N_ELEMENTS(ids); i++) {
        const SgDeviceEntry *entry = &g_array_index(devices, SgDeviceEntry, i);

        g_assert_cmpstr(entry->id, ==, ids[i]);
        g_assert_cmpint(entry->is_card, ==, i < 2);
        g_assert_true(g_str_has_prefix(entry->name, entry->is_card ? STAND_IN_NAME : "CPU ("));
    }
    stand_in_reset()->card_count = 0;
    g_autoptr(GArray) only_cpu = sg_device_list(&error);
    g_assert_cmpuint(only_cpu->len, ==, 1);
    g_assert_error(error, SG_ERROR, SG_ERROR_NO_DRIVER);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/driver/sound-card", test_sound_card);
    g_test_add_func("/driver/small-job", test_small_job_starts_no_card);
    g_test_add_func("/driver/no-card", test_no_card);
    g_test_add_func("/driver/old-driver", test_old_driver);
    g_test_add_func("/driver/old-card", test_old_card);
    g_test_add_func("/driver/tensor-cores", test_tensor_cores);
    g_test_add_func("/driver/refused-kernels", test_refused_kernels);
    g_test_add_func("/driver/named-device", test_named_device_fails);
    g_test_add_func("/driver/little-memory", test_little_memory);
    g_test_add_func("/driver/list-cards", test_list_cards);
    g_test_add_func("/driver/zeros-from-another-method", test_zeros_from_another_method);
    g_test_add_func("/driver/24-megapixels-in-256-mb", test_24_megapixels_in_256_mb);
    g_test_add_func("/driver/memory-reserved-ahead", test_memory_reserved_ahead);
    g_test_add_func("/driver/fifty-runs", test_fifty_runs);
    add_for_each_method("driver/zeros", "cpu", check_zeros);
    add_for_each_method("driver/slightly-wrong", "cpu", check_slightly_wrong);
    add_for_each_method("driver/lost-between-jobs", "cpu", check_lost_between_jobs);
    add_for_each_method("driver/each-call-failing", "cpu", check_each_call_failing);
    return g_test_run();
}
