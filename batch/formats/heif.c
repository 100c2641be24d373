/* HEIF and AVIF. */
#include "batch/formats/bytes/heif-items.h"
#include "batch/formats/container.h"
#include "batch/formats/exif.h"

#define PICTURE_BOXES "ftyp meta mdat free skip" /* all others are carried over */
#define METADATA_ITEMS "Exif mime uri "
#define MAX_SHARING 16 /* how often the same bytes may serve as pixels */

static gboolean has_code_points(SgReader *reader, const SgBox *property)
{
    return sg_box_is(property, "colr") && sg_reader_has_text(reader, property->data.offset, "nclx");
}

static void inspect_property(SgReader *reader, const SgBox *property, SgFileFacts *facts)
{
    guint64 at = property->data.offset;

    if (sg_box_is(property, "ispe")) {
        sg_facts_set_size(facts, reader, sg_reader_number(reader, at + 4, 4),
                          sg_reader_number(reader, at + 8, 4));
    } else if (sg_box_is(property, "hvcC")) {
        facts->has_quarter_color = (sg_reader_number(reader, at + 16, 1) & 3) <= 1;
        facts->bits = 8 + (int)(sg_reader_number(reader, at + 17, 1) & 7);
    } else if (sg_box_is(property, "av1C")) {
        const guint64 deep = 0x40, deeper = 0x20, halved_both_ways = 0x0C;
        guint64 flags = sg_reader_number(reader, at + 2, 1);
        facts->has_quarter_color = (flags & halved_both_ways) == halved_both_ways;
        facts->bits = flags & deeper ? 12 : flags & deep ? 10 : 8;
    } else if (has_code_points(reader, property)) {
        sg_facts_set_code_points(facts, (SgCodePoints){(int)sg_reader_number(reader, at + 4, 2),
                                                       (int)sg_reader_number(reader, at + 6, 2)});
    } else if (sg_box_is(property, "colr")) {
        facts->has_icc_profile = TRUE;
        facts->parts |= SG_PART_PROFILE;
    } else if (sg_box_is(property, "clli mdcv")) {
        facts->parts |= SG_PART_LIGHT_LEVELS;
    } else if (sg_box_is(property, "udes cmin cmex")) {
        facts->parts |= SG_PART_OWN_METADATA;
    }
}

static gboolean is_named(SgReader *reader, const SgHeifItem *item, const char *word)
{
    for (guint i = 0; i < item->properties->len; i++) {
        const SgBox *property = &g_array_index(item->properties, SgBox, i);
        SgExtent name = {property->data.offset, MIN(property->data.length, 128)};
        if (sg_box_is(property, "auxC") && sg_reader_find_text(reader, name, word))
            return TRUE;
    }
    return FALSE;
}

static void inspect_picture(SgReader *reader, const SgHeif *heif, const SgHeifItem *item,
                            SgFileFacts *facts)
{
    const SgHeifItem *primary = heif->primary;

    if (item == primary || (item->role == SG_HEIF_TILE && item->owner == primary->id)) {
        for (guint i = 0; i < item->properties->len; i++)
            inspect_property(reader, &g_array_index(item->properties, SgBox, i), facts);
    } else if (sg_box_is(&item->info, "tmap") || is_named(reader, item, "gainmap")) {
        facts->parts |= SG_PART_GAIN_MAP;
    } else if (is_named(reader, item, ":alpha") || is_named(reader, item, "auxid:1")) {
        if (item->owner == primary->id)
            facts->alpha = primary->is_premultiplied ? SG_ALPHA_PREMULTIPLIED : SG_ALPHA_STRAIGHT;
    } else if (item->role == SG_HEIF_AUXILIARY) {
        facts->parts |= SG_PART_DEPTH_MAP;
    } else if (item->role == SG_HEIF_ALONE) {
        facts->parts |= SG_PART_OTHER_PICTURES;
    }
}

/* Of other items' metadata nothing is said, since it goes with them. */
static gboolean describes_primary(const SgHeif *heif, const SgHeifItem *item)
{
    return sg_box_is(&item->info, METADATA_ITEMS) && item->extents->len > 0 &&
           (item->role == SG_HEIF_ALONE || item->owner == heif->primary->id);
}

static SgParts kind_of_metadata(SgReader *reader, const SgHeifItem *item)
{
    if (sg_box_is(&item->info, "Exif"))
        return SG_PART_EXIF;
    return sg_reader_has_name(reader, item->info.data.offset, "application/rdf+xml")
               ? SG_PART_XMP
               : SG_PART_OWN_METADATA;
}

static void inspect_boxes(SgReader *reader, SgFileFacts *facts)
{
    SgExtent rest = {0, reader->size};

    for (SgBox box; sg_box_take(reader, &rest, &box);) {
        sg_box_read_mark(reader, &box, &facts->mark);
        if (sg_box_is(&box, "moov"))
            sg_refuse_animation(reader);
        else if (!sg_box_is(&box, PICTURE_BOXES))
            sg_facts_add_trailer(facts, reader, box.whole);
    }
    sg_facts_add_trailer(facts, reader, rest);
}

