#include "base/i18n.h"
#include "ui/canvas/pen.h"

static void draw_area(const SgPen *pen, SgRect area, int pane_index, const char *verdict,
                      gboolean is_good)
{
    const SgViewport *port = &pen->canvas->editor->view.port;
    const SgRect pane = sg_canvas_get_pane(pen->canvas, pane_index);
    const SgPoint origin = sg_viewport_get_origin(port);
    const double zoom = sg_viewport_get_zoom(port);
    const SgRect box = {pane.x + (int)(origin.x + area.x * zoom),
                        pane.y + (int)(origin.y + area.y * zoom), (int)(area.width * zoom),
                        (int)(area.height * zoom)};
    g_autofree char *size = g_strdup_printf(_("%d × %d pixels"), area.width, area.height);
    g_autofree char *text = g_strjoin("\n", size, verdict, NULL);

    if (sg_rect_area(sg_rect_intersect(box, pane)) == 0)
        return;
    cairo_save(pen->cr);
    cairo_rectangle(pen->cr, pane.x * pen->unit, pane.y * pen->unit, pane.width * pen->unit,
                    pane.height * pen->unit);
    cairo_clip(pen->cr);
    sg_pen_outline(pen, box.x, box.y, box.width, box.height);
    sg_pen_caption(pen, text, box, pane, is_good ? &sg_shade : &sg_orange);
    cairo_restore(pen->cr);
}

void sg_pen_draw_marking(const SgPen *pen)
{
    const SgCanvas *canvas = pen->canvas;
    const SgEditor *editor = canvas->editor;

    if (canvas->drag == SG_DRAG_AREA) {
        const SgRect area = sg_canvas_get_dragged_area(canvas);
        const gboolean is_large = MIN(area.width, area.height) >= SG_MIN_AREA_PX;

        draw_area(pen, area, sg_canvas_find_pane(canvas, canvas->drag_start),
                  is_large ? NULL : _("Too small"), is_large);
    } else if (sg_rect_area(editor->area) > 0 && !editor->view.shows_original) {
        draw_area(pen, editor->area, 0,
                  editor->is_area_even ? _("Even")
                                       : _("Not even: its detail may be taken for noise"),
                  editor->is_area_even);
    }
}
