/* Writing a batch's output through GIMP's exporters. */
#pragma once

#include "batch/formats/load.h"

/* Fails if this GIMP cannot write the item's format, or the format would drop a layer. */
gboolean sg_export_check(const SgPicture *picture, const SgItem *item, GError **error);

/* Writes `path` in the item's format, with the metadata, and notes what the format cannot hold.
 * A `quality` of 0 follows the source. May change the image. */
gboolean sg_export(const SgPicture *picture, SgItem *item, int quality, const char *path,
                   GError **error);
