/* The line by which a batch knows its own outputs. It lies inside the output, so that it appears in
 * the same step, and travels with copies. It holds two checksums of pixel data, and no name. */
#pragma once

#include "batch/formats/bytes/writer.h"

#define SG_MARK_BYTES 48

/* Fingerprints, as in facts.h. Both are 0 in a file with no mark. */
typedef struct {
    guint64 source; /* the input's */
    guint64 own;    /* the output's, when it was written */
} SgMark;

/* Leaves `mark` as it is if there is none at that offset. */
gboolean sg_mark_read(SgReader *reader, guint64 offset, SgMark *mark);

/* For formats that have no place for it but the end. Returns where their own data ends. */
guint64 sg_mark_read_at_end(SgReader *reader, SgMark *mark);

/* Of SG_MARK_BYTES letters, the last of which is a line feed. */
char *sg_mark_to_text(SgMark mark);
void sg_mark_write(SgWriter *writer, SgMark mark);
