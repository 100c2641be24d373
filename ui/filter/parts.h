/* The rows above and below the preview, each in the file of its name. */
#pragma once

#include "ui/editor/editor.h"

GtkWidget *sg_toolbar_new(SgEditor *editor);
GtkWidget *sg_status_new(SgEditor *editor);
