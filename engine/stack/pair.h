/* One frame's texture can pass for noise. Two frames have it alike, so their difference has none.
 */
#pragma once

#include "engine/stack/merging.h"

/* Measures the reference's noise with the help of a frame whose `merging` is calibrated. */
gboolean sg_pair_measure_noise(SgProfile *noise, const SgMerging *merging,
                               const SgHeldFrame *reference, const SgHeldFrame *frame,
                               GError **error);
