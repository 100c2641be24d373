#include "batch/formats/inspect-tiff.h"

#include "base/i18n.h"

/* Directories can form a ring. */
#define MAX_DIRECTORIES 65535

enum {
    TAG_SUBFILE_TYPE = 254,
    TAG_BITS = 258,
    TAG_COMPRESSION = 259,
    TAG_COLOR_MODEL = 262,
    TAG_STRIP_OFFSETS = 273,
    TAG_STRIP_LENGTHS = 279,
    TAG_PLANES = 284,
    TAG_TILE_WIDTH = 322,
    TAG_TILE_OFFSETS = 324,
    TAG_TILE_LENGTHS = 325,
    TAG_EXTRA_SAMPLES = 338,
    TAG_SAMPLE_FORMAT = 339,
    TAG_PHOTOSHOP_LAYERS = 37724,
    TAG_SKETCHBOOK_LAYERS = 50784,
};

enum {
    SUBFILE_THUMBNAIL = 1,
    COMPRESSION_NONE = 1,
    COMPRESSION_OLD_JPEG = 6,
    COMPRESSION_JPEG = 7,
    MODEL_RGB = 2,
    MODEL_PALETTE = 3,
    MODEL_CMYK = 5,
    MODEL_YCBCR = 6,
    PLANES_APART = 2,
    ALPHA_PREMULTIPLIED = 1,
    SAMPLES_UNSIGNED = 1,
    SAMPLES_SIGNED = 2,
};

typedef struct {
    guint64 offset, count;
    int value_bytes;
} Values;

typedef struct {
    guint64 subfile_type, bits, compression, model, sample_format, planes, extra_sample;
    gboolean is_tiled;
    Values offsets, lengths; /* of the strips or tiles */
} Page;

static guint64 value_at(SgReader *reader, Values values, guint64 index)
{
    return sg_reader_number(reader, values.offset + index * values.value_bytes, values.value_bytes);
}

/* An entry is a tag, a type, a count, and the values or where they are. */
static Values locate_values(SgReader *reader, guint64 entry, int word_bytes)
{
    static const int type_bytes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    guint64 type = sg_reader_number(reader, entry + 2, 2);
    guint64 count = sg_reader_number(reader, entry + 4, word_bytes);
    Values values = {
        .offset = entry + 4 + word_bytes,
        .count = MIN(count, reader->size),
        .value_bytes = type < G_N_ELEMENTS(type_bytes) ? type_bytes[type] : 0,
    };

    if (values.count * values.value_bytes > (guint64)word_bytes)
        values.offset = sg_reader_number(reader, values.offset, word_bytes);
    sg_reader_require(reader, values.offset, values.count * values.value_bytes);
    return values;
}

static void read_entry(SgReader *reader, guint64 entry, int word_bytes, Page *page)
{
    Values values = locate_values(reader, entry, word_bytes);

    switch (sg_reader_number(reader, entry, 2)) {
    case TAG_SUBFILE_TYPE:
        page->subfile_type = value_at(reader, values, 0);
        break;
    case TAG_BITS:
        page->bits = value_at(reader, values, 0);
        break;
    case TAG_COMPRESSION:
        page->compression = value_at(reader, values, 0);
        break;
    case TAG_COLOR_MODEL:
        page->model = value_at(reader, values, 0);
        break;
    case TAG_SAMPLE_FORMAT:
        page->sample_format = value_at(reader, values, 0);
        break;
    case TAG_PLANES:
        page->planes = value_at(reader, values, 0);
        break;
    case TAG_EXTRA_SAMPLES:
        page->extra_sample = value_at(reader, values, 0);
        break;
    case TAG_TILE_WIDTH:
        page->is_tiled = TRUE;
        break;
    case TAG_STRIP_OFFSETS:
    case TAG_TILE_OFFSETS:
        page->offsets = values;
        break;
    case TAG_STRIP_LENGTHS:
    case TAG_TILE_LENGTHS:
        page->lengths = values;
        break;
    case TAG_PHOTOSHOP_LAYERS:
    case TAG_SKETCHBOOK_LAYERS:
        sg_reader_refuse(reader, _("It holds another program's layers, which would be lost. "
                                   "Save a flat copy first."));
        break;
    default:
        break;
    }
}

