/* The choice of where a job runs. A device serves one job at a time, from any one thread. */
#pragma once

#include "engine/settings/settings.h"

typedef struct SgDevice SgDevice;

/* Follows the `device` setting; `auto` decides from `job_pixels`, the size of the whole job.
 * Returns at once and starts CUDA on a thread, so call it before measuring the noise. Fails only
 * on bad settings: a card that does not start is reported by sg_denoise(). */
SgDevice *sg_device_new(const SgSettings *settings, guint64 job_pixels, GError **error);
void sg_device_free(SgDevice *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgDevice, sg_device_free)

typedef struct {
    const char *name; /* "NVIDIA H100 80GB HBM3", "CPU (16 threads, AVX-512)" */
    gboolean is_gpu;
    const char *note; /* why `auto` is on the CPU; otherwise NULL */
    gboolean warn;    /* a driver is there but unusable: show the note as a warning */
} SgDeviceStatus;

/* Waits for the start. The strings last until the next job. Fails if a named card is unusable. */
gboolean sg_device_get_status(SgDevice *device, SgDeviceStatus *status, GError **error);

/* The names of cuda:0, cuda:1 and so on. Where there is none, the error says why. */
GStrv sg_device_list_cards(GError **error);
