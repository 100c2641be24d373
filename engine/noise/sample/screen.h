/* Recognizes a picture that a regular pattern covers, such as a print's halftone screen. It has no
 * flat part, so its flattest blocks would pass for very strong noise. */
#pragma once

#include "engine/noise/sample/sample.h"

gboolean sg_find_screen(const SgSample *sample);
