/* The little that is needed of an Exif block, which is a TIFF without pixels. Damage inside it
 * does not concern the picture, and is no error. */
#pragma once

#include "batch/formats/facts.h"

/* `block` starts with the TIFF header, or a few bytes before it. */
void sg_exif_inspect(SgReader *reader, SgExtent block, SgFileFacts *facts);

/* Copies it for pixels that have been turned upright. */
void sg_exif_copy_upright(SgWriter *writer, SgReader *reader, SgExtent block);
