/* After parts 5 and 10 of the DICOM standard. */
#include "batch/formats/bytes/dicom.h"

#include "base/i18n.h"
#include "batch/formats/bytes/plain-tiff.h"
#include "batch/formats/bytes/tiff-directory.h"

#include <math.h>
#include <string.h>

#define PREAMBLE_BYTES 128
#define UNDEFINED_LENGTH 0xffffffffU
#define MOST_TEXT_BYTES 64
#define MOST_HEADER_BYTES 12
#define TELLING_ELEMENTS 4
#define META_GROUP 0x0002
#define FIRST_GROUP 0x0008
#define ITEM_GROUP 0xfffe
#define SEQUENCE_END 0xfffee0ddU

enum {
    TRANSFER_SYNTAX = 0x00020010,
    SAMPLES = 0x00280002,
    COLOR_MODEL = 0x00280004,
    FRAMES = 0x00280008,
    ROWS = 0x00280010,
    COLUMNS = 0x00280011,
    BITS_ALLOCATED = 0x00280100,
    BITS_STORED = 0x00280101,
    HIGH_BIT = 0x00280102,
    IS_SIGNED = 0x00280103,
    BURNED_IN_TEXT = 0x00280301,
    INTERCEPT = 0x00281052,
    SLOPE = 0x00281053,
    MODALITY_TABLE = 0x00283000,
    VALUE_TRANSFORMATION = 0x00289145,
    SHARED_GROUPS = 0x52009229,
    FRAME_GROUPS = 0x52009230,
    PIXELS = 0x7fe00010,
};

typedef struct {
    gboolean is_implicit, is_big_endian;
    gboolean is_unreadable, is_gray, is_inverted, is_signed;
    guint64 samples, frames, rows, columns, bits, stored_bits, high_bit;
    double slope, intercept; /* NaN until the file gives them */
    SgExtent pixels;
} Dicom;

typedef struct {
    guint32 tag;
    SgExtent value;
    gboolean is_unknown; /* so what it holds is in the implicit form */
} Element;

static gboolean has_preamble(SgReader *reader)
{
    return sg_reader_has_text(reader, PREAMBLE_BYTES, "DICM");
}

static Element read_element(SgReader *reader, guint64 at, gboolean is_implicit)
{
    static const char long_kinds[] = "OB OD OF OL OV OW SQ SV UC UN UR UT UV";
    const guint32 group = (guint32)sg_reader_number(reader, at, 2);
    Element element = {.tag = group << 16 | (guint32)sg_reader_number(reader, at + 2, 2)};

    if (group == ITEM_GROUP || (is_implicit && group != META_GROUP)) {
        element.value = (SgExtent){at + 8, sg_reader_number(reader, at + 4, 4)};
        return element;
    }

    const char kind[] = {(char)sg_reader_number(reader, at + 4, 1),
                         (char)sg_reader_number(reader, at + 5, 1), '\0'};
    element.value = strstr(long_kinds, kind)
                        ? (SgExtent){at + 12, sg_reader_number(reader, at + 8, 4)}
                        : (SgExtent){at + 8, sg_reader_number(reader, at + 6, 2)};
    element.is_unknown = g_str_equal(kind, "UN");
    return element;
}

/* The explicit form names the first element's kind in letters. */
static gboolean starts_implicitly(SgReader *reader)
{
    return !g_ascii_isupper(sg_reader_number(reader, 5, 1));
}

/* Older scanners and archives write the elements alone, which always begin with one group. */
static gboolean is_bare(SgReader *reader)
{
    const gboolean was_little_endian = reader->is_little_endian;
    Element last = {0};
    int count = 0;

    reader->is_little_endian = TRUE;
    for (; count < TELLING_ELEMENTS && sg_extent_end(last.value) + MOST_HEADER_BYTES < reader->size;
         count++) {
        const Element next =
            read_element(reader, sg_extent_end(last.value), starts_implicitly(reader));

        if (next.tag >> 16 != FIRST_GROUP || next.tag <= last.tag)
            break;
        last = next;
    }
    reader->is_little_endian = was_little_endian;
    return count == TELLING_ELEMENTS;
}

gboolean sg_is_dicom(SgReader *reader)
{
    return has_preamble(reader) || is_bare(reader);
}

