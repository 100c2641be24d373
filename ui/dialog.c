#include "ui/dialog.h"

#include "base/error.h"
#include "base/i18n.h"
#include "ui/parts.h"
#include "ui/widgets.h"

#define SIDE_WIDTH 300
#define SCREEN_SHARE 0.9 /* of the work area, at first */
#define MOST_WIDTH 1500
#define MOST_HEIGHT 1000

/* It scrolls only on a screen too low for it. */
static GtkWidget *side_new(SgEditor *editor)
{
    g_autoptr(GtkSizeGroup) labels = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    GtkWidget *settings =
        sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, sg_preset_row_new(editor, labels),
                   sg_front_controls_new(editor, labels), NULL);
    GtkWidget *noise = sg_noise_panel_new(editor), *editable = sg_editable_option_new(editor);
    GtkWidget *side = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                                   "overlay-scrolling", FALSE, "width-request", SIDE_WIDTH,
                                   "hexpand", FALSE, NULL);

    gtk_container_add(GTK_CONTAINER(side),
                      sg_box_new(GTK_ORIENTATION_VERTICAL, 2 * SG_SPACING, settings, noise,
                                 editable, sg_advanced_controls_new(editor, labels), NULL));
    gtk_viewport_set_shadow_type(GTK_VIEWPORT(gtk_bin_get_child(GTK_BIN(side))), GTK_SHADOW_NONE);
    return side;
}

static void fill(GtkWidget *dialog, SgEditor *editor)
{
    /* The canvas is made first: the others' updates show the view that its own has settled. */
    GtkWidget *canvas = sg_canvas_new(editor);
    GtkWidget *preview = sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, sg_toolbar_new(editor),
                                    canvas, sg_status_new(editor), NULL);
    GtkWidget *all =
        sg_box_new(GTK_ORIENTATION_HORIZONTAL, 2 * SG_SPACING, preview, side_new(editor), NULL);

    g_object_set(canvas, "expand", TRUE, NULL);
    gtk_container_add(GTK_CONTAINER(gtk_dialog_get_content_area(GTK_DIALOG(dialog))), all);
    gtk_widget_show_all(all);
    gtk_widget_grab_focus(canvas);
}

/* libgimp gives Load and Save Settings a row of their own. On a low screen that is a tenth of the
 * preview, so they join the other buttons, unless those are in a header bar. */
static void gather_buttons(GtkDialog *dialog)
{
    GtkWidget *actions =
        gtk_widget_get_parent(gtk_dialog_get_widget_for_response(dialog, GTK_RESPONSE_OK));
    g_autoptr(GList) rows =
        gtk_container_get_children(GTK_CONTAINER(gtk_dialog_get_content_area(dialog)));

    for (GList *row = rows; row && GTK_IS_BUTTON_BOX(actions); row = row->next) {
        if (!GTK_IS_BUTTON_BOX(row->data) || row->data == actions)
            continue;
        g_autoptr(GList) buttons = gtk_container_get_children(row->data);
        for (GList *link = buttons; link; link = link->next) {
            g_autoptr(GtkWidget) button = g_object_ref(link->data);
            gtk_container_remove(row->data, button);
            gtk_container_add_with_properties(GTK_CONTAINER(actions), button, "secondary", TRUE,
                                              "non-homogeneous", TRUE, NULL);
        }
        gtk_widget_hide(row->data);
        gtk_container_set_border_width(GTK_CONTAINER(actions), 0);
        gtk_widget_set_margin_top(actions, SG_SPACING);
    }
}

static void choose_size(GtkWindow *window)
{
    GdkRectangle area;

    gdk_monitor_get_workarea(gimp_get_monitor_at_pointer(), &area);
    gtk_window_set_default_size(window, MIN((int)(SCREEN_SHARE * area.width), MOST_WIDTH),
                                MIN((int)(SCREEN_SHARE * area.height), MOST_HEIGHT));
}

gboolean sg_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config,
                       GimpDrawable *drawable, SgRect bounds, SgHandover *handover, GError **error)
{
    gimp_ui_init(GETTEXT_PACKAGE);

    SgEditor *editor = sg_editor_new(config, drawable, bounds, error);
    if (!editor)
        return FALSE;

    GtkWidget *dialog = gimp_procedure_dialog_new(procedure, config, _("Stillgrain Denoise"));
    fill(dialog, editor);
    gather_buttons(GTK_DIALOG(dialog));
    choose_size(GTK_WINDOW(dialog));
    gboolean is_confirmed = gimp_procedure_dialog_run(GIMP_PROCEDURE_DIALOG(dialog));

    handover->has_profile = editor->state->profile != NULL;
    if (handover->has_profile)
        handover->profile = *editor->state->profile;
    sg_editor_forget_watchers(editor);
    gtk_widget_destroy(dialog);
    gdk_display_flush(gdk_display_get_default());
    handover->device = sg_editor_end(editor);
    if (!is_confirmed)
        g_set_error_literal(error, SG_ERROR, SG_ERROR_CANCELLED, _("Denoising was canceled."));
    return is_confirmed;
}
