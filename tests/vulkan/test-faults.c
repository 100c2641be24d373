/* Lavapipe poses as cards. Whatever they do, `auto` ends with the right picture. */
#include "base/error.h"
#include "base/threads.h"
#include "engine/methods/method.h"
#include "engine/run/device-backend.h"
#include "engine/run/probe.h"
#include "tests/support/trial.h"
#include "tests/vulkan/disguise.h"
#include "tests/vulkan/lavapipe.h"
#include "vulkan/pacing.h"

#include <glib/gstdio.h>

#define SETTINGS "method=nlm quality=fast sigma=25"
#define FAST 1e-6
#define RADEON "AMD Radeon RX 6600 (RADV NAVI23)"

static const DisguisedCard separate = {RADEON, VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                                       .time_factor = FAST};
static const DisguisedCard integrated = {"Intel(R) UHD Graphics 620 (KBL GT2)",
                                         VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                                         .time_factor = FAST};

static Disguise *disguise_as(DisguisedCard card)
{
    Disguise *disguise = disguise_reset();

    disguise->cards[0] = card;
    return disguise;
}

static SgDevice *new_device(const char *name, guint64 job_pixels)
{
    g_auto(SgSettings) settings;

    settings_from_words(&settings, SETTINGS);
    g_assert_true(sg_settings_set(&settings, "device", name, NULL));
    return sg_device_new(&settings, job_pixels, NULL);
}

static SgDeviceStatus run_job_with(SgDevice *device, const char *settings, int width, int height,
                                   int tile_px)
{
    g_autoptr(Picture) clean = picture_new_photo(width, height, 1);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);
    g_autoptr(Picture) as_bytes = picture_convert(noisy, SG_SAMPLE_U8);
    g_autoptr(Picture) expected = denoise(as_bytes, settings, "device=cpu");
    g_autoptr(Trial) trial = trial_new(as_bytes, "%s", settings);
    SgDeviceStatus status;

    trial->job.tile_px = tile_px;
    g_assert_cmpfloat(picture_psnr(trial_run_on(trial, device), expected), >=, 55);
    g_assert_true(sg_device_get_status(device, &status, NULL));
    return status;
}

/* Runs three tiles. */
static SgDeviceStatus run_job(SgDevice *device)
{
    return run_job_with(device, SETTINGS, 12, 4, 4);
}

static SgDeviceStatus run_auto(void)
{
    g_autoptr(SgDevice) device = new_device("auto", G_MAXUINT64);
    return run_job(device);
}

static void assert_falls_back(gboolean warn, const char *note_pattern)
{
    const SgDeviceStatus status = run_auto();

    g_assert_false(status.is_gpu);
    g_assert_cmpint(status.warn, ==, warn);
    if (!g_pattern_match_simple(note_pattern, status.note))
        g_error("\"%s\" does not match \"%s\"", status.note, note_pattern);
}

static void test_separate_card_goes_first(void)
{
    Disguise *disguise = disguise_as(integrated);

    disguise->cards[1] = separate;
    const SgDeviceStatus status = run_auto();
    g_assert_cmpstr(status.name, ==, "AMD Radeon RX 6600 (Vulkan)");
    g_assert_true(status.is_gpu && !status.note);
    g_assert_cmpint(disguise->copies, >, 0);
    g_assert_cmpint(disguise->instances, ==, 0);
}

static void test_next_card_before_the_cpu(void)
{
    Disguise *disguise = disguise_as(separate);

    disguise->cards[0].is_old = TRUE;
    disguise->cards[1] = separate;
    disguise->cards[1].computes_nothing = TRUE;
    disguise->cards[2] = integrated;
    const SgDeviceStatus status = run_auto();
    g_assert_cmpstr(status.name, ==, "Intel UHD Graphics 620 (Vulkan)");
    g_assert_null(status.note);
}

static void test_integrated_card_copies_nothing(void)
{
    const Disguise *disguise = disguise_as(integrated);

    g_assert_true(run_auto().is_gpu);
    g_assert_cmpint(disguise->copies, ==, 0);
}

static void test_no_loader(void)
{
    disguise_reset()->hides_loader = TRUE;
    assert_falls_back(FALSE, "No NVIDIA * Stillgrain uses the CPU instead.");
}

