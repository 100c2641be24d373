/* A picture of the cells on view, in the screen's colours. It is brought up to date a little at a
 * time, and until then keeps what it showed before, so that nothing flashes. */
#pragma once

#include "ui/canvas/display.h"

/* Start with zeros. */
typedef struct {
    cairo_surface_t *surface;
    SgRect cells;
    int level;
    SgLook look;
    guint8 *states; /* one for each cell */
} SgFrame;

void sg_frame_clear(SgFrame *frame);

/* Makes it cover this part of the layer. New parts start from `backdrop`, which may be NULL. */
void sg_frame_place(SgFrame *frame, SgRect rect, int level, const SgFrame *backdrop);

/* Renders from the centre outwards. Returns FALSE if time ran out with more that it could do. */
gboolean sg_frame_render(SgFrame *frame, SgEditor *editor, SgDisplay *display, SgLook look,
                         gint64 deadline_us);

/* One unit of `cr` is one pixel of the layer. */
void sg_frame_paint(const SgFrame *frame, cairo_t *cr);
