#include "ui/canvas/parts.h"

#include <math.h>

#define DIVIDER_REACH 12 /* in the theme's pixels, like the next */
#define CLICK_REACH 4
#define KEY_STEP 0.125 /* of the pane's side */

static SgPoint to_point(const SgCanvas *canvas, double x, double y)
{
    return (SgPoint){x * sg_canvas_get_scale(canvas), y * sg_canvas_get_scale(canvas)};
}

static SgDrag find_drag(const SgCanvas *canvas, SgPoint point)
{
    const SgView *view = &canvas->editor->view;

    if (sg_rect_contains(sg_canvas_get_navigator(canvas), (int)point.x, (int)point.y))
        return SG_DRAG_NAVIGATOR;
    if (view->is_marking)
        return SG_DRAG_AREA;
    if (view->mode == SG_VIEW_SPLIT && fabs(point.x - sg_canvas_get_divider(canvas)) <=
                                           DIVIDER_REACH * sg_canvas_get_scale(canvas))
        return SG_DRAG_DIVIDER;
    return SG_DRAG_PICTURE;
}

static void update_cursor(const SgCanvas *canvas)
{
    static const char *const names[] = {[SG_DRAG_PICTURE] = "grab",
                                        [SG_DRAG_DIVIDER] = "col-resize",
                                        [SG_DRAG_NAVIGATOR] = "pointer",
                                        [SG_DRAG_AREA] = "crosshair"};
    const char *name =
        canvas->drag == SG_DRAG_PICTURE
            ? "grabbing"
            : names[canvas->drag ? canvas->drag : find_drag(canvas, canvas->pointer)];
    g_autoptr(GdkCursor) cursor =
        gdk_cursor_new_from_name(gtk_widget_get_display(canvas->widget), name);

    gdk_window_set_cursor(gtk_widget_get_window(canvas->widget), cursor);
}

static void follow_drag(SgCanvas *canvas)
{
    SgView *view = &canvas->editor->view;
    const SgPoint point = canvas->pointer, start = canvas->drag_start;
    const SgRect box = sg_canvas_get_navigator(canvas);

    if (canvas->drag == SG_DRAG_PICTURE) {
        view->port.center = canvas->center_at_start;
        sg_viewport_pan(&view->port, point.x - start.x, point.y - start.y);
    } else if (canvas->drag == SG_DRAG_DIVIDER) {
        view->divider = CLAMP(point.x / view->port.width, 0, 1);
    } else if (canvas->drag == SG_DRAG_NAVIGATOR && box.width > 0) {
        view->port.center = (SgPoint){(point.x - box.x) / box.width * view->port.layer_width,
                                      (point.y - box.y) / box.height * view->port.layer_height};
    }
    sg_editor_announce(canvas->editor);
}

static gboolean on_press(GtkWidget *widget, GdkEventButton *event, SgCanvas *canvas)
{
    if (event->type != GDK_BUTTON_PRESS || event->button == GDK_BUTTON_SECONDARY || canvas->drag)
        return FALSE;
    gtk_widget_grab_focus(widget);
    canvas->pointer = canvas->drag_start = to_point(canvas, event->x, event->y);
    canvas->drag =
        event->button == GDK_BUTTON_PRIMARY ? find_drag(canvas, canvas->pointer) : SG_DRAG_PICTURE;
    canvas->center_at_start = canvas->editor->view.port.center;
    canvas->has_moved = FALSE;
    update_cursor(canvas);
    follow_drag(canvas);
    return TRUE;
}

static gboolean on_motion(G_GNUC_UNUSED GtkWidget *widget, GdkEventMotion *event, SgCanvas *canvas)
{
    const SgPoint point = to_point(canvas, event->x, event->y), start = canvas->drag_start;

    canvas->pointer = point;
    canvas->has_moved |=
        hypot(point.x - start.x, point.y - start.y) > CLICK_REACH * sg_canvas_get_scale(canvas);
    if (canvas->drag)
        follow_drag(canvas);
    else
        update_cursor(canvas);
    return TRUE;
}

/* A slider that has the focus would take the keys for zooming as digits. */
static gboolean on_enter(GtkWidget *widget, GdkEventCrossing *event)
{
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(gtk_widget_get_toplevel(widget)));

    if (GIMP_IS_SPIN_SCALE(focus) && !(event->state & GDK_BUTTON1_MASK))
        gtk_widget_grab_focus(widget);
    return FALSE;
}

static void measure(SgCanvas *canvas, SgRect area)
{
    canvas->editor->view.is_marking = FALSE;
    sg_preview_measure_area(canvas->editor->preview, area);
}

static gboolean on_release(G_GNUC_UNUSED GtkWidget *widget, GdkEventButton *event, SgCanvas *canvas)
{
    const SgChoice *methods = sg_setting_find("method")->choices;
    const SgDrag drag = canvas->drag;

    canvas->drag = SG_DRAG_NONE;
    if (drag == SG_DRAG_AREA && canvas->has_moved && canvas->editor->view.is_marking)
        measure(canvas, sg_canvas_get_dragged_area(canvas));
    if (drag == SG_DRAG_PICTURE && !canvas->has_moved && event->button == GDK_BUTTON_PRIMARY &&
        sg_canvas_count_panes(canvas) > 1)
        g_object_set(canvas->editor->config, "method",
                     methods[sg_canvas_find_pane(canvas, canvas->pointer)].name, NULL);
    update_cursor(canvas);
    sg_editor_announce(canvas->editor);
    return TRUE;
}

