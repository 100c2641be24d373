#include "plugin/batch.h"

#include "base/i18n.h"
#include "batch/channel/channel.h"
#include "batch/config.h"
#include "batch/run.h"
#include "batch/serve.h"
#include "gimp/apply.h"
#include "gimp/arguments.h"
#include "gimp/names.h"
#include "ui/batch/dialog.h"
#include "ui/batch/window.h"

/* Names and order are public. The settings come last, so that their table can grow. Choices are
 * plain strings, since Script-Fu would run the default in place of a misspelt GimpChoice. */
static void declare_arguments(GimpProcedure *procedure)
{
    g_autofree char *formats = sg_file_format_list(FALSE);
    g_autofree char *format_help = g_strdup_printf("%s [" SG_FILE_FORMAT_SOURCE ", %s]",
                                                   _("The file format to write"), formats);
    g_autofree char *existing_help =
        g_strdup_printf("%s [skip, replace]", _("What to do where an output exists"));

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
    gimp_procedure_add_string_argument(procedure, "format", _("Forma_t"), format_help,
                                       SG_FILE_FORMAT_SOURCE, G_PARAM_READWRITE);
    gimp_procedure_add_int_argument(procedure, "export-quality", _("_Export quality"),
                                    _("For lossy formats, from 1 to 100. 0 follows the source"), 0,
                                    100, 0, G_PARAM_READWRITE);
    gimp_procedure_add_string_argument(procedure, "existing", _("E_xisting files"), existing_help,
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

static void prepare_gimp(void)
{
    /* Or GIMP would show a dialog for each file that a loader refuses. */
    gimp_plug_in_set_pdb_error_handler(gimp_get_plug_in(), GIMP_PDB_ERROR_HANDLER_PLUGIN);
    sg_apply_start_gegl();
}

static gboolean run_config(GimpProcedureConfig *config, const SgWatcher *watcher, SgReport *report,
                           GError **error)
{
    g_auto(SgRequest) request;

    sg_request_init(&request);
    if (!sg_request_read_config(&request, config, error))
        return FALSE;
    prepare_gimp();
    return sg_batch_run(&request, watcher, report, error);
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
            sg_batch_window_show_report(window, &report);
            return succeed(procedure, &report, summary);
        }
        sg_batch_window_show_refusal(window, error->message);
    }
    return gimp_procedure_new_return_values(procedure, GIMP_PDB_CANCEL, NULL);
}

static GimpValueArray *run_for_script(GimpProcedure *procedure, GimpProcedureConfig *config)
{
    GError *error = NULL; /* the return values take it */
    g_auto(SgReport) report = {0};

    if (run_config(config, NULL, &report, &error)) {
        g_autofree char *summary = sg_report_to_text(&report);
        if (sg_report_is_success(&report)) {
            if (sg_report_has_news(&report))
                gimp_message(summary);
            return succeed(procedure, &report, summary);
        }
        error = g_error_new_literal(G_IO_ERROR, G_IO_ERROR_FAILED, summary);
    }
    return gimp_procedure_new_return_values(procedure, GIMP_PDB_EXECUTION_ERROR, error);
}

static GimpValueArray *run_for_command(GimpProcedure *procedure, const char *channel)
{
    GError *error = NULL;

    prepare_gimp();
    gboolean is_served = sg_batch_serve(channel, &error);
    return gimp_procedure_new_return_values(
        procedure, is_served ? GIMP_PDB_SUCCESS : GIMP_PDB_EXECUTION_ERROR, error);
}

static GimpValueArray *run(GimpProcedure *procedure, GimpProcedureConfig *config,
                           G_GNUC_UNUSED gpointer user_data)
{
    GimpRunMode run_mode = GIMP_RUN_NONINTERACTIVE;
    const char *channel = g_getenv(SG_CHANNEL_VARIABLE);

    if (channel)
        return run_for_command(procedure, channel);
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
        SG_BATCH_NAME);
    gimp_procedure_set_attribution(procedure, "The Stillgrain project", "GPL-3.0-or-later", "2026");
    declare_arguments(procedure);
    declare_return_values(procedure);
    return procedure;
}
