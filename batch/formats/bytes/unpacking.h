/* How many bytes compressed data unpacks to. Nothing is kept. */
#pragma once

#include "batch/formats/bytes/reader.h"

/* Each stops soon after `most` bytes, and refuses the file if the data is damaged before that. */
guint64 sg_measure_deflate(SgReader *reader, const SgExtent *pieces, gsize piece_count,
                           guint64 most);
guint64 sg_measure_lzw(SgReader *reader, SgExtent data, guint64 most);
/* No run may cross from one row into the next. */
guint64 sg_measure_packbits(SgReader *reader, SgExtent data, guint64 row_bytes, guint64 most);