static char *read_text(SgReader *reader, SgExtent value)
{
    char *text = g_malloc0(MOST_TEXT_BYTES + 1);

    for (guint64 i = 0; i < MIN(value.length, MOST_TEXT_BYTES); i++)
        text[i] = (char)sg_reader_number(reader, value.offset + i, 1);
    return g_strstrip(text);
}

/* Frames whose rescaling differs would need pages of different kinds. */
static void set_once(Dicom *dicom, double *field, const char *text)
{
    char *end = NULL;
    const double value = g_ascii_strtod(text, &end);

    if (!*text)
        return;
    dicom->is_unreadable |= *end || !isfinite(value) || (!isnan(*field) && *field != value);
    *field = value;
}

static void take_text(SgReader *reader, Dicom *dicom, Element element)
{
    g_autofree char *text = read_text(reader, element.value);

    if (element.tag == TRANSFER_SYNTAX) {
        dicom->is_implicit = g_str_equal(text, "1.2.840.10008.1.2");
        dicom->is_big_endian = g_str_equal(text, "1.2.840.10008.1.2.2");
        if (!dicom->is_implicit && !dicom->is_big_endian &&
            !g_str_equal(text, "1.2.840.10008.1.2.1"))
            sg_reader_refuse(reader, _("It is compressed DICOM. Decompress it first."));
    } else if (element.tag == COLOR_MODEL) {
        dicom->is_inverted = g_str_equal(text, "MONOCHROME1");
        dicom->is_gray = dicom->is_inverted || g_str_equal(text, "MONOCHROME2");
    } else if (element.tag == FRAMES) {
        dicom->frames = CLAMP(g_ascii_strtoull(text, NULL, 10), 1, G_MAXINT);
    } else if (element.tag == SLOPE || element.tag == INTERCEPT) {
        set_once(dicom, element.tag == SLOPE ? &dicom->slope : &dicom->intercept, text);
    } else if (element.tag == BURNED_IN_TEXT && g_str_equal(text, "YES")) {
        sg_reader_refuse(reader,
                         _("It says that its pixels show text that identifies the patient."));
    }
}

static void take_value(SgReader *reader, Dicom *dicom, Element element)
{
    const guint64 number =
        element.value.length == 2 ? sg_reader_number(reader, element.value.offset, 2) : 0;

    switch (element.tag) {
    case SAMPLES:
        dicom->samples = number;
        break;
    case ROWS:
        dicom->rows = number;
        break;
    case COLUMNS:
        dicom->columns = number;
        break;
    case BITS_ALLOCATED:
        dicom->bits = number;
        break;
    case BITS_STORED:
        dicom->stored_bits = number;
        break;
    case HIGH_BIT:
        dicom->high_bit = number;
        break;
    case IS_SIGNED:
        dicom->is_signed = number != 0;
        break;
    case PIXELS:
        dicom->pixels = element.value;
        break;
    default:
        take_text(reader, dicom, element);
    }
}

/* Sequences describe other things, such as an icon, but for those that hold the rescaling. */
static void walk(SgReader *reader, Dicom *dicom)
{
    guint64 at = has_preamble(reader) ? PREAMBLE_BYTES + strlen("DICM") : 0;
    guint64 depth = 0, unknown_depth = G_MAXUINT64; /* of the sequences without a length */
    gboolean is_meta = TRUE;

    dicom->is_implicit = at == 0 && starts_implicitly(reader);
    while (at < reader->size && !reader->error && dicom->pixels.length == 0) {
        reader->is_little_endian = TRUE;
        is_meta = is_meta && sg_reader_number(reader, at, 2) == META_GROUP;
        reader->is_little_endian = is_meta || !dicom->is_big_endian;

        const Element element =
            read_element(reader, at, dicom->is_implicit || depth > unknown_depth);
        const guint32 tag = element.tag;
        const gboolean is_wanted =
            tag == SHARED_GROUPS || tag == FRAME_GROUPS || tag == VALUE_TRANSFORMATION;

        at = element.value.offset;
        dicom->is_unreadable |= depth == 0 && tag == MODALITY_TABLE;
        depth -= tag == SEQUENCE_END && depth > 0;
        if (depth == unknown_depth)
            unknown_depth = G_MAXUINT64;
        if (depth == 0 && (is_wanted || tag >> 16 == ITEM_GROUP))
            continue;
        if (element.value.length == UNDEFINED_LENGTH) {
            unknown_depth = element.is_unknown ? depth : unknown_depth;
            depth += tag >> 16 != ITEM_GROUP;
        } else if (sg_reader_require(reader, at, element.value.length)) {
            if (depth == 0)
                take_value(reader, dicom, element);
            at = sg_extent_end(element.value);
        }
    }
}

