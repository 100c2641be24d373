/* Takes frames into a stack's mean, one at a time. Any one thread may use it. */
#pragma once

#include "engine/stack/result.h"

typedef struct SgMerger SgMerger;

/* It ends a frame early, with SG_ERROR_CANCELLED, once the atomic `is_cancelled` is set. */
SgMerger *sg_merger_new(SgStackResult *result, SgDevice *device, const SgStackJob *job,
                        const gint *is_cancelled, GError **error);
void sg_merger_free(SgMerger *merger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgMerger, sg_merger_free)

/* Once the result has the reference's pixels. */
gboolean sg_merger_start(SgMerger *merger, GError **error);

/* Fills in the frame's report. */
gboolean sg_merger_add(SgMerger *merger, const SgHeldFrame *frame, int index, GError **error);
