#include "command/options.h"

#include "base/i18n.h"
#include "batch/disk/paths.h"

#include <string.h>

#define MAX_JOBS 256

/* What is checked only once all is read. */
typedef struct {
    GStrv paths;
    char *preset, *format, *export_quality, *existing, *jobs, *reference;
    GPtrArray *setting_texts; /* by place in the table; NULL where none is given */
    GPtrArray *descriptions;  /* keeps the help's texts alive */
    GString *option_names;
} Given;

static void given_clear(Given *given)
{
    g_strfreev(given->paths);
    g_free(given->preset);
    g_free(given->format);
    g_free(given->export_quality);
    g_free(given->existing);
    g_free(given->jobs);
    g_free(given->reference);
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
        {"recursive", 'r', 0, G_OPTION_ARG_NONE, &options->request.is_recursive,
         _("Also denoise the pictures in folders inside folders"), NULL},
        {"stack", 0, 0, G_OPTION_ARG_NONE, &options->request.stacks,
         _("Take the inputs for frames of one scene, and merge them into the file OUT"), NULL},
        {"reference", 0, 0, G_OPTION_ARG_FILENAME, &given->reference,
         _("The frame that the others follow, from 1. 0 picks the sharpest"), "N"},
        {"reconstruct", 0, 0, G_OPTION_ARG_NONE, &options->request.reconstructs,
         _("Take the inputs for CT sinograms, and write their slices"), NULL},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &given->format,
         describe(given, _("The file format to write"), formats), _("NAME")},
        {"export-quality", 0, 0, G_OPTION_ARG_FILENAME, &given->export_quality,
         _("For lossy formats, from 1 to 100. 0 follows the source"), "N"},
        {"existing", 0, 0, G_OPTION_ARG_FILENAME, &given->existing,
         describe(given, _("What to do where an output exists"), "skip, replace"), _("NAME")},
        {"jobs", 0, 0, G_OPTION_ARG_FILENAME, &given->jobs,
         _("How many files to work on at once. The default, auto, follows the cores and the "
           "memory"),
         "N"},
        {"report", 0, 0, G_OPTION_ARG_FILENAME, &options->report_path,
         _("Write a report in JSON; - is the standard output"), _("FILE")},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &options->is_quiet,
         _("Print only errors and warnings"), NULL},
        {"list-devices", 0, 0, G_OPTION_ARG_NONE, &options->lists_devices,
         _("List what --device can name"), NULL},
        {"check-devices", 0, 0, G_OPTION_ARG_NONE, &options->checks_devices,
         _("Test and time each graphics card, or the one that --device names"), NULL},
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
    for (const SgSetting *setting = NULL;
         (setting = sg_setting_next(setting, SG_IN_BATCH | SG_IN_RECONSTRUCT));) {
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
    return TRUE;
}

/* Rather than let an option pass that would do nothing. */
static gboolean check_scopes(const SgRequest *request, const Given *given, GError **error)
{
    for (gsize i = 0; i < sg_setting_count; i++) {
        const SgSetting *setting = &sg_setting_table[i];

        if (!given->setting_texts->pdata[i] || g_str_equal(setting->name, "suffix") ||
            setting->scope & (request->reconstructs ? SG_IN_RECONSTRUCT : SG_IN_BATCH))
            continue;
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    request->reconstructs ? _("--%s does not go with --reconstruct.")
                                          : _("--%s needs --reconstruct."),
                    setting->name);
        return FALSE;
    }
    return TRUE;
}

static gboolean read_number(const char *option, const char *text, guint most, guint *number,
                            GError **error)
{
    g_autofree char *valid = g_strdup_printf("0..%u", most);
    guint64 value = 0;

    if (text && !g_ascii_string_to_unsigned(text, 10, 0, most, &value, NULL))
        return sg_refuse_value(option, text, valid, error);
    *number = (guint)value;
    return TRUE;
}

static gboolean read_numbers(SgOptions *options, const Given *given, GError **error)
{
    guint quality = 0, reference = 0;

    if (!read_number("export-quality", given->export_quality, 100, &quality, error) ||
        !read_number("reference", given->reference, SG_MAX_FRAMES, &reference, error))
        return FALSE;
    options->request.reference = (int)reference;
    options->request.export_quality = (int)quality;
    return g_strcmp0(given->jobs, "auto") == 0 ||
           read_number("jobs", given->jobs, MAX_JOBS, &options->job_count, error);
}

static gboolean read_existing(SgRequest *request, const char *text, GError **error)
{
    if (g_strcmp0(text, "skip") != 0 || !sg_request_names_one_output(request))
        return sg_request_set_existing(request, text, error);
    g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        _("Only the outputs in a folder can be skipped. Name the folder as OUT."));
    return FALSE;
}

/* Windows' shells leave * and ? to the program, and no name there can hold them. */
static void add_input(GStrvBuilder *inputs, const char *text)
{
#ifdef G_OS_WIN32
    g_autofree char *folder = g_path_get_dirname(text), *name = g_path_get_basename(text);
    g_autofree char *pattern = sg_path_fold(name);
    g_autoptr(GDir) names = strpbrk(name, "*?") ? g_dir_open(folder, 0, NULL) : NULL;
    gboolean has_match = FALSE;

    for (const char *entry; names && (entry = g_dir_read_name(names));) {
        g_autofree char *folded = sg_path_fold(entry),
                        *path = g_build_filename(folder, entry, NULL);
        if (g_pattern_match_simple(pattern, folded) && !sg_path_is_hidden(path)) {
            g_strv_builder_add(inputs, path);
            has_match = TRUE;
        }
    }
    if (has_match)
        return;
#endif
    g_strv_builder_add(inputs, text);
}

static gboolean read_paths(SgRequest *request, GStrv paths, GError **error)
{
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new();
    guint count = paths ? g_strv_length(paths) : 0;

    if (count < 2 || g_strv_contains((const char *const *)paths, "")) {
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                            _("Usage: stillgrain IN... OUT [--setting value ...]. See --help."));
        return FALSE;
    }
    for (guint i = 0; i < count - 1; i++)
        add_input(inputs, paths[i]);
    request->inputs = g_strv_builder_end(inputs);
    request->output = g_strdup(paths[count - 1]);
    return TRUE;
}

gboolean sg_options_parse(SgOptions *options, GStrv *words, GError **error)
{
    g_auto(Given) given = {
        .setting_texts = g_ptr_array_new_with_free_func(g_free),
        .descriptions = g_ptr_array_new_with_free_func(g_free),
        .option_names = g_string_new("--help"),
    };
    SgRequest *request = &options->request;

    *options = (SgOptions){0};
    sg_request_init(request);
    if (!read_words(options, &given, words, error))
        return FALSE;
    if (options->checks_devices)
        return read_settings(&request->settings, &given, error) &&
               sg_device_check_name(request->settings.device, error);
    return options->shows_version || options->lists_devices ||
           (read_settings(&request->settings, &given, error) &&
            check_scopes(request, &given, error) &&
            sg_request_set_format(request, given.format, error) &&
            read_numbers(options, &given, error) && read_paths(request, given.paths, error) &&
            read_existing(request, given.existing, error) && sg_request_check(request, error));
}

void sg_options_clear(SgOptions *options)
{
    sg_request_clear(&options->request);
    g_free(options->report_path);
}
