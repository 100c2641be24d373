#include "ui/canvas/pen.h"

#define PADDING 5

const GdkRGBA sg_shade = {0, 0, 0, 0.65}, sg_white = {1, 1, 1, 1}, sg_orange = {0.75, 0.3, 0, 1};

/* These places are in the theme's pixels. */
static void show_text(const SgPen *pen, PangoLayout *layout, SgRect box, const GdkRGBA *background)
{
    gdk_cairo_set_source_rgba(pen->cr, background);
    cairo_rectangle(pen->cr, box.x, box.y, box.width, box.height);
    cairo_fill(pen->cr);
    gdk_cairo_set_source_rgba(pen->cr, &sg_white);
    cairo_move_to(pen->cr, box.x + PADDING, box.y + PADDING / 2.0 - 0.5);
    pango_cairo_show_layout(pen->cr, layout);
    cairo_new_path(pen->cr);
}

static SgRect measure_text(PangoLayout *layout)
{
    int width = 0, height = 0;

    pango_layout_get_pixel_size(layout, &width, &height);
    return (SgRect){0, 0, width + 2 * PADDING, height + PADDING};
}

void sg_pen_label(const SgPen *pen, const char *text, SgRect within, SgAlignment across,
                  const GdkRGBA *background)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(pen->canvas->widget, text);
    const int room = (int)(within.width * pen->unit) - 2 * SG_LABEL_MARGIN;

    if (across == SG_ALIGN_MIDDLE)
        pango_layout_set_width(layout, (room - 2 * PADDING) * PANGO_SCALE);
    SgRect box = measure_text(layout);
    box.x = (int)(within.x * pen->unit) + (room - box.width) * (int)across / 2 + SG_LABEL_MARGIN;
    box.y = (int)(within.y * pen->unit) + SG_LABEL_MARGIN;
    if (box.width <= room)
        show_text(pen, layout, box, background);
}

void sg_pen_caption(const SgPen *pen, const char *text, SgRect box, SgRect pane,
                    const GdkRGBA *background)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(pen->canvas->widget, text);
    const int left = (int)(pane.x * pen->unit), top = (int)(pane.y * pen->unit);
    const int room = (int)(pane.width * pen->unit);

    pango_layout_set_width(layout, (room - 2 * PADDING) * PANGO_SCALE);
    SgRect place = measure_text(layout);
    place.x = MAX(MIN((int)(box.x * pen->unit) - 1, left + room - place.width), left);
    place.y = MAX((int)(box.y * pen->unit) - 1 - place.height, top);
    show_text(pen, layout, place, background);
}

/* White on a dark seam. */
void sg_pen_stroke(const SgPen *pen)
{
    gdk_cairo_set_source_rgba(pen->cr, &sg_shade);
    cairo_set_line_width(pen->cr, 3);
    cairo_stroke_preserve(pen->cr);
    gdk_cairo_set_source_rgba(pen->cr, &sg_white);
    cairo_set_line_width(pen->cr, 1);
    cairo_stroke(pen->cr);
}

void sg_pen_outline(const SgPen *pen, double x, double y, double width, double height)
{
    cairo_rectangle(pen->cr, (int)(x * pen->unit) + 0.5, (int)(y * pen->unit) + 0.5,
                    (int)(width * pen->unit), (int)(height * pen->unit));
    sg_pen_stroke(pen);
}
