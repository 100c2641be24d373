/* From the noise that flat areas show to the noise that BM3D and NLM should assume everywhere.
 * Cameras and JPEG quieten flat areas most, and too high costs less than too low. White noise is
 * taken as measured. */
#pragma once

#include "engine/noise/profile.h"

SgProfile sg_cautious_profile(const SgProfile *measured);

/* The levels to assume after `scale` halvings. */
SgLevels sg_cautious_levels(const SgProfile *cautious, int scale);
