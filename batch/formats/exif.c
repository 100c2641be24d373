#include "batch/formats/exif.h"

#include "batch/formats/bytes/tiff-directory.h"

#define MAX_PREFIX_BYTES 32
#define MAX_BYTES (1 << 20) /* its directories come early */

/* Opens `exif` on a copy, and returns where that starts in the file. */
static guint64 open_block(SgReader *exif, SgReader *reader, SgExtent block)
{
    guint64 start = block.offset;

    while (start < block.offset + MAX_PREFIX_BYTES && !sg_reader_has_name(reader, start, "II*") &&
           !(sg_reader_has_name(reader, start, "MM") && sg_reader_has_text(reader, start + 3, "*")))
        start++;
    g_autoptr(GBytes) bytes =
        sg_reader_get_bytes(reader, sg_extent_between(start, sg_extent_end(block)), MAX_BYTES);
    sg_reader_open_bytes(exif, bytes);
    return start;
}

void sg_exif_inspect(SgReader *reader, SgExtent block, SgFileFacts *facts)
{
    g_auto(SgReader) exif;

    open_block(&exif, reader, block);
    SgTiff tiff = sg_tiff_open(&exif);
    facts->parts |= SG_PART_EXIF;
    if (sg_tiff_has_maker_notes(&tiff, tiff.first_directory))
        facts->parts |= SG_PART_MAKER_NOTES;
}

void sg_exif_copy_upright(SgWriter *writer, SgReader *reader, SgExtent block)
{
    g_auto(SgReader) exif;
    guint64 start = writer->offset + open_block(&exif, reader, block) - block.offset;
    SgTiff tiff = sg_tiff_open(&exif);
    SgTiffEntry orientation = sg_tiff_find(&tiff, tiff.first_directory, SG_TIFF_ORIENTATION);
    gboolean was_little_endian = writer->is_little_endian;

    sg_writer_copy(writer, reader, block);
    writer->is_little_endian = exif.is_little_endian;
    if (sg_tiff_value(&tiff, orientation, 0) > 1)
        sg_writer_patch(writer, start + orientation.offset, 1, orientation.value_bytes);
    writer->is_little_endian = was_little_endian;
}
