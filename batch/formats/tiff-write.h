/* TIFFs made from another one. Nothing but pixels and directories moves, so that makers' notes,
 * private tags and all else that holds an offset stays right. container.h has the contracts. */
#pragma once

#include "batch/formats/container.h"

/* It has a directory for each page or slice and none for thumbnails. They say that samples are
 * unsigned, black is 0 and nothing is turned, whatever the source says. */
void sg_tiff_write_stand_in(SgReader *source, gboolean keeps_numbers, SgWriter *writer);

/* `rows` has samples as the source stores them, or RGB where GIMP makes that of a page. */
void sg_tiff_rewrite(SgReader *source, const SgRows *rows, SgWriter *writer);
