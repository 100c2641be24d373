#define _POSIX_C_SOURCE 200809L

#include "command/headless.h"

#include "base/i18n.h"

#include <gio/gio.h>
#include <signal.h>

#define GIMP_VARIABLE "STILLGRAIN_GIMP"
#define PLAIN_NAME "gimp-console"
#define LAST_WORDS_US 100000

static volatile sig_atomic_t caught_signal, gimp_process;

#ifdef G_OS_UNIX
#include <unistd.h>

static gboolean is_under_nohup(void)
{
    struct sigaction action;
    return sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

/* GIMP sets handlers of its own, so a hangup must not reach it at all. */
static void leave_terminal(G_GNUC_UNUSED gpointer user_data)
{
    if (is_under_nohup())
        setsid();
}

static void end_gimp(int signal_number)
{
    caught_signal = signal_number;
    if (gimp_process > 0)
        kill(gimp_process, SIGKILL);
}

static GSubprocess *spawn(GSubprocessLauncher *launcher, const char *const *command, GError **error)
{
    const struct sigaction action = {.sa_handler = end_gimp, .sa_flags = SA_RESTART};

    g_subprocess_launcher_set_child_setup(launcher, leave_terminal, NULL, NULL);
    GSubprocess *gimp = g_subprocess_launcher_spawnv(launcher, command, error);
    const char *identifier = gimp ? g_subprocess_get_identifier(gimp) : NULL;
    gimp_process = identifier ? (int)g_ascii_strtoll(identifier, NULL, 10) : 0;
    if (caught_signal != 0) /* since the GIMP before this one */
        end_gimp(caught_signal);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (!is_under_nohup())
        sigaction(SIGHUP, &action, NULL);
    return gimp;
}
#else
/* Windows sends Ctrl+C to every process of the console by itself. */
#define spawn g_subprocess_launcher_spawnv
#endif

/* The plain name is GIMP 2's on many systems. */
static gboolean is_gimp_3(const char *program)
{
    const char *command[] = {program, "--version", NULL};
    g_autofree char *answer = NULL;

    return g_spawn_sync(NULL, (char **)command, NULL,
                        G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &answer, NULL,
                        NULL, NULL) &&
           g_regex_match_simple("(?<![\\d.])3\\.\\d+\\.\\d+", answer, G_REGEX_RAW, 0);
}

static gboolean add_gimp(GStrvBuilder *command, GError **error)
{
    static const char *const candidates[] = {
        "gimp-console-3",
        "gimp-console-3.2",
        "gimp-console-3.0",
        PLAIN_NAME,
        /* Or the sandbox would outlive the process that we can end. */
        "flatpak run --die-with-parent --command=gimp-console org.gimp.GIMP",
    };
    const char *chosen = g_getenv(GIMP_VARIABLE);
    gboolean is_chosen = chosen && *chosen;

    for (gsize i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_auto(GStrv) words = NULL;
        if (!g_shell_parse_argv(is_chosen ? chosen : candidates[i], NULL, &words, error))
            return FALSE;
        g_autofree char *program = g_find_program_in_path(words[0]);
        if (is_chosen || (program && (!g_str_equal(words[0], PLAIN_NAME) || is_gimp_3(program)))) {
            g_strv_builder_addv(command, (const char **)words);
            return TRUE;
        }
    }
    g_set_error(
        error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
        _("GIMP 3's gimp-console is not on the PATH. Set %s to the command that starts it."),
        GIMP_VARIABLE);
    return FALSE;
}

static GSubprocess *start_gimp(const char *program, GStrv environment, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);

    if (!add_gimp(builder, error))
        return NULL;
    g_strv_builder_add_many(
        builder, "--no-interface", "--no-data", "--no-fonts", "--stack-trace-mode=never",
        "--batch-interpreter=plug-in-script-fu-eval", "--batch", program, "--quit", NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_subprocess_launcher_set_environ(launcher, environment);
    return spawn(launcher, (const char *const *)command, error);
}

/* The output ends only once the plug-ins have ended too. Where a signal has ended only a wrapper
 * around GIMP, closing it ends the batch. */
static void read_lines(GDataInputStream *output, SgLineFunc read_line, gpointer user_data)
{
    gint64 deadline_us = G_MAXINT64;

    for (char *line; g_get_monotonic_time() < deadline_us &&
                     (line = g_data_input_stream_read_line(output, NULL, NULL, NULL));
         g_free(line)) {
        g_autofree char *text = g_strchomp(g_utf8_make_valid(line, -1));
        read_line(text, user_data);
        if (caught_signal != 0)
            deadline_us = MIN(deadline_us, g_get_monotonic_time() + LAST_WORDS_US);
    }
    g_input_stream_close(G_INPUT_STREAM(output), NULL, NULL);
}

gboolean sg_headless_run(const char *program, GStrv environment, SgLineFunc read_line,
                         gpointer user_data, int *signal_number, GError **error)
{
    g_autoptr(GSubprocess) gimp = start_gimp(program, environment, error);
    if (!gimp)
        return FALSE;

    g_autoptr(GDataInputStream) output =
        g_data_input_stream_new(g_subprocess_get_stdout_pipe(gimp));
    read_lines(output, read_line, user_data);
    gimp_process = 0;
    g_subprocess_wait(gimp, NULL, NULL);
    *signal_number = caught_signal;
    return TRUE;
}
