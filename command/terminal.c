#include "command/terminal.h"

#include "base/i18n.h"
#include "batch/disk/paths.h"

#include <stdio.h>
#include <stdlib.h>

/* Without wrapping, so that a long line can still be written over. */
#define STATUS_LINE "\r\033[?7l%s\033[K\033[?7h"

static gboolean has_status_line;

#ifdef G_OS_WIN32
#include <windows.h>

static UINT old_code_page;

static void restore_code_page(void)
{
    (void)fflush(stdout);
    SetConsoleOutputCP(old_code_page);
}

/* All that we print is UTF-8. The console outlives us, and so does its code page. */
void sg_terminal_prepare(void)
{
    old_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        (void)atexit(restore_code_page);
}
#else
void sg_terminal_prepare(void) {}
#endif

static void show_status(const char *text)
{
    if (*text || has_status_line)
        (void)fprintf(stderr, STATUS_LINE, text);
    has_status_line = *text != '\0';
}

/* Not g_printerr(), which turns a name's letters into question marks where no locale is set. */
void sg_complain(const char *message)
{
    show_status("");
    (void)fprintf(stderr, "stillgrain: %s\n", message);
}

static void say(const SgTerminal *terminal, const char *text)
{
    show_status("");
    if (!terminal->is_quiet && puts(text) >= 0)
        (void)fflush(stdout);
}

static gboolean show(const SgItem *item, const char *text, G_GNUC_UNUSED double fraction,
                     gpointer user_data)
{
    const SgTerminal *terminal = user_data;

    if (!terminal->is_quiet && g_log_writer_supports_color(2)) {
        g_autofree char *path = sg_path_display(item->input);
        g_autofree char *name = g_path_get_basename(path);
        g_autofree char *line = g_strdup_printf("%s: %s", text, name);
        show_status(line);
    }
    return TRUE;
}

static void finish(const SgItem *item, gpointer user_data)
{
    const SgTerminal *terminal = user_data;
    g_autofree char *line = sg_report_item_to_text(item);

    if (item->outcome == SG_OUTCOME_FAILED)
        sg_complain(line);
    if (item->outcome != SG_OUTCOME_DENOISED)
        return;
    if (!terminal->has_one_output)
        say(terminal, line);
    for (guint i = 0; i < item->warnings->len; i++) {
        g_autofree char *warning =
            g_strdup_printf(_("%s: GIMP warned: %s"), line, (char *)item->warnings->pdata[i]);
        sg_complain(warning);
    }
}

void sg_terminal_init(SgTerminal *terminal, gboolean is_quiet, gboolean has_one_output)
{
    *terminal = (SgTerminal){{show, finish, terminal}, is_quiet, has_one_output};
}

void sg_terminal_sum_up(const SgTerminal *terminal, const SgReport *report)
{
    g_autofree char *summary = sg_report_to_text(report);

    if (report->device.warn)
        sg_complain(report->device.note);
    if (!terminal->has_one_output || sg_report_is_success(report))
        say(terminal, summary);
}
