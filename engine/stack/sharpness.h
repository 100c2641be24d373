/* Which frame makes the best reference. */
#pragma once

#include "base/layer.h"

/* From a bounded sample. It says nothing by itself, but is higher for the sharper of two frames of
 * one scene, whatever their exposure and noise. */
gboolean sg_measure_sharpness(const SgLayer *frame, float *sharpness, GError **error);
