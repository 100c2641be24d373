#include "base/i18n.h"
#include "base/layer.h"
#include "batch/formats/bytes/jpeg-check.h"
#include "batch/formats/bytes/unpacking.h"
#include "batch/formats/tiff-pages.h"
#include "batch/formats/tiff-write.h"

#define MAX_SAMPLES 100       /* that GIMP reads */
#define MAX_THUMBNAIL_PX 1024 /* a larger one is a level of a pyramid */
#define MAX_SHARING 16        /* how often the same bytes may serve as pixels */

static guint parts_of_tag(int tag)
{
    switch (tag) {
    case SG_TIFF_DESCRIPTION:
        return SG_PART_COMMENT;
    case SG_TIFF_MAKE:
    case SG_TIFF_ARTIST:
    case SG_TIFF_COPYRIGHT:
    case SG_TIFF_EXIF:
    case SG_TIFF_GPS:
        return SG_PART_EXIF;
    case SG_TIFF_XMP:
        return SG_PART_XMP;
    case SG_TIFF_IPTC:
        return SG_PART_IPTC;
    case SG_TIFF_PROFILE:
        return SG_PART_PROFILE;
    case SG_TIFF_SUBDIRECTORIES:
        return SG_PART_OTHER_PICTURES;
    default:
        return tag >= SG_TIFF_FIRST_PRIVATE ? SG_PART_OWN_METADATA : 0;
    }
}

static void inspect_tags(const SgTiff *tiff, const SgTiffPage *page, SgFileFacts *facts)
{
    SgExtent entries = sg_tiff_locate_entries(tiff, page->directory);

    for (guint64 at = entries.offset; at < sg_extent_end(entries); at += tiff->entry_bytes) {
        int tag = sg_tiff_read_entry(tiff, at).tag;
        facts->parts |= parts_of_tag(tag);
        if (tag == SG_TIFF_PHOTOSHOP_LAYERS || tag == SG_TIFF_SKETCHBOOK_LAYERS)
            sg_reader_refuse(tiff->reader, _("It holds another program's layers, which would be "
                                             "lost. Save a flat copy first."));
    }
}

static gboolean is_raw(const SgTiff *tiff, const SgTiffPage *first)
{
    SgTiffEntry below = sg_tiff_find(tiff, first->directory, SG_TIFF_SUBDIRECTORIES);

    return first->model == SG_TIFF_SENSOR || (first->is_thumbnail && below.count > 0) ||
           sg_tiff_find(tiff, first->directory, SG_TIFF_DNG_VERSION).count > 0 ||
           sg_reader_has_text(tiff->reader, 8, "CR\2");
}

static gboolean has_known_samples(const SgTiffPage *page)
{
    if (page->bits == 0 || page->bits > 64 || (page->bits & (page->bits - 1)) != 0)
        return FALSE;
    if (page->sample_format == SG_TIFF_FLOAT)
        return page->bits >= 16 && page->model != SG_TIFF_WHITE_IS_ZERO &&
               page->model != SG_TIFF_INDEXED;
    if (page->sample_format == SG_TIFF_SIGNED && (page->bits < 8 || page->model > SG_TIFF_RGB))
        return FALSE;
    if (page->bits < 8)
        return page->samples == 1;
    return page->sample_format <= SG_TIFF_UNTYPED &&
           (page->model != SG_TIFF_INDEXED || page->bits == 8);
}

/* With other kinds GIMP's loader reports success, and gives an empty or a scrambled layer. */
static gboolean is_read_by_gimp(const SgTiff *tiff, const SgTiffPage *page)
{
    if (page->samples < page->colors || page->samples > MAX_SAMPLES || !has_known_samples(page) ||
        sg_tiff_value(tiff, sg_tiff_find(tiff, page->directory, SG_TIFF_VOLUME_DEPTH), 0) > 1)
        return FALSE;
    if (page->has_planes &&
        (page->is_tiled || page->slice_count > 1 || page->alpha == SG_ALPHA_PREMULTIPLIED))
        return FALSE;
    if (page->model == SG_TIFF_YCBCR || page->compression == SG_TIFF_IN_OLD_JPEG)
        return page->bits == 8 && page->samples == 3;
    return page->model <= SG_TIFF_INDEXED || page->model == SG_TIFF_CMYK;
}

