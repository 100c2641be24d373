/* Drawing on top of the pictures, so that it shows on any of them. */
#pragma once

#include "ui/canvas/parts.h"

#define SG_LABEL_MARGIN 8 /* in the theme's pixels */

/* The pictures below are the same in every theme, so these are too. */
extern const GdkRGBA sg_shade, sg_white, sg_orange;

typedef enum {
    SG_ALIGN_START,
    SG_ALIGN_MIDDLE,
    SG_ALIGN_END,
} SgAlignment;

/* One unit of `cr` is one of the theme's pixels. The functions below take the screen's own. */
typedef struct {
    const SgCanvas *canvas;
    cairo_t *cr;
    double unit; /* one of the screen's pixels */
    GdkRGBA accent;
} SgPen;

/* At the top of `within`. In the middle it wraps; elsewhere it is left out if it does not fit. */
void sg_pen_label(const SgPen *pen, const char *text, SgRect within, SgAlignment across,
                  const GdkRGBA *background);
/* Above `box` if there is room, and always inside `pane`. */
void sg_pen_caption(const SgPen *pen, const char *text, SgRect box, SgRect pane,
                    const GdkRGBA *background);
void sg_pen_outline(const SgPen *pen, double x, double y, double width, double height);
void sg_pen_stroke(const SgPen *pen);

/* marking.c: the area that is being marked, or whose noise is in use. */
void sg_pen_draw_marking(const SgPen *pen);

/* noise-map.c */
void sg_pen_draw_noise_map(const SgPen *pen);
