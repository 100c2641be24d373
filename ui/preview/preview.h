/* The live preview without its widgets. It measures the noise, and computes the cells on view on a
 * worker thread. Call everything from the thread that runs the default main context. */
#pragma once

#include "engine/engine.h"
#include "ui/preview/cell.h"
#include "ui/preview/noise.h"

#define SG_METHOD_COUNT (SG_METHOD_DNCNN + 1)

typedef struct SgPreview SgPreview;

typedef struct {
    /* The state has changed, or cells are finished. */
    void (*on_change)(gpointer user_data);
    /* Answers sg_preview_measure_area(), with one of the two. */
    void (*on_area)(const SgArea *area, const GError *error, gpointer user_data);
    gpointer user_data;
} SgPreviewListener;

typedef struct {
    const SgProfile *profile;  /* NULL while the noise is measured, and after an error */
    const SgProfile *measured; /* the layer's own, whichever is in use; NULL until it is needed */
    SgDeviceStatus device;     /* its name is NULL while it starts */
    GArray *devices;           /* SgDeviceEntry; NULL until they are known */
    GError *error;             /* nothing is computed until the settings change */
    double progress;           /* the finished share of the view */
    double expected_seconds;   /* for the whole subject; 0 while unknown */
    guint finished_jobs;
} SgPreviewState;

/* The subject must outlive the preview. Nothing happens before the first settings. */
SgPreview *sg_preview_new(const SgSubject *subject, SgPreviewListener listener);

/* Waits for the job in progress. Returns the device, or NULL, so that the final run can give the
 * very pixels that were shown. */
SgDevice *sg_preview_end(SgPreview *preview);

/* These cancel work that they make stale, and do not call the listener. */
void sg_preview_set_settings(SgPreview *preview, const SgSettings *settings);
void sg_preview_set_view(SgPreview *preview, SgRect rect, int level, gboolean has_all_methods);
void sg_preview_measure_area(SgPreview *preview, SgRect area);

const SgPreviewState *sg_preview_get_state(const SgPreview *preview);

/* Of the present settings with this method. */
SgRecipe sg_preview_get_recipe(const SgPreview *preview, SgMethodId method);

/* An original is read if need be. Changes are NULL until they are finished, and for ever outside
 * the subject's bounds. A cell lasts through the next call. */
const SgCell *sg_preview_get_cell(SgPreview *preview, SgCellKey key);
