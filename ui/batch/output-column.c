#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "batch/formats/file-format.h"
#include "ui/batch/columns.h"
#include "ui/batch/input-list.h"
#include "ui/batch/rows.h"
#include "ui/widgets.h"

#define SUGGESTION_KEY "stillgrain-suggestion"
#define USUAL_EXPORT_QUALITY 95

/* Reads "~" as a shell would, and says "folder" even if there is just one input. */
char *sg_output_column_get_folder(GimpProcedureConfig *config)
{
    g_autofree char *typed = NULL;

    g_object_get(config, "output", &typed, NULL);
    if (!typed || !*typed)
        return g_strdup("");
    g_autoptr(GFile) folder = g_file_parse_name(typed);
    g_autofree char *name = g_file_get_parse_name(folder);
    return g_build_filename(name, G_DIR_SEPARATOR_S, NULL);
}

/* A new folder with the first input. A batch passes over its own output folder. */
static char *make_suggestion(GimpProcedureConfig *config)
{
    g_auto(GStrv) inputs = NULL;

    g_object_get(config, "inputs", &inputs, NULL);
    if (!inputs || !inputs[0])
        return g_strdup("");
    g_autofree char *path = sg_path_make_absolute(inputs[0]);
    g_autofree char *parent =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) : g_path_get_dirname(path);
    /* TRANSLATORS: the name of a folder */
    g_autoptr(GFile) folder = g_file_new_build_filename(parent, C_("folder", "Denoised"), NULL);
    g_autofree char *name = g_file_get_parse_name(folder);
    return g_build_filename(name, G_DIR_SEPARATOR_S, NULL);
}

/* The suggestion follows the inputs until the user names another folder. */
static void suggest(GimpProcedureConfig *config, G_GNUC_UNUSED const GParamSpec *changed,
                    GtkWidget *entry)
{
    g_autofree char *folder = sg_output_column_get_folder(config);
    char *suggestion = make_suggestion(config);

    if (!*folder || g_strcmp0(folder, g_object_get_data(G_OBJECT(entry), SUGGESTION_KEY)) == 0)
        g_object_set(config, "output", suggestion, NULL);
    g_object_set_data_full(G_OBJECT(entry), SUGGESTION_KEY, suggestion, g_free);
}

static void choose_folder(GtkWidget *entry)
{
    g_auto(GStrv) uris = sg_input_list_choose(entry, _("Folder to Write To"),
                                              GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, FALSE);
    if (uris[0]) {
        g_autoptr(GFile) folder = g_file_new_for_uri(uris[0]);
        g_autofree char *name = g_file_get_parse_name(folder);
        gtk_entry_set_text(GTK_ENTRY(entry), name);
    }
}

static void add_folder(SgColumn column, GimpProcedureConfig *config)
{
    GtkWidget *entry = gimp_prop_entry_new(column.config, "output", 0);
    GtkWidget *browse = sg_icon_button_new(GTK_TYPE_BUTTON, "folder-open", _("Folder to Write To"));
    GtkWidget *row = sg_labeled_row_new(_("_Write to"), entry, column.labels);

    gtk_widget_set_tooltip_text(entry, _("The folder to write in. It is made if it is missing"));
    gtk_widget_set_focus_on_click(entry, TRUE);
    gtk_container_add(GTK_CONTAINER(row), sg_on_click(browse, G_CALLBACK(choose_folder), entry));
    gtk_container_add(GTK_CONTAINER(column.box), row);
    g_signal_connect_object(config, "notify::inputs", G_CALLBACK(suggest), entry, 0);
    suggest(config, NULL, entry);
}

static void add_format(SgColumn column)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add_many(builder, SG_FILE_FORMAT_SOURCE, _("Same as each input"), NULL);
    for (gsize i = 0; i < sg_file_format_count; i++)
        g_strv_builder_add_many(builder, sg_file_formats[i].name, sg_file_formats[i].label, NULL);
    g_auto(GStrv) values = g_strv_builder_end(builder);
    sg_column_add_choice(column, "format", (const char *const *)values);
}

GtkWidget *sg_output_column_new(GimpProcedureConfig *config)
{
    SgColumn column = sg_column_new(config, _("Output"));
    GtkWidget *suffix = gimp_prop_entry_new(column.config, "suffix", 0);
    const char *depths[] = {
        "0",  _("Same as each input"),      "8", _("8 bits"), "16", _("16 bits"),
        "32", _("32 bits, floating point"), NULL};
    const char *existing[] = {"skip", _("Skip"), "replace", _("Replace"), NULL};

    add_folder(column, config);
    sg_column_add(column, "suffix", suffix);
    gtk_widget_set_focus_on_click(suffix, TRUE);
    gtk_entry_set_placeholder_text(GTK_ENTRY(suffix), _("None"));
    add_format(column);
    sg_column_add_choice(column, "depth", depths);
    sg_column_add_optional(column, "export-quality", _("Follow the source"), USUAL_EXPORT_QUALITY);
    sg_column_add_choice(column, "existing", existing);
    return column.box;
}
