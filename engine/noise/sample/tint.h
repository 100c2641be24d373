/* Finds out whether a picture is a toned monochrome, in which each brightness has one colour. */
#pragma once

#include "engine/noise/sample/sample.h"

/* How much such a picture's chroma changes from pixel to pixel, as a share of what its luma does.
 * It is 0 for a grey picture, and for one with colours of its own. */
float sg_find_tint(const SgSample *sample);
