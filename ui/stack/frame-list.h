/* The frames, with what became of each, and the choice of the reference. */
#pragma once

#include "gimp/stack/frames.h"

#include <gtk/gtk.h>

/* `index` counts from 0. The list must outlive the call. */
typedef void (*SgChooseFunc)(int index, gpointer user_data);

GtkWidget *sg_frame_list_new(const SgFrames *frames, const SgMerged *merged, SgChooseFunc choose,
                             gpointer user_data);
