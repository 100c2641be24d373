#include "ui/filter/window.h"

#include "ui/canvas/canvas.h"
#include "ui/controls/parts.h"
#include "ui/filter/parts.h"
#include "ui/widgets.h"

#define SIDE_WIDTH 330
#define SCREEN_SHARE 0.9 /* of the work area, at first */
#define MOST_WIDTH 1500
#define MOST_HEIGHT 1000

/* The settings scroll on a screen too low for them. */
static GtkWidget *side_new(SgEditor *editor, GtkWidget *own)
{
    g_autoptr(GtkSizeGroup) labels = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    GtkWidget *settings =
        sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, sg_preset_row_new(editor, labels),
                   sg_main_settings_new(editor, labels), NULL);
    GtkWidget *scrolled =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                     "overlay-scrolling", FALSE, "vexpand", TRUE, NULL);

    gtk_container_add(GTK_CONTAINER(scrolled), sg_box_new(GTK_ORIENTATION_VERTICAL, 2 * SG_SPACING,
                                                          settings, sg_noise_panel_new(editor),
                                                          sg_advanced_new(editor, labels), NULL));
    GtkViewport *viewport = GTK_VIEWPORT(gtk_bin_get_child(GTK_BIN(scrolled)));
    gtk_widget_set_margin_start(gtk_scrolled_window_get_vscrollbar(GTK_SCROLLED_WINDOW(scrolled)),
                                SG_SPACING);
    gtk_viewport_set_shadow_type(viewport, GTK_SHADOW_NONE);
    gtk_container_set_focus_vadjustment(GTK_CONTAINER(gtk_bin_get_child(GTK_BIN(viewport))),
                                        gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(viewport)));

    GtkWidget *side = sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, scrolled, own, NULL);
    g_object_set(side, "width-request", SIDE_WIDTH, "hexpand", FALSE, NULL);
    return side;
}

SgWindowContent sg_window_fill(GtkWidget *dialog, SgEditor *editor, GtkWidget *own)
{
    /* The canvas is made first: the others' updates show the view that its own has settled. */
    GtkWidget *canvas = sg_canvas_new(editor), *toolbar = sg_toolbar_new(editor);
    GtkWidget *preview = sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, toolbar, canvas,
                                    sg_status_new(editor), NULL);
    GtkWidget *all = sg_box_new(GTK_ORIENTATION_HORIZONTAL, 2 * SG_SPACING, preview,
                                side_new(editor, own), NULL);

    g_object_set(canvas, "expand", TRUE, NULL);
    gtk_container_add(GTK_CONTAINER(gtk_dialog_get_content_area(GTK_DIALOG(dialog))), all);
    gtk_widget_show_all(all);
    gtk_widget_grab_focus(canvas);
    return (SgWindowContent){all, toolbar};
}

/* libgimp adds a row with Load and Save Settings. Presets do that job here, and list what those
 * buttons have stored. */
static void hide_settings_buttons(GtkDialog *dialog)
{
    GtkWidget *actions =
        gtk_widget_get_parent(gtk_dialog_get_widget_for_response(dialog, GTK_RESPONSE_OK));
    g_autoptr(GList) rows =
        gtk_container_get_children(GTK_CONTAINER(gtk_dialog_get_content_area(dialog)));

    for (GList *row = rows; row; row = row->next) {
        if (GTK_IS_BUTTON_BOX(row->data) && row->data != actions)
            gtk_widget_hide(row->data);
    }
    if (GTK_IS_BUTTON_BOX(actions)) {
        gtk_container_set_border_width(GTK_CONTAINER(actions), 0);
        gtk_widget_set_margin_top(actions, SG_SPACING);
    }
}

static void choose_size(GtkWindow *window, GtkWidget *toolbar)
{
    GdkRectangle area;
    int natural_width = 0;

    gdk_monitor_get_workarea(gimp_get_monitor_at_pointer(), &area);
    gtk_widget_get_preferred_width(GTK_WIDGET(window), NULL, &natural_width);
    if (natural_width > area.width)
        gtk_orientable_set_orientation(GTK_ORIENTABLE(toolbar), GTK_ORIENTATION_VERTICAL);
    const int width = MAX(MIN((int)(SCREEN_SHARE * area.width), MOST_WIDTH), natural_width);
    gtk_window_set_default_size(window, MIN(width, area.width),
                                MIN((int)(SCREEN_SHARE * area.height), MOST_HEIGHT));
}

void sg_window_arrange(GtkWidget *dialog, SgWindowContent content)
{
    hide_settings_buttons(GTK_DIALOG(dialog));
    choose_size(GTK_WINDOW(dialog), content.toolbar);
}
