/* Reads a file at any offset through a small window. The first error sticks and later reads give
 * 0, so that a walk through a file's structure needs to check only where it loops. */
#pragma once

#include <gio/gio.h>

typedef struct {
    guint64 offset, length;
} SgExtent;

static inline SgExtent sg_extent_between(guint64 start, guint64 end)
{
    return (SgExtent){start, end > start ? end - start : 0};
}

static inline guint64 sg_extent_end(SgExtent extent)
{
    return extent.offset + extent.length;
}

typedef struct {
    GInputStream *stream;
    guint64 size;
    gboolean is_little_endian;
    GError *error;
    guint8 *window;
    guint64 window_offset;
    gsize window_length;
} SgReader;

void sg_reader_open(SgReader *reader, const char *path);
void sg_reader_open_bytes(SgReader *reader, GBytes *bytes);
void sg_reader_clear(SgReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgReader, sg_reader_clear)

/* Returns whether all went well, and otherwise a copy of the error. */
gboolean sg_reader_check(const SgReader *reader, GError **error);

/* These set the error, unless there is one. */
void sg_reader_refuse(SgReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sg_reader_refuse_as_damaged(SgReader *reader);
void sg_reader_refuse_as_truncated(SgReader *reader);

/* Refuses the file as truncated unless it has these bytes. */
gboolean sg_reader_require(SgReader *reader, guint64 offset, guint64 length);

/* Takes the next piece off `rest`. It lasts until the next read. NULL at the end or after an
 * error. */
const guint8 *sg_reader_take(SgReader *reader, SgExtent *rest, gsize *length);

guint64 sg_reader_number(SgReader *reader, guint64 offset, int byte_count);

/* The first `most` bytes of the extent, or all. Never NULL. */
GBytes *sg_reader_get_bytes(SgReader *reader, SgExtent extent, gsize most);

/* To meet the end of the file is no error in these. A name ends with a zero byte. */
gboolean sg_reader_has_text(SgReader *reader, guint64 offset, const char *text);
gboolean sg_reader_has_name(SgReader *reader, guint64 offset, const char *name);

/* The offset of the first such byte, or else the extent's end. */
guint64 sg_reader_find_byte(SgReader *reader, SgExtent extent, guint8 byte);
/* The offset just after the first such text, or else 0. */
guint64 sg_reader_find_text(SgReader *reader, SgExtent extent, const char *text);

/* Whether it holds nothing but what programs and cameras fill files up with. */
gboolean sg_reader_is_padding(SgReader *reader, SgExtent extent);

/* Continues a CRC-32. */
guint32 sg_reader_sum(SgReader *reader, SgExtent extent, guint32 sum);
