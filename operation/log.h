/* How the operation speaks, having no caller to return an error to. */
#pragma once

#include <glib.h>

/* Shown with G_MESSAGES_DEBUG=stillgrain. */
#define SG_LOG_DOMAIN "stillgrain"
#define sg_log_debug(...) g_log(SG_LOG_DOMAIN, G_LOG_LEVEL_DEBUG, __VA_ARGS__)

/* Tells the user, unless this process has said the same before: a fault meets every chunk. */
void sg_log_once(const char *format, ...) G_GNUC_PRINTF(1, 2);
