#include "batch/formats/bytes/jpeg-segments.h"

SgExtent sg_jpeg_skip_start(SgExtent jpeg)
{
    return sg_extent_between(jpeg.offset + 2, sg_extent_end(jpeg));
}

/* Passes over restart markers, and over 0xFF 0x00, which is a byte of data. */
static guint64 find_marker(SgReader *reader, guint64 at, guint64 end)
{
    for (; at < end; at++) {
        at = sg_reader_find_byte(reader, sg_extent_between(at, end), SG_JPEG_FILL);
        guint64 code = at + 1 < end ? sg_reader_number(reader, at + 1, 1) : 0;
        if (code != 0 && code != SG_JPEG_FILL && (code < SG_JPEG_RESTART || code >= SG_JPEG_START))
            return at;
    }
    return end;
}

gboolean sg_jpeg_take_segment(SgReader *reader, SgExtent *rest, SgJpegSegment *segment)
{
    guint64 end = sg_extent_end(*rest), start = find_marker(reader, rest->offset, end);

    *segment =
        (SgJpegSegment){.code = start < end ? (int)sg_reader_number(reader, start + 1, 1) : 0};
    *rest = sg_extent_between(MIN(start + 2, end), end);
    if (start == end || segment->code == SG_JPEG_END)
        return FALSE;

    guint64 length = sg_reader_number(reader, start + 2, 2), next = start + 2 + length;
    if (segment->code < SG_JPEG_BASELINE || segment->code == SG_JPEG_START || length < 2)
        sg_reader_refuse_as_damaged(reader);
    if (next > end)
        sg_reader_refuse_as_truncated(reader);
    segment->data = sg_extent_between(start + 4, next);
    if (segment->code == SG_JPEG_SCAN)
        segment->coded = sg_extent_between(next, find_marker(reader, next, end));
    segment->whole = sg_extent_between(start, next + segment->coded.length);
    *rest = sg_extent_between(sg_extent_end(segment->whole), end);
    return !reader->error;
}

gboolean sg_jpeg_is_frame(int code)
{
    return code >= SG_JPEG_BASELINE && code <= SG_JPEG_LAST_FRAME &&
           code != SG_JPEG_HUFFMAN_TABLES && code != SG_JPEG_CONDITIONING;
}