static void test_software_only_by_name(void)
{
    const Disguise *disguise = disguise_reset();

    assert_falls_back(FALSE, "No NVIDIA *");
    g_assert_cmpint(disguise->devices, ==, 0);

    g_autoptr(SgDevice) device = new_device("vulkan", 1);
    g_assert_cmpstr(run_job(device).name, ==, "llvmpipe (Vulkan in software, slow)");
}

static void test_small_job(void)
{
    const Disguise *disguise = disguise_as(separate);

    /* The CPU would take 0.2 s or so, which is worth CUDA's start. */
    const double nanoseconds = 0.2e9 * sg_threads_count_cores();
    g_autoptr(SgDevice) device =
        new_device("auto", (guint64)(nanoseconds / sg_nlm_method.cpu_nanoseconds[SG_QUALITY_FAST]));
    g_assert_nonnull(strstr(run_job(device).note, "a job this small"));
    g_assert_cmpint(disguise->calls, ==, 0);
}

static void test_slow_card(void)
{
    disguise_as(integrated)->cards[0].time_factor = 1000;
    assert_falls_back(FALSE, "Intel UHD Graphics 620 (Vulkan) is slower than *");
}

static void test_old_card(void)
{
    disguise_as(separate)->cards[0].is_old = TRUE;
    assert_falls_back(FALSE, "AMD Radeon RX 6600 (Vulkan) or its driver is too old*Vulkan 1.3*");
}

static void test_zeros(void)
{
    disguise_as(separate)->cards[0].computes_nothing = TRUE;
    assert_falls_back(TRUE, "AMD Radeon RX 6600 (Vulkan) gave a wrong result*");
}

/* As when a driver compiles wrongly what only that quality runs. */
static void test_other_quality_is_tested(void)
{
    Disguise *disguise = disguise_as(separate);
    g_autoptr(SgDevice) device = new_device("auto", G_MAXUINT64);

    g_assert_true(run_job(device).is_gpu);
    disguise->cards[0].computes_nothing = TRUE;

    const SgDeviceStatus status = run_job_with(device, "method=nlm sigma=25", 12, 4, 0);
    g_assert_nonnull(strstr(status.note, "gave a wrong result"));
}

/* Likewise for what only 16-bit pictures run. */
static void test_other_type_is_tested(void)
{
    Disguise *disguise = disguise_as(separate);
    g_autoptr(SgDevice) device = new_device("auto", G_MAXUINT64);
    g_autoptr(Picture) photo = picture_new_photo(12, 4, 1);
    g_autoptr(Picture) deep = picture_convert(photo, SG_SAMPLE_U16);
    g_autoptr(Picture) expected = denoise(deep, SETTINGS, "device=cpu");
    g_autoptr(Trial) trial = trial_new(deep, SETTINGS);

    g_assert_true(run_job(device).is_gpu);
    disguise->cards[0].computes_nothing = TRUE;
    assert_same_bits(trial_run_on(trial, device), expected);
}

/* Asked for subgroups of 32 threads, lavapipe reports them and runs 16. That spoils non-local means
 * only in pictures that are wider than 16 pixels. */
static void test_false_subgroup_size(void)
{
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
        g_test_trap_assert_passed();
        return;
    }
    g_setenv("LP_NATIVE_VECTOR_WIDTH", "1024", TRUE);
    disguise_as(separate);

    g_autoptr(SgDevice) device = new_device("auto", G_MAXUINT64);
    run_job_with(device, SETTINGS, 64, 64, 0);
}

static void test_named_card_fails(void)
{
    g_autoptr(GError) error = NULL;
    SgDeviceStatus status;

    disguise_as(separate);
    g_autoptr(SgDevice) device = new_device("vulkan:1", 1);
    g_assert_false(sg_device_get_status(device, &status, &error));
    g_assert_error(error, SG_ERROR, SG_ERROR_DEVICE);
    g_assert_nonnull(strstr(error->message, "no card vulkan:1"));
}

