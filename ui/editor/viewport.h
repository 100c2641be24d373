/* Which part of the layer a pane shows. Panes count in the screen's own pixels, so that at 100%
 * each is one of the layer's, on a HiDPI screen too. */
#pragma once

#include "base/geometry.h"

#include <glib.h>

#define SG_MAX_ZOOM 16.0

typedef struct {
    double x, y;
} SgPoint;

typedef struct {
    int layer_width, layer_height;
    int width, height; /* of a pane */
    SgPoint center;    /* on the layer */
    double zoom;       /* 0 fits the layer in */
} SgViewport;

double sg_viewport_get_zoom(const SgViewport *viewport);

/* How often the layer can be halved and still have a pixel for each of the pane's. */
int sg_viewport_get_level(const SgViewport *viewport);

/* Where the layer's top left corner is in the pane: always a whole pixel. */
SgPoint sg_viewport_get_origin(const SgViewport *viewport);
SgPoint sg_viewport_to_layer(const SgViewport *viewport, SgPoint in_pane);
SgPoint sg_viewport_get_middle(const SgViewport *viewport); /* of the pane */
SgRect sg_viewport_get_visible(const SgViewport *viewport);

/* Moves the picture by so many of the pane's pixels, as far as its edges allow. */
void sg_viewport_pan(SgViewport *viewport, double dx, double dy);

/* These keep the place under `anchor`, in the pane, where it is. Steps go by powers of two. */
void sg_viewport_set_zoom(SgViewport *viewport, double zoom, SgPoint anchor);
void sg_viewport_step_zoom(SgViewport *viewport, gboolean is_inwards, SgPoint anchor);
