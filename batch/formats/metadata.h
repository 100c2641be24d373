/* Exif, XMP, IPTC and orientation, from a batch's input to its output.
 * Only through libgimp: the name of gexiv2's library differs between systems that run one build. */
#pragma once

#include "batch/formats/load.h"

/* Whether sg_metadata_copy() serves this pair. If not, GIMP's exporter has to carry the metadata,
 * which rewrites dates and leaves out makers' notes. */
gboolean sg_metadata_can_copy(const SgPicture *picture, const SgFileFormat *output_format);

/* Copies the input's metadata into the exported file. The pixels must not have been turned. */
gboolean sg_metadata_copy(SgItem *item, const char *exported, GError **error);

/* Readies the image for an exporter that carries metadata or drops it: turns it upright, and notes
 * what the item's format cannot hold. */
void sg_metadata_prepare(const SgPicture *picture, SgItem *item);
