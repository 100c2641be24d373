#include "batch/announcer.h"

#include "batch/disk/paths.h"
#include "batch/events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Not through stdio. On a signal libgimp calls exit(), which could flush a line a second time. */
static gboolean write_whole(const char *text)
{
    while (*text) {
        gssize count = write(STDOUT_FILENO, text, strlen(text));
        if (count < 0 && errno != EINTR)
            return FALSE;
        text += MAX(count, 0);
    }
    return TRUE;
}

static void send_event(SgEventKind kind, const char *text, GVariant *data)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GVariant) event = g_variant_ref_sink(g_variant_new(SG_EVENT_TYPE, kind, valid, data));
    g_autofree char *printed = g_variant_print(event, FALSE);
    g_autofree char *line = g_strconcat(SG_EVENT_MARK, printed, "\n", NULL);

    /* If nobody reads, the command was killed, and GIMP must not work on unseen. */
    if (!write_whole(line))
        _Exit(EXIT_FAILURE);
}

static gboolean show(const SgItem *item, const char *text, G_GNUC_UNUSED double fraction,
                     G_GNUC_UNUSED gpointer user_data)
{
    g_autofree char *path = sg_path_display(item->input);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *line = g_strdup_printf("%s: %s", text, name);

    send_event(SG_EVENT_PROGRESS, line, g_variant_new_bytestring(item->output));
    return TRUE;
}

static void finish(const SgItem *item, G_GNUC_UNUSED gpointer user_data)
{
    g_autofree char *line = sg_report_item_to_text(item);
    SgEventKind kind = item->outcome == SG_OUTCOME_DENOISED ? SG_EVENT_DENOISED
                       : item->outcome == SG_OUTCOME_FAILED ? SG_EVENT_FAILED
                                                            : SG_EVENT_PASSED_OVER;
    send_event(kind, line, sg_report_item_to_variant(item));
}

const SgWatcher *sg_announcer_get(void)
{
    static const SgWatcher announcer = {show, finish, NULL};
    return g_getenv(SG_EVENTS_VARIABLE) ? &announcer : NULL;
}

GStrv sg_announcer_list_given_up(void)
{
    const char *uris = g_getenv(SG_GIVEN_UP_VARIABLE);
    return g_strsplit(uris ? uris : "", " ", -1);
}

void sg_announcer_end(const SgReport *report, const GError *error)
{
    g_autofree char *summary = error ? NULL : sg_report_to_text(report);

    if (report->device_warns)
        send_event(SG_EVENT_WARNING, report->device_note, g_variant_new("()"));
    if (error)
        send_event(SG_EVENT_REFUSED, error->message, g_variant_new("()"));
    else
        send_event(SG_EVENT_END, summary, sg_report_to_variant(report));
}
