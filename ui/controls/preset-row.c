/* Choosing, saving and deleting presets. The list shows the one that the settings amount to. */
#include "base/i18n.h"
#include "gimp/own-noise.h"
#include "ui/controls/parts.h"
#include "ui/controls/preset-list.h"
#include "ui/widgets.h"

typedef struct {
    SgEditor *editor;
    GArray *presets; /* in the list's order; after them comes "Custom" */
    int chosen;      /* among equal presets, the one to show */
    GtkWidget *combo, *name, *with_noise, *save, *complaint, *delete_menu, *question;
} Row;

/* NULL for "Custom". */
static SgListedPreset *get_preset(const Row *row, int index)
{
    return (guint)index < row->presets->len ? &g_array_index(row->presets, SgListedPreset, index)
                                            : NULL;
}

static const SgListedPreset *get_active(const Row *row)
{
    return get_preset(row, gtk_combo_box_get_active(GTK_COMBO_BOX(row->combo)));
}

static void list_presets(Row *row)
{
    GtkComboBoxText *combo = GTK_COMBO_BOX_TEXT(row->combo);

    gtk_combo_box_text_remove_all(combo);
    row->presets = sg_preset_list_new(row->editor->config);
    g_object_set_data_full(G_OBJECT(combo), "presets", row->presets, (GDestroyNotify)g_array_unref);
    for (int i = 0; get_preset(row, i); i++)
        gtk_combo_box_text_append(combo, get_preset(row, i)->name, get_preset(row, i)->label);
    gtk_combo_box_text_append_text(combo, _("Custom"));
}

static gboolean is_in_effect(const Row *row, int index)
{
    return sg_listed_preset_is_in_effect(get_preset(row, index), &row->editor->settings);
}

static void update(gpointer data)
{
    Row *row = data;
    int index = row->chosen;

    /* From the end, since the user's own may say more than a built-in one. */
    for (int other = (int)row->presets->len - 1; !is_in_effect(row, index) && other >= -1; other--)
        index = other;
    const SgListedPreset *preset = get_preset(row, index);
    gtk_combo_box_set_active(GTK_COMBO_BOX(row->combo), preset ? index : (int)row->presets->len);
    gtk_widget_set_sensitive(row->delete_menu, preset && !preset->help);
    gtk_widget_set_tooltip_text(
        row->combo,
        preset && preset->help ? preset->help : _("Settings for a kind of picture, under a name"));
}

static void on_chosen(GtkComboBox *combo, Row *row)
{
    const int index = gtk_combo_box_get_active(combo);
    g_auto(SgSettings) merged = {0};
    g_autoptr(GError) error = NULL;

    if (!sg_editor_is_listening(row->editor) || index < 0)
        return;
    SgListedPreset *preset = get_preset(row, index);
    const gboolean noise_is_of_preset =
        sg_listed_preset_gives_noise(get_preset(row, row->chosen)) &&
        is_in_effect(row, row->chosen);

    if (preset && sg_listed_preset_reload(preset, &error)) {
        sg_listed_preset_merge(&merged, preset, &row->editor->settings, !noise_is_of_preset);
        if (sg_editor_set_settings(row->editor, &merged))
            row->chosen = index;
    }
    if (error)
        sg_editor_show_message(row->editor, error->message);
    sg_editor_announce(row->editor);
}

static char *get_typed_name(const Row *row)
{
    return g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(row->name))));
}

static void on_name_typed(Row *row)
{
    g_autofree char *name = get_typed_name(row);
    g_auto(GStrv) own = sg_preset_list_own();

    gtk_button_set_label(GTK_BUTTON(row->save), g_strv_contains((const char *const *)own, name)
                                                    ? _("Replace")
                                                    : _("Save"));
    gtk_widget_set_sensitive(row->save, *name != '\0');
    gtk_widget_hide(row->complaint);
}

static void close_popover_of(GtkWidget *widget)
{
    gtk_widget_hide(gtk_widget_get_ancestor(widget, GTK_TYPE_POPOVER));
}

static void collect_settings(const Row *row, SgSettings *settings)
{
    const SgProfile *profile = row->editor->state->profile;

    sg_settings_copy(settings, &row->editor->settings, SG_EVERYWHERE);
    if (!gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(row->with_noise))) {
        sg_settings_copy(settings, &(SgSettings){0}, SG_DECIDES_NOISE);
    } else if (profile && settings->sigma == 0) {
        g_free(settings->profile_data);
        settings->profile_data = sg_profile_to_text(profile);
    }
}

