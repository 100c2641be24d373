/* Where the result goes, and where a choice cannot be had, why not and what would help. */
#include "base/i18n.h"
#include "gimp/editable-install.h"
#include "gimp/editable.h"
#include "gimp/new-layer.h"
#include "ui/controls/parts.h"
#include "ui/widgets.h"

typedef struct {
    SgEditor *editor;
    GtkWidget *same_layer, *new_layer, *editable;
    GtkWidget *reason, *install;
} Row;

static void check_editable(Row *row)
{
    g_autofree char *reason = NULL;
    SgEditableState state = sg_editable_check(row->editor->target.drawable, &reason);

    gtk_widget_set_sensitive(row->editable, state == SG_EDITABLE_READY);
    gtk_widget_set_visible(row->install, state == SG_EDITABLE_INSTALLABLE);
    gtk_widget_set_visible(row->reason, state != SG_EDITABLE_READY);
    sg_label_update(row->reason, reason ? reason : "");
}

static void install(Row *row)
{
    g_autoptr(GError) error = NULL;

    if (sg_editable_install(&error))
        check_editable(row);
    else
        sg_editor_show_message(row->editor, error->message);
}

static void choose(const Row *row, const GtkWidget *choice)
{
    g_object_set(row->editor->config, "new-layer", choice == row->new_layer, "keep-editable",
                 choice == row->editable, NULL);
}

static void on_toggled(GtkToggleButton *button, const Row *row)
{
    if (sg_editor_is_listening(row->editor) && gtk_toggle_button_get_active(button))
        choose(row, GTK_WIDGET(button));
}

static void update(gpointer data)
{
    const Row *row = data;
    const SgSettings *settings = &row->editor->settings;
    GtkWidget *choice = settings->keep_editable ? row->editable
                        : settings->new_layer   ? row->new_layer
                                                : row->same_layer;

    /* Remembered settings may ask for what cannot be had here. */
    if (!gtk_widget_get_sensitive(choice))
        choose(row, choice = row->same_layer);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(choice), TRUE);
}

static GtkWidget *choice_new(Row *row, const char *label, const char *tooltip)
{
    GtkWidget *button = sg_radio_button_new(row->same_layer, label, tooltip);

    gtk_widget_set_hexpand(button, TRUE);
    g_signal_connect(button, "toggled", G_CALLBACK(on_toggled), row);
    return button;
}

static GtkWidget *choices_new(Row *row)
{
    const SgSetting *new_layer = sg_setting_find("new-layer");
    const SgSetting *editable = sg_setting_find("keep-editable");
    const char *objection = sg_new_layer_get_objection(row->editor->target.drawable);

    row->same_layer = choice_new(row, _("This layer"), _("Change the layer's own pixels"));
    row->new_layer =
        choice_new(row, _(new_layer->label), objection ? objection : _(new_layer->help));
    row->editable = choice_new(row, _(editable->label), _(editable->help));
    gtk_widget_set_sensitive(row->new_layer, !objection);
    return sg_link(sg_box_new(GTK_ORIENTATION_HORIZONTAL, 0, row->same_layer, row->new_layer,
                              row->editable, NULL));
}

static GtkWidget *editing_note_new(const SgTarget *target)
{
    GtkWidget *note = sg_paragraph_new();

    sg_label_update(note, sg_editable_can_undo(target->drawable, target->filter)
                              ? _("OK changes the layer's editable filter.")
                              : _("OK changes the layer's editable filter, within its own "
                                  "selection if it has one. GIMP cannot undo this change."));
    return note;
}

GtkWidget *sg_output_row_new(SgEditor *editor)
{
    if (editor->target.filter)
        return editing_note_new(&editor->target);

    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    Row *row = sg_widget_new_state(box, sizeof *row);

    row->editor = editor;
    row->reason = sg_remark_new();
    /* TRANSLATORS: only there while "Keep _editable" is greyed out, so it takes that mnemonic */
    row->install = sg_button_new(GTK_TYPE_BUTTON, _("Install Filt_er"),
                                 _("Copy the filter to where GIMP looks for editable ones"));
    g_object_set(row->reason, "hexpand", TRUE, "no-show-all", TRUE, NULL);
    g_object_set(row->install, "valign", GTK_ALIGN_CENTER, "margin-top", SG_SPACING, "no-show-all",
                 TRUE, NULL);
    gtk_container_add(GTK_CONTAINER(box), choices_new(row));
    gtk_container_add(GTK_CONTAINER(box),
                      sg_box_new(GTK_ORIENTATION_HORIZONTAL, SG_SPACING, row->reason,
                                 sg_on_click(row->install, G_CALLBACK(install), row), NULL));
    check_editable(row);
    sg_editor_watch(editor, update, row);
    return box;
}
