#include "ui/help.h"

#include "base/i18n.h"
#include "gimp/environment.h"

static void show_manual(G_GNUC_UNUSED const char *help_id, gpointer dialog)
{
    g_autofree char *folder = sg_environment_get_plug_in_folder();
    g_autoptr(GFile) manual = g_file_new_build_filename(folder, "manual.html", NULL);
    g_autofree char *uri = g_file_get_uri(manual), *name = g_file_get_parse_name(manual);
    g_autoptr(GError) error = NULL;

    if (gtk_show_uri_on_window(dialog, uri, GDK_CURRENT_TIME, &error))
        return;
    g_autofree char *message =
        g_strdup_printf(_("The manual \"%s\" cannot be shown: %s. Open it in a web browser."), name,
                        error->message);
    gimp_message(message);
}

GtkWidget *sg_dialog_with_help_new(GimpProcedure *procedure, GimpProcedureConfig *config,
                                   const char *title)
{
    return g_object_new(GIMP_TYPE_PROCEDURE_DIALOG, "procedure", procedure, "config", config,
                        "title", title, "help-func", show_manual, NULL);
}
