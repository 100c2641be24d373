/* Writes a file at any offset. As in reader.h, the first error sticks. */
#pragma once

#include "batch/formats/bytes/reader.h"

typedef struct {
    GOutputStream *stream;
    guint64 offset, size;
    gboolean is_little_endian;
    GError *error;
} SgWriter;

/* The file must be new. */
void sg_writer_create(SgWriter *writer, const char *path);
void sg_writer_clear(SgWriter *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgWriter, sg_writer_clear)

/* Closes the file, and returns whether all of it is written. */
gboolean sg_writer_finish(SgWriter *writer, GError **error);

/* Sets the error, unless there is one. */
void sg_writer_fail(SgWriter *writer, const char *reason);

void sg_writer_seek(SgWriter *writer, guint64 offset);
void sg_writer_put(SgWriter *writer, const void *bytes, gsize length);
void sg_writer_put_text(SgWriter *writer, const char *text);
void sg_writer_put_zeros(SgWriter *writer, guint64 count);
void sg_writer_copy(SgWriter *writer, SgReader *reader, SgExtent extent);

/* Both fail if the number does not fit. The second leaves the offset as it is. */
void sg_writer_put_number(SgWriter *writer, guint64 number, int byte_count);
void sg_writer_patch(SgWriter *writer, guint64 offset, guint64 number, int byte_count);

/* From the machine's byte order to the file's. */
void sg_writer_order_samples(const SgWriter *writer, guint8 *samples, gsize length,
                             int sample_bytes);
