/* Large amounts of the host's memory, whose lack is an error and no abort. */
#pragma once

#include <glib.h>

/* Not cleared; g_free() frees it. Fails with SG_ERROR_MEMORY. */
void *sg_allocate(gsize bytes, GError **error);
