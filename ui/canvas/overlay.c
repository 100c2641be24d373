#include "ui/canvas/pen.h"

#include "base/i18n.h"
#include "ui/widgets.h"

/* In the theme's pixels. */
#define HANDLE_RADIUS 12
#define PROGRESS_HEIGHT 3

static void draw_divider(const SgPen *pen, SgRect pane)
{
    const int divider = sg_canvas_get_divider(pen->canvas);
    const double x = (int)(divider * pen->unit) + 0.5, height = pane.height * pen->unit;
    cairo_t *cr = pen->cr;

    cairo_move_to(cr, x, 0);
    cairo_line_to(cr, x, height / 2 - HANDLE_RADIUS);
    cairo_move_to(cr, x, height / 2 + HANDLE_RADIUS);
    cairo_line_to(cr, x, height);
    sg_pen_stroke(pen);
    cairo_arc(cr, x, height / 2, HANDLE_RADIUS, 0, 2 * G_PI);
    gdk_cairo_set_source_rgba(cr, &sg_shade);
    cairo_fill_preserve(cr);
    sg_pen_stroke(pen);
    for (int side = -1; side <= 1; side += 2) {
        cairo_move_to(cr, x + side * 2.5, height / 2 - 4);
        cairo_rel_line_to(cr, side * 5, 4);
        cairo_rel_line_to(cr, side * -5, 4);
        cairo_fill(cr);
    }
    sg_pen_label(pen, _("Before"), (SgRect){0, 0, divider, 0}, SG_ALIGN_END, &sg_shade);
    sg_pen_label(pen, _("After"), (SgRect){divider, 0, pane.width - divider, 0}, SG_ALIGN_START,
                 &sg_shade);
}

static void draw_method_names(const SgPen *pen)
{
    const SgChoice *methods = sg_setting_find("method")->choices;

    for (int i = 0; i < SG_METHOD_COUNT; i++)
        sg_pen_label(pen, _(methods[i].label), sg_canvas_get_pane(pen->canvas, i), SG_ALIGN_START,
                     methods[i].id == pen->canvas->editor->settings.method ? &pen->accent
                                                                           : &sg_shade);
}

static void draw_navigator(const SgPen *pen)
{
    const SgViewport *port = &pen->canvas->editor->view.port;
    const SgRect box = sg_canvas_get_navigator(pen->canvas),
                 visible = sg_viewport_get_visible(port);
    const double across = (double)box.width / port->layer_width,
                 down = (double)box.height / port->layer_height;
    cairo_t *cr = pen->cr;

    if (box.width == 0)
        return;
    cairo_save(cr);
    cairo_scale(cr, pen->unit, pen->unit);
    cairo_translate(cr, box.x, box.y);
    gdk_cairo_set_source_rgba(cr, &sg_shade);
    cairo_rectangle(cr, -2 / pen->unit, -2 / pen->unit, box.width + 4 / pen->unit,
                    box.height + 4 / pen->unit);
    cairo_fill(cr);
    cairo_scale(cr, across, down);
    sg_frame_paint(&pen->canvas->overview, cr);
    cairo_restore(cr);
    sg_pen_outline(pen, box.x + visible.x * across, box.y + visible.y * down,
                   MAX(visible.width * across - 1, 2), MAX(visible.height * down - 1, 2));
}

static void draw_progress(const SgPen *pen)
{
    const SgPreviewState *state = pen->canvas->editor->state;
    const int width = gtk_widget_get_allocated_width(pen->canvas->widget);

    if (state->progress >= 1 || state->error)
        return;
    gdk_cairo_set_source_rgba(pen->cr, &sg_shade);
    cairo_rectangle(pen->cr, 0, 0, width, PROGRESS_HEIGHT);
    cairo_fill(pen->cr);
    gdk_cairo_set_source_rgba(pen->cr, &pen->accent);
    cairo_rectangle(pen->cr, 0, 0, width * MAX(state->progress, 0.02), PROGRESS_HEIGHT);
    cairo_fill(pen->cr);
}

void sg_canvas_draw_overlay(const SgCanvas *canvas, cairo_t *cr)
{
    const int scale = sg_canvas_get_scale(canvas);
    SgPen pen = {.canvas = canvas, .cr = cr, .unit = 1.0 / scale};
    const SgView *view = &canvas->editor->view;
    const SgRect pane = sg_canvas_get_pane(canvas, 0);

    gdk_rgba_parse(&pen.accent, SG_ACCENT);
    cairo_scale(cr, scale, scale);
    if (view->mode == SG_VIEW_NOISE_MAP && !view->shows_original)
        sg_pen_draw_noise_map(&pen);
    if (view->is_marking)
        sg_pen_label(&pen,
                     _("Drag over an even area, such as sky or a wall. Enter measures all that "
                       "is on view."),
                     pane, SG_ALIGN_MIDDLE, &pen.accent);
    else if (view->shows_original)
        sg_pen_label(&pen, _("Original"), pane, SG_ALIGN_START, &sg_shade);
    else if (view->mode == SG_VIEW_SPLIT)
        draw_divider(&pen, pane);
    else if (view->mode == SG_VIEW_METHODS)
        draw_method_names(&pen);
    sg_pen_draw_marking(&pen);
    draw_navigator(&pen);
    draw_progress(&pen);
    if (gtk_widget_has_visible_focus(canvas->widget))
        gtk_render_focus(gtk_widget_get_style_context(canvas->widget), cr, 0, 0,
                         gtk_widget_get_allocated_width(canvas->widget),
                         gtk_widget_get_allocated_height(canvas->widget));
}
