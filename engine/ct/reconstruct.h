/* From a sinogram to its slice. docs/ct.md has the conventions. */
#pragma once

#include "engine/run/pipeline.h"

#define SG_MIN_SINOGRAM_PX 8

/* What was found or chosen. */
typedef struct {
    gboolean is_transmission;
    double center;
    int leveled_columns; /* that would have drawn rings */
    int iterations, subsets;
    gsize device_bytes; /* the most that was reserved at a time */
} SgSliceFacts;

typedef struct {
    const SgSettings *settings;
    const SgLayer *sinogram;
    float *slice;            /* a square as wide as the sinogram, in attenuation per pixel */
    SgProgressFunc progress; /* may be NULL */
    /* If set, `slice` is also written as it converges, and this is called each time. */
    void (*show)(const SgSliceFacts *facts, gpointer user_data);
    gpointer user_data;
} SgSliceJob;

/* Fails if the layer is no sinogram, or the settings do not fit it. It reads no pixels. */
gboolean sg_sinogram_check(const SgLayer *sinogram, const SgSettings *settings, GError **error);

/* For sg_device_new(): how many pixels would take as long to denoise. */
guint64 sg_sinogram_weigh(int width, int views, const SgSettings *settings);

/* If `auto` loses its card, the job starts again on the CPU. */
gboolean sg_reconstruct(SgDevice *device, const SgSliceJob *job, SgSliceFacts *facts,
                        GError **error);
