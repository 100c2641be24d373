#include "command/headless.h"

#include "command/signals.h"

#include <string.h>

/* It holds nothing that the user typed, so no quoting can go wrong. */
#define SCRIPT "(plug-in-stillgrain-batch #:run-mode RUN-NONINTERACTIVE)"
/* How long after GIMP's end its plug-ins get to close their output. */
#define LINGER_US 3000000
#define KEPT_LINES 12
#define MAX_WARNINGS 5 /* on one file */
/* A call of the TIFF loader that fails on sound files. */
#define HARMLESS_PATTERN ".*gimp-image-attach-parasite"
/* How GIMP prints what a plug-in would show in a dialog: "JPEG image-Warning: text". */
#define MESSAGE_PATTERN "^[^:(*]+-[^\\s:]+: \\K(?!" HARMLESS_PATTERN ").+"

struct SgHeadless {
    SgChannel *channel;
    GSubprocess *process;
    GDataInputStream *output; /* NULL after its end */
    GCancellable *reading;
    gint64 ended_us; /* 0 while it runs */
    GQueue last_lines;
    GPtrArray *warnings;
};

static void keep_line(SgHeadless *gimp, const char *line)
{
    g_autoptr(GRegex) pattern = g_regex_new(MESSAGE_PATTERN, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (g_regex_match(pattern, line, 0, &match)) {
        g_autofree char *warning = g_match_info_fetch(match, 0);
        if (gimp->warnings->len < MAX_WARNINGS &&
            !g_ptr_array_find_with_equal_func(gimp->warnings, warning, g_str_equal, NULL))
            g_ptr_array_add(gimp->warnings, g_steal_pointer(&warning));
    }
    /* After a failure GIMP repeats the script. */
    if (*line && !strstr(line, SCRIPT))
        g_queue_push_tail(&gimp->last_lines, g_strdup(line));
    if (gimp->last_lines.length > KEPT_LINES)
        g_free(g_queue_pop_head(&gimp->last_lines));
}

static void read_line(G_GNUC_UNUSED GObject *source, GAsyncResult *result, gpointer user_data)
{
    SgHeadless *gimp = user_data;
    g_autofree char *line = g_data_input_stream_read_line_finish(gimp->output, result, NULL, NULL);

    if (!line) {
        g_clear_object(&gimp->output);
        return;
    }
    g_autofree char *text = g_strchomp(g_utf8_make_valid(line, -1));
    keep_line(gimp, text);
    g_data_input_stream_read_line_async(gimp->output, G_PRIORITY_DEFAULT, gimp->reading, read_line,
                                        gimp);
}

/* The plug-in may live on, and so may a GIMP of which only a wrapper has ended. */
static void note_end(G_GNUC_UNUSED GObject *source, G_GNUC_UNUSED GAsyncResult *result,
                     gpointer user_data)
{
    SgHeadless *gimp = user_data;

    gimp->ended_us = g_get_monotonic_time();
    sg_channel_hang_up(gimp->channel);
}

/* Most of GIMP's start goes into babl's timing of look-up tables and of chains of conversions. The
 * tables change no result. Shorter chains may be slower or round otherwise, so they are only for
 * work that uses none. GIMP never lets babl write its cache, so nothing of this lasts. */
static void set_up_babl(GSubprocessLauncher *launcher, gboolean may_convert_pixels)
{
    g_subprocess_launcher_setenv(launcher, "BABL_LUT", "0", FALSE);
    /* Of the chains that are nearly exact, each job would take the one that it timed fastest. */
    if (may_convert_pixels)
        g_subprocess_launcher_setenv(launcher, "BABL_TOLERANCE", "0", FALSE);
    else
        g_subprocess_launcher_setenv(launcher, "BABL_PATH_LENGTH", "1", FALSE);
}

static GSubprocess *spawn(GStrv program, const SgChannel *channel, gboolean may_convert_pixels,
                          GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);

    g_strv_builder_addv(builder, (const char **)program);
    g_strv_builder_add_many(
        builder, "--no-interface", "--no-data", "--no-fonts", "--stack-trace-mode=never",
        "--batch-interpreter=plug-in-script-fu-eval", "--batch", SCRIPT, "--quit", NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_subprocess_launcher_setenv(launcher, SG_CHANNEL_VARIABLE, sg_channel_get_folder(channel),
                                 TRUE);
    set_up_babl(launcher, may_convert_pixels);
    sg_signals_shield(launcher);
    return g_subprocess_launcher_spawnv(launcher, (const char *const *)command, error);
}

SgHeadless *sg_headless_start(GStrv program, gboolean may_convert_pixels, GError **error)
{
    g_autoptr(SgChannel) channel = sg_channel_create(error);
    GSubprocess *process = channel ? spawn(program, channel, may_convert_pixels, error) : NULL;
    if (!process)
        return NULL;

    SgHeadless *gimp = g_new(SgHeadless, 1);
    *gimp = (SgHeadless){g_steal_pointer(&channel), process,
                         g_data_input_stream_new(g_subprocess_get_stdout_pipe(process)),
                         g_cancellable_new(), .warnings = g_ptr_array_new_with_free_func(g_free)};
    g_subprocess_wait_async(process, NULL, note_end, gimp);
    g_data_input_stream_read_line_async(gimp->output, G_PRIORITY_DEFAULT, gimp->reading, read_line,
                                        gimp);
    return gimp;
}

void sg_headless_free(SgHeadless *gimp)
{
    g_cancellable_cancel(gimp->reading);
    while (gimp->output)
        g_main_context_iteration(NULL, TRUE);
    g_object_unref(gimp->reading);
    g_object_unref(gimp->process);
    sg_channel_free(gimp->channel);
    g_queue_clear_full(&gimp->last_lines, g_free);
    g_ptr_array_unref(gimp->warnings);
    g_free(gimp);
}

SgChannel *sg_headless_get_channel(const SgHeadless *gimp)
{
    return gimp->channel;
}

void sg_headless_catch_up(void)
{
    while (g_main_context_pending(NULL))
        g_main_context_iteration(NULL, FALSE);
}

void sg_headless_take_warnings(SgHeadless *gimp, GPtrArray *warnings)
{
    sg_headless_catch_up();
    for (guint i = 0; i < gimp->warnings->len && warnings; i++)
        g_ptr_array_add(warnings, g_strdup(gimp->warnings->pdata[i]));
    g_ptr_array_set_size(gimp->warnings, 0);
}

char *sg_headless_get_last_words(const SgHeadless *gimp)
{
    GString *text = g_string_new(NULL);

    for (const GList *line = gimp->last_lines.head; line; line = line->next)
        g_string_append_printf(text, "\n    %s", (const char *)line->data);
    return g_string_free(text, FALSE);
}

void sg_headless_kill(SgHeadless *gimp)
{
    sg_channel_hang_up(gimp->channel);
    g_subprocess_force_exit(gimp->process);
}

gboolean sg_headless_has_ended(const SgHeadless *gimp)
{
    return gimp->ended_us != 0 &&
           (!gimp->output || g_get_monotonic_time() - gimp->ended_us > LINGER_US);
}
