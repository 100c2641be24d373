/* Looks through a file's structure. GIMP's loaders report success on many a truncated file and
 * its exporters on a full disk, and neither tells what it left out. */
#pragma once

#include "batch/formats/file-format.h"

typedef struct {
    const SgFileFormat *format; /* by content; NULL for any other, which is not checked */
    int layer_count;            /* or pages, without thumbnails; 0 if it is not known */
    gboolean is_cmyk;
    gboolean is_signed;
    gboolean is_lossy;
    gboolean is_uncompressed;
} SgFileFacts;

/* Fails on a file that cannot be read, is empty, truncated or damaged, or that GIMP is known to
 * misread. Formats whose loaders notice damage by themselves are left to them. */
gboolean sg_inspect(const char *path, SgFileFacts *facts, GError **error);
