#include "command/options.h"

#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "batch/formats/file-format.h"
#include "engine/engine.h"

/* What is checked only once all is read. */
typedef struct {
    GStrv paths;
    char *preset, *export_quality;
    GPtrArray *setting_texts; /* by place in the table; NULL where none is given */
    GPtrArray *descriptions;  /* keeps the help's texts alive */
    GString *option_names;
} Given;

static void given_clear(Given *given)
{
    g_strfreev(given->paths);
    g_free(given->preset);
    g_free(given->export_quality);
    g_ptr_array_unref(given->setting_texts);
    g_ptr_array_unref(given->descriptions);
    g_string_free(given->option_names, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Given, given_clear)

static void add_entries(GOptionGroup *group, Given *given, const GOptionEntry *entries)
{
    g_option_group_add_entries(group, entries);
    for (; entries->long_name && *entries->long_name; entries++)
        g_string_append_printf(given->option_names, ", --%s", entries->long_name);
}

static const char *describe(Given *given, const char *help, const char *values)
{
    char *description = g_strdup_printf("%s [%s]", help, values);
    g_ptr_array_add(given->descriptions, description);
    return description;
}

/* All values are read as file names, which GLib passes on as they are in every locale. */
static void add_own_options(GOptionGroup *group, SgOptions *options, Given *given)
{
    g_autofree char *formats = sg_file_format_list(FALSE);
    g_autoptr(GString) presets = g_string_new(NULL);
    for (const SgBuiltInPreset *preset = sg_built_in_presets; preset->name; preset++)
        g_string_append_printf(presets, "%s%s", presets->len ? ", " : "", preset->name);

    const GOptionEntry entries[] = {
        {"recursive", 'r', 0, G_OPTION_ARG_NONE, &options->is_recursive,
         _("Also denoise the pictures in folders inside folders"), NULL},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &options->format,
         describe(given, _("The file format to write"), formats), _("NAME")},
        {"export-quality", 0, 0, G_OPTION_ARG_FILENAME, &given->export_quality,
         _("For lossy formats, from 1 to 100. 0 follows the source"), "N"},
        {"existing", 0, 0, G_OPTION_ARG_FILENAME, &options->existing,
         describe(given, _("What to do where an output exists"), "skip, replace"), _("NAME")},
        {"report", 0, 0, G_OPTION_ARG_FILENAME, &options->report_path,
         _("Write a report in JSON; - is the standard output"), _("FILE")},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &options->is_quiet,
         _("Print only errors and warnings"), NULL},
        {"list-devices", 0, 0, G_OPTION_ARG_NONE, &options->lists_devices,
         _("List what --device can name"), NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->shows_version, _("Print the version"), NULL},
        {"preset", 0, 0, G_OPTION_ARG_FILENAME, &given->preset,
         describe(given, _("Start from a preset: your own, a .preset file, or one of these"),
                  presets->str),
         _("NAME")},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->paths, NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    add_entries(group, given, entries);
}

static const char *describe_setting(Given *given, const SgSetting *setting)
{
    g_autoptr(GString) values = g_string_new(NULL);

    if (!setting->default_text)
        return _(setting->help);
    for (const SgChoice *choice = setting->choices; choice && choice->name; choice++)
        g_string_append_printf(values, "%s%s", choice->name, choice[1].name ? ", " : "; ");
    if (setting->kind == SG_SETTING_NUMBER)
        g_string_append_printf(values, "%g..%g; ", setting->minimum, setting->maximum);
    g_string_append_printf(values, _("default: %s"), setting->default_text);
    return describe(given, _(setting->help), values->str);
}

static void add_settings(GOptionGroup *group, Given *given)
{
    const char *placeholders[] = {[SG_SETTING_CHOICE] = _("NAME"),
                                  [SG_SETTING_NUMBER] = "N",
                                  [SG_SETTING_TEXT] = _("TEXT"),
                                  [SG_SETTING_FILE] = _("FILE")};

    g_ptr_array_set_size(given->setting_texts, (int)sg_setting_count);
    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, SG_IN_BATCH));) {
        gsize i = setting - sg_setting_table;
        const GOptionEntry entries[] = {
            {setting->name, 0, 0, G_OPTION_ARG_FILENAME, &given->setting_texts->pdata[i],
             describe_setting(given, setting), placeholders[setting->kind]},
            G_OPTION_ENTRY_NULL,
        };
        add_entries(group, given, entries);
    }
}