/* The driver tells of the first two limits, and only fails beyond the third. */
static void test_little_memory(void)
{
    gsize unlimited = 0;

    for (int limit = -1; limit < 3; limit++) {
        Disguise *disguise = disguise_as(separate);
        VkDeviceSize *limits[] = {&disguise->budget_bytes, &disguise->range_bytes,
                                  &disguise->memory_bytes};
        if (limit >= 0)
            *limits[limit] = unlimited - 1;

        g_autoptr(SgDevice) device = new_device("vulkan", 1);
        run_job_with(device, SETTINGS, 900, 24, 0);
        if (limit < 0)
            unlimited = disguise->largest_allocation;
        else
            g_assert_cmpuint(disguise->largest_allocation, <, unlimited);
    }
}

static void test_no_memory(void)
{
    Disguise *disguise = disguise_as(separate);
    g_autoptr(SgDevice) device = new_device("auto", G_MAXUINT64);

    g_assert_true(run_job(device).is_gpu);
    disguise->memory_bytes = 1;
    g_assert_nonnull(strstr(run_job_with(device, SETTINGS, 300, 300, 0).note, "out of memory"));
}

static void test_slow_card_gets_short_submissions(void)
{
    const SgProbe probe = {SG_METHOD_NLM, SG_QUALITY_FAST, SG_SAMPLE_U8, .side_px = 48};
    g_autoptr(GBytes) first = NULL;
    guint launches = 0;

    for (int is_slow = 0; is_slow < 2; is_slow++) {
        Disguise *disguise = disguise_as(separate);
        g_autoptr(GArray) log = g_array_new(FALSE, FALSE, sizeof(SgLaunchTime));

        disguise->cards[0].time_factor = is_slow ? 1 / FAST : FAST;
        g_autoptr(SgBackend) card = sg_device_open_untested("vulkan", NULL);
        g_bytes_unref(sg_probe_run(card, probe, NULL));
        disguise->submissions = 0;
        card->launch_log = log;

        g_autoptr(GBytes) result = sg_probe_run(card, probe, NULL);
        g_assert_cmpint(disguise->submissions, ==, is_slow ? (int)log->len : 1);
        g_assert_cmpuint(log->len, >, launches); /* so commands were cut into bands */
        launches = log->len;
        g_assert_true(!first || g_bytes_equal(first, result));
        if (!first)
            first = g_steal_pointer(&result);
    }
}

static void test_pacing(void)
{
    SgVulkanPipeline pipeline = {0};
    const SgVulkanDispatch whole = {.launch = {.grid = {1, 100, 1}, .row_work = 1e8},
                                    .pipeline = &pipeline};

    for (int microseconds = 1; microseconds < G_USEC_PER_SEC; microseconds *= 3) {
        const double row_seconds = 1e-6 * microseconds;
        g_autoptr(GArray) dispatches = g_array_new(FALSE, FALSE, sizeof(SgVulkanDispatch));
        double longest = 0, seconds = 0;
        int rows = 0, submissions = 0;

        sg_vulkan_pace(dispatches, whole);
        for (guint i = 0; i < dispatches->len; i++) {
            SgVulkanDispatch *band = &g_array_index(dispatches, SgVulkanDispatch, i);
            band->seconds = band->rows * row_seconds;
        }
        sg_vulkan_learn_pace(dispatches);
        g_array_set_size(dispatches, 0);
        for (int command = 0; command < 7; command++)
            sg_vulkan_pace(dispatches, whole);
        for (guint i = 0; i < dispatches->len; i++) {
            const SgVulkanDispatch *band = &g_array_index(dispatches, SgVulkanDispatch, i);

            g_assert_cmpint(band->first_row, ==, rows % 100);
            rows += band->rows;
            submissions += band->starts_submission;
            seconds = (band->starts_submission ? 0 : seconds) + band->rows * row_seconds;
            longest = MAX(longest, seconds);
        }
        g_assert_cmpint(rows, ==, 700);
        g_assert_cmpfloat(longest, <=, MAX(SG_VULKAN_SUBMISSION_SECONDS, row_seconds));
        g_assert_cmpfloat(submissions, <=,
                          1 + 2 * rows * row_seconds / SG_VULKAN_SUBMISSION_SECONDS);
    }
}

