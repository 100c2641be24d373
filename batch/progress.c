#include "batch/progress.h"

#include <libgimp/gimp.h>

/* Where in a file's progress each step starts, and where the last ends. */
static const double step_starts[] = {0, 0.1, 0.85, 1};

struct SgProgress {
    SgAdvanceFunc advance;
    gpointer user_data;
    const char *callback; /* GIMP's name for our handlers */
    SgItem *item;
    SgStep step;
};

static void set_value(double value, gpointer user_data)
{
    const SgProgress *progress = user_data;
    const double *start = &step_starts[progress->step];

    if (progress->item && progress->advance)
        progress->advance(progress->item, start[0] + value * (start[1] - start[0]),
                          progress->user_data);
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

SgProgress *sg_progress_new(SgAdvanceFunc advance, gpointer user_data)
{
    static const GimpProgressVtable handlers = {
        .start = start,
        .end = keep_alive,
        .set_text = set_text,
        .set_value = set_value,
        .pulse = keep_alive,
    };
    SgProgress *progress = g_new0(SgProgress, 1);

    progress->advance = advance;
    progress->user_data = user_data;
    if (advance)
        progress->callback = gimp_progress_install_vtable(&handlers, progress, NULL);
    return progress;
}

void sg_progress_free(SgProgress *progress)
{
    if (progress->callback)
        gimp_progress_uninstall(progress->callback);
    g_free(progress);
}

void sg_progress_begin_step(SgProgress *progress, SgItem *item, SgStep step)
{
    progress->item = item;
    progress->step = step;
    keep_alive(progress);
}

void sg_progress_end_step(SgProgress *progress)
{
    progress->item = NULL;
}
