/* One device of a batch, which denoises one picture at a time. Only for the main thread. */
#pragma once

#include "batch/picture/load.h"
#include "batch/work/item.h"

typedef struct SgLane SgLane;

/* Begins to start the card. `device` takes the place of the one in the checked `settings`. */
SgLane *sg_lane_new(const SgSettings *settings, const char *device, guint64 batch_pixels);
void sg_lane_free(SgLane *lane);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgLane, sg_lane_free)

/* Waits for that start. If a named card is unusable, the status has no name. */
SgDeviceStatus sg_lane_get_status(SgLane *lane);

/* Tile by tile, from GIMP and back. Tells the item of the noise and of the device. */
gboolean sg_lane_denoise(SgLane *lane, SgItem *item, const SgPicture *picture, GError **error);

/* For one page. Tells the item of the device. */
gboolean sg_lane_reconstruct(SgLane *lane, SgItem *item, const SgSliceJob *job, SgSliceFacts *facts,
                             GError **error);

/* For work of other kinds. The last one tells the item of the device afterwards. */
const SgSettings *sg_lane_get_settings(const SgLane *lane);
SgDevice *sg_lane_get_device(SgLane *lane);
void sg_lane_review_device(SgLane *lane, SgItem *item);

/* Denoising with a copy of the pixels, so that the main thread is free to load and export other
 * pictures. The result has the same bits. */
typedef struct SgCopy SgCopy;

/* NULL if the picture has more than one plain layer, or the memory is not there. */
SgCopy *sg_copy_fetch(const SgPicture *picture);
void sg_copy_free(SgCopy *copy);

void sg_lane_start(SgLane *lane, SgCopy *copy);
/* Whether it is done, within that time. If not, tells how far it is. */
gboolean sg_lane_wait(SgLane *lane, gint64 most_us, double *fraction);
/* Once it is done. The lane is then free. */
gboolean sg_lane_collect(SgLane *lane, SgItem *item, GError **error);

/* Puts the result into the picture. */
gboolean sg_copy_store(const SgCopy *copy, GError **error);
