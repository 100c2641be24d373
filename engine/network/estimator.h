#pragma once

#include "engine/profile.h"

/* Runs the adaptive network's estimator over the layer's sample. It does so on the CPU, so that a
 * profile is the same whichever device denoises. A layer that offers no patch of 16 pixels a side
 * gets no model id. Fails only for want of memory or threads. */
gboolean sg_estimate_network_noise(SgNetworkNoise *noise, const SgLayer *layer, GError **error);
