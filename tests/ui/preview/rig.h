/* A preview of a picture in memory, driven as the dialog drives it. */
#pragma once

#include "tests/support/trial.h"
#include "ui/preview/preview.h"

typedef struct {
    const Picture *picture;
    SgMemoryLayer memory;
    SgLayer layer; /* fails the test if another thread reads it */
    GThread *owner;
    SgSubject subject;
    SgSettings settings;
    SgPreview *preview;
    const SgPreviewState *state;

    gboolean has_area; /* the answer to sg_preview_measure_area() */
    SgArea area;
    GError *area_error;
} Rig;

/* The settings are words such as "method=nlm sigma=25". The picture must outlive the rig. */
Rig *rig_new(const Picture *picture, const char *settings);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* Changes those that are named. */
void rig_set(Rig *rig, const char *settings);

/* Runs the main context until the view is finished or the preview has an error. */
void rig_wait(Rig *rig);
void rig_show(Rig *rig, SgRect rect, int level);

/* NULL while that cell is not finished. */
const SgCell *rig_get_changes(Rig *rig, int level, int column, int row);

/* What one finished cell shows. */
Picture *rig_get_result(Rig *rig, int level, int column, int row);

/* Expects the cells that `rect` touches to have the bits of `result`. */
void rig_assert_is_result(Rig *rig, SgRect rect, const Picture *result);

/* The whole picture, as OK would give it with the rig's settings. */
Picture *rig_denoise(const Rig *rig);
