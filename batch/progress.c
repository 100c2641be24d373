#include "batch/progress.h"

#include "base/i18n.h"

#include <libgimp/gimp.h>
#include <math.h>

#define SHOW_INTERVAL_US 100000
/* Before this, a guess at the time left would jump about. */
#define SETTLING_SECONDS 2.0
/* What any file costs in starting its loader and exporter, as bytes that take as long. */
#define FIXED_COST_BYTES 200000

/* Where in a file's progress each step starts, and where the last ends. */
static const double step_starts[] = {0, 0.1, 0.85, 1};

struct SgProgress {
    const SgWatcher *watcher;
    const char *callback; /* GIMP's name for our handlers */
    guint count, finished_count;
    guint64 bytes, finished_bytes;
    gint64 start_us, shown_us;
    const SgItem *item;
    SgStep step;
    double item_fraction;
    gboolean is_stopped;
};

static guint64 cost_of(const SgItem *item)
{
    return item->input_bytes + FIXED_COST_BYTES;
}

static char *describe_time_left(double seconds)
{
    int minutes = (int)ceil(seconds / 60);

    if (seconds < 100)
        return g_strdup_printf(_("%d s left"), (int)ceil(seconds));
    if (minutes < 100)
        return g_strdup_printf(_("%d min left"), minutes);
    return g_strdup_printf(_("%d h %d min left"), minutes / 60, minutes % 60);
}

static void show(SgProgress *progress)
{
    double fraction = ((double)progress->finished_bytes +
                       progress->item_fraction * (double)cost_of(progress->item)) /
                      (double)progress->bytes;
    g_autoptr(GString) text = g_string_new(NULL);

    progress->shown_us = g_get_monotonic_time();
    double seconds = (double)(progress->shown_us - progress->start_us) / G_USEC_PER_SEC;
    g_string_printf(text, _("File %u of %u, %d%%"), progress->finished_count + 1, progress->count,
                    (int)(100 * fraction));
    if (seconds > SETTLING_SECONDS && fraction > 0) {
        g_autofree char *left = describe_time_left(seconds * (1 - fraction) / fraction);
        g_string_append_printf(text, ", %s", left);
    }
    if (!progress->watcher->show(progress->item, text->str, fraction, progress->watcher->user_data))
        progress->is_stopped = TRUE;
}

static void set_value(double value, gpointer user_data)
{
    SgProgress *progress = user_data;
    if (!progress->item)
        return;

    const double *start = &step_starts[progress->step];
    /* A step can count up several times, once for each layer. */
    progress->item_fraction =
        MAX(progress->item_fraction, start[0] + value * (start[1] - start[0]));
    if (g_get_monotonic_time() - progress->shown_us > SHOW_INTERVAL_US)
        show(progress);
}

static void keep_alive(gpointer user_data)
{
    set_value(0, user_data);
}

static void set_text(G_GNUC_UNUSED const char *text, gpointer user_data)
{
    keep_alive(user_data);
}

static void start(G_GNUC_UNUSED const char *text, G_GNUC_UNUSED gboolean can_cancel,
                  gpointer user_data)
{
    keep_alive(user_data);
}

SgProgress *sg_progress_new(const SgWatcher *watcher, const GPtrArray *work)
{
    static const GimpProgressVtable handlers = {
        .start = start,
        .end = keep_alive,
        .set_text = set_text,
        .set_value = set_value,
        .pulse = keep_alive,
    };
    SgProgress *progress = g_new0(SgProgress, 1);

    progress->watcher = watcher;
    progress->count = work->len;
    for (guint i = 0; i < work->len; i++)
        progress->bytes += cost_of(work->pdata[i]);
    progress->start_us = g_get_monotonic_time();
    if (watcher)
        progress->callback = gimp_progress_install_vtable(&handlers, progress, NULL);
    return progress;
}

void sg_progress_free(SgProgress *progress)
{
    progress->item = NULL;
    if (progress->callback)
        gimp_progress_uninstall(progress->callback);
    g_free(progress);
}

void sg_progress_begin_step(SgProgress *progress, const SgItem *item, SgStep step)
{
    progress->item = item;
    progress->step = step;
    progress->item_fraction = step_starts[step];
    if (progress->watcher)
        show(progress);
}

void sg_progress_finish_item(SgProgress *progress, const SgItem *item)
{
    progress->item = NULL;
    progress->finished_count++;
    progress->finished_bytes += cost_of(item);
}

gboolean sg_progress_is_stopped(const SgProgress *progress)
{
    return progress->is_stopped;
}

guint64 sg_progress_bytes_left(const SgProgress *progress)
{
    return progress->bytes - progress->finished_bytes -
           (guint64)(progress->count - progress->finished_count) * FIXED_COST_BYTES;
}
