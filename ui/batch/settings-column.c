#include "base/i18n.h"
#include "batch/work/devices.h"
#include "engine/engine.h"
#include "gimp/arguments.h"
#include "ui/batch/columns.h"
#include "ui/batch/input-list.h"
#include "ui/batch/rows.h"
#include "ui/widgets.h"

#define CONFIG_KEY "stillgrain-config"
#define OWN_SETTINGS "" /* the id of the list's last entry, which no preset has */
#define USUAL_SIGMA 10

static GimpProcedureConfig *config_of(gpointer widget)
{
    return g_object_get_data(widget, CONFIG_KEY);
}

/* Has `follow(widget)` called now, and whenever an argument changes. */
static void keep_current(SgColumn column, GtkWidget *widget, void (*follow)(GtkWidget *))
{
    g_object_set_data(G_OBJECT(widget), CONFIG_KEY, column.config);
    g_signal_connect_object(column.config, "notify", G_CALLBACK(follow), widget, G_CONNECT_SWAPPED);
    follow(widget);
}

static gboolean is_preset(const char *name, const SgSettings *current)
{
    g_auto(SgSettings) preset;

    sg_settings_init(&preset);
    return name && *name && sg_preset_load(&preset, name, NULL) &&
           sg_settings_are_equal(&preset, current, SG_IN_PRESET);
}

/* The one that is chosen while it fits, and otherwise the first that does. */
static void show_preset(GtkWidget *widget)
{
    GtkComboBox *presets = GTK_COMBO_BOX(widget);
    GtkTreeModel *model = gtk_combo_box_get_model(presets);
    g_auto(SgSettings) current;
    GtkTreeIter row;

    sg_settings_init(&current);
    sg_arguments_read(config_of(presets), &current, SG_IN_BATCH, NULL);
    if (is_preset(gtk_combo_box_get_active_id(presets), &current))
        return;
    for (int i = 0; gtk_tree_model_iter_nth_child(model, &row, NULL, i); i++) {
        g_autofree char *name = NULL;
        gtk_tree_model_get(model, &row, gtk_combo_box_get_id_column(presets), &name, -1);
        if (!*name || is_preset(name, &current)) {
            gtk_combo_box_set_active(presets, i);
            return;
        }
    }
}

static void load_preset(GtkComboBox *presets)
{
    const char *name = gtk_combo_box_get_active_id(presets);
    g_autoptr(GError) error = NULL;
    g_auto(SgSettings) settings;

    sg_settings_init(&settings);
    if (name && *name && sg_preset_load(&settings, name, &error)) {
        sg_arguments_write(config_of(presets), &settings, SG_IN_PRESET);
    } else if (error) {
        gimp_message(error->message);
        show_preset(GTK_WIDGET(presets));
    }
}

static void add_presets(SgColumn column)
{
    GtkWidget *presets = sg_combo_new();
    g_auto(GStrv) own = sg_preset_list_own();

    for (const SgBuiltInPreset *preset = sg_built_in_presets; preset->name; preset++)
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(presets), preset->name, _(preset->label));
    for (char **name = own; *name; name++)
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(presets), *name, *name);
    gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(presets), OWN_SETTINGS, _("Custom"));
    keep_current(column, presets, show_preset);
    g_signal_connect(presets, "changed", G_CALLBACK(load_preset), NULL);
    gtk_container_add(GTK_CONTAINER(column.box),
                      sg_labeled_row_new(_("_Preset"), presets, column.labels));
}

static void add_choice(SgColumn column, const char *name)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    for (const SgChoice *choice = sg_setting_find(name)->choices; choice->name; choice++)
        g_strv_builder_add_many(builder, choice->name, _(choice->label), NULL);
    g_auto(GStrv) values = g_strv_builder_end(builder);
    sg_column_add_choice(column, name, (const char *const *)values);
}

static void show_profile(GtkWidget *button)
{
    g_autoptr(GFile) file = NULL;
    g_autofree char *text = NULL;

    g_object_get(config_of(button), "profile", &file, "profile-data", &text, NULL);
    g_autofree char *name = file ? g_file_get_basename(file) : NULL;
    g_autofree char *shown = name ? g_filename_display_name(name) : NULL;
    sg_label_update(gtk_bin_get_child(GTK_BIN(button)), text && *text ? _("From the preset")
                                                        : shown       ? shown
                                                                      : _("None"));
}

