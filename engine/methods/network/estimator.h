#pragma once

#include "engine/noise/profile.h"
#include "engine/noise/sample/sample.h"

/* Runs the adaptive network's estimator. It does so on the CPU, so that a profile is the same
 * whichever device denoises. A sample that offers no patch of 16 pixels a side gets no model id,
 * and no gains. The noise at a place is the level for its brightness times the gain there. */
gboolean sg_estimate_network_noise(SgNetworkNoise *noise, SgGains *gains, const SgSample *sample,
                                   GError **error);
