#include "batch/formats/bytes/mark.h"

#define PREFIX "Stillgrain v1 "
#define DIGITS 16
#define FINGERPRINT "%016" G_GINT64_MODIFIER "x"
G_STATIC_ASSERT(sizeof PREFIX - 1 + DIGITS + 1 + DIGITS + 1 == SG_MARK_BYTES);

static guint64 read_fingerprint(SgReader *reader, guint64 offset)
{
    guint64 number = 0;

    for (int i = 0; i < DIGITS; i++)
        number = number << 4 |
                 (g_ascii_xdigit_value((char)sg_reader_number(reader, offset + i, 1)) & 0xF);
    return number;
}

gboolean sg_mark_read(SgReader *reader, guint64 offset, SgMark *mark)
{
    guint64 first = offset + sizeof PREFIX - 1;

    if (!sg_reader_has_text(reader, offset, PREFIX) ||
        !sg_reader_has_text(reader, offset + SG_MARK_BYTES - 1, "\n"))
        return FALSE;
    mark->source = read_fingerprint(reader, first);
    mark->own = read_fingerprint(reader, first + DIGITS + 1);
    return TRUE;
}

guint64 sg_mark_read_at_end(SgReader *reader, SgMark *mark)
{
    guint64 start = reader->size - SG_MARK_BYTES;
    return reader->size > SG_MARK_BYTES && sg_mark_read(reader, start, mark) ? start : reader->size;
}

char *sg_mark_to_text(SgMark mark)
{
    return g_strdup_printf(PREFIX FINGERPRINT " " FINGERPRINT "\n", mark.source, mark.own);
}

void sg_mark_write(SgWriter *writer, SgMark mark)
{
    g_autofree char *text = sg_mark_to_text(mark);
    sg_writer_put_text(writer, text);
}
