/* The widget that shows the preview, and takes the pointer and the keys over it. */
#pragma once

#include "ui/editor/editor.h"

GtkWidget *sg_canvas_new(SgEditor *editor);
