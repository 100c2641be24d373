/* Shares a loop on the host among the cores. */
#pragma once

#include <glib.h>

#define SG_BYTES_PER_NANOSECOND 4 /* that one thread copies from memory */

typedef void (*SgShareFunc)(int first, int end, gpointer data);

/* Has `run` do all items from 0 up to `count`, in runs and on several threads, and waits for that.
 * An item takes about `nanoseconds`; a short loop stays on the caller's thread. */
void sg_share(int count, gsize nanoseconds, SgShareFunc run, gpointer data);
