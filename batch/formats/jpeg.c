#include "base/i18n.h"
#include "batch/formats/bytes/jpeg-check.h"
#include "batch/formats/bytes/jpeg-segments.h"
#include "batch/formats/bytes/tiff-directory.h"
#include "batch/formats/container.h"
#include "batch/formats/exif.h"

#define MARK_SEGMENT (SG_JPEG_APP + 15)

/* The Multi-Picture Format, CIPA DC-007. Its offsets count from its own TIFF header. */
#define MP_NAME "MPF"
#define MP_ENTRIES_TAG 0xB002
#define MP_ENTRY_BYTES 16 /* kind, length, offset and two links */
#define MP_PREVIEW_CLASS 1

typedef struct {
    guint64 base;     /* 0 if the file has none */
    SgExtent entries; /* from the base */
    gboolean is_little_endian;
} Index;

static gboolean is_app(SgReader *reader, const SgJpegSegment *segment, int number, const char *name)
{
    return segment->code == SG_JPEG_APP + number &&
           sg_reader_has_name(reader, segment->data.offset, name);
}

static gboolean is_metadata(const SgJpegSegment *segment)
{
    return (segment->code & 0xF0) == SG_JPEG_APP || segment->code == SG_JPEG_COMMENT;
}

static gboolean is_profile(SgReader *reader, const SgJpegSegment *segment)
{
    return is_app(reader, segment, 2, "ICC_PROFILE");
}

/* Tells how the colors were coded. */
static gboolean is_adobe(SgReader *reader, const SgJpegSegment *segment)
{
    return segment->code == SG_JPEG_APP + 14 &&
           sg_reader_has_text(reader, segment->data.offset, "Adobe");
}

static gboolean read_mark(SgReader *reader, const SgJpegSegment *segment, SgMark *mark)
{
    return segment->code == MARK_SEGMENT && sg_mark_read(reader, segment->data.offset, mark);
}

static Index read_index(SgReader *reader, const SgJpegSegment *segment)
{
    guint64 base = segment->data.offset + sizeof MP_NAME;
    g_autoptr(GBytes) bytes = sg_reader_get_bytes(
        reader, sg_extent_between(base, sg_extent_end(segment->data)), G_MAXUINT16);
    g_auto(SgReader) block;

    sg_reader_open_bytes(&block, bytes);
    SgTiff tiff = sg_tiff_open(&block);
    SgExtent entries = sg_tiff_extent(sg_tiff_find(&tiff, tiff.first_directory, MP_ENTRIES_TAG));
    entries.length = block.error ? 0 : entries.length - entries.length % MP_ENTRY_BYTES;
    return (Index){base, entries, block.is_little_endian};
}

static guint64 index_field(SgReader *reader, const Index *index, guint64 entry, guint64 field)
{
    reader->is_little_endian = index->is_little_endian;
    guint64 value =
        sg_reader_number(reader, index->base + index->entries.offset + entry + 4 * field, 4);
    reader->is_little_endian = FALSE;
    return value;
}

static gboolean is_gain_map(SgReader *reader, SgExtent picture)
{
    SgExtent head = {picture.offset, MIN(picture.length, 4096)};
    return sg_reader_find_text(reader, head, "hdr-gain-map") ||
           sg_reader_find_text(reader, head, "hdrgainmap") ||
           sg_reader_find_text(reader, head, "iso:ts:21496");
}

/* The index can be stale: editors copy it, and drop the pictures. */
static void inspect_trailer(SgReader *reader, const Index *index, guint64 start, SgFileFacts *facts)
{
    for (guint64 entry = MP_ENTRY_BYTES; entry < index->entries.length; entry += MP_ENTRY_BYTES) {
        SgExtent picture = {index->base + index_field(reader, index, entry, 2),
                            index_field(reader, index, entry, 1)};
        if (picture.offset < start || sg_extent_end(picture) > reader->size ||
            !sg_reader_has_text(reader, picture.offset, "\xff\xd8"))
            continue;
        if (is_gain_map(reader, picture))
            facts->parts |= SG_PART_GAIN_MAP;
        else if ((index_field(reader, index, entry, 0) >> 16 & 0xFF) != MP_PREVIEW_CLASS)
            facts->parts |= SG_PART_OTHER_PICTURES;
        sg_facts_add_trailer(facts, reader, sg_extent_between(start, picture.offset));
        start = sg_extent_end(picture);
    }
    sg_facts_add_trailer(facts, reader, sg_extent_between(start, reader->size));
}

