/* From an input to its output, and the proof that nothing went missing on the way. */
#pragma once

#include "batch/picture/load.h"
#include "batch/work/item.h"

/* Inspects the item's input, and loads it unless its output could not be right. */
gboolean sg_output_load_input(SgPicture *picture, SgItem *item, const SgClaim *claim,
                              GError **error);

/* Writes the picture, compares the file with the input, and publishes it. What it lacks becomes the
 * item's notes, or in place a failure. A `quality` of 0 follows the source. */
gboolean sg_output_write(SgPicture *picture, SgItem *item, int quality, const SgClaim *claim,
                         GError **error);

/* For a finished TIFF in the claim's folder, which only lacks the mark that names `source`. */
gboolean sg_output_publish_tiff(const char *draft_path, guint64 source, const SgClaim *claim,
                                GError **error);
