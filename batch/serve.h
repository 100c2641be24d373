/* Working as one job of the command `stillgrain`, which says file by file what to do. */
#pragma once

#include <glib.h>

/* `folder` is that of batch/channel/channel.h. Returns once the command has hung up. */
gboolean sg_batch_serve(const char *folder, GError **error);
