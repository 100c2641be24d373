#include "batch/formats/bytes/box.h"
#include "batch/formats/container.h"
#include "batch/formats/exif.h"
#include "batch/formats/jxl-header.h"

#define CODE_BOXES "jxlc jxlp"
/* These are about the codestream, and go with it. */
#define FRAME_BOXES "JXL  ftyp jxll jxli jbrd free"
#define PART_NUMBER_BYTES 4

static gboolean is_bare(SgReader *reader)
{
    return !sg_reader_has_text(reader, 4, "JXL ");
}

static SgExtent list_boxes(SgReader *reader)
{
    return (SgExtent){0, is_bare(reader) ? 0 : reader->size};
}

/* A compressed box starts with the type that it stands for. */
static gboolean holds(SgReader *reader, const SgBox *box, const char *type)
{
    return sg_box_is(box, type) ||
           (sg_box_is(box, "brob") && sg_reader_has_text(reader, box->data.offset, type));
}

static void add_code(SgReader *reader, SgExtent code, GByteArray *head, SgFileFacts *facts)
{
    g_autoptr(GBytes) start = sg_reader_get_bytes(reader, code, SG_JXL_HEADER_BYTES - head->len);

    g_byte_array_append(head, g_bytes_get_data(start, NULL), (guint)g_bytes_get_size(start));
    sg_facts_add_pixel_data(facts, reader, code);
}

/* Returns the orientation. */
static int inspect_file(SgReader *reader, SgFileFacts *facts)
{
    GByteArray *head = g_byte_array_new();
    SgExtent rest = list_boxes(reader);
    gboolean was_jpeg = FALSE;

    if (is_bare(reader))
        add_code(reader, (SgExtent){0, reader->size}, head, facts);
    for (SgBox box; sg_box_take(reader, &rest, &box);) {
        guint64 skipped = sg_box_is(&box, "jxlp") ? PART_NUMBER_BYTES : 0;
        was_jpeg |= sg_box_is(&box, "jbrd");
        if (sg_box_is(&box, CODE_BOXES))
            add_code(reader, sg_extent_between(box.data.offset + skipped, sg_extent_end(box.data)),
                     head, facts);
        else if (holds(reader, &box, "Exif"))
            sg_exif_inspect(reader, box.data, facts);
        else if (holds(reader, &box, "xml "))
            facts->parts |= SG_PART_XMP;
        else if (holds(reader, &box, "jhgm"))
            facts->parts |= SG_PART_GAIN_MAP;
        else if (!sg_box_read_mark(reader, &box, &facts->mark) && !sg_box_is(&box, FRAME_BOXES))
            facts->parts |= SG_PART_OWN_METADATA;
    }
    sg_facts_add_trailer(facts, reader, rest);

    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(head);
    int orientation = sg_jxl_inspect_header(bytes, reader, facts);
    facts->is_lossy |= was_jpeg;
    return orientation;
}

static void inspect(SgReader *reader, G_GNUC_UNUSED gboolean decodes, SgFileFacts *facts)
{
    inspect_file(reader, facts);
}

static void copy_metadata(SgWriter *writer, SgReader *reader)
{
    SgExtent rest = list_boxes(reader);
    SgFileFacts facts = {0};
    gboolean has_turned = inspect_file(reader, &facts) > 1;

    for (SgBox box; sg_box_take(reader, &rest, &box);) {
        if (sg_box_is(&box, "Exif")) {
            sg_box_put_header(writer, box.type, box.data.length);
            sg_exif_copy_upright(writer, reader, box.data);
        } else if (!sg_box_is(&box, CODE_BOXES " " FRAME_BOXES) &&
                   !(has_turned && holds(reader, &box, "jhgm"))) {
            sg_box_copy(writer, reader, &box);
        }
    }
}

static void copy_boxes(SgWriter *writer, SgReader *reader, const char *types)
{
    SgExtent rest = list_boxes(reader);

    for (SgBox box; sg_box_take(reader, &rest, &box);) {
        if (sg_box_is(&box, types))
            sg_box_copy(writer, reader, &box);
    }
}

static void assemble(const SgAssembly *assembly, SgWriter *writer)
{
    static const char start[] = "\0\0\0\x0cJXL \r\n\x87\n"
                                "\0\0\0\x14"
                                "ftypjxl \0\0\0\0jxl ";
    SgReader *draft = assembly->draft;

    sg_writer_put(writer, start, sizeof start - 1);
    copy_boxes(writer, draft, "jxll");
    copy_metadata(writer, assembly->source ? assembly->source : draft);
    sg_box_put_mark(writer, assembly->mark);
    copy_boxes(writer, draft, CODE_BOXES);
    if (is_bare(draft))
        sg_box_copy(writer, draft, &(SgBox){"jxlc", .data = {0, draft->size}});
}

const SgContainer sg_jxl_container = {inspect, assemble, NULL, NULL};
