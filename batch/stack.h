/* An item's frames become one picture. Only for the main thread. */
#pragma once

#include "batch/lane.h"

/* Loads the frames, and leaves `picture` as the reference with the result's pixels, ready to be
 * written. Tells the item what became of each frame. */
gboolean sg_stack_merge_files(SgLane *lane, SgItem *item, SgPicture *picture, const SgClaim *claim,
                              GError **error);
