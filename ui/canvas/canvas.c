#include "ui/canvas/canvas.h"

#include "base/i18n.h"
#include "ui/canvas/parts.h"

#include <math.h>

#define LEAST_WIDTH 420
#define LEAST_HEIGHT 200
/* What is not rendered in this time waits for the next frame, after any input. */
#define RENDER_US 25000
#define OVERVIEW_RENDER_US 8000
#define OVERVIEW_SIDE 300 /* at least; twice the navigator's, for HiDPI */
#define SURROUND_GRAY 0.2
#define CHECK_SIDE 8

static void paint_checks(cairo_t *cr, int scale)
{
    cairo_pattern_t *checks = gimp_cairo_checkerboard_create(cr, CHECK_SIDE * scale, NULL, NULL);

    cairo_set_source(cr, checks);
    cairo_paint(cr);
    cairo_pattern_destroy(checks);
}

static void paint_frame(const SgCanvas *canvas, cairo_t *cr, const SgFrame *frame, SgRect pane,
                        SgRect clip)
{
    const SgViewport *port = &canvas->editor->view.port;
    const SgPoint origin = sg_viewport_get_origin(port);
    const double zoom = sg_viewport_get_zoom(port);

    cairo_save(cr);
    cairo_rectangle(cr, clip.x, clip.y, clip.width, clip.height);
    cairo_clip(cr);
    cairo_translate(cr, pane.x + origin.x, pane.y + origin.y);
    cairo_rectangle(cr, 0, 0, floor(port->layer_width * zoom), floor(port->layer_height * zoom));
    cairo_clip(cr);
    if (canvas->editor->subject.layer->format.has_alpha)
        paint_checks(cr, sg_canvas_get_scale(canvas));
    cairo_scale(cr, zoom, zoom);
    sg_frame_paint(frame, cr);
    cairo_restore(cr);
}

static gboolean render(SgCanvas *canvas, SgFrame *frame, SgLook look, gint64 deadline_us)
{
    const SgViewport *port = &canvas->editor->view.port;

    sg_frame_place(frame, sg_viewport_get_visible(port), sg_viewport_get_level(port),
                   &canvas->overview);
    return sg_frame_render(frame, canvas->editor, canvas->display, look, deadline_us);
}

/* Returns FALSE if it needs another frame. */
static gboolean draw_panes(SgCanvas *canvas, cairo_t *cr)
{
    const SgView *view = &canvas->editor->view;
    const gint64 deadline_us = g_get_monotonic_time() + RENDER_US;
    const gboolean is_all_original = view->shows_original || view->mode == SG_VIEW_NOISE_MAP;
    gboolean is_done = TRUE;

    for (int i = 0; i < sg_canvas_count_panes(canvas) && !is_all_original; i++) {
        SgLook look = sg_display_get_result_look(canvas->display, sg_canvas_get_method(canvas, i));
        SgRect pane = sg_canvas_get_pane(canvas, i);

        is_done &= render(canvas, &canvas->results[i], look, deadline_us);
        paint_frame(canvas, cr, &canvas->results[i], pane, pane);
    }
    /* Always, so that it is there the moment that Space goes down. */
    is_done &= render(canvas, &canvas->original, sg_display_get_original_look(canvas->display),
                      deadline_us);
    for (int i = 0; i < sg_canvas_count_panes(canvas); i++) {
        SgRect pane = sg_canvas_get_pane(canvas, i), clip = pane;

        if (!is_all_original)
            clip.width = view->mode == SG_VIEW_SPLIT ? sg_canvas_get_divider(canvas) : 0;
        if (clip.width > 0)
            paint_frame(canvas, cr, &canvas->original, pane, clip);
    }
    return is_done;
}

static gboolean redraw(GtkWidget *widget, G_GNUC_UNUSED GdkFrameClock *clock,
                       G_GNUC_UNUSED gpointer data)
{
    gtk_widget_queue_draw(widget);
    return G_SOURCE_REMOVE;
}

