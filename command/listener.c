#include "command/listener.h"

#include "base/i18n.h"
#include "batch/disk/claim.h"
#include "batch/events.h"

#include <stdio.h>
#include <string.h>

#define REPORT_VERSION 1
#define KEPT_CHATTER_LINES 12
#define MAX_WARNINGS 5 /* on one file */
/* A call of the TIFF loader that fails on sound files. */
#define HARMLESS_PATTERN ".*gimp-image-attach-parasite"
/* How GIMP prints what a plug-in would show in a dialog: "JPEG image-Warning: text". */
#define MESSAGE_PATTERN "^[^:(*]+-[^\\s:]+: \\K(?!" HARMLESS_PATTERN ").+"
/* Without wrapping, so that a long line can still be written over. */
#define STATUS_LINE "\r\033[?7l%s\033[K\033[?7h"

struct SgListener {
    gboolean is_quiet, has_one_output, shows_status;
    gboolean has_status_line;
    GQueue chatter;       /* the last lines that were no events */
    GPtrArray *warnings;  /* GIMP's, on the current file */
    char *current_output; /* NULL between files */
    gboolean has_begun;
    GPtrArray *files; /* their dictionaries */
    GVariant *totals;
    char *error; /* why the batch did not reach its end */
};

SgListener *sg_listener_new(gboolean is_quiet, gboolean has_one_output)
{
    SgListener *listener = g_new0(SgListener, 1);

    listener->is_quiet = is_quiet;
    listener->has_one_output = has_one_output;
    listener->shows_status = !is_quiet && g_log_writer_supports_color(2);
    listener->warnings = g_ptr_array_new_with_free_func(g_free);
    listener->files = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    return listener;
}

void sg_listener_free(SgListener *listener)
{
    g_queue_clear_full(&listener->chatter, g_free);
    g_ptr_array_unref(listener->warnings);
    g_ptr_array_unref(listener->files);
    g_clear_pointer(&listener->totals, g_variant_unref);
    g_free(listener->current_output);
    g_free(listener->error);
    g_free(listener);
}

/* Not g_printerr(), which turns a name's letters into question marks where no locale is set. */
void sg_complain(const char *message)
{
    (void)fprintf(stderr, "stillgrain: %s\n", message);
}

static void show_status(SgListener *listener, const char *text)
{
    if (listener->shows_status && (*text || listener->has_status_line))
        (void)fprintf(stderr, STATUS_LINE, text);
    listener->has_status_line = *text != '\0';
}

static void say(const SgListener *listener, const char *text)
{
    if (!listener->is_quiet && puts(text) >= 0)
        (void)fflush(stdout);
}

static void copy_entries(GVariantBuilder *builder, GVariant *dictionary)
{
    for (gsize i = 0; dictionary && i < g_variant_n_children(dictionary); i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(dictionary, i);
        g_variant_builder_add_value(builder, entry);
    }
}

static void keep_file(SgListener *listener, GVariant *file)
{
    GVariantBuilder builder = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_VARDICT);
    const GPtrArray *warnings = listener->warnings;

    copy_entries(&builder, file);
    g_variant_builder_add(&builder, "{sv}", "warnings",
                          g_variant_new_strv((const char *const *)warnings->pdata, warnings->len));
    g_ptr_array_add(listener->files, g_variant_ref_sink(g_variant_builder_end(&builder)));
    g_ptr_array_set_size(listener->warnings, 0);
    g_clear_pointer(&listener->current_output, g_free);
}

static void tell_of_file(const SgListener *listener, SgEventKind kind, const char *text)
{
    if (kind == SG_EVENT_DENOISED && !listener->has_one_output)
        say(listener, text);
    for (guint i = 0; i < listener->warnings->len && kind == SG_EVENT_DENOISED; i++) {
        g_autofree char *warning =
            g_strdup_printf(_("%s: GIMP warned: %s"), text, (char *)listener->warnings->pdata[i]);
        sg_complain(warning);
    }
    if (kind == SG_EVENT_FAILED)
        sg_complain(text);
}

static gboolean is_zero(GVariant *totals, const char *key)
{
    guint32 count = 0;
    return g_variant_lookup(totals, key, "u", &count) && count == 0;
}

static gboolean is_success(const SgListener *listener)
{
    return listener->totals && is_zero(listener->totals, "failed") &&
           is_zero(listener->totals, "not-tried");
}