/* Returns how much of the file the driver was given. */
static gsize run_with_cache(void)
{
    const Disguise *disguise = disguise_as(separate);
    g_autoptr(SgBackend) card = sg_device_open_untested("vulkan", NULL);
    const SgProbe probe = {SG_METHOD_NLM, SG_QUALITY_FAST, SG_SAMPLE_U8, .side_px = 1};
    g_autoptr(GBytes) result = sg_probe_run(card, probe, NULL);

    g_assert_nonnull(result);
    return disguise->loaded_cache_bytes;
}

static void test_cache_file(void)
{
    g_autofree char *path =
        g_build_filename(g_get_user_cache_dir(), "stillgrain", "vulkan-10005-0000.cache", NULL);
    g_autofree char *contents = NULL;
    gsize length = 0;

    g_remove(path);
    g_assert_cmpuint(run_with_cache(), ==, 0);
    g_assert_cmpuint(run_with_cache(), >, 0);
    g_assert_true(g_file_get_contents(path, &contents, &length, NULL));

    /* Cut short, written for another driver, and damaged in its last byte. */
    const gsize lengths[] = {5, length, length}, changed[] = {length - 1, 0, length - 1};
    for (gsize i = 0; i < G_N_ELEMENTS(lengths); i++) {
        contents[changed[i]] ^= 1;
        g_assert_true(g_file_set_contents(path, contents, (gssize)lengths[i], NULL));
        contents[changed[i]] ^= 1;
        g_assert_cmpuint(run_with_cache(), ==, 0);
    }
    g_assert_cmpuint(run_with_cache(), >, 0);
    g_assert_cmpint(g_remove(path) || g_mkdir(path, 0700), ==, 0);
    g_assert_cmpuint(run_with_cache(), ==, 0);
    g_remove(path);
}

static void fail_call(int call, gboolean stays_failed, VkResult failure)
{
    g_autofree char *note = g_strdup_printf(
        "* failed: *(Vulkan error %d in vk*). Stillgrain uses the CPU instead.", failure);
    Disguise *disguise = disguise_as(separate);

    disguise->failing_call = call;
    disguise->failure = failure;
    disguise->stays_failed = stays_failed;

    /* A smaller tile may do, and the last calls come after the job. */
    const SgDeviceStatus status = run_auto();
    if (status.is_gpu)
        g_assert_null(status.note);
    else
        g_assert_true(status.warn && g_pattern_match_simple(note, status.note));
    g_assert_cmpint(disguise->calls, >=, call);
    g_assert_cmpint(disguise->instances, ==, 0);
}

static gboolean is_repeated(const GPtrArray *log, int index, int step)
{
    for (int other = index + step; other >= 0 && other < (int)log->len; other += step) {
        if (log->pdata[other] == log->pdata[index])
            return TRUE;
    }
    return FALSE;
}

/* The card is lost for good, or memory runs out for a moment. A full run tries both on every call.
 * Any other takes them in turn, on the first and the last use of each function. */