static gboolean on_draw(GtkWidget *widget, cairo_t *cr, SgCanvas *canvas)
{
    const double unit = 1.0 / sg_canvas_get_scale(canvas);

    cairo_set_source_rgb(cr, SURROUND_GRAY, SURROUND_GRAY, SURROUND_GRAY);
    cairo_paint(cr);
    cairo_scale(cr, unit, unit);
    if (!draw_panes(canvas, cr))
        gtk_widget_add_tick_callback(widget, redraw, NULL, NULL);
    sg_canvas_draw_overlay(canvas, cr);
    return TRUE;
}

/* It reads the whole layer, so it takes only the time that nothing else wants. */
static gboolean render_overview(gpointer data)
{
    SgCanvas *canvas = data;
    gboolean is_done = sg_frame_render(&canvas->overview, canvas->editor, canvas->display,
                                       sg_display_get_original_look(canvas->display),
                                       g_get_monotonic_time() + OVERVIEW_RENDER_US);

    if (is_done) {
        canvas->overview_source = 0;
        gtk_widget_queue_draw(canvas->widget);
    }
    return !is_done;
}

static void place_overview(SgCanvas *canvas)
{
    const SgLayer *layer = canvas->editor->subject.layer;
    SgViewport all = {layer->width, layer->height, OVERVIEW_SIDE, OVERVIEW_SIDE, .zoom = 0};

    sg_frame_place(&canvas->overview, (SgRect){0, 0, layer->width, layer->height},
                   sg_viewport_get_level(&all), NULL);
}

/* A selection that fits is shown whole. */
static void center_on_selection(SgCanvas *canvas)
{
    SgViewport *port = &canvas->editor->view.port;
    const SgRect bounds = canvas->editor->subject.bounds;

    if (bounds.width <= port->width)
        port->center.x = bounds.x + bounds.width / 2.0;
    if (bounds.height <= port->height)
        port->center.y = bounds.y + bounds.height / 2.0;
}

static void update(gpointer data)
{
    SgCanvas *canvas = data;
    SgViewport *port = &canvas->editor->view.port;
    const SgRect pane = sg_canvas_get_pane(canvas, 0);

    if (!gtk_widget_get_mapped(canvas->widget))
        return;
    port->width = pane.width;
    port->height = pane.height;
    if (!canvas->is_placed)
        center_on_selection(canvas);
    canvas->is_placed = TRUE;
    const gboolean shows_result = canvas->editor->view.mode != SG_VIEW_NOISE_MAP;
    sg_preview_set_view(canvas->editor->preview,
                        shows_result ? sg_viewport_get_visible(port) : (SgRect){0},
                        sg_viewport_get_level(port), sg_canvas_count_panes(canvas) > 1);
    if (!canvas->overview_source)
        canvas->overview_source = g_idle_add_full(G_PRIORITY_LOW, render_overview, canvas, NULL);
    gtk_widget_queue_draw(canvas->widget);
}

static void canvas_free(SgCanvas *canvas)
{
    g_clear_handle_id(&canvas->overview_source, g_source_remove);
    sg_frame_clear(&canvas->original);
    sg_frame_clear(&canvas->overview);
    for (int i = 0; i < SG_METHOD_COUNT; i++)
        sg_frame_clear(&canvas->results[i]);
    g_free(canvas);
}

GtkWidget *sg_canvas_new(SgEditor *editor)
{
    SgCanvas *canvas = g_new0(SgCanvas, 1);
    GtkWidget *widget = gtk_drawing_area_new();

    canvas->editor = editor;
    canvas->widget = widget;
    canvas->display = sg_display_new(editor, widget);
    place_overview(canvas);
    gtk_widget_set_size_request(widget, LEAST_WIDTH, LEAST_HEIGHT);
    atk_object_set_name(gtk_widget_get_accessible(widget), _("Preview"));
    g_signal_connect(widget, "draw", G_CALLBACK(on_draw), canvas);
    g_signal_connect_swapped(widget, "destroy", G_CALLBACK(canvas_free), canvas);
    g_object_connect(widget, "swapped-signal-after::map", sg_editor_announce, editor,
                     "swapped-signal-after::size-allocate", sg_editor_announce, editor,
                     "swapped-signal::notify::scale-factor", sg_editor_announce, editor, NULL);
    sg_canvas_connect_input(canvas);
    sg_editor_watch(editor, update, canvas);
    return widget;
}
