#include "plugin/batch.h"

#include "base/i18n.h"
#include "batch/announcer.h"
#include "batch/run.h"
#include "gimp/apply.h"
#include "gimp/arguments.h"
#include "gimp/names.h"
#include "ui/batch/dialog.h"
#include "ui/batch/window.h"

enum {
    EXISTING_SKIP,
    EXISTING_REPLACE
};

static GimpChoice *format_choice_new(void)
{
    GimpChoice *choice = gimp_choice_new();

    gimp_choice_add(choice, SG_FILE_FORMAT_SOURCE, 0, _("Same as each input"), NULL);
    for (const SgFileFormat *format = sg_file_formats;
         format < sg_file_formats + sg_file_format_count; format++)
        gimp_choice_add(choice, format->name, (int)format->id, format->label, NULL);
    return choice;
}

/* Names and order are public. The settings come last, so that their table can grow. */
static void declare_arguments(GimpProcedure *procedure)
{
    gimp_procedure_add_enum_argument(procedure, "run-mode", _("Run mode"), _("The run mode"),
                                     GIMP_TYPE_RUN_MODE, GIMP_RUN_NONINTERACTIVE,
                                     G_PARAM_READWRITE);
    gimp_procedure_add_string_array_argument(procedure, "inputs", _("Inputs"),
                                             _("Files and folders, as paths or file: URIs"),
                                             G_PARAM_READWRITE);
    gimp_procedure_add_boolean_argument(procedure, "recursive", _("Include su_bfolders"),
                                        _("Also denoise the pictures in folders inside folders"),
                                        FALSE, G_PARAM_READWRITE);
    gimp_procedure_add_string_argument(
        procedure, "output", _("Output"),
        _("The folder to write in. For one input file, it can also be the file to write"), "",
        G_PARAM_READWRITE);
    gimp_procedure_add_choice_argument(procedure, "format", _("Forma_t"),
                                       _("The file format to write"), format_choice_new(),
                                       SG_FILE_FORMAT_SOURCE, G_PARAM_READWRITE);
    gimp_procedure_add_int_argument(procedure, "export-quality", _("_Export quality"),
                                    _("For lossy formats, from 1 to 100. 0 follows the source"), 0,
                                    100, 0, G_PARAM_READWRITE);
    gimp_procedure_add_choice_argument(
        procedure, "existing", _("E_xisting files"), _("What to do where an output exists"),
        gimp_choice_new_with_values("skip", EXISTING_SKIP, _("Skip"), NULL, "replace",
                                    EXISTING_REPLACE, _("Replace"), NULL, NULL),
        "skip", G_PARAM_READWRITE);
    sg_arguments_declare(procedure, SG_IN_BATCH);
}

/* Names and order are public: append only. */
static void declare_return_values(GimpProcedure *procedure)
{
    gimp_procedure_add_int_return_value(procedure, "denoised", _("Denoised"),
                                        _("The number of files written"), 0, G_MAXINT, 0,
                                        G_PARAM_READWRITE);
    gimp_procedure_add_int_return_value(procedure, "skipped", _("Skipped"),
                                        _("The number of files whose output exists"), 0, G_MAXINT,
                                        0, G_PARAM_READWRITE);
    gimp_procedure_add_int_return_value(procedure, "ignored", _("Ignored"),
                                        _("The number of files that are no pictures"), 0, G_MAXINT,
                                        0, G_PARAM_READWRITE);
    gimp_procedure_add_string_return_value(procedure, "summary", _("Summary"),
                                           _("What was done, as text for people"), "",
                                           G_PARAM_READWRITE);
}

static GimpValueArray *succeed(GimpProcedure *procedure, const SgReport *report,
                               const char *summary)
{
    GimpValueArray *values = gimp_procedure_new_return_values(procedure, GIMP_PDB_SUCCESS, NULL);

    GIMP_VALUES_SET_INT(values, 1, (int)sg_report_count(report, SG_OUTCOME_DENOISED));
    GIMP_VALUES_SET_INT(values, 2, (int)sg_report_count(report, SG_OUTCOME_SKIPPED));
    GIMP_VALUES_SET_INT(values, 3, (int)sg_report_count(report, SG_OUTCOME_IGNORED));
    GIMP_VALUES_SET_STRING(values, 4, summary);
    return values;
}

