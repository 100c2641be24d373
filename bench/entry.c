/* The engine behind one plain function, for the benchmark's Python to call. */
#include "engine/engine.h"
#include "engine/run/device-backend.h"
#include "engine/run/memory-layer.h"
#include "fallback/cpu-backend.h"

#include <gmodule.h>

typedef struct {
    double measure_seconds; /* with the wait for a new device */
    double denoise_seconds, kernel_seconds;
    double luminance_noise, color_noise;
    gsize device_bytes;
    char device_name[128];
    char profile[4096];
    char error[512];
} Report;

/* Kept between calls, as a batch keeps it. */
static SgDevice *device;
static char *device_setting;
static int device_threads, cpu_rank;

static gboolean run(SgMemoryLayer *memory, const char *const *words, int threads, Report *report,
                    GError **error)
{
    g_auto(SgSettings) settings = {0};
    SgDeviceStatus status;
    SgProfile profile;
    SgJobCost cost;

    sg_settings_init(&settings);
    for (; *words; words += 2) {
        if (!sg_settings_set(&settings, words[0], words[1], error))
            return FALSE;
    }
    g_autoptr(GTimer) timer = g_timer_new();
    const guint64 pixels = sg_device_weigh(&settings, memory->layer.format.is_linear,
                                           (guint64)memory->layer.width * memory->layer.height);
    if (!device || g_strcmp0(device_setting, settings.device) != 0 || threads != device_threads) {
        g_clear_pointer(&device, sg_device_free);
        g_free(device_setting);
        device_setting = g_strdup(settings.device);
        device_threads = threads;
        const SgCpuStages *stages = sg_cpu_stages_get(cpu_rank);
        device = threads > 0 ? sg_device_new_for_backend(sg_cpu_backend_new(stages, threads))
                             : sg_device_new(&settings, pixels, error);
    }
    if (!device || !sg_profile_obtain(&profile, &settings, &memory->layer, error) ||
        !sg_device_get_status(device, &status, error))
        return FALSE;
    g_strlcpy(report->device_name, status.name, sizeof report->device_name);
    report->measure_seconds = g_timer_elapsed(timer, NULL);

    SgJob job = sg_memory_layer_job(memory, &settings, &profile);
    if (!sg_denoise(device, &job, &cost, error))
        return FALSE;
    report->denoise_seconds = g_timer_elapsed(timer, NULL) - report->measure_seconds;
    report->kernel_seconds = cost.kernel_seconds;
    report->device_bytes = cost.device_bytes;
    report->luminance_noise = sg_profile_luminance_noise(&profile);
    report->color_noise = sg_profile_color_noise(&profile);

    g_autofree char *text = sg_profile_to_text(&profile);
    g_strlcpy(report->profile, text, sizeof report->profile);
    return TRUE;
}

/* For later calls that name their threads. Returns FALSE past this processor's slowest set. */
G_MODULE_EXPORT gboolean sg_bench_choose_instruction_set(int rank)
{
    const gboolean exists = sg_cpu_stages_get(rank) != NULL;

    g_clear_pointer(&device, sg_device_free);
    cpu_rank = exists ? rank : 0;
    return exists;
}

/* `settings` holds names and values in turn, and ends with NULL. `threads` above 0 asks for the CPU
 * with that many. */
G_MODULE_EXPORT gboolean sg_bench_denoise(const void *input, void *output, int width, int height,
                                          const SgFormat *format, const char *const *settings,
                                          int threads, Report *report)
{
    g_autoptr(GError) error = NULL;
    SgMemoryLayer memory;

    sg_memory_layer_init(&memory, width, height, *format, input, output);
    if (run(&memory, settings, threads, report, &error))
        return TRUE;
    g_strlcpy(report->error, error->message, sizeof report->error);
    return FALSE;
}
