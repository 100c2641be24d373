/* From cells to the screen's colours, by the same steps that OK and GIMP's canvas take. */
#pragma once

#include "ui/editor/editor.h"

/* What a frame shows. */
typedef struct {
    SgRecipe recipe;
    double grain;
    float removed_gain; /* above 0: the original less the result, times this, around mid-grey */
    gboolean is_stretched;
    guint monitor; /* counts the changes of the screen's colour profile */
} SgLook;

typedef struct SgDisplay SgDisplay;

/* It follows the monitor that `widget` is on, and ends with the widget. */
SgDisplay *sg_display_new(SgEditor *editor, GtkWidget *widget);

SgLook sg_display_get_original_look(const SgDisplay *display);
SgLook sg_display_get_result_look(const SgDisplay *display, SgMethodId method);

/* Writes cairo's ARGB32 rows. Without `changes`, the result is the original. */
void sg_display_render(SgDisplay *display, const SgLook *look, const SgCell *original,
                       const SgCell *changes, guint8 *rows, int stride_bytes);
