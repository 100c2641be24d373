/* stillgrain IN... OUT [--setting value ...]: a front to the batch procedure in headless GIMP. */
#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "batch/events.h"
#include "command/headless.h"
#include "command/listener.h"
#include "command/report-file.h"
#include "command/script.h"
#include "engine/engine.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2
#define EXIT_BY_SIGNAL 128 /* plus its number, as shells have it */

/* The command lies in the plug-in's folder, in bin/, and is linked to from the PATH. */
static void find_translations(const char *name)
{
    g_autofree char *program = g_find_program_in_path(name);
    if (!program)
        return;
    g_autofree char *target = g_file_read_link(program, NULL);
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *real = g_canonicalize_filename(target ? target : program, folder);
    g_autofree char *catalogs = g_canonicalize_filename("../../locale", real);

    bindtextdomain(GETTEXT_PACKAGE, catalogs);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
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

/* A file gets two tries, so that a passing lack of memory
 * costs nothing, and a file that always ends GIMP does not keep the others from their turn. */
static void prepare_restart(const char *output, GHashTable *tried, GStrv *environment)
{
    g_autofree char *uri = g_filename_to_uri(output, NULL, NULL);
    g_autofree char *shown = sg_path_display(output);
    g_autofree char *message =
        g_strdup_printf(_("GIMP ended while it worked on \"%s\". Starting it again."), shown);

    sg_complain(message);
    if (!g_hash_table_add(tried, g_strdup(uri))) {
        g_autofree char *uris =
            g_strjoin(" ", uri, g_environ_getenv(*environment, SG_GIVEN_UP_VARIABLE), NULL);
        *environment = g_environ_setenv(*environment, SG_GIVEN_UP_VARIABLE, uris, TRUE);
    }
}

/* Returns what the last GIMP has told, or NULL if none could be started. */
static SgListener *run_batch(const SgOptions *options, int *signal_number, GError **error)
{
    g_auto(GStrv) environment = g_get_environ();
    g_autofree char *program = sg_script_new(options, &environment);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gboolean has_one_output =
        sg_paths_name_one_output((const char *const *)options->inputs, options->output);

    for (;;) {
        g_autoptr(SgListener) listener = sg_listener_new(
            options->is_quiet || sg_report_file_is_standard_output(options->report_path),
            has_one_output);
        if (!sg_headless_run(program, environment, sg_listener_read, listener, signal_number,
                             error))
            return NULL;
        const char *unfinished = sg_listener_tidy_up(listener);
        if (!unfinished || has_one_output || *signal_number != 0)
            return g_steal_pointer(&listener);
        prepare_restart(unfinished, tried, &environment);
    }
}

static int denoise(const SgOptions *options, GError **error)
{
    const char *report_path = options->report_path;
    int signal_number = 0;

    /* Before the work, since afterwards is too late to learn that it cannot be written. */
    if (report_path && !sg_report_file_check(report_path, error))
        return EXIT_FAILURE;
    gboolean is_new = report_path && !sg_path_is_taken(report_path);
    g_autoptr(SgListener) listener = run_batch(options, &signal_number, error);
    if (!listener)
        return EXIT_FAILURE;

    gboolean is_success = sg_listener_conclude(listener, signal_number != 0);
    g_autoptr(GVariant) report = sg_listener_get_report(listener);
    if ((is_new && !sg_report_file_check(report_path, error)) ||
        (report_path && !sg_report_file_write(report_path, report, error)))
        return EXIT_FAILURE;
    if (signal_number != 0)
        return EXIT_BY_SIGNAL + signal_number;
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
    find_translations(words[0]);
    if (!sg_options_parse(&options, &words, &error))
        status = EXIT_USAGE;
    else if (options.shows_version)
        puts("stillgrain " SG_VERSION);
    else if (options.lists_devices)
        list_devices();
    else
        status = denoise(&options, &error);
    if (error)
        sg_complain(error->message);
    return status;
}
