/* What the files of the canvas share. Places are in the screen's own pixels. */
#pragma once

#include "ui/canvas/frame.h"

typedef enum {
    SG_DRAG_NONE,
    SG_DRAG_PICTURE,
    SG_DRAG_DIVIDER,
    SG_DRAG_NAVIGATOR,
    SG_DRAG_AREA,
} SgDrag;

typedef struct {
    SgEditor *editor;
    GtkWidget *widget;
    SgDisplay *display;
    SgFrame original, results[SG_METHOD_COUNT];
    SgFrame overview; /* of the whole layer, for the navigator */
    guint overview_source;
    gboolean is_placed;

    SgDrag drag;
    SgPoint drag_start, pointer;
    SgPoint center_at_start;
    gboolean has_moved, was_marking;
    double wheel; /* turned, but not yet a whole step */
} SgCanvas;

/* layout.c */
int sg_canvas_get_scale(const SgCanvas *canvas);
int sg_canvas_count_panes(const SgCanvas *canvas);
SgRect sg_canvas_get_pane(const SgCanvas *canvas, int index);
int sg_canvas_find_pane(const SgCanvas *canvas, SgPoint point);
SgMethodId sg_canvas_get_method(const SgCanvas *canvas, int pane);
int sg_canvas_get_divider(const SgCanvas *canvas);
SgRect sg_canvas_get_navigator(const SgCanvas *canvas); /* empty while all is on view */
SgPoint sg_canvas_in_pane(const SgCanvas *canvas, SgPoint point,
                          SgPoint anchor);                 /* anchor's pane */
SgRect sg_canvas_get_dragged_area(const SgCanvas *canvas); /* on the layer */

/* overlay.c: all that lies on top of the pictures. */
void sg_canvas_draw_overlay(const SgCanvas *canvas, cairo_t *cr);

/* input.c */
void sg_canvas_connect_input(SgCanvas *canvas);
