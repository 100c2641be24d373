/* Reconstruction behind two plain functions, for the benchmark's Python to call. */
#include "base/threads.h"
#include "engine/engine.h"

#include <gmodule.h>

typedef struct {
    SgSliceFacts facts;
    char text[512]; /* the device's name, or the error */
} Report;

/* `threads` above 0 limits the CPU's. */
G_MODULE_EXPORT SgDevice *sg_bench_open(char *device, int threads)
{
    SgSettings settings;

    sg_settings_init(&settings);
    sg_settings_set(&settings, "device", device, NULL);
    sg_threads_limit(threads > 0 ? threads : G_MAXINT);

    SgDevice *opened = sg_device_new(&settings, G_MAXUINT32, NULL);
    sg_settings_clear(&settings);
    return opened;
}

/* `words` holds the settings' names and values in turn, and ends with NULL. */
G_MODULE_EXPORT gboolean sg_bench_reconstruct(SgDevice *device, const float *sinogram, int width,
                                              int views, const char *const *words, float *slice,
                                              Report *report)
{
    g_autoptr(GError) error = NULL;
    g_auto(SgSettings) settings;
    SgMemoryLayer memory;
    SgDeviceStatus status;
    const SgSliceJob job = {&settings, &memory.layer, .slice = slice};

    sg_settings_init(&settings);
    for (; *words && !error; words += 2)
        sg_settings_set(&settings, words[0], words[1], &error);
    sg_memory_layer_init(&memory, width, views, (SgFormat){SG_SAMPLE_FLOAT, .colors = 1}, sinogram,
                         NULL);

    const gboolean is_done = !error && sg_reconstruct(device, &job, &report->facts, &error) &&
                             sg_device_get_status(device, &status, &error);
    g_strlcpy(report->text, is_done ? status.name : error->message, sizeof report->text);
    return is_done;
}
