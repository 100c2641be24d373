#include "ui/batch/dialog.h"

#include "base/i18n.h"
#include "engine/engine.h"
#include "gimp/arguments.h"
#include "ui/batch/input-list.h"
#include "ui/widgets.h"

/* Puts a row into one of libgimp's boxes, with its label in line with the others there. */
static GtkWidget *add_row(GtkWidget *box, int position, const char *label, GtkWidget *control)
{
    g_autoptr(GtkSizeGroup) labels = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    g_autoptr(GList) others = gtk_container_get_children(GTK_CONTAINER(box));
    GtkWidget *row = sg_labeled_row_new(label, control, labels);

    for (const GList *other = others; other; other = other->next) {
        if (GIMP_IS_LABELED(other->data))
            gtk_size_group_add_widget(labels, gimp_labeled_get_label(other->data));
    }
    gtk_box_set_spacing(GTK_BOX(box), SG_SPACING);
    gtk_container_add_with_properties(GTK_CONTAINER(box), row, "position", position, NULL);
    gtk_widget_show_all(row);
    return row;
}

static void choose_output(GtkWidget *entry)
{
    g_auto(GStrv) uris = sg_input_list_choose(entry, _("Folder to Write To"),
                                              GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, FALSE);
    if (uris[0]) {
        g_autoptr(GFile) folder = g_file_new_for_uri(uris[0]);
        g_autofree char *name = g_file_get_parse_name(folder);
        gtk_entry_set_text(GTK_ENTRY(entry), name);
    }
}

static void fill_files(GimpProcedureDialog *dialog, GimpProcedureConfig *config)
{
    GtkWidget *box = gimp_procedure_dialog_fill_box(dialog, "files", "recursive", "format",
                                                    "export-quality", "existing", NULL);
    GtkWidget *entry = gimp_prop_entry_new(G_OBJECT(config), "output", 0);
    GtkWidget *browse = sg_icon_button_new(GTK_TYPE_BUTTON, "folder-open", _("Folder to Write To"));

    gtk_container_add_with_properties(GTK_CONTAINER(box), sg_input_list_new(config), "position", 0,
                                      NULL);
    gtk_widget_set_tooltip_text(entry, _("The folder to write in. It is made if it is missing"));
    g_signal_connect_swapped(browse, "clicked", G_CALLBACK(choose_output), entry);
    gtk_container_add(GTK_CONTAINER(add_row(box, 2, _("_Write to"), entry)), browse);
    gtk_widget_show_all(browse);
}

static void load_preset(GtkComboBox *presets, GimpProcedureConfig *config)
{
    const char *name = gtk_combo_box_get_active_id(presets);
    g_autoptr(GError) error = NULL;
    g_auto(SgSettings) settings;

    sg_settings_init(&settings);
    if (name && sg_preset_load(&settings, name, &error)) {
        g_signal_handlers_block_matched(config, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, presets);
        sg_arguments_write(config, &settings, SG_IN_PRESET);
        g_signal_handlers_unblock_matched(config, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, presets);
    } else if (error) {
        gimp_message(error->message);
        gtk_combo_box_set_active(presets, -1);
    }
}

static void leave_preset(GtkComboBox *presets, const GParamSpec *changed)
{
    const SgSetting *setting = sg_setting_find(changed->name);

    if (setting && setting->scope & SG_IN_PRESET)
        gtk_combo_box_set_active(presets, -1);
}

static GtkWidget *presets_new(GimpProcedureConfig *config)
{
    GtkWidget *presets = sg_combo_new();
    g_auto(GStrv) own = sg_preset_list_own();

    for (const SgBuiltInPreset *preset = sg_built_in_presets; preset->name; preset++)
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(presets), preset->name, _(preset->label));
    for (char **name = own; *name; name++)
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(presets), *name, *name);
    g_signal_connect(presets, "changed", G_CALLBACK(load_preset), config);
    g_signal_connect_object(config, "notify", G_CALLBACK(leave_preset), presets, G_CONNECT_SWAPPED);
    return presets;
}

