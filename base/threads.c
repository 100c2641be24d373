#include "base/threads.h"

#include "base/machine.h"

static int limit = G_MAXINT;

static gpointer count_cores(G_GNUC_UNUSED gpointer unused)
{
    return GINT_TO_POINTER(sg_machine_measure().cores);
}

int sg_threads_count_cores(void)
{
    static GOnce once = G_ONCE_INIT;
    return GPOINTER_TO_INT(g_once(&once, count_cores, NULL));
}

int sg_threads_count(void)
{
    return MIN(sg_threads_count_cores(), limit);
}

void sg_threads_limit(int count)
{
    limit = MAX(count, 1);
}
