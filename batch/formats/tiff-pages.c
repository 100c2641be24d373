#include "batch/formats/tiff-pages.h"

#define MAX_PICTURES 65535
#define MAX_DESCRIPTION_BYTES 4096 /* that are searched */
#define REDUCED_BIT 1
#define OLD_REDUCED 2
#define PLANES_APART 2

static guint64 get(const SgTiff *tiff, const SgTiffPage *page, int tag, guint64 fallback)
{
    SgTiffEntry entry = sg_tiff_find(tiff, page->directory, tag);
    guint64 value = entry.count > 0 ? sg_tiff_value(tiff, entry, 0) : fallback;
    return MIN(value, G_MAXUINT32);
}

static int get_short(const SgTiff *tiff, const SgTiffPage *page, int tag, int fallback)
{
    return (guint16)get(tiff, page, tag, fallback);
}

static SgAlpha read_alpha(const SgTiff *tiff, const SgTiffPage *page)
{
    const int unspecified = 0, associated = 1, unassociated = 2;
    /* Old programs write alpha, and leave the tag out. */
    int kind = get_short(tiff, page, SG_TIFF_EXTRA_SAMPLES, unassociated);

    if (page->samples <= page->colors)
        return SG_ALPHA_NONE;
    if (kind == unspecified)
        return SG_ALPHA_SPARE;
    return kind == associated ? SG_ALPHA_PREMULTIPLIED : SG_ALPHA_STRAIGHT;
}

static SgTiffPage read_page(const SgTiff *tiff, guint64 directory)
{
    SgTiffPage page = {.directory = directory, .slice_count = 1};

    page.width = get(tiff, &page, SG_TIFF_WIDTH, 0);
    page.height = get(tiff, &page, SG_TIFF_HEIGHT, 0);
    page.bits = get_short(tiff, &page, SG_TIFF_BITS, 1);
    page.samples = get_short(tiff, &page, SG_TIFF_SAMPLES, 1);
    page.model = get_short(tiff, &page, SG_TIFF_MODEL, SG_TIFF_BLACK_IS_ZERO);
    page.colors = page.model == SG_TIFF_CMYK                                 ? 4
                  : page.model == SG_TIFF_RGB || page.model == SG_TIFF_YCBCR ? 3
                                                                             : 1;
    page.alpha = read_alpha(tiff, &page);
    page.sample_format = get_short(tiff, &page, SG_TIFF_SAMPLE_FORMAT, SG_TIFF_UNSIGNED);
    page.compression = get_short(tiff, &page, SG_TIFF_COMPRESSION, SG_TIFF_UNCOMPRESSED);
    page.orientation = get_short(tiff, &page, SG_TIFF_ORIENTATION, 0);
    page.is_thumbnail = (get(tiff, &page, SG_TIFF_SUBFILE_TYPE, 0) & REDUCED_BIT) ||
                        get(tiff, &page, SG_TIFF_OLD_SUBFILE_TYPE, 0) == OLD_REDUCED;
    page.has_planes = page.samples > 1 && get(tiff, &page, SG_TIFF_PLANES, 1) == PLANES_APART;

    guint64 tile_width = get(tiff, &page, SG_TIFF_TILE_WIDTH, 0);
    guint64 strip_rows = get(tiff, &page, SG_TIFF_STRIP_ROWS, 0);
    page.is_tiled = tile_width > 0;
    page.piece_width = page.is_tiled ? tile_width : page.width;
    page.piece_height = page.is_tiled    ? get(tiff, &page, SG_TIFF_TILE_HEIGHT, 0)
                        : strip_rows > 0 ? MIN(strip_rows, page.height)
                                         : page.height;
    page.offsets = sg_tiff_find(tiff, directory, SG_TIFF_TILE_OFFSETS);
    page.lengths = sg_tiff_find(tiff, directory, SG_TIFF_TILE_LENGTHS);
    if (page.offsets.count == 0) {
        page.offsets = sg_tiff_find(tiff, directory, SG_TIFF_STRIP_OFFSETS);
        page.lengths = sg_tiff_find(tiff, directory, SG_TIFF_STRIP_LENGTHS);
    }
    return page;
}

static guint64 read_decimal(SgReader *reader, guint64 at)
{
    guint64 number = 0;

    for (guint64 digit;
         number <= MAX_PICTURES && g_ascii_isdigit(digit = sg_reader_number(reader, at, 1)); at++)
        number = 10 * number + digit - '0';
    return number;
}

/* As ImageJ, tifffile and MetaMorph tell it. */
static guint64 count_slices(const SgTiff *tiff, const SgTiffPage *page)
{
    SgReader *reader = tiff->reader;
    SgExtent text = sg_tiff_extent(sg_tiff_find(tiff, page->directory, SG_TIFF_DESCRIPTION));

    text.length = MIN(text.length, MAX_DESCRIPTION_BYTES);
    guint64 images = sg_reader_find_text(reader, text, "\nimages=");
    guint64 shape = sg_reader_find_text(reader, text, "\"shape\": [");
    guint64 count = sg_tiff_find(tiff, page->directory, SG_TIFF_METAMORPH_PLANES).count;

    if (images && sg_reader_has_text(reader, text.offset, "ImageJ=")) {
        count = read_decimal(reader, images);
    } else if (shape && sg_reader_find_text(reader, text, "\"truncated\": true")) {
        guint64 end =
            sg_reader_find_byte(reader, sg_extent_between(shape, sg_extent_end(text)), ']');
        double samples = 1;
        for (guint64 at = shape; at;
             at = sg_reader_find_text(reader, sg_extent_between(at, end), ", "))
            samples *= (double)read_decimal(reader, at);
        double slices = samples / ((double)page->width * (double)page->height * page->samples);
        count = slices <= MAX_PICTURES ? (guint64)slices : MAX_PICTURES + 1;
    }
    return MAX(count, 1);
}