static void drop_preset_profile(GimpProcedureConfig *config)
{
    g_object_set(config, "profile-data", "", NULL);
}

static gboolean is_not_empty(G_GNUC_UNUSED GBinding *binding, const GValue *text, GValue *answer,
                             G_GNUC_UNUSED gpointer user_data)
{
    g_value_set_boolean(answer, g_value_get_string(text) && *g_value_get_string(text));
    return TRUE;
}

static void fill_settings(GimpProcedureDialog *dialog, GimpProcedureConfig *config)
{
    g_autoptr(GList) names = NULL;

    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, SG_IN_BATCH));) {
        if (setting->kind == SG_SETTING_NUMBER)
            gimp_procedure_dialog_get_spin_scale(dialog, setting->name, 1.0);
        else if (setting->kind == SG_SETTING_CHOICE)
            gimp_procedure_dialog_get_widget(dialog, setting->name, GTK_TYPE_COMBO_BOX);
        if (!setting->hidden)
            names = g_list_append(names, (gpointer)setting->name);
    }
    GtkWidget *box = gimp_procedure_dialog_fill_box_list(dialog, "settings", names);
    add_row(box, 0, _("_Preset"), presets_new(config));

    /* A profile that came with a preset has no other widget, and must not work unseen. */
    GtkWidget *drop = gtk_button_new_with_label(_("Drop the Preset's Noise Profile"));
    g_signal_connect_swapped(drop, "clicked", G_CALLBACK(drop_preset_profile), config);
    g_object_bind_property_full(config, "profile-data", drop, "visible", G_BINDING_SYNC_CREATE,
                                is_not_empty, NULL, NULL, NULL);
    gtk_container_add(GTK_CONTAINER(box), drop);
}

static void allow_start(GtkDialog *dialog, G_GNUC_UNUSED const GParamSpec *changed, GObject *config)
{
    g_auto(GStrv) inputs = NULL;
    g_autofree char *output = NULL;

    g_object_get(config, "inputs", &inputs, "output", &output, NULL);
    gtk_dialog_set_response_sensitive(dialog, GTK_RESPONSE_OK,
                                      inputs && *inputs && output && *output);
}

/* Reads "~" as a shell would, and says "folder" even if there is just one input. */
static void complete_output(GimpProcedureConfig *config)
{
    g_autofree char *typed = NULL;
    g_object_get(config, "output", &typed, NULL);
    g_autoptr(GFile) folder = g_file_parse_name(typed);
    g_autofree char *name = g_file_get_parse_name(folder);
    g_autofree char *output = g_build_filename(name, G_DIR_SEPARATOR_S, NULL);
    g_object_set(config, "output", output, NULL);
}

gboolean sg_batch_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config)
{
    gimp_ui_init("stillgrain");
    GimpProcedureDialog *dialog =
        GIMP_PROCEDURE_DIALOG(gimp_procedure_dialog_new(procedure, config, _("Stillgrain Batch")));

    fill_files(dialog, config);
    fill_settings(dialog, config);
    g_object_set(gimp_procedure_dialog_fill_box(dialog, "columns", "files", "settings", NULL),
                 "orientation", GTK_ORIENTATION_HORIZONTAL, "spacing", 18, NULL);
    gimp_procedure_dialog_fill(dialog, "columns", NULL);
    g_signal_connect_object(config, "notify", G_CALLBACK(allow_start), dialog, G_CONNECT_SWAPPED);
    gtk_window_set_default_size(GTK_WINDOW(dialog), 800, -1);
    allow_start(GTK_DIALOG(dialog), NULL, G_OBJECT(config));

    gboolean is_confirmed = gimp_procedure_dialog_run(dialog);
    gtk_widget_destroy(GTK_WIDGET(dialog));
    if (is_confirmed)
        complete_output(config);
    return is_confirmed;
}
