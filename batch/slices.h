/* A file of sinograms becomes a file of slices. Only for the main thread. */
#pragma once

#include "batch/lane.h"

/* In the place of sg_output_load_input(). */
gboolean sg_slices_load_sinograms(SgPicture *picture, const SgItem *item, const SgClaim *claim,
                                  GError **error);

/* Makes a slice of each page or layer, and publishes them as the item's output. */
gboolean sg_slices_write(SgLane *lane, SgItem *item, SgPicture *sinograms, const SgClaim *claim,
                         GError **error);
