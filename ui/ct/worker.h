/* Reconstructs on a thread, and starts afresh whenever the settings change. */
#pragma once

#include "engine/engine.h"

#include <cairo.h>

typedef struct SgSliceWorker SgSliceWorker;

/* Of the settings that were wanted last. */
typedef struct {
    double fraction;
    gboolean has_ended;
    GError *error; /* why it has ended without a slice */
    SgSliceFacts facts;
    SgDeviceStatus device;
    cairo_surface_t *picture; /* the newest of any settings, from black to white; NULL at first */
    float black, white;
} SgSliceState;

void sg_slice_state_clear(SgSliceState *state);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgSliceState, sg_slice_state_clear)

/* The thread reads `sinogram` and writes `slice`, until it has ended or is freed. */
SgSliceWorker *sg_slice_worker_new(const SgLayer *sinogram, float *slice, GError **error);
void sg_slice_worker_free(SgSliceWorker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgSliceWorker, sg_slice_worker_free)

/* The same settings again change nothing. */
void sg_slice_worker_want(SgSliceWorker *worker, const SgSettings *settings);

/* A copy, which the caller clears. */
SgSliceState sg_slice_worker_get_state(SgSliceWorker *worker);
