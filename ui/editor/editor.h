/* All that the dialog's parts share. A part changes the config or the view, and hears of every
 * change through sg_editor_watch(), so no part knows another. */
#pragma once

#include "gimp/pixels.h"
#include "gimp/target.h"
#include "ui/editor/viewport.h"
#include "ui/preview/preview.h"
#include "ui/preview/survey.h"

#include <libgimp/gimp.h>
#include <libgimp/gimpui.h>

typedef enum {
    SG_VIEW_RESULT,
    SG_VIEW_SPLIT,
    SG_VIEW_REMOVED,
    SG_VIEW_METHODS,
    SG_VIEW_NOISE_MAP,
} SgViewMode;

typedef struct {
    SgViewMode mode;
    SgViewport port;
    double divider; /* the share of the width that shows the original */
    gboolean shows_original, is_stretched;
    gboolean is_marking; /* a drag marks an area to measure */
} SgView;

typedef struct {
    GimpProcedureConfig *config;
    SgTarget target;
    SgSettings settings; /* follow `config`; do not write them */
    SgView view;         /* call sg_editor_announce() after writing */
    SgSubject subject;
    SgSurvey survey;
    SgPreview *preview;
    const SgPreviewState *state;
    char *message; /* for the user, or NULL */
    SgRect area;   /* the marked one, while its noise is in use; otherwise empty */
    gboolean is_area_even;

    /* Private. */
    SgSource source;
    GeglBuffer *selection_buffer;
    SgLayer selection;
    GHookList watchers;
    gboolean is_deaf;
} SgEditor;

SgEditor *sg_editor_new(GimpProcedureConfig *config, const SgTarget *target, GError **error);

/* Before the widgets are destroyed: from then on it calls none of them, and listens to none. */
void sg_editor_forget_watchers(SgEditor *editor);

/* After that. Returns what sg_preview_end() does. */
SgDevice *sg_editor_end(SgEditor *editor);

/* Calls `update` now and after each change. What it sets off in widgets changes nothing here. */
void sg_editor_watch(SgEditor *editor, GHookFunc update, gpointer data);
void sg_editor_announce(SgEditor *editor);

/* For a widget's handler: whether the user caused the signal, rather than an `update`. */
gboolean sg_editor_is_listening(const SgEditor *editor);

/* It stays until the settings change. NULL takes it away. */
void sg_editor_show_message(SgEditor *editor, const char *message);

/* Takes the noise from a file or from a profile's text, or with neither measures the layer. */
void sg_editor_set_profile(SgEditor *editor, const char *path, const char *text);

/* Writes them to the config, unless their profile is unusable here; the user is then told why. */
gboolean sg_editor_set_settings(SgEditor *editor, const SgSettings *settings);
