/* The choice of where a job runs. A device serves one job at a time, from any one thread. */
#pragma once

#include "base/geometry.h"
#include "engine/settings/settings.h"

typedef struct SgDevice SgDevice;

/* The `job_pixels` of so many of a layer's pixels. In linear light they may take a CPU longer. */
guint64 sg_device_weigh(const SgSettings *settings, gboolean is_linear, guint64 pixels);

/* Follows the `device` setting; `auto` decides from `job_pixels`, the size of the whole job.
 * Returns at once and starts a card on a thread, so call it before measuring the noise. Fails only
 * on bad settings: a card that does not start is reported by sg_denoise(). */
SgDevice *sg_device_new(const SgSettings *settings, guint64 job_pixels, GError **error);
void sg_device_free(SgDevice *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgDevice, sg_device_free)

/* Tells the job's format, so that a card that is still starting can get its memory ready too. */
void sg_device_expect(SgDevice *device, SgFormat format);

typedef struct {
    const char *name; /* "NVIDIA H100 80GB HBM3", "CPU (16 threads, AVX-512)" */
    gboolean is_gpu;
    const char *note;   /* why `auto` is on the CPU; otherwise NULL */
    gboolean warn;      /* a driver is there but unusable: show the note as a warning */
    guint64 card_bytes; /* that were free on the card at its start; 0 for the CPU */
} SgDeviceStatus;

/* Waits for the start. The strings last for ever. Fails if a named card is unusable. */
gboolean sg_device_get_status(SgDevice *device, SgDeviceStatus *status, GError **error);

/* Fails if `name` is no value of the setting `device`. That card need not be there. */
gboolean sg_device_check_name(const char *name, GError **error);

typedef struct {
    char id[16]; /* as the setting `device` takes it */
    char name[256];
    gboolean is_card; /* and neither the CPU nor a driver that computes in software */
} SgDeviceEntry;

/* This machine's SgDeviceEntry: its cards by back end, so that one may come twice, then the CPU.
 * `why_no_card` is set if there is none. */
GArray *sg_device_list(GError **why_no_card);

/* Holds every method on the card `name` to the CPU's result, times it, and hands `print` a report
 * line by line. For "auto" it takes every card in turn. Returns whether all passed. */
gboolean sg_device_report(const char *name, void (*print)(const char *line));