static void inspect_photoshop(SgReader *reader, SgExtent rest, SgFileFacts *facts)
{
    const guint64 iptc = 0x404, iptc_digest = 0x425, end = sg_extent_end(rest);

    for (guint64 at; (at = sg_reader_find_text(reader, rest, "8BIM")) && at + 2 <= end;
         rest = sg_extent_between(at, end)) {
        guint64 id = sg_reader_number(reader, at, 2);
        facts->parts |= id == iptc || id == iptc_digest ? SG_PART_IPTC : SG_PART_OWN_METADATA;
    }
}

static void inspect_metadata(SgReader *reader, const SgJpegSegment *segment, SgFileFacts *facts)
{
    if (segment->code == SG_JPEG_COMMENT)
        facts->parts |= SG_PART_COMMENT;
    else if (is_app(reader, segment, 1, "Exif"))
        sg_exif_inspect(reader, segment->data, facts);
    else if (is_app(reader, segment, 1, "http://ns.adobe.com/xap/1.0/"))
        facts->parts |= SG_PART_XMP;
    else if (is_app(reader, segment, 13, "Photoshop 3.0"))
        inspect_photoshop(reader, segment->data, facts);
    else if (is_profile(reader, segment))
        facts->has_icc_profile = TRUE;
    else if (segment->code != SG_JPEG_APP && !is_adobe(reader, segment) &&
             !read_mark(reader, segment, &facts->mark))
        facts->parts |= SG_PART_OWN_METADATA;
}

static void inspect_frame(SgReader *reader, const SgJpegSegment *segment, SgFileFacts *facts)
{
    const int lossless = 3, hierarchical = 4, two_by_two = 0x22;
    guint64 at = segment->data.offset, components = sg_reader_number(reader, at + 5, 1);

    facts->bits = (int)sg_reader_number(reader, at, 1);
    facts->parts |= components == 4 ? SG_PART_CMYK : 0;
    facts->has_quarter_color =
        components == 3 && (int)sg_reader_number(reader, at + 7, 1) == two_by_two;
    if ((segment->code & lossless) == lossless || (segment->code & hierarchical))
        sg_reader_refuse(reader,
                         _("It is a lossless or hierarchical JPEG. Convert it to TIFF first."));
    if (facts->bits != 8)
        sg_reader_refuse(reader, _("It is a JPEG with %d bits. Convert it to TIFF first."),
                         facts->bits);
    sg_facts_set_size(facts, reader, sg_reader_number(reader, at + 3, 2),
                      sg_reader_number(reader, at + 1, 2));
}

static void inspect(SgReader *reader, gboolean decodes, SgFileFacts *facts)
{
    SgExtent whole = {0, reader->size}, rest = sg_jpeg_skip_start(whole);
    SgJpegSegment segment;
    Index index = {0};

    facts->is_lossy = TRUE;
    while (sg_jpeg_take_segment(reader, &rest, &segment)) {
        if (is_app(reader, &segment, 2, MP_NAME))
            index = read_index(reader, &segment);
        else if (is_metadata(&segment))
            inspect_metadata(reader, &segment, facts);
        else
            sg_facts_add_pixel_data(facts, reader, segment.whole);
        if (sg_jpeg_is_frame(segment.code))
            inspect_frame(reader, &segment, facts);
    }
    if (facts->has_icc_profile && !(facts->parts & SG_PART_CMYK))
        facts->parts |= SG_PART_PROFILE;
    inspect_trailer(reader, &index, rest.offset, facts);
    facts->needs_stand_in = segment.code != SG_JPEG_END;
    if (decodes || facts->needs_stand_in)
        sg_jpeg_check(reader, (SgExtent){0}, whole);
}

