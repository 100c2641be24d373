#include "ui/canvas/parts.h"

#include <math.h>

#define PANE_GAP 2
#define NAVIGATOR_SIDE 150
#define NAVIGATOR_MARGIN 10

int sg_canvas_get_scale(const SgCanvas *canvas)
{
    return gtk_widget_get_scale_factor(canvas->widget);
}

static SgRect get_bounds(const SgCanvas *canvas)
{
    return sg_rect_multiply((SgRect){0, 0, gtk_widget_get_allocated_width(canvas->widget),
                                     gtk_widget_get_allocated_height(canvas->widget)},
                            sg_canvas_get_scale(canvas));
}

int sg_canvas_count_panes(const SgCanvas *canvas)
{
    return canvas->editor->view.mode == SG_VIEW_METHODS ? SG_METHOD_COUNT : 1;
}

SgRect sg_canvas_get_pane(const SgCanvas *canvas, int index)
{
    const SgRect all = get_bounds(canvas);
    const int gap = PANE_GAP * sg_canvas_get_scale(canvas);
    const int width = MAX((all.width - gap) / 2, 1), height = MAX((all.height - gap) / 2, 1);

    if (sg_canvas_count_panes(canvas) == 1)
        return all;
    return (SgRect){index % 2 * (width + gap), index / 2 * (height + gap), width, height};
}

int sg_canvas_find_pane(const SgCanvas *canvas, SgPoint point)
{
    const SgRect last = sg_canvas_get_pane(canvas, SG_METHOD_COUNT - 1);
    return sg_canvas_count_panes(canvas) == 1 ? 0 : (point.x >= last.x) + 2 * (point.y >= last.y);
}

SgMethodId sg_canvas_get_method(const SgCanvas *canvas, int pane)
{
    return sg_canvas_count_panes(canvas) == 1 ? canvas->editor->settings.method
                                              : sg_setting_find("method")->choices[pane].id;
}

int sg_canvas_get_divider(const SgCanvas *canvas)
{
    return (int)round(canvas->editor->view.divider * get_bounds(canvas).width);
}

SgRect sg_canvas_get_navigator(const SgCanvas *canvas)
{
    const SgViewport *port = &canvas->editor->view.port;
    const SgRect all = get_bounds(canvas), visible = sg_viewport_get_visible(port);
    const int scale = sg_canvas_get_scale(canvas), margin = NAVIGATOR_MARGIN * scale;
    double side = MIN(NAVIGATOR_SIDE * scale, MIN(port->width, port->height) / 3.0);
    double zoom = side / MAX(port->layer_width, port->layer_height);
    int width = (int)ceil(port->layer_width * zoom), height = (int)ceil(port->layer_height * zoom);

    if (visible.width == port->layer_width && visible.height == port->layer_height)
        return (SgRect){0};
    return (SgRect){all.width - margin - width, all.height - margin - height, width, height};
}

/* Measured from the corner of the pane that holds `anchor`. */
SgPoint sg_canvas_in_pane(const SgCanvas *canvas, SgPoint point, SgPoint anchor)
{
    SgRect pane = sg_canvas_get_pane(canvas, sg_canvas_find_pane(canvas, anchor));
    return (SgPoint){point.x - pane.x, point.y - pane.y};
}

SgRect sg_canvas_get_dragged_area(const SgCanvas *canvas)
{
    const SgViewport *port = &canvas->editor->view.port;
    const SgPoint start = canvas->drag_start;
    SgPoint a = sg_viewport_to_layer(port, sg_canvas_in_pane(canvas, start, start));
    SgPoint b = sg_viewport_to_layer(port, sg_canvas_in_pane(canvas, canvas->pointer, start));

    return sg_rect_intersect(sg_rect_between((int)fmin(a.x, b.x), (int)fmin(a.y, b.y),
                                             (int)fmax(a.x, b.x), (int)fmax(a.y, b.y)),
                             sg_viewport_get_visible(port));
}
