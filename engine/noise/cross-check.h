/* Holds the fit to flat blocks against the learned estimator, which knows texture by its look. A
 * picture that is texture all over has no flat blocks, and the fit finds far too much noise in it.
 */
#pragma once

#include "engine/noise/profile.h"
#include "engine/noise/sample.h"

/* Moves the levels towards the network's, and flattens the spectrum where it lowers them. Without a
 * network's estimate it does nothing. */
void sg_profile_follow_network(SgProfile *profile);

/* The fit's and the network's, for which grey is three equal colours. */
typedef struct {
    float fitted, learned;
} SgMeanLevels;

/* The profile must have a network's estimate. */
SgMeanLevels sg_find_mean_luma_levels(const SgProfile *profile);

/* Whether the sample shows that the network has taken a screen for noise, or noise for texture. */
gboolean sg_is_network_misled(const SgProfile *profile, const SgSample *sample);

/* Whether the quietest blocks, which `profile` was fitted to, hold texture or a pattern. */
gboolean sg_lacks_even_area(const SgProfile *profile, const SgSample *sample);

/* Where there is known to be no texture: drops a network's estimate that would lower
 * the luma's levels. */
void sg_profile_overrule_network(SgProfile *profile);