static void test_each_call_failing(void)
{
    g_autoptr(GPtrArray) log = g_ptr_array_new();
    int failed = 0;

    disguise_as(separate)->log = log;
    g_assert_true(run_auto().is_gpu);
    for (int i = 0; i < (int)log->len; i++) {
        if (!is_full_run() && is_repeated(log, i, -1) && is_repeated(log, i, 1))
            continue;
        if (is_full_run() || failed % 2 == 0)
            fail_call(i + 1, TRUE, VK_ERROR_DEVICE_LOST);
        if (is_full_run() || failed % 2 == 1)
            fail_call(i + 1, FALSE, VK_ERROR_OUT_OF_DEVICE_MEMORY);
        failed++;
    }
    g_test_message("Failed %d of %u calls", failed, log->len);
#define ASSERT_USED(name)                                                                          \
    g_assert_true(g_ptr_array_find_with_equal_func(log, #name, g_str_equal, NULL));
    SG_VULKAN_CALLS(ASSERT_USED)
}

static void test_list(void)
{
    Disguise *disguise = disguise_as(
        (DisguisedCard){"llvmpipe (LLVM 19.1.7, 256 bits)", .type = VK_PHYSICAL_DEVICE_TYPE_CPU});
    g_autoptr(GString) text = g_string_new(NULL);

    disguise->cards[1] = integrated;
    disguise->cards[2] = separate;
    disguise->cards[3] = integrated;
    disguise->cards[3].name = "AMD Radeon (TM) RX 480 Graphics";
    disguise->cards[4] = integrated;
    disguise->cards[4].name = "Microsoft Direct3D12 (Intel(R) Iris(R) Xe Graphics)";
    g_autoptr(GArray) devices = sg_device_list(NULL);
    for (guint i = 0; i + 1 < devices->len; i++) {
        const SgDeviceEntry *entry = &g_array_index(devices, SgDeviceEntry, i);
        g_string_append_printf(text, "%s %s %d\n", entry->id, entry->name, entry->is_card);
    }
    g_assert_cmpstr(text->str, ==,
                    "vulkan:0 AMD Radeon RX 6600 (Vulkan) 1\n"
                    "vulkan:1 Intel UHD Graphics 620 (Vulkan) 1\n"
                    "vulkan:2 AMD Radeon RX 480 Graphics (Vulkan) 1\n"
                    "vulkan:3 Microsoft Direct3D12 (Intel Iris Xe Graphics) (Vulkan) 1\n"
                    "vulkan:4 llvmpipe (Vulkan in software, slow) 0\n");
}

static GString *report;

static void add_to_report(const char *line)
{
    g_string_append_printf(report, "%s\n", line);
}

static void assert_report(gboolean is_sound, const char *pattern)
{
    g_autoptr(GString) text = report = g_string_new(NULL);

    g_assert_cmpint(sg_device_report("auto", add_to_report), ==, is_sound);
    g_test_message("%s", text->str);
    g_assert_true(g_pattern_match_simple(pattern, text->str));
}

static void test_report(void)
{
    disguise_reset();
    assert_report(FALSE, "There is no graphics card to check.*");
    disguise_as(separate)->cards[0].is_old = TRUE;
    assert_report(FALSE, "vulkan:0\t* is too old*");
    if (!is_full_run())
        return;

    Disguise *disguise = disguise_as(separate);
    disguise->cards[0].time_factor = 1;
    assert_report(TRUE, "vulkan:0\tAMD*adaptive fast*right*dncnn*right\n*passed every test.\n");
    disguise->cards[0].computes_nothing = TRUE;
    assert_report(FALSE, "*adaptive fast*WRONG*dncnn*WRONG\n*failed*");
}

int main(int argc, char **argv)
{
    const gboolean has_lavapipe = lavapipe_choose(argv[0], 8);

    g_setenv("CUDA_VISIBLE_DEVICES", "", TRUE);
    g_test_init(&argc, &argv, NULL);
    if (!has_lavapipe)
        return skip_all(NO_LAVAPIPE);
    g_test_add_func("/vulkan/auto/separate-card", test_separate_card_goes_first);
    g_test_add_func("/vulkan/auto/next-card", test_next_card_before_the_cpu);
    g_test_add_func("/vulkan/auto/integrated-card", test_integrated_card_copies_nothing);
    g_test_add_func("/vulkan/auto/no-loader", test_no_loader);
    g_test_add_func("/vulkan/auto/software", test_software_only_by_name);
    g_test_add_func("/vulkan/auto/small-job", test_small_job);
    g_test_add_func("/vulkan/auto/slow-card", test_slow_card);
    g_test_add_func("/vulkan/auto/old-card", test_old_card);
    g_test_add_func("/vulkan/faults/zeros", test_zeros);
    g_test_add_func("/vulkan/faults/other-quality", test_other_quality_is_tested);
    g_test_add_func("/vulkan/faults/other-type", test_other_type_is_tested);
    g_test_add_func("/vulkan/faults/false-subgroup-size", test_false_subgroup_size);
    g_test_add_func("/vulkan/faults/named-card", test_named_card_fails);
    g_test_add_func("/vulkan/faults/little-memory", test_little_memory);
    g_test_add_func("/vulkan/faults/no-memory", test_no_memory);
    g_test_add_func("/vulkan/faults/each-call", test_each_call_failing);
    g_test_add_func("/vulkan/watchdog/submissions", test_slow_card_gets_short_submissions);
    g_test_add_func("/vulkan/watchdog/pacing", test_pacing);
    g_test_add_func("/vulkan/cache-file", test_cache_file);
    g_test_add_func("/vulkan/list", test_list);
    g_test_add_func("/vulkan/report", test_report);
    return g_test_run();
}
