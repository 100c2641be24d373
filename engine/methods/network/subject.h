/* Holds the estimator's polls, with one more for a noisy subject on a quiet ground.
 *
 * The second round takes what is far louder than the picture's surest noise for texture, and mostly
 * it is. But where the first votes of that loud part look like noise, it is polled alone. If it is
 * only a patch on a noisy ground, the ground is. */
#pragma once

#include "engine/methods/network/votes.h"

/* `count` is above 0. */
gboolean sg_pool_votes(const SgVoter *voters, int count, const SgSample *sample,
                       SgNetworkNoise *noise, SgGains *gains, GError **error);
