#include "batch/formats/bytes/reader.h"

#include "base/i18n.h"

#include <string.h>
#include <zlib.h>

#define WINDOW_BYTES 32768

static void measure(SgReader *reader)
{
    reader->window = g_malloc(WINDOW_BYTES);
    if (reader->stream &&
        g_seekable_seek(G_SEEKABLE(reader->stream), 0, G_SEEK_END, NULL, &reader->error))
        reader->size = (guint64)g_seekable_tell(G_SEEKABLE(reader->stream));
}

void sg_reader_open(SgReader *reader, const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);

    *reader = (SgReader){0};
    reader->stream = G_INPUT_STREAM(g_file_read(file, NULL, &reader->error));
    measure(reader);
}

void sg_reader_open_bytes(SgReader *reader, GBytes *bytes)
{
    *reader = (SgReader){.stream = g_memory_input_stream_new_from_bytes(bytes)};
    measure(reader);
}

void sg_reader_clear(SgReader *reader)
{
    g_clear_object(&reader->stream);
    g_clear_error(&reader->error);
    g_clear_pointer(&reader->window, g_free);
}

gboolean sg_reader_check(const SgReader *reader, GError **error)
{
    if (reader->error)
        g_propagate_error(error, g_error_copy(reader->error));
    return !reader->error;
}

void sg_reader_refuse(SgReader *reader, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!reader->error)
        reader->error = g_error_new_valist(G_IO_ERROR, G_IO_ERROR_INVALID_DATA, format, arguments);
    va_end(arguments);
}

void sg_reader_refuse_as_damaged(SgReader *reader)
{
    sg_reader_refuse(reader, _("The file is damaged."));
}

void sg_reader_refuse_as_truncated(SgReader *reader)
{
    sg_reader_refuse(reader, _("The file is truncated: its end is missing."));
}

static gboolean has_bytes(const SgReader *reader, guint64 offset, guint64 length)
{
    return offset <= reader->size && length <= reader->size - offset;
}

gboolean sg_reader_require(SgReader *reader, guint64 offset, guint64 length)
{
    if (!reader->error && !has_bytes(reader, offset, length))
        sg_reader_refuse_as_truncated(reader);
    return !reader->error;
}

static gboolean is_in_window(const SgReader *reader, guint64 offset)
{
    return offset >= reader->window_offset &&
           offset - reader->window_offset < reader->window_length;
}

static void move_window(SgReader *reader, guint64 offset)
{
    reader->window_offset = offset - offset % WINDOW_BYTES;
    reader->window_length = 0;
    if (g_seekable_seek(G_SEEKABLE(reader->stream), (goffset)reader->window_offset, G_SEEK_SET,
                        NULL, &reader->error))
        g_input_stream_read_all(reader->stream, reader->window, WINDOW_BYTES,
                                &reader->window_length, NULL, &reader->error);
    /* Someone has shortened the file meanwhile. */
    if (!is_in_window(reader, offset))
        sg_reader_refuse_as_truncated(reader);
}

const guint8 *sg_reader_take(SgReader *reader, SgExtent *rest, gsize *length)
{
    if (rest->length == 0 || !sg_reader_require(reader, rest->offset, rest->length))
        return NULL;
    if (!is_in_window(reader, rest->offset))
        move_window(reader, rest->offset);
    if (reader->error)
        return NULL;

    gsize start = rest->offset - reader->window_offset;
    *length = MIN(reader->window_length - start, rest->length);
    rest->offset += *length;
    rest->length -= *length;
    return reader->window + start;
}

guint64 sg_reader_number(SgReader *reader, guint64 offset, int byte_count)
{
    SgExtent rest = {offset, byte_count};
    guint64 number = 0;
    gsize length = 0;
    int place = 0;

    for (const guint8 *bytes; (bytes = sg_reader_take(reader, &rest, &length));) {
        for (gsize i = 0; i < length; i++, place++)
            number = reader->is_little_endian ? number | (guint64)bytes[i] << 8 * place
                                              : number << 8 | bytes[i];
    }
    return reader->error ? 0 : number;
}

GBytes *sg_reader_get_bytes(SgReader *reader, SgExtent extent, gsize most)
{
    GByteArray *all = g_byte_array_new();
    gsize length = 0;

    extent.length = MIN(extent.length, most);
    for (const guint8 *bytes; (bytes = sg_reader_take(reader, &extent, &length));)
        g_byte_array_append(all, bytes, (guint)length);
    return g_byte_array_free_to_bytes(all);
}

static gboolean matches(SgReader *reader, guint64 offset, const char *text, gsize length)
{
    gsize same = 0;

    if (!has_bytes(reader, offset, length))
        return FALSE;
    while (same < length && sg_reader_number(reader, offset + same, 1) == (guint8)text[same])
        same++;
    return same == length && !reader->error;
}

gboolean sg_reader_has_text(SgReader *reader, guint64 offset, const char *text)
{
    return matches(reader, offset, text, strlen(text));
}

gboolean sg_reader_has_name(SgReader *reader, guint64 offset, const char *name)
{
    return matches(reader, offset, name, strlen(name) + 1);
}

guint64 sg_reader_find_byte(SgReader *reader, SgExtent extent, guint8 byte)
{
    gsize length = 0;

    for (const guint8 *bytes; (bytes = sg_reader_take(reader, &extent, &length));) {
        const guint8 *found = memchr(bytes, byte, length);
        if (found)
            return extent.offset - length + (gsize)(found - bytes);
    }
    return sg_extent_end(extent);
}

guint64 sg_reader_find_text(SgReader *reader, SgExtent extent, const char *text)
{
    guint64 end = sg_extent_end(extent), length = strlen(text);

    for (guint64 at = extent.offset; at + length <= end; at++) {
        at = sg_reader_find_byte(reader, sg_extent_between(at, end), text[0]);
        if (at + length <= end && sg_reader_has_text(reader, at, text))
            return at + length;
    }
    return 0;
}

gboolean sg_reader_is_padding(SgReader *reader, SgExtent extent)
{
    gsize length = 0;

    for (const guint8 *bytes; (bytes = sg_reader_take(reader, &extent, &length));) {
        for (gsize i = 0; i < length; i++) {
            if (bytes[i] != 0 && bytes[i] != 0xFF && !g_ascii_isspace(bytes[i]))
                return FALSE;
        }
    }
    return TRUE;
}

guint32 sg_reader_sum(SgReader *reader, SgExtent extent, guint32 sum)
{
    gsize length = 0;

    for (const guint8 *bytes; (bytes = sg_reader_take(reader, &extent, &length));)
        sum = (guint32)crc32(sum, bytes, (uInt)length);
    return sum;
}
