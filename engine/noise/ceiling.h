/* A picture that is texture all over has no flat blocks, so their fit finds far too much noise. The
 * learned estimator knows texture by its look, and sets a ceiling. */
#pragma once

#include "engine/noise/profile.h"

/* Lowers the levels, and flattens the spectrum to match. Without a network's estimate it does
 * nothing. */
void sg_profile_lower_to_network(SgProfile *profile);

/* The reverse, where there is known to be no texture: drops a network's estimate whose ceiling lies
 * below the luma's levels. */
void sg_profile_overrule_network(SgProfile *profile);
