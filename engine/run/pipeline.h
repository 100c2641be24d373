/* The one way to denoise: tile by tile, from a reader to a writer. */
#pragma once

#include "engine/noise/profile.h"
#include "engine/run/device.h"

/* Called on the caller's thread with 0 to 1. Return FALSE to cancel. */
typedef gboolean (*SgProgressFunc)(double fraction, gpointer user_data);

typedef struct {
    const SgSettings *settings;
    const SgProfile *profile;
    const SgLayer *layer;
    SgRect rect; /* the part to write, inside the layer */
    SgWriteFunc write;
    SgProgressFunc progress; /* may be NULL */
    gpointer user_data;      /* for `write` and `progress` */
    int tile_px;             /* 0 lets the device choose */
    /* `write` gets the changes of engine/run/changes.h in place of pixels, whatever `grain` is. */
    gboolean writes_changes;
} SgJob;

typedef struct {
    double kernel_seconds; /* the device's computing, without reading, transfers and writing */
    gsize device_bytes;    /* the working memory that the job reserved */
} SgJobCost;

/* Writes every pixel of the job's rectangle once. A pixel's value depends on neither the rectangle
 * nor the tile size. If `auto` loses its card, the job ends on the CPU and the device's status says
 * why. After a failure or a cancel, some tiles may have been written. `cost` may be NULL. */
gboolean sg_denoise(SgDevice *device, const SgJob *job, SgJobCost *cost, GError **error);

/* How far from a pixel these settings read, at most. */
int sg_halo_px(const SgSettings *settings);
