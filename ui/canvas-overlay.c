#include "ui/canvas-parts.h"

#include "base/i18n.h"
#include "ui/widgets.h"

/* In the theme's pixels. */
#define LABEL_MARGIN 8
#define LABEL_PADDING 5
#define HANDLE_RADIUS 12
#define PROGRESS_HEIGHT 3

/* The pictures below are the same in every theme, so these are too. */
static const GdkRGBA shade = {0, 0, 0, 0.65}, white = {1, 1, 1, 1};

typedef enum {
    ALIGN_START,
    ALIGN_MIDDLE,
    ALIGN_END,
} Alignment;

/* From here on, one unit of `cr` is one of the theme's pixels. */
typedef struct {
    const SgCanvas *canvas;
    cairo_t *cr;
    double unit; /* one of the screen's pixels */
    GdkRGBA accent;
} Pen;

static void draw_label(const Pen *pen, const char *text, SgRect within, Alignment across,
                       const GdkRGBA *background)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(pen->canvas->widget, text);
    const double room = within.width * pen->unit - 2 * (LABEL_MARGIN + LABEL_PADDING);
    int width = 0, height = 0;

    if (across == ALIGN_MIDDLE)
        pango_layout_set_width(layout, (int)room * PANGO_SCALE);
    pango_layout_get_pixel_size(layout, &width, &height);
    if (width > room)
        return;
    int x = (int)(within.x * pen->unit + (room - width) * across / 2) + LABEL_MARGIN;
    int y = (int)(within.y * pen->unit) + LABEL_MARGIN;

    gdk_cairo_set_source_rgba(pen->cr, background);
    cairo_rectangle(pen->cr, x, y, width + 2 * LABEL_PADDING, height + LABEL_PADDING);
    cairo_fill(pen->cr);
    gdk_cairo_set_source_rgba(pen->cr, &white);
    cairo_move_to(pen->cr, x + LABEL_PADDING, y + LABEL_PADDING / 2.0 - 0.5);
    pango_cairo_show_layout(pen->cr, layout);
    cairo_new_path(pen->cr);
}

/* White on a dark seam shows on any picture. */
static void stroke_visibly(cairo_t *cr)
{
    gdk_cairo_set_source_rgba(cr, &shade);
    cairo_set_line_width(cr, 3);
    cairo_stroke_preserve(cr);
    gdk_cairo_set_source_rgba(cr, &white);
    cairo_set_line_width(cr, 1);
    cairo_stroke(cr);
}

static void outline(const Pen *pen, double x, double y, double width, double height)
{
    cairo_rectangle(pen->cr, (int)(x * pen->unit) + 0.5, (int)(y * pen->unit) + 0.5,
                    (int)(width * pen->unit), (int)(height * pen->unit));
    stroke_visibly(pen->cr);
}

static void draw_divider(const Pen *pen, SgRect pane)
{
    const int divider = sg_canvas_get_divider(pen->canvas);
    const double x = (int)(divider * pen->unit) + 0.5, height = pane.height * pen->unit;
    cairo_t *cr = pen->cr;

    cairo_move_to(cr, x, 0);
    cairo_line_to(cr, x, height / 2 - HANDLE_RADIUS);
    cairo_move_to(cr, x, height / 2 + HANDLE_RADIUS);
    cairo_line_to(cr, x, height);
    stroke_visibly(cr);
    cairo_arc(cr, x, height / 2, HANDLE_RADIUS, 0, 2 * G_PI);
    gdk_cairo_set_source_rgba(cr, &shade);
    cairo_fill_preserve(cr);
    stroke_visibly(cr);
    for (int side = -1; side <= 1; side += 2) {
        cairo_move_to(cr, x + side * 2.5, height / 2 - 4);
        cairo_rel_line_to(cr, side * 5, 4);
        cairo_rel_line_to(cr, side * -5, 4);
        cairo_fill(cr);
    }
    draw_label(pen, _("Before"), (SgRect){0, 0, divider, 0}, ALIGN_END, &shade);
    draw_label(pen, _("After"), (SgRect){divider, 0, pane.width - divider, 0}, ALIGN_START, &shade);
}

static void draw_method_names(const Pen *pen)
{
    const SgChoice *methods = sg_setting_find("method")->choices;

    for (int i = 0; i < SG_METHOD_COUNT; i++)
        draw_label(pen, _(methods[i].label), sg_canvas_get_pane(pen->canvas, i), ALIGN_START,
                   methods[i].id == pen->canvas->editor->settings.method ? &pen->accent : &shade);
}

static void draw_navigator(const Pen *pen)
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
    gdk_cairo_set_source_rgba(cr, &shade);
    cairo_rectangle(cr, -2 / pen->unit, -2 / pen->unit, box.width + 4 / pen->unit,
                    box.height + 4 / pen->unit);
    cairo_fill(cr);
    cairo_scale(cr, across, down);
    sg_frame_paint(&pen->canvas->overview, cr);
    cairo_restore(cr);
    outline(pen, box.x + visible.x * across, box.y + visible.y * down,
            MAX(visible.width * across - 1, 2), MAX(visible.height * down - 1, 2));
}

static void draw_progress(const Pen *pen)
{
    const SgPreviewState *state = pen->canvas->editor->state;
    const int width = gtk_widget_get_allocated_width(pen->canvas->widget);

    if (state->progress >= 1 || state->error)
        return;
    gdk_cairo_set_source_rgba(pen->cr, &shade);
    cairo_rectangle(pen->cr, 0, 0, width, PROGRESS_HEIGHT);
    cairo_fill(pen->cr);
    gdk_cairo_set_source_rgba(pen->cr, &pen->accent);
    cairo_rectangle(pen->cr, 0, 0, width * MAX(state->progress, 0.02), PROGRESS_HEIGHT);
    cairo_fill(pen->cr);
}

void sg_canvas_draw_overlay(const SgCanvas *canvas, cairo_t *cr)
{
    const int scale = sg_canvas_get_scale(canvas);
    Pen pen = {.canvas = canvas, .cr = cr, .unit = 1.0 / scale};
    const SgView *view = &canvas->editor->view;
    const SgRect pane = sg_canvas_get_pane(canvas, 0);
    const SgPoint from = canvas->drag_start, to = canvas->pointer;

    gdk_rgba_parse(&pen.accent, SG_ACCENT);
    cairo_scale(cr, scale, scale);
    if (view->is_marking)
        draw_label(&pen,
                   _("Drag over an even area, such as sky or a wall. Enter measures all that "
                     "is on view."),
                   pane, ALIGN_MIDDLE, &pen.accent);
    else if (view->shows_original)
        draw_label(&pen, _("Original"), pane, ALIGN_START, &shade);
    else if (view->mode == SG_VIEW_SPLIT)
        draw_divider(&pen, pane);
    else if (view->mode == SG_VIEW_METHODS)
        draw_method_names(&pen);
    if (canvas->drag == SG_DRAG_AREA)
        outline(&pen, from.x, from.y, to.x - from.x, to.y - from.y);
    draw_navigator(&pen);
    draw_progress(&pen);
    if (gtk_widget_has_visible_focus(canvas->widget))
        gtk_render_focus(gtk_widget_get_style_context(canvas->widget), cr, 0, 0,
                         gtk_widget_get_allocated_width(canvas->widget),
                         gtk_widget_get_allocated_height(canvas->widget));
}
