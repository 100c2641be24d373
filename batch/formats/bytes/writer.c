#include "batch/formats/bytes/writer.h"

#include "base/i18n.h"

#include <string.h>

void sg_writer_create(SgWriter *writer, const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);

    *writer = (SgWriter){0};
    g_autoptr(GFileOutputStream) stream =
        g_file_create(file, G_FILE_CREATE_NONE, NULL, &writer->error);
    if (stream)
        writer->stream = g_buffered_output_stream_new_sized(G_OUTPUT_STREAM(stream), 1 << 18);
}

void sg_writer_clear(SgWriter *writer)
{
    g_clear_object(&writer->stream);
    g_clear_error(&writer->error);
}

gboolean sg_writer_finish(SgWriter *writer, GError **error)
{
    if (!writer->error)
        return g_output_stream_close(writer->stream, NULL, error);
    g_propagate_error(error, g_error_copy(writer->error));
    return FALSE;
}

void sg_writer_fail(SgWriter *writer, const char *reason)
{
    if (!writer->error)
        g_set_error_literal(&writer->error, G_IO_ERROR, G_IO_ERROR_FAILED, reason);
}

void sg_writer_seek(SgWriter *writer, guint64 offset)
{
    if (!writer->error && offset != writer->offset)
        g_seekable_seek(G_SEEKABLE(writer->stream), (goffset)offset, G_SEEK_SET, NULL,
                        &writer->error);
    writer->offset = offset;
}

void sg_writer_put(SgWriter *writer, const void *bytes, gsize length)
{
    if (!writer->error)
        g_output_stream_write_all(writer->stream, bytes, length, NULL, NULL, &writer->error);
    writer->offset += length;
    writer->size = MAX(writer->size, writer->offset);
}

void sg_writer_put_text(SgWriter *writer, const char *text)
{
    sg_writer_put(writer, text, strlen(text));
}

void sg_writer_put_zeros(SgWriter *writer, guint64 count)
{
    static const guint8 zeros[4096];

    for (; count > 0 && !writer->error; count -= MIN(count, sizeof zeros))
        sg_writer_put(writer, zeros, MIN(count, sizeof zeros));
}

void sg_writer_copy(SgWriter *writer, SgReader *reader, SgExtent extent)
{
    gsize length = 0;

    for (const guint8 *bytes; !writer->error && (bytes = sg_reader_take(reader, &extent, &length));)
        sg_writer_put(writer, bytes, length);
    if (reader->error)
        sg_writer_fail(writer, reader->error->message);
}

void sg_writer_put_number(SgWriter *writer, guint64 number, int byte_count)
{
    guint8 bytes[sizeof number] = {0};

    if (byte_count < (int)sizeof number && number >> 8 * byte_count != 0)
        sg_writer_fail(writer, _("The output would be larger than its format allows."));
    for (int i = 0; i < byte_count; i++)
        bytes[writer->is_little_endian ? i : byte_count - 1 - i] = (guint8)(number >> 8 * i);
    sg_writer_put(writer, bytes, byte_count);
}

void sg_writer_patch(SgWriter *writer, guint64 offset, guint64 number, int byte_count)
{
    guint64 back = writer->offset;

    sg_writer_seek(writer, offset);
    sg_writer_put_number(writer, number, byte_count);
    sg_writer_seek(writer, back);
}

void sg_writer_order_samples(const SgWriter *writer, guint8 *samples, gsize length,
                             int sample_bytes)
{
    if (!writer->is_little_endian == (G_BYTE_ORDER == G_BIG_ENDIAN))
        return;
    for (guint8 *sample = samples; sample < samples + length; sample += sample_bytes) {
        for (int low = 0, high = sample_bytes - 1; low < high; low++, high--) {
            guint8 byte = sample[low];
            sample[low] = sample[high];
            sample[high] = byte;
        }
    }
}
