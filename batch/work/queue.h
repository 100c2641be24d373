/* A batch from its request to its report, for whoever does the files, and however many at once. */
#pragma once

#include "batch/work/plan.h"
#include "batch/work/report.h"

/* Who follows a batch. */
typedef struct {
    /* `text` counts the files and tells the time left. Returns FALSE to begin no more files. */
    gboolean (*show)(const SgItem *item, const char *text, double fraction, gpointer user_data);
    /* Once for each item, when it is settled or given up. */
    void (*finish)(const SgItem *item, gpointer user_data);
    gpointer user_data;
} SgWatcher;

typedef struct SgQueue SgQueue;

/* Plans, settles all that needs no GIMP, and makes the output folder. Fails only if nothing can be
 * begun; what happens to each file is in the report. `watcher` may be NULL. */
SgQueue *sg_queue_new(const SgRequest *request, const SgWatcher *watcher, SgReport *report,
                      GError **error);
/* Deletes what killed runs have left meanwhile. The caller must hold no claim. */
void sg_queue_free(SgQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgQueue, sg_queue_free)

const SgBatchPlan *sg_queue_get_plan(const SgQueue *queue);

typedef struct {
    guint count;
    guint64 pixels;     /* for sg_device_new(); a guess, but the same however the work is shared */
    double seconds;     /* on one core, roughly */
    SgItem *largest;    /* by its file */
    double usual_share; /* the mean size of a file, over that one's */
    gboolean may_convert_pixels;
} SgWorkload;

/* Of the waiting items, of which there must be one. */
SgWorkload sg_queue_survey(SgQueue *queue);

/* The item to begin next, or NULL while none may begin. One whose outcome depends on another's is
 * held back until that is finished. */
SgItem *sg_queue_peek(SgQueue *queue);

/* An item that is taken must be finished or put back. */
void sg_queue_take(SgQueue *queue, SgItem *item);
/* `progress` is that of the item, from 0 to 1. */
void sg_queue_advance(SgQueue *queue, SgItem *item, double progress);
/* A bad file does not stop the others, but a full disk or the loss of a named card does. */
void sg_queue_finish(SgQueue *queue, SgItem *item);
/* For another try: before all others, or behind them and after a pause. */
void sg_queue_put_first(SgQueue *queue, SgItem *item);
void sg_queue_put_back(SgQueue *queue, SgItem *item);

/* Whether the waiting items will not be tried. */
gboolean sg_queue_is_stopped(const SgQueue *queue);
/* Those that are still to be begun. */
guint sg_queue_count_waiting(const SgQueue *queue);
gboolean sg_queue_is_done(const SgQueue *queue);

/* Once it is done: completes the report. */
void sg_queue_close(SgQueue *queue);
