#include "ui/dialog.h"

#include "engine/settings.h"

#include <libgimp/gimpui.h>

/* Every other setting that is not hidden goes under Advanced. */
static const char *const front_settings[] = {"method", "luminance", "color", "grain", NULL};

static void fill_box(GimpProcedureDialog *dialog, const char *box, gboolean is_front)
{
    g_autoptr(GList) names = NULL;

    for (gsize i = 0; i < sg_setting_count; i++) {
        const SgSetting *setting = &sg_setting_table[i];
        if (setting->hidden || g_strv_contains(front_settings, setting->name) != is_front)
            continue;
        if (setting->kind == SG_SETTING_NUMBER)
            gimp_procedure_dialog_get_spin_scale(dialog, setting->name, 1.0);
        names = g_list_append(names, (gpointer)setting->name);
    }
    gimp_procedure_dialog_fill_box_list(dialog, box, names);
}

gboolean sg_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config)
{
    gimp_ui_init("stillgrain");
    GimpProcedureDialog *dialog =
        GIMP_PROCEDURE_DIALOG(gimp_procedure_dialog_new(procedure, config, "Stillgrain Denoise"));

    fill_box(dialog, "front-box", TRUE);
    fill_box(dialog, "advanced-box", FALSE);
    gimp_procedure_dialog_get_label(dialog, "advanced-label", "_Advanced", FALSE, TRUE);
    gimp_procedure_dialog_fill_expander(dialog, "advanced", "advanced-label", FALSE,
                                        "advanced-box");
    gimp_procedure_dialog_fill(dialog, "front-box", "advanced", NULL);

    gboolean is_confirmed = gimp_procedure_dialog_run(dialog);
    gtk_widget_destroy(GTK_WIDGET(dialog));
    return is_confirmed;
}
