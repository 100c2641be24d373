#include "base/threads.h"

#include <glib.h>

static int limit = G_MAXINT;

int sg_threads_count(void)
{
    return MIN((int)g_get_num_processors(), limit);
}

void sg_threads_limit(int count)
{
    limit = MAX(count, 1);
}