static gboolean read_words(SgOptions *options, Given *given, GStrv *words, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(_("IN... OUT"));
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, NULL, NULL);
    g_autoptr(GError) failure = NULL;

    g_option_context_set_summary(
        context, _("Denoises pictures in GIMP, without its window. Each IN is a file or a folder.\n"
                   "OUT is a folder, or for one file the file to write."));
    g_option_context_set_main_group(context, group);
    add_own_options(group, options, given);
    add_settings(group, given);
    if (g_option_context_parse_strv(context, words, &failure))
        return TRUE;
    if (failure->code == G_OPTION_ERROR_UNKNOWN_OPTION)
        g_set_error(error, G_OPTION_ERROR, failure->code, _("%s. Choose from: %s."),
                    failure->message, given->option_names->str);
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean read_settings(SgSettings *settings, const Given *given, GError **error)
{
    SgProfile profile;

    if (given->preset && !sg_preset_load(settings, given->preset, error))
        return FALSE;
    for (gsize i = 0; i < sg_setting_count; i++) {
        const char *name = sg_setting_table[i].name, *text = given->setting_texts->pdata[i];
        /* A preset's profile would win over this one. */
        if (text && g_str_equal(name, "profile"))
            g_clear_pointer(&settings->profile_data, g_free);
        if (text && !sg_settings_set(settings, name, text, error))
            return FALSE;
    }
    /* Of a profile that is missing, GIMP would only say that a value is out of range. */
    return sg_settings_check(settings, error) && sg_device_check_name(settings->device, error) &&
           (!sg_settings_have_profile(settings) ||
            sg_profile_from_settings(&profile, settings, error));
}

static gboolean refuse_value(const char *option, const char *value, const char *valid,
                             GError **error)
{
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                _("%s cannot be \"%s\". Choose from: %s."), option, value, valid);
    return FALSE;
}

static gboolean read_format(SgOptions *options, GError **error)
{
    if (!options->format || g_str_equal(options->format, SG_FILE_FORMAT_SOURCE) ||
        sg_file_format_named(options->format))
        return TRUE;

    g_autofree char *extension = g_strconcat(".", options->format, NULL);
    const SgFileFormat *format = sg_file_format_of_extension(extension);
    if (format) {
        g_free(options->format);
        options->format = g_strdup(format->name);
        return TRUE;
    }
    g_autofree char *names = sg_file_format_list(FALSE);
    g_autofree char *valid = g_strconcat(SG_FILE_FORMAT_SOURCE ", ", names, NULL);
    return refuse_value("--format", options->format, valid, error);
}

static gboolean read_export_quality(SgOptions *options, const char *text, GError **error)
{
    guint64 quality = 0;

    if (text && !g_ascii_string_to_unsigned(text, 10, 0, 100, &quality, NULL))
        return refuse_value("--export-quality", text, "0..100", error);
    options->export_quality = (int)quality;
    return TRUE;
}

static gboolean check_existing(const SgOptions *options, GError **error)
{
    if (!options->existing || g_str_equal(options->existing, "replace"))
        return TRUE;
    if (!g_str_equal(options->existing, "skip"))
        return refuse_value("--existing", options->existing, "skip, replace", error);
    if (!sg_paths_name_one_output((const char *const *)options->inputs, options->output))
        return TRUE;
    g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        _("Only the outputs in a folder can be skipped. Name the folder as OUT."));
    return FALSE;
}

static gboolean read_paths(SgOptions *options, Given *given, GError **error)
{
    guint count = given->paths ? g_strv_length(given->paths) : 0;

    if (count < 2 || g_strv_contains((const char *const *)given->paths, "")) {
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                            _("Usage: stillgrain IN... OUT [--setting value ...]. See --help."));
        return FALSE;
    }
    options->output = g_steal_pointer(&given->paths[count - 1]);
    options->inputs = g_steal_pointer(&given->paths);
    return TRUE;
}

gboolean sg_options_parse(SgOptions *options, GStrv *words, GError **error)
{
    g_auto(Given) given = {
        .setting_texts = g_ptr_array_new_with_free_func(g_free),
        .descriptions = g_ptr_array_new_with_free_func(g_free),
        .option_names = g_string_new("--help"),
    };

    *options = (SgOptions){0};
    sg_settings_init(&options->settings);
    if (!read_words(options, &given, words, error))
        return FALSE;
    return options->shows_version || options->lists_devices ||
           (read_settings(&options->settings, &given, error) && read_format(options, error) &&
            read_export_quality(options, given.export_quality, error) &&
            read_paths(options, &given, error) && check_existing(options, error));
}

void sg_options_clear(SgOptions *options)
{
    g_strfreev(options->inputs);
    g_free(options->output);
    g_free(options->format);
    g_free(options->existing);
    g_free(options->report_path);
    sg_settings_clear(&options->settings);
}