static void handle(SgListener *listener, SgEventKind kind, const char *text, GVariant *data)
{
    listener->has_begun = TRUE;
    show_status(listener, kind == SG_EVENT_PROGRESS ? text : "");
    switch (kind) {
    case SG_EVENT_PROGRESS:
        g_free(listener->current_output);
        listener->current_output = g_variant_dup_bytestring(data, NULL);
        break;
    case SG_EVENT_DENOISED:
    case SG_EVENT_FAILED:
    case SG_EVENT_PASSED_OVER:
        tell_of_file(listener, kind, text);
        keep_file(listener, data);
        break;
    case SG_EVENT_WARNING:
        sg_complain(text);
        break;
    case SG_EVENT_END:
        listener->totals = g_variant_ref(data);
        if (!listener->has_one_output || is_success(listener))
            say(listener, text);
        break;
    case SG_EVENT_REFUSED:
        listener->error = g_strdup(text);
        break;
    }
}

static void read_chatter(SgListener *listener, const char *line)
{
    g_autoptr(GRegex) pattern = g_regex_new(MESSAGE_PATTERN, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (listener->current_output && g_regex_match(pattern, line, 0, &match)) {
        g_autofree char *warning = g_match_info_fetch(match, 0);
        if (listener->warnings->len < MAX_WARNINGS &&
            !g_ptr_array_find_with_equal_func(listener->warnings, warning, g_str_equal, NULL))
            g_ptr_array_add(listener->warnings, g_steal_pointer(&warning));
    }
    /* After a failure GIMP repeats the whole program. */
    if (*line && !strstr(line, "(getenv"))
        g_queue_push_tail(&listener->chatter, g_strdup(line));
    if (listener->chatter.length > KEPT_CHATTER_LINES)
        g_free(g_queue_pop_head(&listener->chatter));
}

void sg_listener_read(const char *line, gpointer listener)
{
    /* Not only at the start: a plug-in may have left its last line open. */
    const char *mark = strstr(line, SG_EVENT_MARK);
    g_autoptr(GVariant) event =
        mark ? g_variant_parse(G_VARIANT_TYPE(SG_EVENT_TYPE), mark + strlen(SG_EVENT_MARK), NULL,
                               NULL, NULL)
             : NULL;
    if (!event) {
        read_chatter(listener, line);
        return;
    }

    int kind = 0;
    g_autofree char *text = NULL;
    g_autoptr(GVariant) data = NULL;
    g_variant_get(event, SG_EVENT_TYPE, &kind, &text, &data);
    handle(listener, kind, text, data);
}

static char *explain_early_end(const SgListener *listener)
{
    GString *text = g_string_new(
        listener->has_begun
            ? _("GIMP ended midway, perhaps for lack of memory.")
            : _("GIMP did not start the batch. Is this version of Stillgrain installed in it?"));

    for (const GList *line = listener->chatter.head; line; line = line->next)
        g_string_append_printf(text, "\n    %s", (const char *)line->data);
    return g_string_free(text, FALSE);
}

const char *sg_listener_tidy_up(SgListener *listener)
{
    show_status(listener, "");
    if (listener->current_output)
        sg_claim_await_end(listener->current_output);
    return listener->current_output;
}

gboolean sg_listener_conclude(SgListener *listener, gboolean is_interrupted)
{
    if (!listener->totals && !listener->error)
        listener->error = is_interrupted ? g_strdup(_("Interrupted. No file is left half written."))
                                         : explain_early_end(listener);
    if (listener->error)
        sg_complain(listener->error);
    return is_success(listener);
}

GVariant *sg_listener_get_report(const SgListener *listener)
{
    GVariantBuilder builder = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_VARDICT);

    g_variant_builder_add(&builder, "{sv}", "version", g_variant_new_uint32(REPORT_VERSION));
    g_variant_builder_add(&builder, "{sv}", "error",
                          g_variant_new_string(listener->error ? listener->error : ""));
    copy_entries(&builder, listener->totals);
    g_variant_builder_add(&builder, "{sv}", "files",
                          g_variant_new_array(G_VARIANT_TYPE_VARDICT,
                                              (GVariant *const *)listener->files->pdata,
                                              listener->files->len));
    return g_variant_ref_sink(g_variant_builder_end(&builder));
}