typedef struct {
    Index index;
    guint64 copied_base; /* of the index, in the output */
    SgExtent trailer;
} Copy;

static gboolean is_cmyk(SgReader *reader)
{
    SgExtent rest = sg_jpeg_skip_start((SgExtent){0, reader->size});
    SgJpegSegment segment;

    while (sg_jpeg_take_segment(reader, &rest, &segment)) {
        if (sg_jpeg_is_frame(segment.code))
            return sg_reader_number(reader, segment.data.offset + 5, 1) == 4;
    }
    return FALSE;
}

static Copy copy_metadata(SgWriter *writer, SgReader *reader)
{
    Copy copy = {.trailer = sg_jpeg_skip_start((SgExtent){0, reader->size})};
    gboolean has_stale_profile = is_cmyk(reader);
    SgJpegSegment segment;
    SgMark earlier;

    while (sg_jpeg_take_segment(reader, &copy.trailer, &segment)) {
        if (!is_metadata(&segment) || is_adobe(reader, &segment) ||
            read_mark(reader, &segment, &earlier) ||
            (has_stale_profile && is_profile(reader, &segment)))
            continue;
        if (is_app(reader, &segment, 2, MP_NAME)) {
            copy.index = read_index(reader, &segment);
            copy.copied_base = writer->offset + copy.index.base - segment.whole.offset;
        }
        sg_writer_copy(writer, reader, segment.whole);
    }
    return copy;
}

/* Call it where the trailer starts. Other offsets into that count from the file's end. */
static void mend_index(SgWriter *writer, SgReader *reader, const Copy *copy)
{
    const Index *index = &copy->index;

    writer->is_little_endian = index->is_little_endian;
    for (guint64 entry = 0; entry < index->entries.length; entry += MP_ENTRY_BYTES) {
        guint64 at = copy->copied_base + index->entries.offset + entry;
        guint64 picture = index->base + index_field(reader, index, entry, 2);
        if (picture == index->base)
            sg_writer_patch(writer, at + 4, writer->offset, 4);
        else if (picture >= copy->trailer.offset && picture < reader->size)
            sg_writer_patch(writer, at + 8,
                            writer->offset + (picture - copy->trailer.offset) - copy->copied_base,
                            4);
    }
}

static void assemble(const SgAssembly *assembly, SgWriter *writer)
{
    SgReader *rest_from = assembly->source ? assembly->source : assembly->draft;
    SgExtent rest = sg_jpeg_skip_start((SgExtent){0, assembly->draft->size});
    SgJpegSegment segment;

    sg_writer_put_text(writer, "\xff\xd8");
    Copy copy = copy_metadata(writer, rest_from);
    sg_writer_put_number(writer, SG_JPEG_FILL << 8 | MARK_SEGMENT, 2);
    sg_writer_put_number(writer, 2 + SG_MARK_BYTES, 2);
    sg_mark_write(writer, assembly->mark);
    while (sg_jpeg_take_segment(assembly->draft, &rest, &segment)) {
        if (!is_metadata(&segment) || is_adobe(assembly->draft, &segment))
            sg_writer_copy(writer, assembly->draft, segment.whole);
    }
    sg_writer_put_text(writer, "\xff\xd9");
    mend_index(writer, rest_from, &copy);
    sg_writer_copy(writer, rest_from, copy.trailer);
}

static void write_stand_in(SgReader *source, G_GNUC_UNUSED gboolean keeps_numbers, SgWriter *writer)
{
    sg_writer_copy(writer, source, (SgExtent){0, source->size});
    sg_writer_put_text(writer, "\xff\xd9");
}

const SgContainer sg_jpeg_container = {inspect, assemble, write_stand_in, NULL};
