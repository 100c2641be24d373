#include "batch/formats/bytes/unpacking.h"

#define ZLIB_CONST
#include <zlib.h>

guint64 sg_measure_deflate(SgReader *reader, const SgExtent *pieces, gsize piece_count,
                           guint64 most)
{
    guint8 scratch[32768];
    z_stream stream = {0};
    int status = inflateInit(&stream);
    guint64 total = 0;
    gsize length = 0;

    for (gsize i = 0; i < piece_count; i++) {
        SgExtent rest = pieces[i];
        while (status == Z_OK && total <= most &&
               (stream.next_in = sg_reader_take(reader, &rest, &length))) {
            stream.avail_in = (uInt)length;
            do {
                stream.next_out = scratch;
                stream.avail_out = sizeof scratch;
                status = inflate(&stream, Z_NO_FLUSH);
                status = status == Z_BUF_ERROR ? Z_OK : status; /* it wants the next piece */
                total += sizeof scratch - stream.avail_out;
            } while (status == Z_OK && stream.avail_out == 0 && total <= most);
        }
    }
    inflateEnd(&stream);
    if (status != Z_OK && status != Z_STREAM_END)
        sg_reader_refuse_as_damaged(reader);
    return total;
}

/* TIFF 6.0, section 13. Of each string in the table, only the length is needed. */
guint64 sg_measure_lzw(SgReader *reader, SgExtent data, guint64 most)
{
    enum {
        CLEAR = 256,
        END,
        FIRST_FREE,
        LEAST_WIDTH = 9,
        MOST_WIDTH = 12,
    };
    guint16 lengths[1 << MOST_WIDTH] = {0};
    guint bits = 0, bit_count = 0, width = LEAST_WIDTH, next = FIRST_FREE, last_length = 0;
    guint64 total = 0;
    gsize length = 0;

    for (const guint8 *bytes; (bytes = sg_reader_take(reader, &data, &length));) {
        for (gsize i = 0; i < length; i++) {
            bits = bits << 8 | bytes[i];
            bit_count += 8;
            if (bit_count < width)
                continue;
            bit_count -= width;
            guint code = bits >> bit_count & ((1U << width) - 1);
            if (code == END || total >= most)
                return total;
            if (code == CLEAR) {
                width = LEAST_WIDTH;
                next = FIRST_FREE;
                last_length = 0;
                continue;
            }
            if (last_length > 0 && next < G_N_ELEMENTS(lengths))
                lengths[next++] = (guint16)(last_length + 1);
            if (code >= next) {
                sg_reader_refuse_as_damaged(reader);
                return total;
            }
            last_length = code < CLEAR ? 1 : lengths[code];
            total += last_length;
            width += next + 1 == 1U << width && width < MOST_WIDTH;
        }
    }
    return total;
}

guint64 sg_measure_packbits(SgReader *reader, SgExtent data, guint64 row_bytes, guint64 most)
{
    const guint64 nothing = 128, end = sg_extent_end(data);
    guint64 total = 0;

    for (guint64 at = data.offset; at < end && total < most && !reader->error;) {
        guint64 head = sg_reader_number(reader, at++, 1);
        if (head == nothing)
            continue;
        guint64 run = head < nothing ? head + 1 : 257 - head;
        at += head < nothing ? run : 1;
        if (at > end || total % row_bytes + run > row_bytes)
            sg_reader_refuse_as_damaged(reader);
        total += run;
    }
    return total;
}