/* They become layers of one image. */
static gboolean are_alike(const SgTiffPage *page, const SgTiffPage *first)
{
    return page->model == first->model && page->model != SG_TIFF_INDEXED &&
           page->bits == first->bits && page->sample_format == first->sample_format &&
           (page->alpha == SG_ALPHA_SPARE) == (first->alpha == SG_ALPHA_SPARE);
}

static void refuse_misread(const SgTiff *tiff, const SgTiffPage *page, const SgTiffPage *first)
{
    if (page->bits == 64 && page->sample_format <= SG_TIFF_SIGNED)
        sg_reader_refuse(tiff->reader, _("GIMP misreads whole numbers of 64 bits. Convert it to 32 "
                                         "bits or to floating point first."));
    if (!is_read_by_gimp(tiff, page))
        sg_reader_refuse(tiff->reader,
                         _("GIMP misreads this kind of TIFF. Convert it to interleaved RGB "
                           "or gray with 8, 16 or 32 bits first."));
    if (page != first && !are_alike(page, first))
        sg_reader_refuse(tiff->reader, _("Its pages differ in palette, color mode or precision, "
                                         "which GIMP cannot keep. Split it into files first."));
    if (page->piece_height == 0 || MAX(page->piece_width, page->piece_height) > SG_MAX_SIDE_PX)
        sg_reader_refuse_as_damaged(tiff->reader);
}

/* LZW's first form, whose bits run the other way, starts with 0. */
static gboolean can_follow(const SgTiff *tiff, const SgTiffPage *page, SgExtent first)
{
    if (page->compression == SG_TIFF_UNCOMPRESSED || page->compression == SG_TIFF_IN_JPEG)
        return TRUE;
    if (sg_tiff_value(tiff, sg_tiff_find(tiff, page->directory, SG_TIFF_FILL_ORDER), 0) > 1 ||
        page->model == SG_TIFF_YCBCR)
        return FALSE;
    if (page->compression == SG_TIFF_LZW)
        return sg_reader_number(tiff->reader, first.offset, 1) != 0;
    return page->compression == SG_TIFF_PACKBITS || page->compression == SG_TIFF_DEFLATE ||
           page->compression == SG_TIFF_OLD_DEFLATE;
}

static void check_piece(const SgTiff *tiff, const SgTiffPage *page, guint index, SgExtent piece)
{
    SgReader *reader = tiff->reader;
    guint64 full = sg_tiff_count_full_bytes(page), unpacked = full;

    if (page->compression == SG_TIFF_IN_JPEG)
        sg_jpeg_check(reader,
                      sg_tiff_extent(sg_tiff_find(tiff, page->directory, SG_TIFF_JPEG_TABLES)),
                      piece);
    else if (page->compression == SG_TIFF_LZW)
        unpacked = sg_measure_lzw(reader, piece, full);
    else if (page->compression == SG_TIFF_PACKBITS)
        unpacked = sg_measure_packbits(reader, piece,
                                       page->is_tiled ? full : full / page->piece_height, full);
    else if (page->compression != SG_TIFF_UNCOMPRESSED)
        unpacked = sg_measure_deflate(reader, &piece, 1, full);
    /* Some writers state more rows for the only strip than the page has, and fill them. */
    if (unpacked < sg_tiff_count_needed_bytes(page, index) ||
        (unpacked > full && sg_tiff_count_pieces(page) > 1))
        sg_reader_refuse_as_damaged(reader);
}

