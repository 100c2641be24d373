/* A hot pixel of another frame is left out like any difference. One of the reference would stay, so
 * it is mended once a frame shows that it keeps to the sensor while the scene moves on. */
#pragma once

#include "engine/noise/profile.h"
#include "engine/stack/align/aligner.h"
#include "engine/stack/mean.h"

typedef struct SgSpikes SgSpikes;

/* The reference's bright specks, which may be stars as well. For g_free(). */
SgSpikes *sg_spikes_find(const SgHeldFrame *reference, const SgProfile *noise, GError **error);

/* Those that are shaped like no star, and that this frame has in the same place. It needs no
 * alignment. The list lasts until the next call. */
SgHotPixels sg_spikes_list_hot(SgSpikes *spikes, const SgHeldFrame *frame);

void sg_spikes_mend(SgSpikes *spikes, const SgHeldFrame *frame, const SgAlignment *alignment,
                    const SgMean *mean);
