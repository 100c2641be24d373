/* Large amounts of the host's memory, whose lack is an error and no abort. */
#pragma once

#include <glib.h>

/* Not cleared; g_free() frees it. Fails with SG_ERROR_MEMORY. */
void *sg_allocate(gsize bytes, GError **error);

/* For memory that is about to be filled. A first job would spend a fifth of its time on faults for
 * small pages. This is only advice. */
void sg_ask_for_huge_pages(guint8 *start, gsize bytes);
