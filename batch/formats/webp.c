#include "batch/formats/container.h"
#include "batch/formats/exif.h"

#define FIRST_CHUNK 12
#define MARK_CHUNK "SGMK"

/* In the extended header. */
enum {
    HAS_XMP = 1 << 2,
    HAS_EXIF = 1 << 3,
    HAS_ALPHA = 1 << 4,
    HAS_PROFILE = 1 << 5,
};

typedef struct {
    SgExtent whole, data;
} Chunk;

static guint64 find_end(SgReader *reader)
{
    reader->is_little_endian = TRUE;
    return 8 + sg_reader_number(reader, 4, 4);
}

/* A chunk is its type, length and data, padded to an even length. Start with one of zeros. */
static gboolean next_chunk(SgReader *reader, Chunk *chunk)
{
    guint64 at = MAX(sg_extent_end(chunk->whole) + chunk->whole.length % 2, FIRST_CHUNK);

    if (at >= find_end(reader))
        return FALSE;
    chunk->data = (SgExtent){at + 8, sg_reader_number(reader, at + 4, 4)};
    chunk->whole = (SgExtent){at, 8 + chunk->data.length};
    return sg_reader_require(reader, at, chunk->whole.length);
}

static gboolean is(SgReader *reader, const Chunk *chunk, const char *type)
{
    return sg_reader_has_text(reader, chunk->whole.offset, type);
}

static gboolean is_pixels(SgReader *reader, const Chunk *chunk)
{
    return is(reader, chunk, "VP8 ") || is(reader, chunk, "VP8L") || is(reader, chunk, "ALPH");
}

static void inspect_pixels(SgReader *reader, const Chunk *chunk, SgFileFacts *facts)
{
    const guint64 side_mask = 0x3FFF, at = chunk->data.offset;

    sg_facts_add_pixel_data(facts, reader, chunk->data);
    if (is(reader, chunk, "VP8 ")) {
        facts->is_lossy = facts->has_quarter_color = TRUE;
        sg_facts_set_size(facts, reader, sg_reader_number(reader, at + 6, 2) & side_mask,
                          sg_reader_number(reader, at + 8, 2) & side_mask);
    } else if (is(reader, chunk, "VP8L")) {
        guint64 header = sg_reader_number(reader, at + 1, 4);
        sg_facts_set_size(facts, reader, (header & side_mask) + 1, (header >> 14 & side_mask) + 1);
        facts->alpha = header >> 28 & 1 ? SG_ALPHA_STRAIGHT : SG_ALPHA_NONE;
    } else {
        facts->alpha = SG_ALPHA_STRAIGHT;
    }
}

static void inspect(SgReader *reader, G_GNUC_UNUSED gboolean decodes, SgFileFacts *facts)
{
    facts->bits = 8;
    sg_reader_require(reader, 0, find_end(reader));
    for (Chunk chunk = {0}; next_chunk(reader, &chunk);) {
        if (is_pixels(reader, &chunk))
            inspect_pixels(reader, &chunk, facts);
        else if (is(reader, &chunk, "ANIM"))
            sg_refuse_animation(reader);
        else if (is(reader, &chunk, "ICCP"))
            facts->has_icc_profile = TRUE;
        else if (is(reader, &chunk, "EXIF"))
            sg_exif_inspect(reader, chunk.data, facts);
        else if (is(reader, &chunk, "XMP "))
            facts->parts |= SG_PART_XMP;
        else if (is(reader, &chunk, MARK_CHUNK))
            sg_mark_read(reader, chunk.data.offset, &facts->mark);
        else if (!is(reader, &chunk, "VP8X"))
            facts->parts |= SG_PART_OWN_METADATA;
    }
    facts->parts |= facts->has_icc_profile ? SG_PART_PROFILE : 0;
    sg_facts_add_trailer(facts, reader, sg_extent_between(find_end(reader), reader->size));
    if (facts->width == 0)
        sg_reader_refuse_as_damaged(reader);
}

typedef enum {
    GROUP_PROFILE,
    GROUP_PIXELS,
    GROUP_REST,
    GROUP_WRITTEN_ANEW,
} Group;

static Group group_of(SgReader *reader, const Chunk *chunk)
{
    if (is(reader, chunk, "VP8X") || is(reader, chunk, MARK_CHUNK))
        return GROUP_WRITTEN_ANEW;
    if (is(reader, chunk, "ICCP"))
        return GROUP_PROFILE;
    return is_pixels(reader, chunk) ? GROUP_PIXELS : GROUP_REST;
}

static void copy_group(SgWriter *writer, SgReader *reader, Group group)
{
    for (Chunk chunk = {0}; next_chunk(reader, &chunk);) {
        if (group_of(reader, &chunk) == group) {
            sg_writer_copy(writer, reader, chunk.whole);
            sg_writer_put_zeros(writer, chunk.whole.length % 2);
        }
    }
}

static void put_header(SgWriter *writer, SgReader *draft, SgReader *rest_from)
{
    SgFileFacts picture = {0}, rest = {0};

    inspect(draft, FALSE, &picture);
    inspect(rest_from, FALSE, &rest);
    sg_writer_put_text(writer, "RIFF    WEBPVP8X");
    sg_writer_put_number(writer, 10, 4);
    sg_writer_put_number(
        writer,
        (rest.has_icc_profile ? HAS_PROFILE : 0) | (picture.alpha ? HAS_ALPHA : 0) |
            (rest.parts & SG_PART_EXIF ? HAS_EXIF : 0) | (rest.parts & SG_PART_XMP ? HAS_XMP : 0),
        4);
    sg_writer_put_number(writer, picture.width - 1, 3);
    sg_writer_put_number(writer, picture.height - 1, 3);
}

static void assemble(const SgAssembly *assembly, SgWriter *writer)
{
    SgReader *rest_from = assembly->source ? assembly->source : assembly->draft;

    writer->is_little_endian = TRUE;
    put_header(writer, assembly->draft, rest_from);
    copy_group(writer, rest_from, GROUP_PROFILE);
    copy_group(writer, assembly->draft, GROUP_PIXELS);
    copy_group(writer, rest_from, GROUP_REST);
    sg_writer_put_text(writer, MARK_CHUNK);
    sg_writer_put_number(writer, SG_MARK_BYTES, 4);
    sg_mark_write(writer, assembly->mark);
    sg_writer_patch(writer, 4, writer->offset - 8, 4);
    sg_writer_copy(writer, rest_from, sg_extent_between(find_end(rest_from), rest_from->size));
}

const SgContainer sg_webp_container = {inspect, assemble, NULL, NULL};
