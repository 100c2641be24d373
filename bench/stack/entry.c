/* Merging a stack behind one plain function, for the benchmark's Python to call. */
#include "engine/engine.h"

#include <gmodule.h>

typedef struct {
    int reference;
    SgFrameReport frames[SG_MAX_FRAMES];
    double merge_seconds, denoise_seconds, kernel_seconds;
    char error[512];
} Report;

static gboolean run(SgMemoryLayer *memory, SgStackJob stack, const char *const *words,
                    Report *report, GError **error)
{
    g_auto(SgSettings) settings;
    SgProfile profile;

    sg_settings_init(&settings);
    for (; *words; words += 2) {
        if (!sg_settings_set(&settings, words[0], words[1], error))
            return FALSE;
    }
    stack.settings = &settings;

    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(SgDevice) device = sg_device_new(&settings, sg_stack_count_pixels(&stack), error);
    g_autoptr(SgMerged) merged = device ? sg_stack_merge(device, &stack, error) : NULL;
    if (!merged || !sg_merged_obtain_profile(merged, &profile, &settings, error))
        return FALSE;
    report->merge_seconds = g_timer_elapsed(timer, NULL);
    report->kernel_seconds = merged->kernel_seconds;
    report->reference = merged->reference;
    memcpy(report->frames, merged->frames, sizeof report->frames);

    const SgJob job = sg_memory_layer_job(memory, &settings, &profile);
    const gboolean is_done = sg_merged_denoise(merged, device, &job, NULL, error);
    report->denoise_seconds = g_timer_elapsed(timer, NULL) - report->merge_seconds;
    return is_done;
}

/* `inputs` holds `count` frames, one after the other. `settings` holds names and values in turn,
 * and ends with NULL. */
G_MODULE_EXPORT gboolean sg_bench_stack(const guint8 *inputs, int count, void *output, int width,
                                        int height, const SgFormat *format, int reference,
                                        const char *const *settings, Report *report)
{
    g_autoptr(GError) error = NULL;
    SgMemoryLayer memories[SG_MAX_FRAMES];
    SgStackFrame frames[SG_MAX_FRAMES];

    for (int i = 0; i < MIN(count, SG_MAX_FRAMES); i++) {
        sg_memory_layer_init(&memories[i], width, height, *format,
                             inputs + sg_pixel_bytes(*format) * width * height * i, output);
        frames[i] = (SgStackFrame){memories[i].layer, "frame"};
    }
    if (run(memories, (SgStackJob){frames, count, .reference = reference}, settings, report,
            &error))
        return TRUE;
    g_strlcpy(report->error, error->message, sizeof report->error);
    return FALSE;
}
