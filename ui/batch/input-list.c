#include "ui/batch/input-list.h"

#include "base/i18n.h"
#include "batch/disk/paths.h"

#define CONFIG_KEY "stillgrain-config"

GStrv sg_input_list_choose(GtkWidget *parent, const char *title, GtkFileChooserAction action,
                           gboolean takes_several)
{
    static char *last_folder;
    g_autoptr(GtkFileChooserNative) chooser = gtk_file_chooser_native_new(
        title, GTK_WINDOW(gtk_widget_get_toplevel(parent)), action, NULL, NULL);
    g_autoptr(GStrvBuilder) chosen = g_strv_builder_new();

    gtk_file_chooser_set_select_multiple(GTK_FILE_CHOOSER(chooser), takes_several);
    /* GTK would start in "Recent", where it does not take a typed folder. */
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(chooser),
                                        last_folder ? last_folder : g_get_home_dir());
    if (gtk_native_dialog_run(GTK_NATIVE_DIALOG(chooser)) == GTK_RESPONSE_ACCEPT) {
        g_free(last_folder);
        last_folder = gtk_file_chooser_get_current_folder(GTK_FILE_CHOOSER(chooser));
        GSList *uris = gtk_file_chooser_get_uris(GTK_FILE_CHOOSER(chooser));
        for (const GSList *uri = uris; uri; uri = uri->next)
            g_strv_builder_add(chosen, uri->data);
        g_slist_free_full(uris, g_free);
    }
    return g_strv_builder_end(chosen);
}

static GObject *config_of(GtkWidget *list)
{
    return g_object_get_data(G_OBJECT(list), CONFIG_KEY);
}

/* Never NULL. */
static GStrv get_inputs(GtkWidget *list)
{
    GStrv inputs = NULL;
    g_object_get(config_of(list), "inputs", &inputs, NULL);
    return inputs ? inputs : g_new0(char *, 1);
}

static void set_inputs(GtkWidget *list, GStrvBuilder *builder)
{
    g_auto(GStrv) inputs = g_strv_builder_end(builder);
    g_object_set(config_of(list), "inputs", inputs, NULL);
}

static void show_inputs(GtkWidget *list)
{
    GtkListStore *store = GTK_LIST_STORE(gtk_tree_view_get_model(GTK_TREE_VIEW(list)));
    g_auto(GStrv) inputs = get_inputs(list);

    gtk_list_store_clear(store);
    for (char **input = inputs; *input; input++) {
        g_autofree char *path = sg_path_make_absolute(*input);
        g_autofree char *name = g_filename_display_name(path);
        gtk_list_store_insert_with_values(store, NULL, -1, 0, name, -1);
    }
}

static void add(GtkWidget *list, GStrv uris)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) inputs = get_inputs(list);

    g_strv_builder_addv(builder, (const char **)inputs);
    for (char **uri = uris; uri && *uri; uri++) {
        if (!g_strv_contains((const char *const *)inputs, *uri))
            g_strv_builder_add(builder, *uri);
    }
    set_inputs(list, builder);
}

static void add_files(GtkWidget *list)
{
    g_auto(GStrv) uris =
        sg_input_list_choose(list, _("Files to Denoise"), GTK_FILE_CHOOSER_ACTION_OPEN, TRUE);
    add(list, uris);
}

static void add_folders(GtkWidget *list)
{
    g_auto(GStrv) uris = sg_input_list_choose(list, _("Folder to Denoise"),
                                              GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, TRUE);
    add(list, uris);
}

static void add_dropped(GtkWidget *list, G_GNUC_UNUSED GdkDragContext *context, G_GNUC_UNUSED int x,
                        G_GNUC_UNUSED int y, GtkSelectionData *data)
{
    g_auto(GStrv) uris = gtk_selection_data_get_uris(data);
    add(list, uris);
}

static void remove_selected(GtkWidget *list)
{
    GtkTreeSelection *selection = gtk_tree_view_get_selection(GTK_TREE_VIEW(list));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) inputs = get_inputs(list);

    for (int i = 0; inputs[i]; i++) {
        g_autoptr(GtkTreePath) row = gtk_tree_path_new_from_indices(i, -1);
        if (!gtk_tree_selection_path_is_selected(selection, row))
            g_strv_builder_add(builder, inputs[i]);
    }
    set_inputs(list, builder);
}

static void follow_selection(GtkTreeSelection *selection, GtkWidget *button)
{
    gtk_widget_set_sensitive(button, gtk_tree_selection_count_selected_rows(selection) > 0);
}

static GtkWidget *add_button(GtkWidget *row, const char *label, void (*action)(GtkWidget *),
                             GtkWidget *list)
{
    GtkWidget *button = gtk_button_new_with_mnemonic(label);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(action), list);
    gtk_container_add(GTK_CONTAINER(row), button);
    return button;
}

static GtkWidget *list_new(GimpProcedureConfig *config)
{
    g_autoptr(GtkListStore) store = gtk_list_store_new(1, G_TYPE_STRING);
    GtkWidget *list =
        g_object_new(GTK_TYPE_TREE_VIEW, "model", store, "enable-search", FALSE, NULL);

    gtk_tree_view_insert_column_with_attributes(
        GTK_TREE_VIEW(list), -1, _("Folders and files to denoise"),
        g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "ellipsize", PANGO_ELLIPSIZE_START, NULL), "text",
        0, NULL);
    g_object_set_data(G_OBJECT(list), CONFIG_KEY, config);
    g_signal_connect_object(config, "notify::inputs", G_CALLBACK(show_inputs), list,
                            G_CONNECT_SWAPPED);
    gtk_drag_dest_set(list, GTK_DEST_DEFAULT_ALL, NULL, 0, GDK_ACTION_COPY);
    gtk_drag_dest_add_uri_targets(list);
    g_signal_connect(list, "drag-data-received", G_CALLBACK(add_dropped), NULL);
    show_inputs(list);
    return list;
}

GtkWidget *sg_input_list_new(GimpProcedureConfig *config)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6);
    GtkWidget *buttons = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "shadow-type", GTK_SHADOW_IN,
                                       "min-content-height", 120, "expand", TRUE, NULL);
    GtkWidget *list = list_new(config);
    GtkTreeSelection *selection = gtk_tree_view_get_selection(GTK_TREE_VIEW(list));

    add_button(buttons, _("_Add Folder..."), add_folders, list);
    add_button(buttons, _("Pic_k Files..."), add_files, list);
    GtkWidget *remove = add_button(buttons, _("Remo_ve"), remove_selected, list);
    gtk_tree_selection_set_mode(selection, GTK_SELECTION_MULTIPLE);
    g_signal_connect_object(selection, "changed", G_CALLBACK(follow_selection), remove, 0);
    follow_selection(selection, remove);

    gtk_container_add(GTK_CONTAINER(scroller), list);
    gtk_container_add(GTK_CONTAINER(box), scroller);
    gtk_container_add(GTK_CONTAINER(box), buttons);
    gtk_widget_show_all(box);
    return box;
}
