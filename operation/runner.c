#include "operation/runner.h"

#include "base/i18n.h"
#include "base/text.h"
#include "operation/log.h"

/* Counted, because the timer may fire on another thread than the one that frees the runner. */
struct SgRunner {
    GMutex lock;
    SgDevice *device;
    char *purpose; /* what the device was chosen for */
    gint64 last_use_us;
    gboolean has_timer;
};

SgRunner *sg_runner_new(void)
{
    SgRunner *runner = g_atomic_rc_box_new0(SgRunner);
    g_mutex_init(&runner->lock);
    return runner;
}

static void clear(gpointer data)
{
    SgRunner *runner = data;
    g_free(runner->purpose);
    g_mutex_clear(&runner->lock);
}

static void unref(gpointer runner)
{
    g_atomic_rc_box_release_full(runner, clear);
}

void sg_runner_free(SgRunner *runner)
{
    g_mutex_lock(&runner->lock);
    g_clear_pointer(&runner->device, sg_device_free);
    g_mutex_unlock(&runner->lock);
    unref(runner);
}

static gboolean release_if_idle(gpointer data)
{
    SgRunner *runner = data;

    if (!g_mutex_trylock(&runner->lock))
        return G_SOURCE_CONTINUE;
    gboolean is_idle =
        g_get_monotonic_time() - runner->last_use_us >= SG_RUNNER_IDLE_SECONDS * G_TIME_SPAN_SECOND;
    if (is_idle) {
        g_clear_pointer(&runner->device, sg_device_free);
        runner->has_timer = FALSE;
    }
    g_mutex_unlock(&runner->lock);
    return is_idle ? G_SOURCE_REMOVE : G_SOURCE_CONTINUE;
}

static gboolean run(SgRunner *runner, const SgJob *job, const char *device_name, char **warning,
                    GError **error)
{
    const guint64 pixels = (guint64)job->layer->width * job->layer->height;
    SgSettings settings = *job->settings;
    SgDeviceStatus status;

    settings.device = (char *)device_name;
    if (!runner->device)
        runner->device = sg_device_new(
            &settings, sg_device_weigh(&settings, job->layer->format.is_linear, pixels), error);
    if (!runner->device || !sg_denoise(runner->device, job, NULL, error) ||
        !sg_device_get_status(runner->device, &status, error)) {
        g_clear_pointer(&runner->device, sg_device_free);
        return FALSE;
    }
    sg_log_debug("Computed %d x %d pixels on %s.", job->rect.width, job->rect.height, status.name);
    if (status.warn)
        sg_text_set(warning, status.note);
    return TRUE;
}

gboolean sg_runner_denoise(SgRunner *runner, const SgJob *job, GError **error)
{
    const SgSettings *settings = job->settings;
    g_autofree char *key = sg_settings_key(settings, SG_DECIDES_DEVICE);
    g_autofree char *purpose =
        g_strdup_printf("%s%d %d", key, job->layer->width, job->layer->height);
    g_autofree char *warning = NULL;
    g_autoptr(GError) failure = NULL;

    g_mutex_lock(&runner->lock);
    if (sg_text_set(&runner->purpose, purpose))
        g_clear_pointer(&runner->device, sg_device_free);
    gboolean ok = run(runner, job, settings->device, &warning, &failure);
    if (!ok && run(runner, job, "cpu", &warning, error)) {
        ok = TRUE;
        warning = g_strdup_printf(_("%s Stillgrain uses the CPU instead."), failure->message);
    }
    runner->last_use_us = g_get_monotonic_time();
    if (!runner->has_timer)
        g_timeout_add_seconds_full(G_PRIORITY_LOW, 1, release_if_idle,
                                   g_atomic_rc_box_acquire(runner), unref);
    runner->has_timer = TRUE;
    g_mutex_unlock(&runner->lock);

    if (warning)
        sg_log_once("%s", warning);
    return ok;
}
