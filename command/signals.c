#define _POSIX_C_SOURCE 200809L

#include "command/signals.h"

#include <signal.h>

static volatile sig_atomic_t caught;

int sg_signals_get_caught(void)
{
    return caught;
}

#ifdef G_OS_WIN32
#include <windows.h>

static BOOL WINAPI note_event(DWORD event)
{
    caught = event == CTRL_C_EVENT ? SIGINT : SIGTERM;
    /* When its console is closed, the process ends as soon as this returns. */
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

void sg_signals_catch(void)
{
    SetConsoleCtrlHandler(note_event, TRUE);
}

void sg_signals_shield(G_GNUC_UNUSED GSubprocessLauncher *launcher) {}
#else
#include <unistd.h>

static gboolean is_under_nohup(void)
{
    struct sigaction action;
    return sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void note_signal(int number)
{
    caught = number;
}

void sg_signals_catch(void)
{
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (!is_under_nohup())
        sigaction(SIGHUP, &action, NULL);
}

/* Ignoring them would not last, since GIMP and each plug-in set handlers. Those can deadlock, as
 * they print and call exit(). A wrapper may clear the mask, so nohup gets a session too. */
static void block_in_child(gpointer leaves_terminal)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    if (leaves_terminal)
        setsid();
}

void sg_signals_shield(GSubprocessLauncher *launcher)
{
    g_subprocess_launcher_set_child_setup(launcher, block_in_child,
                                          GINT_TO_POINTER(is_under_nohup()), NULL);
}
#endif