/* Programs that cut a stack into files copy its description into each. */
static void find_stack(const SgTiff *tiff, SgTiffPage *page)
{
    double slice_bytes =
        (double)page->width * (double)page->height * page->samples * page->bits / 8;
    double end = (double)sg_tiff_value(tiff, page->offsets, 0) + 2 * slice_bytes;

    if (page->compression == SG_TIFF_UNCOMPRESSED && !page->is_tiled &&
        end <= (double)tiff->reader->size)
        page->slice_count = count_slices(tiff, page);
    if (page->slice_count > MAX_PICTURES)
        sg_reader_refuse_as_damaged(tiff->reader);
}

GArray *sg_tiff_list_pages(const SgTiff *tiff)
{
    SgReader *reader = tiff->reader;
    GArray *pages = g_array_new(FALSE, FALSE, sizeof(SgTiffPage));
    guint64 directory = tiff->first_directory, directory_bytes = 0;

    do {
        SgExtent entries = sg_tiff_locate_entries(tiff, directory);
        SgTiffPage page = read_page(tiff, directory);
        /* Exif's kind of thumbnail has no tag that says so. */
        page.is_thumbnail |= pages->len == 1 && page.compression == SG_TIFF_IN_OLD_JPEG &&
                             g_array_index(pages, SgTiffPage, 0).compression != SG_TIFF_IN_OLD_JPEG;
        g_array_append_val(pages, page);
        directory = sg_reader_number(reader, sg_extent_end(entries), tiff->word_bytes);
        /* Directories can form a ring. */
        directory_bytes += entries.length + tiff->entry_bytes;
        if (directory_bytes > 2 * reader->size || pages->len > MAX_PICTURES)
            sg_reader_refuse_as_damaged(reader);
    } while (directory != 0 && !reader->error);
    if (pages->len == 1)
        find_stack(tiff, &g_array_index(pages, SgTiffPage, 0));
    return pages;
}

static guint64 divide_up(guint64 number, guint64 divisor)
{
    return (number + divisor - 1) / divisor;
}

static guint64 count_row_bytes(const SgTiffPage *page)
{
    return divide_up(page->piece_width * (page->has_planes ? 1 : page->samples) * page->bits, 8);
}

guint64 sg_tiff_count_pieces(const SgTiffPage *page)
{
    return divide_up(page->width, page->piece_width) * divide_up(page->height, page->piece_height) *
           (page->has_planes ? page->samples : 1);
}

guint64 sg_tiff_count_slice_bytes(const SgTiffPage *page)
{
    return count_row_bytes(page) * page->height * (page->has_planes ? page->samples : 1);
}

guint64 sg_tiff_count_full_bytes(const SgTiffPage *page)
{
    return count_row_bytes(page) * page->piece_height;
}

guint64 sg_tiff_count_needed_bytes(const SgTiffPage *page, guint64 piece)
{
    guint64 top = piece % divide_up(page->height, page->piece_height) * page->piece_height;
    return page->is_tiled ? sg_tiff_count_full_bytes(page)
                          : count_row_bytes(page) * MIN(page->piece_height, page->height - top);
}

/* In two rounds, because the two lists can lie further apart than the reader's window is long. */
GArray *sg_tiff_locate_pixels(const SgTiff *tiff, const SgTiffPage *page)
{
    GArray *pieces = g_array_new(FALSE, TRUE, sizeof(SgExtent));
    guint64 count = page->slice_count > 1 ? 1 : sg_tiff_count_pieces(page);

    if (count > page->offsets.count || count > G_MAXINT) {
        sg_reader_refuse_as_damaged(tiff->reader);
        return pieces;
    }
    g_array_set_size(pieces, (guint)count);
    for (guint i = 0; i < pieces->len; i++)
        g_array_index(pieces, SgExtent, i).offset = sg_tiff_value(tiff, page->offsets, i);
    for (guint i = 0; i < pieces->len; i++) {
        SgExtent *piece = &g_array_index(pieces, SgExtent, i);
        /* Where they can be worked out, the stated lengths are often wrong. */
        if (page->slice_count > 1)
            piece->length = page->slice_count * sg_tiff_count_slice_bytes(page);
        else if (page->compression == SG_TIFF_UNCOMPRESSED && page->model != SG_TIFF_YCBCR)
            piece->length = sg_tiff_count_needed_bytes(page, i);
        else
            piece->length = sg_tiff_value(tiff, page->lengths, i);
        if (piece->offset < 2 * (guint64)tiff->word_bytes)
            sg_reader_refuse_as_damaged(tiff->reader);
        sg_reader_require(tiff->reader, piece->offset, piece->length);
    }
    return pieces;
}

gboolean sg_tiff_becomes_rgb(const SgTiffPage *page)
{
    return page->model > SG_TIFF_RGB || page->bits < 8;
}
