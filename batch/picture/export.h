/* Writing a draft through GIMP's exporters. */
#pragma once

#include "batch/picture/load.h"

/* Before loading. Fails if this GIMP cannot write the format, or the format is too small. */
gboolean sg_export_check_format(const SgFileFacts *facts, const SgFileFormat *format,
                                GError **error);

/* Fails if the format would drop a layer or a channel. */
gboolean sg_export_check_picture(const SgPicture *picture, const SgFileFormat *format,
                                 GError **error);

/* A `quality` of 0 follows the source. May change the image. */
gboolean sg_export(const SgPicture *picture, const SgFileFormat *format, int quality,
                   const char *path, GError **error);