static void set_profile(GtkWidget *button, GFile *file)
{
    g_object_set(config_of(button), "profile", file, "profile-data", "", NULL);
}

static void choose_profile(GtkWidget *button)
{
    g_auto(GStrv) uris = sg_input_list_choose(button, _("Noise Profile to Use"),
                                              GTK_FILE_CHOOSER_ACTION_OPEN, FALSE);
    g_autoptr(GFile) file = uris[0] ? g_file_new_for_uri(uris[0]) : NULL;

    if (file)
        set_profile(button, file);
}

static void drop_profile(GtkWidget *button)
{
    set_profile(button, NULL);
}

static void add_profile(SgColumn column)
{
    GtkWidget *button = gtk_button_new();
    GtkWidget *drop = sg_icon_button_new(GTK_TYPE_BUTTON, "edit-clear", _("Use no noise profile"));

    gtk_container_add(
        GTK_CONTAINER(button),
        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL));
    keep_current(column, sg_on_click(button, G_CALLBACK(choose_profile), button), show_profile);
    gtk_container_add(GTK_CONTAINER(sg_column_add(column, "profile", button)),
                      sg_on_click(drop, G_CALLBACK(drop_profile), button));
}

/* On a thread, since a driver can take a second to wake. */
static void find_devices(GTask *task, G_GNUC_UNUSED gpointer source, G_GNUC_UNUSED gpointer data,
                         G_GNUC_UNUSED GCancellable *cancellable)
{
    g_autoptr(GArray) devices = sg_device_list(NULL);
    g_auto(GStrv) all = sg_devices_expand(SG_ALL_DEVICES);
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();

    for (guint i = 0; i < devices->len; i++) {
        const SgDeviceEntry *entry = &g_array_index(devices, SgDeviceEntry, i);
        g_autofree char *label = g_strdup_printf("%s (%s)", entry->name, entry->id);
        if (entry->is_card)
            g_strv_builder_add_many(values, entry->id, label, NULL);
    }
    if (all[1])
        g_strv_builder_add_many(values, SG_ALL_DEVICES, _("All graphics cards"), NULL);
    g_task_return_pointer(task, g_strv_builder_end(values), (GDestroyNotify)g_strfreev);
}

/* A remembered card stands in the list by its number alone until now. */
static void list_devices(GObject *combo, GAsyncResult *result, G_GNUC_UNUSED gpointer user_data)
{
    g_auto(GStrv) values = g_task_propagate_pointer(G_TASK(result), NULL);
    const int fixed_count = 2;

    if (!gtk_widget_get_parent(GTK_WIDGET(combo))) /* the dialog has been closed */
        return;
    if (gtk_combo_box_get_active(GTK_COMBO_BOX(combo)) == fixed_count)
        gtk_combo_box_text_remove(GTK_COMBO_BOX_TEXT(combo), fixed_count);
    for (char **value = values; *value; value += 2)
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(combo), value[0], value[1]);
    g_object_notify(G_OBJECT(config_of(combo)), "device");
}

static void add_devices(SgColumn column)
{
    const char *fixed[] = {"auto", _("Automatic"), "cpu", _("CPU"), NULL};
    GtkWidget *combo = sg_column_add_choice(column, "device", fixed);
    g_autoptr(GTask) task = g_task_new(combo, NULL, list_devices, NULL);

    g_object_set_data(G_OBJECT(combo), CONFIG_KEY, column.config);
    g_task_run_in_thread(task, find_devices);
}

GtkWidget *sg_settings_column_new(GimpProcedureConfig *config)
{
    static const char *const sliders[] = {"luminance", "color",      "grain", "sharpen",
                                          "shadows",   "highlights", "coarse"};
    SgColumn column = sg_column_new(config, _("Settings"));

    add_presets(column);
    add_choice(column, "method");
    for (gsize i = 0; i < G_N_ELEMENTS(sliders); i++) {
        GtkWidget *slider = gimp_prop_spin_scale_new(column.config, sliders[i], 1, 10, 0);
        gimp_spin_scale_set_constrain_drag(GIMP_SPIN_SCALE(slider), TRUE);
        gtk_container_add(GTK_CONTAINER(column.box), slider);
    }
    add_choice(column, "quality");
    sg_column_add_optional(column, "sigma", _("Measure each picture"), USUAL_SIGMA);
    add_profile(column);
    add_devices(column);
    return column.box;
}
