/* The noise that is being removed, where that knowledge comes from, and the ways to change it. */
#include "base/i18n.h"
#include "ui/parts.h"
#include "ui/widgets.h"

#define SUFFIX ".profile"
#define TEXT_TO_SAVE "stillgrain-text"

typedef struct {
    SgEditor *editor;
    GtkWidget *box, *source, *automatic, *mark, *save;
} Panel;

static char *describe_source(const SgSettings *settings)
{
    if (settings->profile_data && *settings->profile_data)
        return g_strdup(_("From a marked area or a preset"));
    if (sg_settings_have_profile(settings))
        return g_filename_display_basename(settings->profile);
    return g_strdup(settings->sigma > 0 ? _("Set under Advanced") : _("Measured automatically"));
}

static void update(gpointer data)
{
    const Panel *panel = data;
    const SgEditor *editor = panel->editor;
    g_autofree char *source = describe_source(&editor->settings);

    sg_label_update(panel->source, source);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(panel->automatic),
                                 !editor->view.is_marking && editor->settings.sigma == 0 &&
                                     !sg_settings_have_profile(&editor->settings));
    gtk_widget_set_sensitive(panel->save, editor->state->profile != NULL);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(panel->mark), editor->view.is_marking);
}

static void measure_layer(Panel *panel)
{
    if (!sg_editor_is_listening(panel->editor))
        return;
    panel->editor->view.is_marking = FALSE;
    sg_editor_set_profile(panel->editor, NULL, NULL);
}

static void toggle_marking(Panel *panel)
{
    panel->editor->view.is_marking = gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(panel->mark));
    sg_editor_announce(panel->editor);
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
        last && *last ? g_file_new_for_path(last)
                      : gimp_image_get_file(gimp_item_get_image(GIMP_ITEM(editor->drawable)));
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
static void choose_file(const Panel *panel, const char *title, char *text)
{
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        title, GTK_WINDOW(gtk_widget_get_toplevel(panel->box)),
        text ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
    GtkFileChooser *chooser = GTK_FILE_CHOOSER(dialog);

    g_object_set_data_full(G_OBJECT(panel->box), "chooser", dialog, g_object_unref);
    g_object_set_data_full(G_OBJECT(dialog), TEXT_TO_SAVE, text, g_free);
    g_object_set(dialog, "modal", TRUE, "do-overwrite-confirmation", TRUE, NULL);
    add_filter(chooser, _("Noise profiles"), "*" SUFFIX);
    add_filter(chooser, _("All files"), "*");
    suggest_file(chooser, panel->editor);
    g_signal_connect(dialog, "response", G_CALLBACK(on_file_chosen), panel->editor);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

static void load(Panel *panel)
{
    choose_file(panel, _("Load Noise Profile"), NULL);
}

static void save(Panel *panel)
{
    choose_file(panel, _("Save Noise Profile"), sg_profile_to_text(panel->editor->state->profile));
}

static GtkWidget *buttons_new(Panel *panel)
{
    GtkWidget *open = sg_icon_button_new(GTK_TYPE_BUTTON, "document-open",
                                         _("Load a noise profile, to treat a whole series alike"));

    panel->automatic = sg_button_new(GTK_TYPE_TOGGLE_BUTTON, _("_Whole Layer"),
                                     _("Measure the noise automatically, all over the layer"));
    panel->mark = sg_button_new(GTK_TYPE_TOGGLE_BUTTON, _("Mar_k Area"),
                                _("Measure the noise in an area that you mark on the preview. This "
                                  "helps where fine texture is taken for noise"));
    panel->save = sg_icon_button_new(
        GTK_TYPE_BUTTON, "document-save-as",
        _("Save this noise profile, for other photos from the same camera and ISO"));
    gtk_widget_set_hexpand(panel->automatic, TRUE);
    gtk_widget_set_hexpand(panel->mark, TRUE);
    return sg_box_new(
        GTK_ORIENTATION_HORIZONTAL, SG_SPACING,
        sg_link(sg_box_new(GTK_ORIENTATION_HORIZONTAL, 0,
                           sg_on_click(panel->automatic, G_CALLBACK(measure_layer), panel),
                           sg_on_click(panel->mark, G_CALLBACK(toggle_marking), panel), NULL)),
        sg_link(sg_box_new(GTK_ORIENTATION_HORIZONTAL, 0,
                           sg_on_click(open, G_CALLBACK(load), panel),
                           sg_on_click(panel->save, G_CALLBACK(save), panel), NULL)),
        NULL);
}

GtkWidget *sg_noise_panel_new(SgEditor *editor)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING);
    GtkWidget *title = gtk_label_new(_("Noise"));
    Panel *panel = sg_widget_new_state(box, sizeof *panel);

    panel->editor = editor;
    panel->box = box;
    panel->source = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                 "max-width-chars", 1, "hexpand", TRUE, "xalign", 1.0, NULL);
    gimp_label_set_attributes(GTK_LABEL(title), PANGO_ATTR_WEIGHT, PANGO_WEIGHT_BOLD, -1);
    gtk_container_add(GTK_CONTAINER(box), sg_box_new(GTK_ORIENTATION_HORIZONTAL, SG_SPACING, title,
                                                     panel->source, NULL));
    gtk_container_add(GTK_CONTAINER(box), sg_noise_plot_new(editor));
    gtk_container_add(GTK_CONTAINER(box), buttons_new(panel));
    sg_editor_watch(editor, update, panel);
    return box;
}
