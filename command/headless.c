#define _POSIX_C_SOURCE 200809L

#include "command/headless.h"

#include "base/i18n.h"

#include <gio/gio.h>
#include <signal.h>

#define GIMP_VARIABLE "STILLGRAIN_GIMP"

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

static gboolean add_gimp(GStrvBuilder *command, GError **error)
{
    /* The plain name comes late, because it may be GIMP 2's. */
    static const char *const candidates[] = {
        "gimp-console-3",
        "gimp-console-3.2",
        "gimp-console-3.0",
        "gimp-console",
        "flatpak run --command=gimp-console org.gimp.GIMP",
    };
    const char *chosen = g_getenv(GIMP_VARIABLE);
    gboolean is_chosen = chosen && *chosen;

    for (gsize i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_auto(GStrv) words = NULL;
        if (!g_shell_parse_argv(is_chosen ? chosen : candidates[i], NULL, &words, error))
            return FALSE;
        g_autofree char *program = g_find_program_in_path(words[0]);
        if (program || is_chosen) {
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

gboolean sg_headless_run(const char *program, GStrv environment, SgLineFunc read_line,
                         gpointer user_data, int *signal_number, GError **error)
{
    g_autoptr(GSubprocess) gimp = start_gimp(program, environment, error);
    if (!gimp)
        return FALSE;

    g_autoptr(GDataInputStream) output =
        g_data_input_stream_new(g_subprocess_get_stdout_pipe(gimp));
    /* It ends only once the plug-ins have ended too. */
    for (char *line; (line = g_data_input_stream_read_line(output, NULL, NULL, NULL));
         g_free(line)) {
        g_autofree char *text = g_strchomp(g_utf8_make_valid(line, -1));
        read_line(text, user_data);
    }
    gimp_process = 0;
    g_subprocess_wait(gimp, NULL, NULL);
    *signal_number = caught_signal;
    return TRUE;
}
