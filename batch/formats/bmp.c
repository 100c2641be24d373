#include "batch/formats/container.h"

#include <stdlib.h>

/* Where the fields are. That for the file's size is often wrong, and readers do without it. */
enum {
    FILE_SIZE = 2,
    PIXELS_OFFSET = 10,
    HEADER_SIZE = 14,
    WIDTH = 18,
    COMPRESSION = 30,
    PIXELS_SIZE = 34,
    RED_MASK = 54,
    ALPHA_MASK = 66,
    COLOR_SPACE = 70,
};

enum {
    OLDEST_HEADER_BYTES = 12,
    PLAIN = 0,
    MASKED = 3,
    MASKED_WITH_ALPHA = 6,
};

/* 0 for a field that this version of the header lacks. */
static guint64 get(SgReader *reader, guint64 field)
{
    return field < HEADER_SIZE + sg_reader_number(reader, HEADER_SIZE, 4)
               ? sg_reader_number(reader, field, 4)
               : 0;
}

static void inspect(SgReader *reader, G_GNUC_UNUSED gboolean decodes, SgFileFacts *facts)
{
    reader->is_little_endian = TRUE;
    int side_bytes = get(reader, HEADER_SIZE) == OLDEST_HEADER_BYTES ? 2 : 4;
    guint64 width = sg_reader_number(reader, WIDTH, side_bytes);
    /* Negative where the rows run downwards. */
    guint64 height = llabs((gint32)sg_reader_number(reader, WIDTH + side_bytes, side_bytes));
    guint64 pixel_bits = sg_reader_number(reader, WIDTH + 2 * side_bytes + 2, 2);
    guint64 compression = get(reader, COMPRESSION), end = sg_mark_read_at_end(reader, &facts->mark);
    gboolean is_masked = compression == MASKED || compression == MASKED_WITH_ALPHA;
    SgExtent pixels = {get(reader, PIXELS_OFFSET), get(reader, PIXELS_SIZE)};

    if (!sg_facts_set_size(facts, reader, width, height))
        return;
    if (is_masked || compression == PLAIN)
        pixels.length = (width * pixel_bits + 31) / 32 * 4 * height;
    else if (pixels.length == 0)
        pixels = sg_extent_between(pixels.offset, end);
    sg_facts_add_pixel_data(facts, reader, pixels);

    facts->bits = pixel_bits > 32 ? 16 : 8;
    if (is_masked)
        facts->bits = __builtin_popcountll(sg_reader_number(reader, RED_MASK, 4));
    facts->alpha = get(reader, ALPHA_MASK) != 0 ? SG_ALPHA_STRAIGHT : SG_ALPHA_NONE;
    facts->parts = pixel_bits <= 8 ? SG_PART_PALETTE : 0;
    if (get(reader, COLOR_SPACE) != 0 && sg_reader_has_text(reader, COLOR_SPACE, "DEBM"))
        facts->parts |= SG_PART_PROFILE;
    else
        sg_facts_add_trailer(facts, reader, sg_extent_between(sg_extent_end(pixels), end));
}

static void assemble(const SgAssembly *assembly, SgWriter *writer)
{
    writer->is_little_endian = TRUE;
    sg_container_append_mark(assembly, writer);
    sg_writer_patch(writer, FILE_SIZE, writer->size, 4);
}

const SgContainer sg_bmp_container = {inspect, assemble, NULL, NULL};
