#include "batch/formats/bytes/box.h"

#include <string.h>

#define HEADER_BYTES 8
#define MARK_BOX "free"

/* In the length's place. */
enum {
    TO_THE_END,
    LONG_LENGTH,
};

gboolean sg_box_take(SgReader *reader, SgExtent *rest, SgBox *box)
{
    guint64 at = rest->offset, header_bytes = HEADER_BYTES;

    *box = (SgBox){0};
    for (int i = 0; i < 4; i++) {
        box->type[i] =
            (char)(rest->length >= HEADER_BYTES ? sg_reader_number(reader, at + 4 + i, 1) : 0);
        if (!g_ascii_isprint(box->type[i]))
            return FALSE;
    }
    guint64 length = sg_reader_number(reader, at, 4);
    if (length == LONG_LENGTH) {
        length = sg_reader_number(reader, at + HEADER_BYTES, 8);
        header_bytes += 8;
    } else if (length == TO_THE_END) {
        length = rest->length;
    }
    if (sg_reader_require(reader, at, length) && (length < header_bytes || length > rest->length))
        sg_reader_refuse_as_damaged(reader);
    if (reader->error)
        return FALSE;
    box->whole = (SgExtent){at, length};
    box->data = sg_extent_between(at + header_bytes, at + length);
    *rest = sg_extent_between(at + length, sg_extent_end(*rest));
    return TRUE;
}

gboolean sg_box_is(const SgBox *box, const char *types)
{
    for (gsize at = 0; at < strlen(types); at += sizeof box->type) {
        if (strncmp(types + at, box->type, 4) == 0)
            return TRUE;
    }
    return FALSE;
}

SgExtent sg_box_find(SgReader *reader, SgExtent boxes, const char *type)
{
    for (SgBox box; sg_box_take(reader, &boxes, &box);) {
        if (sg_box_is(&box, type))
            return box.data;
    }
    return (SgExtent){0};
}

void sg_box_put_header(SgWriter *writer, const char *type, guint64 data_bytes)
{
    gboolean is_long = data_bytes > G_MAXUINT32 - HEADER_BYTES;

    sg_writer_put_number(writer, is_long ? LONG_LENGTH : HEADER_BYTES + data_bytes, 4);
    sg_writer_put_text(writer, type);
    if (is_long)
        sg_writer_put_number(writer, HEADER_BYTES + 8 + data_bytes, 8);
}

void sg_box_copy(SgWriter *writer, SgReader *reader, const SgBox *box)
{
    sg_box_put_header(writer, box->type, box->data.length);
    sg_writer_copy(writer, reader, box->data);
}

gboolean sg_box_read_mark(SgReader *reader, const SgBox *box, SgMark *mark)
{
    return sg_box_is(box, MARK_BOX) && sg_mark_read(reader, box->data.offset, mark);
}

void sg_box_put_mark(SgWriter *writer, SgMark mark)
{
    sg_box_put_header(writer, MARK_BOX, SG_MARK_BYTES);
    sg_mark_write(writer, mark);
}