static gboolean run_config(GimpProcedureConfig *config, const SgWatcher *watcher, SgReport *report,
                           GError **error)
{
    g_auto(GStrv) inputs = NULL;
    g_autofree char *output = NULL, *format = NULL;
    g_auto(GStrv) given_up = sg_announcer_list_given_up();
    SgRequest request = {.given_up = (const char *const *)given_up};
    g_auto(SgSettings) settings;

    sg_settings_init(&settings);
    if (!sg_arguments_read(config, &settings, SG_IN_BATCH, error))
        return FALSE;
    g_object_get(config, "inputs", &inputs, "recursive", &request.is_recursive, "output", &output,
                 "format", &format, "export-quality", &request.export_quality, NULL);
    request.inputs = (const char *const *)inputs;
    request.output = output;
    request.format = sg_file_format_named(format);
    request.replaces = gimp_procedure_config_get_choice_id(config, "existing") == EXISTING_REPLACE;

    /* Or GIMP would show a dialog for each file that a loader refuses. */
    gimp_plug_in_set_pdb_error_handler(gimp_get_plug_in(), GIMP_PDB_ERROR_HANDLER_PLUGIN);
    sg_apply_start_gegl();
    return sg_batch_run(&request, &settings, watcher, report, error);
}

/* Files that failed are in the window's summary. The call still succeeds, so that GIMP remembers
 * the settings for the next try. */
static GimpValueArray *run_with_dialog(GimpProcedure *procedure, GimpProcedureConfig *config)
{
    while (sg_batch_dialog_run(procedure, config)) {
        g_autoptr(GError) error = NULL;
        g_auto(SgReport) report = {0};
        g_autoptr(SgBatchWindow) window = sg_batch_window_new();

        if (run_config(config, sg_batch_window_get_watcher(window), &report, &error)) {
            g_autofree char *summary = sg_report_to_text(&report);
            sg_batch_window_conclude(
                window, sg_report_is_success(&report) ? _("Batch Done") : _("Batch Incomplete"),
                summary);
            return succeed(procedure, &report, summary);
        }
        sg_batch_window_conclude(window, _("Batch Not Started"), error->message);
    }
    return gimp_procedure_new_return_values(procedure, GIMP_PDB_CANCEL, NULL);
}

static GimpValueArray *run_for_script(GimpProcedure *procedure, GimpProcedureConfig *config)
{
    GError *error = NULL; /* the return values take it */
    g_auto(SgReport) report = {0};
    const SgWatcher *announcer = sg_announcer_get();

    gboolean has_run = run_config(config, announcer, &report, &error);
    if (announcer)
        sg_announcer_end(&report, error);
    if (has_run) {
        g_autofree char *summary = sg_report_to_text(&report);
        if (sg_report_is_success(&report)) {
            if (!announcer && sg_report_has_news(&report))
                gimp_message(summary);
            return succeed(procedure, &report, summary);
        }
        error = g_error_new_literal(G_IO_ERROR, G_IO_ERROR_FAILED, summary);
    }
    return gimp_procedure_new_return_values(procedure, GIMP_PDB_EXECUTION_ERROR, error);
}

static GimpValueArray *run(GimpProcedure *procedure, GimpProcedureConfig *config,
                           G_GNUC_UNUSED gpointer user_data)
{
    GimpRunMode run_mode = GIMP_RUN_NONINTERACTIVE;

    /* Filters > Repeat asks again too: it could overwrite a folder of photos. */
    g_object_get(config, "run-mode", &run_mode, NULL);
    return run_mode == GIMP_RUN_NONINTERACTIVE ? run_for_script(procedure, config)
                                               : run_with_dialog(procedure, config);
}

GimpProcedure *sg_batch_procedure_new(GimpPlugIn *plug_in)
{
    GimpProcedure *procedure =
        gimp_procedure_new(plug_in, SG_BATCH_NAME, GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);

    gimp_procedure_set_sensitivity_mask(procedure, GIMP_PROCEDURE_SENSITIVE_ALWAYS);
    gimp_procedure_set_menu_label(procedure, _("Stillgrain _Batch..."));
    gimp_procedure_add_menu_path(procedure, "<Image>/Filters/Enhance");
    gimp_procedure_set_documentation(
        procedure, _("Denoise files and folders of photos"),
        _("Denoises each picture and writes it with its precision, color profile and metadata. "
          "A bad file does not stop the others, but makes the call fail at the end."),
        NULL);
    gimp_procedure_set_attribution(procedure, "The Stillgrain project", "GPL-3.0-or-later", "2026");
    declare_arguments(procedure);
    declare_return_values(procedure);
    return procedure;
}
