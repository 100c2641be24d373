#include "ui/editor/viewport.h"

#include "ui/preview/cell.h"

#include <math.h>

static double fitting_zoom(const SgViewport *viewport)
{
    return fmin(1, fmin((double)MAX(viewport->width, 1) / viewport->layer_width,
                        (double)MAX(viewport->height, 1) / viewport->layer_height));
}

double sg_viewport_get_zoom(const SgViewport *viewport)
{
    return viewport->zoom > 0 ? viewport->zoom : fitting_zoom(viewport);
}

int sg_viewport_get_level(const SgViewport *viewport)
{
    return (int)CLAMP(floor(-log2(sg_viewport_get_zoom(viewport))), 0, SG_MAX_LEVEL);
}

static double place_edge(double center, double zoom, int layer_length, int pane_length)
{
    double spare = pane_length - layer_length * zoom;
    return round(spare >= 0 ? spare / 2 : CLAMP(pane_length / 2.0 - center * zoom, spare, 0));
}

SgPoint sg_viewport_get_origin(const SgViewport *viewport)
{
    double zoom = sg_viewport_get_zoom(viewport);
    return (SgPoint){
        place_edge(viewport->center.x, zoom, viewport->layer_width, viewport->width),
        place_edge(viewport->center.y, zoom, viewport->layer_height, viewport->height)};
}

SgPoint sg_viewport_to_layer(const SgViewport *viewport, SgPoint in_pane)
{
    double zoom = sg_viewport_get_zoom(viewport);
    SgPoint origin = sg_viewport_get_origin(viewport);
    return (SgPoint){(in_pane.x - origin.x) / zoom, (in_pane.y - origin.y) / zoom};
}

SgPoint sg_viewport_get_middle(const SgViewport *viewport)
{
    return (SgPoint){viewport->width / 2.0, viewport->height / 2.0};
}

SgRect sg_viewport_get_visible(const SgViewport *viewport)
{
    SgPoint first = sg_viewport_to_layer(viewport, (SgPoint){0, 0});
    SgPoint last = sg_viewport_to_layer(viewport, (SgPoint){viewport->width, viewport->height});

    return sg_rect_intersect(sg_rect_between((int)floor(first.x), (int)floor(first.y),
                                             (int)ceil(last.x), (int)ceil(last.y)),
                             (SgRect){0, 0, viewport->layer_width, viewport->layer_height});
}

void sg_viewport_pan(SgViewport *viewport, double dx, double dy)
{
    SgPoint middle = sg_viewport_get_middle(viewport);
    viewport->center = sg_viewport_to_layer(viewport, (SgPoint){middle.x - dx, middle.y - dy});
}

void sg_viewport_set_zoom(SgViewport *viewport, double zoom, SgPoint anchor)
{
    SgPoint held = sg_viewport_to_layer(viewport, anchor),
            middle = sg_viewport_get_middle(viewport);

    /* Fitting leaves the centre alone, so that 100% comes back to the same place. */
    if (zoom < fitting_zoom(viewport)) {
        viewport->zoom = 0;
        return;
    }
    viewport->zoom = fmin(zoom, SG_MAX_ZOOM);
    viewport->center = (SgPoint){held.x + (middle.x - anchor.x) / viewport->zoom,
                                 held.y + (middle.y - anchor.y) / viewport->zoom};
}

void sg_viewport_step_zoom(SgViewport *viewport, gboolean is_inwards, SgPoint anchor)
{
    double exponent = log2(sg_viewport_get_zoom(viewport));
    sg_viewport_set_zoom(viewport, exp2(is_inwards ? floor(exponent) + 1 : ceil(exponent) - 1),
                         anchor);
}