static void save(Row *row)
{
    g_autofree char *name = get_typed_name(row);
    g_autoptr(GError) error = NULL;
    g_auto(SgSettings) settings = {0};

    collect_settings(row, &settings);
    if (!sg_preset_save(&settings, name, &error)) {
        sg_label_update(row->complaint, error->message);
        gtk_widget_show(row->complaint);
        return;
    }
    close_popover_of(row->name);
    list_presets(row);
    gtk_combo_box_set_active_id(GTK_COMBO_BOX(row->combo), name);
}

static void offer_name(Row *row)
{
    const SgListedPreset *last = get_preset(row, row->chosen);
    const SgSettings *settings = &row->editor->settings;
    const gboolean is_noise_chosen =
        (settings->sigma > 0 || sg_settings_have_profile(settings)) &&
        sg_own_noise_get_origin(settings->profile_data) != SG_NOISE_OF_LAYER;

    g_object_set(row->with_noise, "active", is_noise_chosen, "sensitive",
                 row->editor->state->profile != NULL, NULL);
    gtk_entry_set_text(GTK_ENTRY(row->name), last && !last->help ? last->name : "");
    on_name_typed(row);
    gtk_widget_grab_focus(row->name);
}

static void ask_to_delete(Row *row)
{
    g_autofree char *question =
        g_strdup_printf(_("Delete the preset \"%s\"?"), get_active(row)->name);
    sg_label_update(row->question, question);
}

static void delete_active(Row *row)
{
    g_autoptr(GError) error = NULL;

    sg_preset_delete(get_active(row)->name, &error);
    close_popover_of(row->question);
    list_presets(row);
    row->chosen = -1;
    sg_editor_show_message(row->editor, error ? error->message : NULL);
}

static GtkWidget *menu_new(const char *icon, const char *tooltip, GtkWidget *content,
                           void (*on_open)(Row *), Row *row)
{
    GtkWidget *button = sg_icon_button_new(GTK_TYPE_MENU_BUTTON, icon, tooltip);
    GtkWidget *popover = gtk_popover_new(button);

    gtk_container_set_border_width(GTK_CONTAINER(content), SG_SPACING);
    gtk_container_add(GTK_CONTAINER(popover), content);
    gtk_widget_show_all(content);
    gtk_menu_button_set_popover(GTK_MENU_BUTTON(button), popover);
    g_signal_connect_data(popover, "show", G_CALLBACK(on_open), row, NULL,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    return button;
}

static GtkWidget *save_menu_new(Row *row)
{
    row->name = g_object_new(GTK_TYPE_ENTRY, "width-chars", 24, NULL);
    row->with_noise =
        gtk_check_button_new_with_label(_("With this noise, for a series from one camera and ISO"));
    row->save = gtk_button_new();
    row->complaint = sg_paragraph_new();
    g_signal_connect_swapped(row->name, "changed", G_CALLBACK(on_name_typed), row);
    g_signal_connect_swapped(row->name, "activate", G_CALLBACK(save), row);
    g_signal_connect_swapped(row->save, "clicked", G_CALLBACK(save), row);

    GtkWidget *line = sg_box_new(GTK_ORIENTATION_HORIZONTAL, SG_SPACING, gtk_label_new(_("Name")),
                                 row->name, row->save, NULL);
    return menu_new("list-add", _("Save these settings as a preset"),
                    sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, line, row->with_noise,
                               row->complaint, NULL),
                    offer_name, row);
}

static GtkWidget *delete_menu_new(Row *row)
{
    GtkWidget *button = gtk_button_new_with_label(_("Delete"));

    row->question = gtk_label_new(NULL);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(delete_active), row);
    return menu_new("list-remove", _("Delete this preset"),
                    sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, row->question, button, NULL),
                    ask_to_delete, row);
}

GtkWidget *sg_preset_row_new(SgEditor *editor, GtkSizeGroup *labels)
{
    GtkWidget *combo = sg_combo_new(), *box = sg_labeled_row_new(_("_Preset"), combo, labels);
    Row *row = sg_widget_new_state(box, sizeof *row);

    *row = (Row){editor, .chosen = -1, .combo = combo};
    row->delete_menu = delete_menu_new(row);
    gtk_container_add(GTK_CONTAINER(box),
                      sg_link(sg_box_new(GTK_ORIENTATION_HORIZONTAL, 0, save_menu_new(row),
                                         row->delete_menu, NULL)));
    list_presets(row);
    sg_editor_watch(editor, update, row);
    row->chosen = gtk_combo_box_get_active(GTK_COMBO_BOX(combo));
    g_signal_connect(combo, "changed", G_CALLBACK(on_chosen), row);
    return box;
}