/* In blocks, because the two lists can lie further apart than the reader's window is long. */
static void require_pixels(SgReader *reader, const Page *page)
{
    guint64 offsets[1024];
    guint64 count = MIN(page->offsets.count, page->lengths.count);

    for (guint64 first = 0; first < count && !reader->error; first += G_N_ELEMENTS(offsets)) {
        guint64 block = MIN(count - first, G_N_ELEMENTS(offsets));
        for (guint64 i = 0; i < block; i++)
            offsets[i] = value_at(reader, page->offsets, first + i);
        for (guint64 i = 0; i < block; i++)
            sg_reader_require(reader, offsets[i], value_at(reader, page->lengths, first + i));
    }
}

/* Returns the offset of the next directory, or 0. */
static guint64 read_directory(SgReader *reader, guint64 at, int word_bytes, Page *page)
{
    int count_bytes = word_bytes == 8 ? 8 : 2;
    guint64 count = sg_reader_number(reader, at, count_bytes);

    *page = (Page){.bits = 1, .compression = COMPRESSION_NONE, .sample_format = SAMPLES_UNSIGNED};
    for (at += count_bytes; count > 0 && !reader->error; count--, at += 4 + 2 * word_bytes)
        read_entry(reader, at, word_bytes, page);
    require_pixels(reader, page);
    return sg_reader_number(reader, at, word_bytes);
}

/* With other kinds GIMP's loader reports success, and gives an empty or a scrambled layer. */
static gboolean is_read_by_gimp(const Page *page)
{
    gboolean has_several_channels =
        page->model == MODEL_RGB || page->model == MODEL_CMYK || page->extra_sample != 0;

    if (page->planes == PLANES_APART && has_several_channels &&
        (page->is_tiled || page->extra_sample == ALPHA_PREMULTIPLIED))
        return FALSE;
    if (page->model <= MODEL_PALETTE || page->model == MODEL_CMYK)
        return page->bits <= 64 && (page->bits & (page->bits - 1)) == 0;
    return page->model == MODEL_YCBCR && page->bits == 8;
}

void sg_inspect_tiff(SgReader *reader, SgFileFacts *facts)
{
    reader->is_little_endian = sg_reader_has_text(reader, 0, "II");
    int word_bytes = sg_reader_number(reader, 2, 2) == '+' ? 8 : 4;
    Page first, page;
    guint64 next = read_directory(reader, sg_reader_number(reader, word_bytes, word_bytes),
                                  word_bytes, &first);

    facts->layer_count = 1;
    facts->is_cmyk = first.model == MODEL_CMYK;
    facts->is_signed = first.sample_format == SAMPLES_SIGNED;
    facts->is_lossy = first.compression == COMPRESSION_JPEG;
    facts->is_uncompressed = first.compression == COMPRESSION_NONE;
    if (first.subfile_type == SUBFILE_THUMBNAIL)
        sg_reader_refuse(reader, _("It starts with a thumbnail, as raw files do. "
                                   "Develop it first."));
    if (!is_read_by_gimp(&first))
        sg_reader_refuse(reader, _("GIMP misreads this kind of TIFF. Convert it to interleaved RGB "
                                   "or gray with 8, 16 or 32 bits first."));

    for (int count = 1; next != 0 && !reader->error; count++) {
        next = read_directory(reader, next, word_bytes, &page);
        if (count == MAX_DIRECTORIES)
            sg_reader_refuse_as_damaged(reader);
        if (page.subfile_type == SUBFILE_THUMBNAIL ||
            (count == 1 && page.compression == COMPRESSION_OLD_JPEG &&
             first.compression != COMPRESSION_OLD_JPEG))
            continue;
        facts->layer_count++;
        if (!is_read_by_gimp(&page) || page.model == MODEL_PALETTE || page.model != first.model ||
            page.bits != first.bits || page.sample_format != first.sample_format)
            sg_reader_refuse(reader, _("Its pages differ in palette, color mode or precision, "
                                       "which GIMP cannot keep. Split it into files first."));
    }
}
