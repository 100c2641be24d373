/* The preview with the settings beside it, as the dialogs for denoising and for merging have it. */
#pragma once

#include "ui/editor/editor.h"

typedef struct {
    GtkWidget *all, *toolbar;
} SgWindowContent;

/* `own` goes below the settings, where it is always on view. */
SgWindowContent sg_window_fill(GtkWidget *dialog, SgEditor *editor, GtkWidget *own);

/* Once, before the dialog is shown. */
void sg_window_arrange(GtkWidget *dialog, SgWindowContent content);
