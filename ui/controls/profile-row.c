/* Noise profiles as files of their own, as the command and scripts take them. */
#include "base/i18n.h"
#include "ui/controls/parts.h"
#include "ui/widgets.h"

#define SUFFIX ".profile"
#define TEXT_TO_SAVE "stillgrain-text"

typedef struct {
    SgEditor *editor;
    GtkWidget *box, *save;
} Row;

static void update(gpointer data)
{
    const Row *row = data;
    gtk_widget_set_sensitive(row->save, row->editor->state->profile != NULL);
}

static void add_filter(GtkFileChooser *chooser, const char *name, const char *pattern)
{
    GtkFileFilter *filter = gtk_file_filter_new();

    gtk_file_filter_set_name(filter, name);
    gtk_file_filter_add_pattern(filter, pattern);
    gtk_file_chooser_add_filter(chooser, filter);
}

/* Starts beside the last profile, or else beside the image and named after it. */
static void suggest_file(GtkFileChooser *chooser, const SgEditor *editor)
{
    const char *last = editor->settings.profile;
    g_autoptr(GFile) file =
        last && *last
            ? g_file_new_for_path(last)
            : gimp_image_get_file(gimp_item_get_image(GIMP_ITEM(editor->target.drawable)));
    const char *path = file ? g_file_peek_path(file) : NULL;
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    g_autofree char *stem = path ? g_filename_display_basename(path) : g_strdup("noise");
    char *dot = strrchr(stem, '.');

    if (dot)
        *dot = '\0';
    g_autofree char *name = g_strconcat(stem, SUFFIX, NULL);
    if (folder)
        gtk_file_chooser_set_current_folder(chooser, folder);
    if (gtk_file_chooser_get_action(chooser) == GTK_FILE_CHOOSER_ACTION_SAVE)
        gtk_file_chooser_set_current_name(chooser, name);
}

static void on_file_chosen(GtkFileChooser *chooser, int response, SgEditor *editor)
{
    g_autofree char *path =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename(chooser) : NULL;
    const char *text = g_object_get_data(G_OBJECT(chooser), TEXT_TO_SAVE);
    g_autoptr(GError) error = NULL;

    if (path && !text)
        sg_editor_set_profile(editor, path, NULL);
    else if (path && !g_file_set_contents(path, text, -1, &error))
        sg_editor_show_message(editor, error->message);
}

/* Takes the text of a profile to save. With NULL, it loads one. */
static void choose_file(const Row *row, const char *title, char *text)
{
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        title, GTK_WINDOW(gtk_widget_get_toplevel(row->box)),
        text ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
    GtkFileChooser *chooser = GTK_FILE_CHOOSER(dialog);

    g_object_set_data_full(G_OBJECT(row->box), "chooser", dialog, g_object_unref);
    g_object_set_data_full(G_OBJECT(dialog), TEXT_TO_SAVE, text, g_free);
    g_object_set(dialog, "modal", TRUE, "do-overwrite-confirmation", TRUE, NULL);
    add_filter(chooser, _("Noise profiles"), "*" SUFFIX);
    add_filter(chooser, _("All files"), "*");
    suggest_file(chooser, row->editor);
    g_signal_connect(dialog, "response", G_CALLBACK(on_file_chosen), row->editor);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

static void load(Row *row)
{
    choose_file(row, _("Load Noise Profile"), NULL);
}

static void save(Row *row)
{
    choose_file(row, _("Export Noise Profile"), sg_profile_to_text(row->editor->state->profile));
}

GtkWidget *sg_profile_row_new(SgEditor *editor, GtkSizeGroup *labels)
{
    GtkWidget *open =
        sg_button_new(GTK_TYPE_BUTTON, _("Load..."), _("Take the noise from a profile's file"));
    GtkWidget *buttons = sg_link(sg_box_new(GTK_ORIENTATION_HORIZONTAL, 0, open, NULL));
    GtkWidget *box = sg_labeled_row_new(_("Profile"), buttons, labels);
    Row *row = sg_widget_new_state(box, sizeof *row);

    *row = (Row){editor, box,
                 sg_button_new(GTK_TYPE_BUTTON, _("Export..."),
                               _("Write this noise to a file, for scripts and the command"))};
    sg_on_click(open, G_CALLBACK(load), row);
    gtk_container_add(GTK_CONTAINER(buttons), sg_on_click(row->save, G_CALLBACK(save), row));
    gtk_box_set_homogeneous(GTK_BOX(buttons), TRUE);
    sg_editor_watch(editor, update, row);
    return box;
}
