#include "batch/formats/reader.h"

#include "base/i18n.h"

#define WINDOW_BYTES 65536

void sg_reader_open(SgReader *reader, const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);

    *reader = (SgReader){.window = g_malloc(WINDOW_BYTES)};
    reader->stream = g_file_read(file, NULL, &reader->error);
    if (reader->stream &&
        g_seekable_seek(G_SEEKABLE(reader->stream), 0, G_SEEK_END, NULL, &reader->error))
        reader->size = (guint64)g_seekable_tell(G_SEEKABLE(reader->stream));
}

void sg_reader_clear(SgReader *reader)
{
    g_clear_object(&reader->stream);
    g_clear_error(&reader->error);
    g_clear_pointer(&reader->window, g_free);
}

void sg_reader_refuse(SgReader *reader, const char *reason)
{
    if (!reader->error)
        g_set_error_literal(&reader->error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, reason);
}

void sg_reader_refuse_as_damaged(SgReader *reader)
{
    sg_reader_refuse(reader, _("The file is damaged."));
}

gboolean sg_reader_require(SgReader *reader, guint64 offset, guint64 length)
{
    if (offset > reader->size || length > reader->size - offset)
        sg_reader_refuse(reader, _("The file is truncated: its end is missing."));
    return !reader->error;
}

static void move_window(SgReader *reader, guint64 offset)
{
    reader->window_offset = offset;
    reader->window_length = 0;
    if (g_seekable_seek(G_SEEKABLE(reader->stream), (goffset)offset, G_SEEK_SET, NULL,
                        &reader->error))
        g_input_stream_read_all(G_INPUT_STREAM(reader->stream), reader->window, WINDOW_BYTES,
                                &reader->window_length, NULL, &reader->error);
    /* Someone has shortened the file meanwhile. */
    if (reader->window_length == 0)
        reader->size = offset;
}

const guint8 *sg_reader_peek(SgReader *reader, guint64 offset, gsize *length)
{
    if (sg_reader_require(reader, offset, 1) &&
        (offset < reader->window_offset || offset - reader->window_offset >= reader->window_length))
        move_window(reader, offset);
    if (!sg_reader_require(reader, offset, 1))
        return NULL;
    *length = reader->window_length - (offset - reader->window_offset);
    return reader->window + (offset - reader->window_offset);
}

guint64 sg_reader_number(SgReader *reader, guint64 offset, int byte_count)
{
    guint64 number = 0;

    for (int i = 0; i < byte_count; i++) {
        gsize length = 0;
        const guint8 *byte = sg_reader_peek(reader, offset + i, &length);
        if (!byte)
            return 0;
        number |= (guint64)*byte << 8 * (reader->is_little_endian ? i : byte_count - 1 - i);
    }
    return number;
}

gboolean sg_reader_has_text(SgReader *reader, guint64 offset, const char *text)
{
    while (*text && sg_reader_number(reader, offset++, 1) == (guint8)*text)
        text++;
    return !*text;
}