static gboolean on_scroll(G_GNUC_UNUSED GtkWidget *widget, GdkEventScroll *event, SgCanvas *canvas)
{
    const SgPoint point = to_point(canvas, event->x, event->y);

    canvas->wheel += event->direction == GDK_SCROLL_SMOOTH ? event->delta_y
                     : event->direction == GDK_SCROLL_UP   ? -1
                                                           : event->direction == GDK_SCROLL_DOWN;
    if (fabs(canvas->wheel) < 1)
        return TRUE;
    if (!canvas->drag)
        sg_viewport_step_zoom(&canvas->editor->view.port, canvas->wheel < 0,
                              sg_canvas_in_pane(canvas, point, point));
    canvas->wheel = 0;
    sg_editor_announce(canvas->editor);
    return TRUE;
}

/* Returns whether the key is one of the canvas's. */
static gboolean follow_key(SgCanvas *canvas, guint key, gboolean has_shift)
{
    SgView *view = &canvas->editor->view;
    SgViewport *port = &view->port;
    const SgPoint middle = sg_viewport_get_middle(port);
    const int across = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    const int down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);

    if (across && has_shift)
        view->divider = CLAMP(view->divider + across * KEY_STEP / 2, 0, 1);
    else if (across || down)
        sg_viewport_pan(port, round(-across * KEY_STEP * port->width),
                        round(-down * KEY_STEP * port->height));
    else if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add)
        sg_viewport_step_zoom(port, TRUE, middle);
    else if (key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract)
        sg_viewport_step_zoom(port, FALSE, middle);
    else if (key == GDK_KEY_1 || key == GDK_KEY_KP_1)
        port->zoom = 1;
    else if (key == GDK_KEY_0 || key == GDK_KEY_KP_0)
        port->zoom = 0;
    else if (view->is_marking && (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter))
        measure(canvas, sg_viewport_get_visible(port));
    else
        return FALSE;
    return TRUE;
}

static gboolean on_key(G_GNUC_UNUSED GtkWidget *widget, GdkEventKey *event, SgCanvas *canvas)
{
    if (!follow_key(canvas, event->keyval, (event->state & GDK_SHIFT_MASK) != 0))
        return FALSE;
    sg_editor_announce(canvas->editor);
    return TRUE;
}

/* Buttons, lists and names need Space themselves. Only the keyboard gives a button the focus. */
static gboolean takes_space(GtkWidget *focus)
{
    return focus && (GTK_IS_BUTTON(focus) || GTK_IS_EXPANDER(focus) || GTK_IS_TREE_VIEW(focus) ||
                     gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER));
}

static gboolean on_window_key(GtkWindow *window, GdkEventKey *event, SgEditor *editor)
{
    const gboolean is_down = event->type == GDK_KEY_PRESS;
    SgView *view = &editor->view;

    if (event->keyval == GDK_KEY_space &&
        (is_down ? !takes_space(gtk_window_get_focus(window)) : view->shows_original))
        view->shows_original = is_down;
    else if (event->keyval == GDK_KEY_Escape && is_down && view->is_marking)
        view->is_marking = FALSE;
    else
        return FALSE;
    sg_editor_announce(editor);
    return TRUE;
}

/* The key's release goes to the other window. */
static gboolean on_window_left(G_GNUC_UNUSED GtkWidget *window, G_GNUC_UNUSED GdkEvent *event,
                               SgEditor *editor)
{
    editor->view.shows_original = FALSE;
    sg_editor_announce(editor);
    return FALSE;
}

static void connect_window(GtkWidget *widget, SgEditor *editor)
{
    g_object_connect(gtk_widget_get_toplevel(widget), "signal::key-press-event", on_window_key,
                     editor, "signal::key-release-event", on_window_key, editor,
                     "signal::focus-out-event", on_window_left, editor, NULL);
}

static void focus_for_marking(gpointer data)
{
    SgCanvas *canvas = data;

    if (canvas->editor->view.is_marking && !canvas->was_marking)
        gtk_widget_grab_focus(canvas->widget);
    canvas->was_marking = canvas->editor->view.is_marking;
}

void sg_canvas_connect_input(SgCanvas *canvas)
{
    gtk_widget_set_can_focus(canvas->widget, TRUE);
    gtk_widget_add_events(canvas->widget, GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK |
                                              GDK_POINTER_MOTION_MASK | GDK_SCROLL_MASK |
                                              GDK_SMOOTH_SCROLL_MASK | GDK_ENTER_NOTIFY_MASK);
    g_object_connect(canvas->widget, "signal::button-press-event", on_press, canvas,
                     "signal::enter-notify-event", on_enter, NULL, "signal::motion-notify-event",
                     on_motion, canvas, "signal::button-release-event", on_release, canvas,
                     "signal::scroll-event", on_scroll, canvas, "signal::key-press-event", on_key,
                     canvas, "signal::realize", connect_window, canvas->editor, NULL);
    sg_editor_watch(canvas->editor, focus_for_marking, canvas);
}
