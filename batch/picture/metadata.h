/* Exif, XMP and orientation, where GIMP's exporter has to carry them. */
#pragma once

#include "batch/picture/load.h"

/* Turns the pixels as a viewer would, and tags them as upright. */
void sg_metadata_turn_upright(const SgPicture *picture);

/* Also takes out what would be false or harmful in the output. */
void sg_metadata_prepare(const SgPicture *picture);

/* When and by which camera it was taken, as a list of Exif's values with "" for each that is
 * missing. All lists have the same length. */
GStrv sg_metadata_identify_shot(const SgPicture *picture);
