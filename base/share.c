#include "base/share.h"

#include "base/threads.h"

#define RUN_NANOSECONDS 150000 /* several times what waking a thread takes */
#define MOST_HELPERS 15        /* these loops are soon bound by memory */

/* Counted, since a helper may wake only when all is done. */
typedef struct {
    SgShareFunc run;
    gpointer data;
    int count, run_length;
    GMutex mutex; /* guards the next two */
    int next, done;
    GCond is_done;
} Loop;

static void loop_clear(gpointer data)
{
    Loop *loop = data;

    g_mutex_clear(&loop->mutex);
    g_cond_clear(&loop->is_done);
}

static void take_runs(Loop *loop)
{
    g_mutex_lock(&loop->mutex);
    while (loop->next < loop->count) {
        const int first = loop->next, end = MIN(first + loop->run_length, loop->count);

        loop->next = end;
        g_mutex_unlock(&loop->mutex);
        loop->run(first, end, loop->data);
        g_mutex_lock(&loop->mutex);
        loop->done += end - first;
    }
    if (loop->done == loop->count)
        g_cond_signal(&loop->is_done);
    g_mutex_unlock(&loop->mutex);
}

static void help(gpointer loop, G_GNUC_UNUSED gpointer unused)
{
    take_runs(loop);
    g_atomic_rc_box_release_full(loop, loop_clear);
}

/* With fewer threads than it asks for, the callers do more themselves. */
static gpointer start_helpers(G_GNUC_UNUSED gpointer unused)
{
    return g_thread_pool_new(help, NULL, MIN(sg_threads_count() - 1, MOST_HELPERS), TRUE, NULL);
}

void sg_share(int count, gsize nanoseconds, SgShareFunc run, gpointer data)
{
    static GOnce once = G_ONCE_INIT;
    const int run_length = (int)(RUN_NANOSECONDS / MAX(nanoseconds, 1)) + 1;
    const int helpers = MIN(MIN(sg_threads_count(), count / run_length) - 1, MOST_HELPERS);
    GThreadPool *pool = helpers > 0 ? g_once(&once, start_helpers, NULL) : NULL;

    if (!pool) {
        run(0, count, data);
        return;
    }
    Loop *loop = g_atomic_rc_box_new(Loop);
    *loop = (Loop){run, data, count, .run_length = run_length};
    g_mutex_init(&loop->mutex);
    g_cond_init(&loop->is_done);
    for (int i = 0; i < helpers; i++)
        g_thread_pool_push(pool, g_atomic_rc_box_acquire(loop), NULL);
    take_runs(loop);
    g_mutex_lock(&loop->mutex);
    while (loop->done < count)
        g_cond_wait(&loop->is_done, &loop->mutex);
    g_mutex_unlock(&loop->mutex);
    g_atomic_rc_box_release_full(loop, loop_clear);
}
