/* stillgrain IN... OUT [--setting value ...]: plans a batch, and has headless GIMPs do it. */
#include "base/catalogs.h"
#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "command/crew.h"
#include "command/options.h"
#include "command/report-file.h"
#include "command/signals.h"
#include "command/terminal.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2
#define EXIT_BY_SIGNAL 128 /* plus its number, as shells have it */

/* The command lies in the plug-in's folder, in bin/, and may be linked to from the PATH. */
static void find_translations(G_GNUC_UNUSED const char *name)
{
#ifdef G_OS_WIN32
    g_autofree char *folder = g_win32_get_package_installation_directory_of_module(NULL);
    g_autofree char *catalogs = g_build_filename(folder, "locale", NULL);
#else
    g_autofree char *program = g_find_program_in_path(name);
    if (!program)
        return;
    g_autofree char *target = g_file_read_link(program, NULL);
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *real = g_canonicalize_filename(target ? target : program, folder);
    g_autofree char *catalogs = g_canonicalize_filename("../../locale", real);
#endif
    sg_catalogs_bind(catalogs);
}

static void list_devices(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) devices = sg_device_list(&error);

    if (error)
        sg_complain(error->message);
    for (guint i = 0; i < devices->len; i++) {
        const SgDeviceEntry *entry = &g_array_index(devices, SgDeviceEntry, i);
        printf("%s\t%s\n", entry->id, entry->name);
    }
}

/* At once, so that a report shows how far it got if a driver ends the process. */
static void print_line(const char *line)
{
    g_print("%s\n", line);
}

static gboolean run_batch(const SgOptions *options, SgReport *report, GError **error)
{
    const SgRequest *request = &options->request;
    SgTerminal terminal;

    sg_terminal_init(&terminal,
                     options->is_quiet || sg_report_file_is_standard_output(options->report_path),
                     sg_request_names_one_output(request));
    g_autoptr(SgQueue) queue = sg_queue_new(request, &terminal.watcher, report, error);
    if (!queue || (!sg_queue_is_done(queue) &&
                   !sg_crew_work(queue, request, options->job_count, report, error)))
        return FALSE;
    sg_queue_close(queue);
    sg_terminal_sum_up(&terminal, report);
    return sg_report_is_success(report);
}

static int denoise(const SgOptions *options, GError **error)
{
    const char *report_path = options->report_path;
    g_auto(SgReport) report = {0};
    g_autoptr(GError) failure = NULL;

    /* Before the work, since afterwards is too late to learn that it cannot be written. */
    if (report_path && !sg_report_file_check(report_path, error))
        return EXIT_FAILURE;
    gboolean is_new = report_path && !sg_path_is_taken(report_path);
    gboolean is_success = run_batch(options, &report, &failure);

    if (failure)
        sg_complain(failure->message);
    if ((is_new && !sg_report_file_check(report_path, error)) ||
        (report_path && !sg_report_file_write(report_path, &report, failure, error)))
        return EXIT_FAILURE;
    if (sg_signals_get_caught() != 0)
        return EXIT_BY_SIGNAL + sg_signals_get_caught();
    return is_success ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
#ifdef G_OS_WIN32
    g_auto(GStrv) words = g_win32_get_command_line();
#else
    g_auto(GStrv) words = g_strdupv(argv);
#endif
    g_autoptr(GError) error = NULL;
    g_auto(SgOptions) options;
    int status = EXIT_SUCCESS;

    (void)setlocale(LC_ALL, "");
    sg_terminal_prepare();
    find_translations(words[0]);
    if (!sg_options_parse(&options, &words, &error))
        status = EXIT_USAGE;
    else if (options.shows_version)
        puts("stillgrain " SG_VERSION);
    else if (options.lists_devices)
        list_devices();
    else if (options.checks_devices)
        status = sg_device_report(options.request.settings.device, print_line) ? EXIT_SUCCESS
                                                                               : EXIT_FAILURE;
    else
        status = denoise(&options, &error);
    if (error)
        sg_complain(error->message);
    return status;
}
