#include "ui/batch/dialog.h"

#include "base/i18n.h"
#include "ui/batch/columns.h"
#include "ui/batch/input-list.h"
#include "ui/help.h"
#include "ui/widgets.h"

#define GAP (3 * SG_SPACING)
#define WIDTH 1240
#define SETTINGS_WIDTH 410 /* its lists would shrink to a few letters */

static GtkWidget *content_new(GimpProcedureConfig *config, GtkDialog *dialog)
{
    GtkWidget *inputs =
        sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, sg_input_list_new(config),
                   gimp_prop_check_button_new(G_OBJECT(config), "recursive", NULL), NULL);
    GtkWidget *places =
        sg_box_new(GTK_ORIENTATION_HORIZONTAL, GAP, inputs, sg_output_column_new(config), NULL);
    GtkWidget *files =
        sg_box_new(GTK_ORIENTATION_VERTICAL, GAP, places, sg_forecast_new(config, dialog), NULL);
    GtkWidget *settings = sg_settings_column_new(config);

    gtk_widget_set_vexpand(places, FALSE);
    gtk_widget_set_hexpand(settings, FALSE);
    gtk_widget_set_size_request(settings, SETTINGS_WIDTH, -1);
    GtkWidget *content = sg_box_new(GTK_ORIENTATION_HORIZONTAL, GAP, files, settings, NULL);
    gtk_container_set_border_width(GTK_CONTAINER(content), SG_SPACING);
    gtk_widget_show_all(content);
    return content;
}

gboolean sg_batch_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config)
{
    gimp_ui_init("stillgrain");
    GtkDialog *dialog =
        GTK_DIALOG(sg_dialog_with_help_new(procedure, config, _("Stillgrain Batch")));

    gtk_container_add(GTK_CONTAINER(gtk_dialog_get_content_area(dialog)),
                      content_new(config, dialog));
    gtk_window_set_default_size(GTK_WINDOW(dialog), WIDTH, -1);

    gboolean is_confirmed = gimp_procedure_dialog_run(GIMP_PROCEDURE_DIALOG(dialog));
    gtk_widget_destroy(GTK_WIDGET(dialog));
    if (is_confirmed) {
        g_autofree char *folder = sg_output_column_get_folder(config);
        g_object_set(config, "output", folder, NULL);
    }
    return is_confirmed;
}