static guint64 count_samples(const Dicom *dicom)
{
    return dicom->frames * dicom->rows * dicom->columns;
}

static void check(SgReader *reader, const Dicom *dicom)
{
    if (dicom->pixels.length == 0 || count_samples(dicom) == 0)
        sg_reader_refuse(reader, _("It is DICOM without a picture, or it is truncated."));
    else if (dicom->is_unreadable || !dicom->is_gray || dicom->samples != 1 ||
             (dicom->bits != 8 && dicom->bits != 16) || (dicom->bits == 8 && dicom->is_big_endian))
        sg_reader_refuse(reader, _("Stillgrain reads only gray DICOM of up to 16 bits, with one "
                                   "linear scale for its values."));
    else if (dicom->stored_bits == 0 || dicom->high_bit >= dicom->bits ||
             dicom->stored_bits > dicom->high_bit + 1 || dicom->slope == 0)
        sg_reader_refuse_as_damaged(reader);
    else if (dicom->pixels.length < count_samples(dicom) * (dicom->bits / 8))
        sg_reader_refuse_as_truncated(reader);
}

static double read_value(SgReader *reader, const Dicom *dicom, guint64 index)
{
    const guint64 bytes = dicom->bits / 8, range = (guint64)1 << dicom->stored_bits;
    const guint64 word = sg_reader_number(reader, dicom->pixels.offset + index * bytes, (int)bytes);
    const guint64 stored = word >> (dicom->high_bit + 1 - dicom->stored_bits) & (range - 1);
    const gboolean is_negative = dicom->is_signed && stored >= range / 2;

    return ((double)stored - (is_negative ? (double)range : 0)) * dicom->slope + dicom->intercept;
}

static SgPlainPage choose_page(SgReader *reader, const Dicom *dicom)
{
    SgPlainPage page = {dicom->columns, dicom->rows, 16, SG_TIFF_SIGNED, dicom->is_inverted};
    gboolean fits = dicom->slope == 1 && dicom->intercept == floor(dicom->intercept);

    if (fits && dicom->intercept == 0 && !dicom->is_signed) {
        page.sample_format = SG_TIFF_UNSIGNED;
        return page;
    }
    for (guint64 i = 0; i < count_samples(dicom) && fits; i++) {
        const double value = read_value(reader, dicom, i);
        fits = value >= G_MININT16 && value <= G_MAXINT16;
    }
    return fits ? page : (SgPlainPage){dicom->columns, dicom->rows, 32, SG_TIFF_FLOAT, FALSE};
}

void sg_dicom_write_tiff(SgReader *reader, SgWriter *writer)
{
    Dicom dicom = {.frames = 1, .slope = NAN, .intercept = NAN};

    walk(reader, &dicom);
    check(reader, &dicom);
    if (reader->error)
        return;
    dicom.slope = isnan(dicom.slope) ? 1 : dicom.slope;
    dicom.intercept = isnan(dicom.intercept) ? 0 : dicom.intercept;

    const SgPlainPage page = choose_page(reader, &dicom);
    SgPlainTiff tiff = sg_plain_tiff_begin(writer, count_samples(&dicom) * page.bits / 8);
    g_autofree void *row = g_malloc_n(dicom.columns, sizeof(float));

    for (guint64 y = 0; y < dicom.frames * dicom.rows && !writer->error; y++) {
        if (y % dicom.rows == 0)
            sg_plain_tiff_add_page(&tiff, page);
        for (guint64 x = 0; x < dicom.columns; x++) {
            const double value = read_value(reader, &dicom, y * dicom.columns + x);

            if (page.sample_format == SG_TIFF_FLOAT)
                ((float *)row)[x] = (float)value;
            else
                ((guint16 *)row)[x] = (guint16)(int)value;
        }
        sg_writer_put(writer, row, dicom.columns * page.bits / 8);
    }
}
