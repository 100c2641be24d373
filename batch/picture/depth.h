/* The setting `depth`. Bits are added before denoising, so that they hold what it gains, and taken
 * away only after it. Both do nothing for a picture whose `depth` is 0. */
#pragma once

#include "batch/picture/load.h"

void sg_depth_raise(const SgPicture *picture);

/* Just before GIMP exports it. */
void sg_depth_set(const SgPicture *picture, const SgFileFormat *format);
