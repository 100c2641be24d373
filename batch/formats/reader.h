/* Reads a file at any offset through a small window. The first error sticks and later reads give
 * 0, so that a walk through a file's structure needs to check only where it loops. */
#pragma once

#include <gio/gio.h>

typedef struct {
    GFileInputStream *stream;
    guint64 size;
    gboolean is_little_endian;
    GError *error;
    guint8 *window;
    guint64 window_offset;
    gsize window_length;
} SgReader;

void sg_reader_open(SgReader *reader, const char *path);
void sg_reader_clear(SgReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgReader, sg_reader_clear)

/* Sets the error, unless there is one. */
void sg_reader_refuse(SgReader *reader, const char *reason);
void sg_reader_refuse_as_damaged(SgReader *reader);

/* Refuses the file as cut short unless it has these bytes. */
gboolean sg_reader_require(SgReader *reader, guint64 offset, guint64 length);

/* At least one byte from `offset` on, until the next call. NULL after an error. */
const guint8 *sg_reader_peek(SgReader *reader, guint64 offset, gsize *length);

guint64 sg_reader_number(SgReader *reader, guint64 offset, int byte_count);
gboolean sg_reader_has_text(SgReader *reader, guint64 offset, const char *text);
