/* The rows above and below the preview, each in the file of its name. */
#pragma once

#include "ui/editor/editor.h"

GtkWidget *sg_toolbar_new(SgEditor *editor); /* a box, which has two rows if it is made vertical */
GtkWidget *sg_status_new(SgEditor *editor);
