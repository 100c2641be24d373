#include "batch/formats/bytes/plain-tiff.h"

#include "batch/formats/bytes/tiff-directory.h"

#define MOST_CLASSIC_BYTES 4e9 /* of 4 GiB, which leaves room for the directories */

SgPlainTiff sg_plain_tiff_begin(SgWriter *writer, guint64 bytes)
{
    const gboolean is_big = (double)bytes > MOST_CLASSIC_BYTES;
    const int word_bytes = is_big ? 8 : 4;

    writer->is_little_endian = G_BYTE_ORDER == G_LITTLE_ENDIAN;
    sg_writer_put_text(writer, writer->is_little_endian ? "II" : "MM");
    sg_writer_put_number(writer, is_big ? 43 : 42, 2);
    if (is_big) {
        sg_writer_put_number(writer, word_bytes, 2);
        sg_writer_put_zeros(writer, 2);
    }
    sg_writer_put_zeros(writer, word_bytes);
    return (SgPlainTiff){writer, word_bytes, .link = word_bytes};
}

void sg_plain_tiff_add_page(SgPlainTiff *tiff, SgPlainPage page)
{
    SgWriter *writer = tiff->writer;
    const int word = tiff->word_bytes, count_bytes = word == 8 ? 8 : 2;
    const struct {
        int tag, bytes;
        guint64 value;
    } entries[] = {
        {SG_TIFF_WIDTH, 4, page.width},
        {SG_TIFF_HEIGHT, 4, page.height},
        {SG_TIFF_BITS, 2, page.bits},
        {SG_TIFF_COMPRESSION, 2, 1},
        {SG_TIFF_MODEL, 2, !page.is_inverted},
        {SG_TIFF_STRIP_OFFSETS, word, 0},
        {SG_TIFF_SAMPLES, 2, 1},
        {SG_TIFF_STRIP_ROWS, 4, page.height},
        {SG_TIFF_STRIP_LENGTHS, word, page.width * page.height * page.bits / 8},
        {SG_TIFF_SAMPLE_FORMAT, 2, page.sample_format},
    };

    sg_writer_put_zeros(writer, writer->offset % 2);
    sg_writer_patch(writer, tiff->link, writer->offset, word);
    tiff->link = writer->offset + count_bytes + G_N_ELEMENTS(entries) * (4 + 2 * word);
    sg_writer_put_number(writer, G_N_ELEMENTS(entries), count_bytes);
    for (gsize i = 0; i < G_N_ELEMENTS(entries); i++) {
        const int bytes = entries[i].bytes;

        sg_writer_put_number(writer, entries[i].tag, 2);
        sg_writer_put_number(writer, sg_tiff_type_of(bytes), 2);
        sg_writer_put_number(writer, 1, word);
        sg_writer_put_number(
            writer, entries[i].tag == SG_TIFF_STRIP_OFFSETS ? tiff->link + word : entries[i].value,
            bytes);
        sg_writer_put_zeros(writer, word - bytes);
    }
    sg_writer_put_zeros(writer, word);
}
