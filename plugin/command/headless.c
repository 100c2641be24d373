#include "plugin/command/headless.h"

#include <gio/gio.h>
#include <glib-unix.h>
#include <signal.h>
#include <string.h>

/* How GIMP brackets the error of a batch program. Under LANGUAGE=C it is not translated. */
#define ERROR_START "batch command experienced an execution error:\n"
#define ERROR_END "(?:\n\n|Stopping at failing batch command)"
/* GIMP fills the rest of such a picture with gray, and only warns. */
#define JPEG_CUT_SHORT "Premature end of JPEG file"

typedef struct {
    GSubprocess *gimp;
    GAsyncResult *result;
    gboolean is_interrupted;
} Child;

static gboolean interrupt(gpointer user_data)
{
    Child *child = user_data;
    child->is_interrupted = TRUE;
    g_subprocess_force_exit(child->gimp);
    return G_SOURCE_CONTINUE;
}

static void keep_result(G_GNUC_UNUSED GObject *gimp, GAsyncResult *result, gpointer user_data)
{
    ((Child *)user_data)->result = g_object_ref(result);
}

/* Returns all that GIMP printed. */
static GBytes *wait_for_end(GSubprocess *gimp, GError **error)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    Child child = {.gimp = gimp};
    GBytes *output = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        g_unix_signal_add(signals[i], interrupt, &child);
    g_subprocess_communicate_async(gimp, NULL, NULL, keep_result, &child);
    while (!child.result)
        g_main_context_iteration(NULL, TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        g_source_remove_by_user_data(&child);

    if (child.is_interrupted)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "Interrupted.");
    else
        g_subprocess_communicate_finish(gimp, child.result, &output, NULL, error);
    g_object_unref(child.result);
    return output;
}

static void explain_failure(const char *text, GError **error)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        ERROR_START "Error: (?:Procedure execution of \\S+ failed: )?(.*?)\\s*" ERROR_END,
        G_REGEX_DOTALL, G_REGEX_MATCH_DEFAULT, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (g_regex_match(pattern, text, G_REGEX_MATCH_DEFAULT, &match)) {
        g_autofree char *message = g_match_info_fetch(match, 1);
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, message);
    } else {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "GIMP failed. It printed:\n%s", text);
    }
}

gboolean sg_headless_run(const char *program, char **environment, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_environ(launcher, environment);
    g_subprocess_launcher_setenv(launcher, "LANGUAGE", "C", TRUE);

    g_autoptr(GSubprocess) gimp = g_subprocess_launcher_spawn(
        launcher, error, "gimp-console", "--no-interface", "--no-data", "--no-fonts",
        "--batch-interpreter=plug-in-script-fu-eval", "--batch", program, "--quit", NULL);
    if (!gimp)
        return FALSE;
    g_autoptr(GBytes) output = wait_for_end(gimp, error);
    if (!output)
        return FALSE;
    gsize size = 0;
    const char *bytes = g_bytes_get_data(output, &size);
    g_autofree char *text = g_utf8_make_valid(size ? bytes : "", (gssize)size);
    if (!g_subprocess_get_successful(gimp)) {
        explain_failure(text, error);
        return FALSE;
    }
    if (strstr(text, JPEG_CUT_SHORT)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, JPEG_CUT_SHORT ".");
        return FALSE;
    }
    return TRUE;
}
