/* Holds the fit to flat blocks against the learned estimator, which knows texture by its look. A
 * picture that is texture all over has no flat blocks, and the fit finds far too much noise in it.
 */
#pragma once

#include "engine/noise/profile.h"
#include "engine/noise/sample/sample.h"

/* Moves the levels towards the network's, and flattens the spectrum where it lowers them. Without a
 * network's estimate it does nothing. */
void sg_profile_follow_network(SgProfile *profile);

/* The fit's and the network's, for which grey is three equal colours. */
typedef struct {
    float fitted, learned;
} SgMeanLevels;

/* The profile must have a network's estimate. */
SgMeanLevels sg_find_mean_luma_levels(const SgProfile *profile);

typedef enum {
    SG_VERDICT_SOUND,
    SG_VERDICT_NETWORK_MISLED, /* it has taken a screen for noise, or noise for texture */
    SG_VERDICT_FIT_TOO_FINE,   /* looking past a screen, it has missed a camera's coarse noise */
} SgVerdict;

/* Where the fit and the network disagree, lets the sample decide. */
SgVerdict sg_cross_check(const SgProfile *profile, const SgSample *sample);

/* Whether the quietest blocks, which `profile` was fitted to, hold texture or a pattern. */
gboolean sg_lacks_even_area(const SgProfile *profile, const SgSample *sample);

/* Where there is known to be no texture: drops a network's estimate that would lower
 * the luma's levels. */
void sg_profile_overrule_network(SgProfile *profile);