static void inspect(SgReader *reader, G_GNUC_UNUSED gboolean decodes, SgFileFacts *facts)
{
    g_auto(SgHeif) heif;
    guint64 total_bytes = 0;

    facts->is_lossy = TRUE;
    inspect_boxes(reader, facts);
    sg_heif_read(&heif, reader);
    for (guint i = 0; i < heif.items->len && !reader->error; i++) {
        const SgHeifItem *item = heif.items->pdata[i];
        gboolean is_picture = !sg_box_is(&item->info, METADATA_ITEMS);

        for (guint k = 0; k < item->extents->len && is_picture; k++) {
            SgExtent extent = g_array_index(item->extents, SgExtent, k);
            total_bytes += extent.length;
            if (total_bytes / MAX_SHARING > reader->size)
                sg_reader_refuse_as_damaged(reader);
            sg_facts_add_pixel_data(facts, reader, extent);
        }
        if (is_picture)
            inspect_picture(reader, &heif, item, facts);
        else if (describes_primary(&heif, item) && kind_of_metadata(reader, item) == SG_PART_EXIF)
            sg_exif_inspect(reader, g_array_index(item->extents, SgExtent, 0), facts);
        else if (describes_primary(&heif, item))
            facts->parts |= kind_of_metadata(reader, item);
    }
}

/* One in a single piece, and not compressed. */
static const SgHeifItem *find_metadata(SgReader *reader, const SgHeif *heif, SgParts kind)
{
    for (guint i = 0; i < heif->items->len; i++) {
        const SgHeifItem *item = heif->items->pdata[i];
        if (describes_primary(heif, item) && kind_of_metadata(reader, item) == kind &&
            item->extents->len == 1 && !sg_reader_find_text(reader, item->info.data, "deflate"))
            return item;
    }
    return NULL;
}

/* Appends the source's, and points the draft's item at that. */
static void carry_metadata(SgWriter *writer, const SgAssembly *assembly, const SgHeif *draft,
                           const SgHeif *source, SgParts kind)
{
    const SgHeifItem *from = find_metadata(assembly->source, source, kind);
    const SgHeifItem *to = find_metadata(assembly->draft, draft, kind);

    if (!from || !to || to->base.bytes + to->offset.bytes == 0 || to->length.bytes == 0)
        return;
    SgExtent data = g_array_index(from->extents, SgExtent, 0);
    sg_box_put_header(writer, "mdat", data.length);
    /* Where there is a base, exiv2 reads only that. */
    SgHeifField moved = to->base.bytes > 0 ? to->base : to->offset;
    guint64 old = to->base.value + to->offset.value;
    sg_writer_patch(writer, moved.at, moved.value + writer->offset - old, moved.bytes);
    sg_writer_patch(writer, to->length.at, data.length, to->length.bytes);
    if (kind == SG_PART_EXIF)
        sg_exif_copy_upright(writer, assembly->source, data);
    else
        sg_writer_copy(writer, assembly->source, data);
}

/* As the encoder used them. Unless it says so, libheif takes BT.601 with the full range. */
static guint64 find_matrix_and_range(SgReader *reader, SgExtent properties)
{
    for (SgBox box; sg_box_take(reader, &properties, &box);) {
        if (has_code_points(reader, &box))
            return sg_reader_number(reader, box.data.offset + 8, 3);
    }
    return 0x000680;
}

/* GIMP tags the draft with a profile, with code points, or with both. The first becomes our code
 * points. Those are shorter, so the properties keep their numbers and their room. */
static void tag_colors(SgWriter *writer, const SgAssembly *assembly, const SgHeif *draft)
{
    SgReader *reader = assembly->draft;
    SgExtent rest = draft->properties;
    guint64 matrix_and_range = find_matrix_and_range(reader, rest), end = sg_extent_end(rest);
    gboolean is_tagged = FALSE;

    sg_writer_seek(writer, rest.offset);
    for (SgBox box; sg_box_take(reader, &rest, &box);) {
        if (!sg_box_is(&box, "colr")) {
            sg_writer_copy(writer, reader, box.whole);
        } else if (is_tagged) {
            sg_box_put_header(writer, "free", 0);
        } else {
            sg_box_put_header(writer, "colr", 11);
            sg_writer_put_text(writer, "nclx");
            sg_writer_put_number(writer, assembly->code_points.primaries, 2);
            sg_writer_put_number(writer, assembly->code_points.curve, 2);
            sg_writer_put_number(writer, matrix_and_range, 3);
            is_tagged = TRUE;
        }
    }
    if (writer->offset + 8 <= end) {
        sg_box_put_header(writer, "free", end - writer->offset - 8);
        sg_writer_put_zeros(writer, end - writer->offset);
    }
    sg_writer_seek(writer, writer->size);
}

static void assemble(const SgAssembly *assembly, SgWriter *writer)
{
    g_auto(SgHeif) draft = {0}, source = {0};

    sg_heif_read(&draft, assembly->draft);
    sg_writer_copy(writer, assembly->draft, (SgExtent){0, assembly->draft->size});
    if (assembly->code_points.curve != 0)
        tag_colors(writer, assembly, &draft);
    sg_box_put_mark(writer, assembly->mark);
    if (!assembly->source)
        return;

    sg_heif_read(&source, assembly->source);
    if (draft.primary && source.primary) {
        carry_metadata(writer, assembly, &draft, &source, SG_PART_EXIF);
        carry_metadata(writer, assembly, &draft, &source, SG_PART_XMP);
    }
    /* Last, since a clip is found from the file's end. */
    SgExtent rest = {0, assembly->source->size};
    for (SgBox box; sg_box_take(assembly->source, &rest, &box);) {
        if (!sg_box_is(&box, PICTURE_BOXES))
            sg_box_copy(writer, assembly->source, &box);
    }
    sg_writer_copy(writer, assembly->source, rest);
}

const SgContainer sg_heif_container = {inspect, assemble, NULL, NULL};
