/* The profile's gains as colours over the picture: blue for less noise than is usual at that
 * brightness, and orange for more. For a stack, orange shows where few frames counted. */
#include "base/i18n.h"
#include "ui/canvas/pen.h"

#include <math.h>

#define FULL_TINT_STOPS 1.0 /* at half and at twice the usual noise */
#define OPACITY 0.7
#define EVEN_RATIO 1.15F
#define KEY_WIDTH 240 /* in the theme's pixels, like the next */
#define KEY_HEIGHT 10
#define KEY_STEPS 8
#define MOST_STEP 16
#define BEST_SAMPLES 10007

static GdkRGBA tint_of(double stops)
{
    static const GdkRGBA less = {0.05, 0.4, 1, 1}, usual = {0.5, 0.5, 0.5, 1},
                         more = {1, 0.45, 0, 1};
    const GdkRGBA *end = stops < 0 ? &less : &more;
    const double share = MIN(fabs(stops) / FULL_TINT_STOPS, 1);

    return (GdkRGBA){usual.red + share * (end->red - usual.red),
                     usual.green + share * (end->green - usual.green),
                     usual.blue + share * (end->blue - usual.blue), 1};
}

typedef struct {
    const float *values;
    int columns, rows, cell_px;
    float least_variance; /* of a stack, whose values are variances; otherwise 0 */
} Map;

static double stops_of(const Map *map, float value)
{
    const float best = 1 / map->least_variance;

    if (map->least_variance == 0)
        return log2f(value);
    return FULL_TINT_STOPS * (best > EVEN_RATIO ? MAX(best - 1 / value, 0) / (best - 1) : 1);
}

/* One pixel for every `step` cells. */
static cairo_surface_t *render(const Map *map, int step)
{
    const int width = MAX(sg_divide_up(map->columns, step), 1),
              height = MAX(sg_divide_up(map->rows, step), 1);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    guint32 *pixels = (guint32 *)cairo_image_surface_get_data(surface);

    for (int i = 0; i < width * height; i++) {
        const gsize cell = ((gsize)(i / width) * map->columns + i % width) * step;
        const GdkRGBA tint = tint_of(map->columns ? stops_of(map, map->values[cell]) : 0);

        pixels[i] = (guint32)(255 * tint.red) << 16 | (guint32)(255 * tint.green) << 8 |
                    (guint32)(255 * tint.blue);
    }
    cairo_surface_mark_dirty(surface);
    return surface;
}

/* The picture loses its own colours first, which would read as gains. */
static void tint_picture(const SgPen *pen, const Map *map)
{
    const SgViewport *port = &pen->canvas->editor->view.port;
    const SgPoint origin = sg_viewport_get_origin(port);
    const double zoom = sg_viewport_get_zoom(port), cell_px = MAX(map->cell_px, 1);
    const int step = (int)CLAMP(1 / (zoom * cell_px), 1, MOST_STEP);
    const double side = step * cell_px;
    cairo_surface_t *surface = render(map, step);
    cairo_t *cr = pen->cr;

    cairo_save(cr);
    cairo_scale(cr, pen->unit, pen->unit);
    cairo_translate(cr, origin.x, origin.y);
    cairo_rectangle(cr, 0, 0, floor(port->layer_width * zoom), floor(port->layer_height * zoom));
    cairo_clip(cr);
    cairo_set_operator(cr, CAIRO_OPERATOR_HSL_SATURATION);
    cairo_set_source_rgb(cr, 0, 0, 0);
    cairo_paint(cr);
    cairo_set_operator(cr, CAIRO_OPERATOR_OVER);
    cairo_scale(cr, zoom * side, zoom * side);
    cairo_set_source_surface(cr, surface, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(cr), CAIRO_EXTEND_PAD);
    cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_BILINEAR);
    cairo_paint_with_alpha(cr, OPACITY);
    cairo_restore(cr);
    cairo_surface_destroy(surface);
}

static void draw_key(const SgPen *pen, SgRect pane, double first_stops, const char *caption)
{
    const int scale = sg_canvas_get_scale(pen->canvas);
    const double top = pane.height * pen->unit - SG_LABEL_MARGIN - KEY_HEIGHT;
    const SgRect bar =
        sg_rect_multiply((SgRect){SG_LABEL_MARGIN, (int)top, KEY_WIDTH, KEY_HEIGHT}, scale);

    for (int i = 0; i <= KEY_STEPS; i++) {
        const GdkRGBA tint = tint_of(first_stops + (FULL_TINT_STOPS - first_stops) * i / KEY_STEPS);
        const double left = (double)KEY_WIDTH * i / (KEY_STEPS + 1);

        gdk_cairo_set_source_rgba(pen->cr, &tint);
        cairo_rectangle(pen->cr, SG_LABEL_MARGIN + left, top, KEY_WIDTH - left, KEY_HEIGHT);
        cairo_fill(pen->cr);
    }
    sg_pen_outline(pen, bar.x, bar.y, bar.width, bar.height);
    sg_pen_caption(pen, caption, bar, pane, &sg_shade);
}

static char *summarize(const SgGains *gains)
{
    const float highest = sg_gains_highest(gains);
    float lowest = highest;

    for (int i = 0; i < gains->columns * gains->rows; i++)
        lowest = MIN(lowest, gains->values[i]);
    if (highest < EVEN_RATIO * lowest)
        return g_strdup(_("The noise is taken to be the same all over the layer."));
    return g_strdup_printf(_("Places have from %.1f to %.1f times the noise that is usual at their "
                             "brightness."),
                           lowest, highest);
}

static void draw_frames_map(const SgPen *pen, const SgResidual *residual, SgRect pane)
{
    const gsize count = (gsize)residual->columns * residual->rows;
    Map map = {residual->variances, residual->columns, residual->rows, residual->cell_px, 1};

    for (guint64 i = 0; i < BEST_SAMPLES; i++)
        map.least_variance = MIN(map.least_variance, map.values[i * count / BEST_SAMPLES]);
    tint_picture(pen, &map);
    draw_key(pen, pane, 0, _("From all frames to the reference alone"));
    if (!pen->canvas->editor->view.is_marking)
        sg_pen_label(pen, _("Few frames counted in the orange places, which are denoised more."),
                     pane, SG_ALIGN_MIDDLE, &sg_shade);
}

void sg_pen_draw_noise_map(const SgPen *pen)
{
    const SgProfile *profile = pen->canvas->editor->state->profile;
    const SgRect pane = sg_canvas_get_pane(pen->canvas, 0);

    if (!profile)
        return;

    if (profile->gains.residual.variances) {
        draw_frames_map(pen, &profile->gains.residual, pane);
        return;
    }
    g_autofree SgGains *gains = g_memdup2(&profile->gains, sizeof(SgGains));
    /* The levels may be a subject's, but what is usual lies between it and its ground. */
    for (int i = 0; i < gains->columns * gains->rows && gains->ground_gain > 0; i++)
        gains->values[i] /= sqrtf(gains->ground_gain);

    g_autofree char *summary = summarize(gains);
    tint_picture(pen, &(Map){gains->values, gains->columns, gains->rows, gains->cell_px, 0});
    draw_key(pen, pane, -FULL_TINT_STOPS, _("From half to twice the usual noise"));
    if (!pen->canvas->editor->view.is_marking)
        sg_pen_label(pen, summary, pane, SG_ALIGN_MIDDLE, &sg_shade);
}