static void inspect_pixels(const SgTiff *tiff, const SgTiffPage *page, gboolean decodes,
                           guint64 *total_bytes, SgFileFacts *facts)
{
    g_autoptr(GArray) pieces = sg_tiff_locate_pixels(tiff, page);

    if (tiff->reader->error)
        return;
    gboolean is_checked = can_follow(tiff, page, g_array_index(pieces, SgExtent, 0));
    facts->is_unchecked |= !is_checked && !sg_tiff_becomes_rgb(page);
    for (guint i = 0; i < pieces->len && !tiff->reader->error; i++) {
        SgExtent piece = g_array_index(pieces, SgExtent, i);
        *total_bytes += piece.length + 1;
        if (*total_bytes / MAX_SHARING > tiff->reader->size)
            sg_reader_refuse_as_damaged(tiff->reader);
        sg_facts_add_pixel_data(facts, tiff->reader, piece);
        if (decodes && is_checked)
            check_piece(tiff, page, i, piece);
    }
}

static void describe_samples(const SgTiffPage *first, SgFileFacts *facts)
{
    facts->bits = first->bits;
    facts->alpha = first->alpha;
    facts->orientation = first->orientation;
    facts->is_lossy = first->compression == SG_TIFF_IN_JPEG;
    facts->is_uncompressed = first->compression == SG_TIFF_UNCOMPRESSED;
    facts->is_inverted = first->model == SG_TIFF_WHITE_IS_ZERO && !sg_tiff_becomes_rgb(first);
    facts->has_icc_profile = (facts->parts & SG_PART_PROFILE) != 0;
    if (first->model == SG_TIFF_CMYK)
        facts->parts = (facts->parts | SG_PART_CMYK) & ~SG_PART_PROFILE;
    if (first->model == SG_TIFF_INDEXED || first->bits < 8)
        facts->parts |= SG_PART_PALETTE;
    if (first->sample_format == SG_TIFF_SIGNED)
        facts->parts |= SG_PART_SIGN;
    if (first->sample_format == SG_TIFF_FLOAT)
        facts->parts |= SG_PART_FLOATS;
    facts->needs_stand_in |= facts->picture_count > 1 || facts->orientation > 1 ||
                             facts->is_inverted || facts->alpha > SG_ALPHA_STRAIGHT ||
                             (facts->parts & SG_PART_SIGN);
}

static void inspect(SgReader *reader, gboolean decodes, SgFileFacts *facts)
{
    SgTiff tiff = sg_tiff_open(reader);
    g_autoptr(GArray) pages = sg_tiff_list_pages(&tiff);
    const SgTiffPage *first = NULL;
    guint64 total_bytes = 0;

    sg_mark_read_at_end(reader, &facts->mark);
    if (is_raw(&tiff, &g_array_index(pages, SgTiffPage, 0)))
        sg_reader_refuse(reader, "%s", sg_file_explain_raw());
    facts->picture_count = 0;
    facts->needs_stand_in = pages->len > 1;
    for (guint i = 0; i < pages->len && !reader->error; i++) {
        const SgTiffPage *page = &g_array_index(pages, SgTiffPage, i);
        if (page->is_thumbnail) {
            facts->parts |=
                MAX(page->width, page->height) > MAX_THUMBNAIL_PX ? SG_PART_OTHER_PICTURES : 0;
            continue;
        }
        first = first ? first : page;
        facts->picture_count += (int)page->slice_count;
        if (page->samples > page->colors + 1 || page->alpha == SG_ALPHA_SPARE)
            facts->parts |= SG_PART_EXTRA_CHANNELS;
        sg_facts_set_size(facts, reader, page->width, page->height);
        inspect_tags(&tiff, page, facts);
        refuse_misread(&tiff, page, first);
        if (!reader->error)
            inspect_pixels(&tiff, page, decodes, &total_bytes, facts);
    }
    if (!first) {
        sg_reader_refuse(reader, _("It holds nothing but a thumbnail."));
        return;
    }
    if (sg_tiff_has_maker_notes(&tiff, first->directory))
        facts->parts |= SG_PART_MAKER_NOTES;
    describe_samples(first, facts);
}

const SgContainer sg_tiff_container = {inspect, sg_container_append_mark, sg_tiff_write_stand_in,
                                       sg_tiff_rewrite};
