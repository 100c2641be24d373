#include "batch/formats/container.h"

#define PROPERTY_PARASITES 21
#define BASE_INDEXED 2

static void inspect_parasites(SgReader *reader, SgExtent parasites, SgFileFacts *facts)
{
    static const struct {
        const char *sign;
        guint parts;
    } known[] = {
        {"icc-profile", SG_PART_PROFILE}, {"gimp-comment", SG_PART_COMMENT},
        {"name=\"Exif.", SG_PART_EXIF},   {"name=\"Exif.Photo.MakerNote", SG_PART_MAKER_NOTES},
        {"name=\"Xmp.", SG_PART_XMP},     {"name=\"Iptc.", SG_PART_IPTC},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(known); i++)
        facts->parts |= sg_reader_find_text(reader, parasites, known[i].sign) ? known[i].parts : 0;
}

/* Its hundreds tell the type. */
static void inspect_precision(guint64 precision, SgFileFacts *facts)
{
    static const int bits[] = {8, 8, 16, 32, 32, 16, 32, 64};
    const guint64 first_float = 500;

    facts->bits = bits[MIN(precision / 100, G_N_ELEMENTS(bits) - 1)];
    facts->parts |= precision >= first_float ? SG_PART_FLOATS : 0;
}

/* GIMP leaves out the layers that it cannot read, so their number is what shows damage. */
static void inspect(SgReader *reader, G_GNUC_UNUSED gboolean decodes, SgFileFacts *facts)
{
    int version = 0; /* the first is spelt "file", the others "v001" and so on */
    for (int i = 0; i < 3 && sg_reader_has_text(reader, 9, "v"); i++)
        version = 10 * version + (int)sg_reader_number(reader, 10 + i, 1) - '0';
    int pointer_bytes = version >= 11 ? 8 : 4;
    guint64 at = version >= 4 ? 30 : 26;

    sg_facts_set_size(facts, reader, sg_reader_number(reader, 14, 4),
                      sg_reader_number(reader, 18, 4));
    facts->parts = sg_reader_number(reader, 22, 4) == BASE_INDEXED ? SG_PART_PALETTE : 0;
    facts->alpha = SG_ALPHA_STRAIGHT;
    inspect_precision(version >= 7 ? sg_reader_number(reader, 26, 4) : 0, facts);
    for (guint64 property; (property = sg_reader_number(reader, at, 4)) != 0;) {
        SgExtent data = {at + 8, sg_reader_number(reader, at + 4, 4)};
        if (property == PROPERTY_PARASITES)
            inspect_parasites(reader, data, facts);
        at = sg_extent_end(data);
    }
    facts->picture_count = 0;
    for (at += 8; sg_reader_number(reader, at, pointer_bytes) != 0; at += pointer_bytes)
        facts->picture_count++;
    for (guint64 channel;
         (channel = sg_reader_number(reader, at += pointer_bytes, pointer_bytes)) != 0;) {
        sg_reader_require(reader, channel, 1);
        facts->parts |= SG_PART_EXTRA_CHANNELS;
    }
    sg_facts_add_pixel_data(facts, reader,
                            (SgExtent){0, sg_mark_read_at_end(reader, &facts->mark)});
}

const SgContainer sg_xcf_container = {inspect, sg_container_append_mark, NULL, NULL};
