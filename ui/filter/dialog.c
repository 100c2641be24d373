#include "ui/filter/dialog.h"

#include "base/error.h"
#include "base/i18n.h"
#include "ui/controls/parts.h"
#include "ui/filter/window.h"
#include "ui/help.h"

gboolean sg_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config,
                       const SgTarget *target, SgHandover *handover, GError **error)
{
    gimp_ui_init(GETTEXT_PACKAGE);

    SgEditor *editor = sg_editor_new(config, target, error);
    if (!editor)
        return FALSE;

    GtkWidget *dialog = sg_dialog_with_help_new(procedure, config, _("Stillgrain Denoise"));
    sg_window_arrange(dialog, sg_window_fill(dialog, editor, sg_output_row_new(editor)));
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
