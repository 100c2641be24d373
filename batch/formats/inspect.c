#include "batch/formats/inspect.h"

#include "base/i18n.h"
#include "batch/formats/inspect-tiff.h"

#include <string.h>
#include <zlib.h>

enum {
    JPEG_FIRST_FRAME = 0xC0,
    JPEG_HUFFMAN_TABLE = 0xC4,
    JPEG_LAST_FRAME = 0xCB,
    JPEG_FIRST_RESTART = 0xD0,
    JPEG_START = 0xD8,
    JPEG_END = 0xD9,
    JPEG_SCAN = 0xDA,
    JPEG_FILL = 0xFF,
};

static void refuse_animation(SgReader *reader)
{
    sg_reader_refuse(reader, _("It is an animation. Export its frames as files first."));
}

/* The offset of the code of the next marker. 0xFF 0x00 is no marker, but a byte of data. */
static guint64 find_jpeg_marker(SgReader *reader, guint64 at)
{
    gsize length = 0;

    for (const guint8 *bytes; (bytes = sg_reader_peek(reader, at, &length));) {
        const guint8 *fill = memchr(bytes, JPEG_FILL, length);
        at += fill ? (gsize)(fill - bytes) + 1 : length;
        guint64 code = fill ? sg_reader_number(reader, at, 1) : 0;
        if (code != 0 && code != JPEG_FILL)
            break;
    }
    return at;
}

/* Follows the segments, because an Exif thumbnail has an end marker of its own, and phones append
 * more after the picture's. */
static void inspect_jpeg(SgReader *reader, SgFileFacts *facts)
{
    guint64 restart_count = 0;

    facts->is_lossy = TRUE;
    for (guint64 at = 2; !reader->error;) {
        at = find_jpeg_marker(reader, at);
        guint64 code = sg_reader_number(reader, at++, 1);
        if (code == JPEG_END)
            return;
        if (code >= JPEG_FIRST_RESTART && code < JPEG_START) {
            if (code - JPEG_FIRST_RESTART != restart_count++ % 8)
                sg_reader_refuse_as_damaged(reader);
            continue;
        }
        if (code < JPEG_FIRST_FRAME || code == JPEG_START)
            sg_reader_refuse_as_damaged(reader);
        else if (code == JPEG_SCAN)
            restart_count = 0;
        else if (code <= JPEG_LAST_FRAME && code != JPEG_HUFFMAN_TABLE)
            facts->is_cmyk = sg_reader_number(reader, at + 7, 1) == 4;
        at += sg_reader_number(reader, at, 2);
    }
}

static guint64 checksum(SgReader *reader, guint64 at, guint64 end)
{
    uLong sum = 0;
    gsize length = 0;

    for (const guint8 *bytes; at < end && (bytes = sg_reader_peek(reader, at, &length));
         at += length)
        sum = crc32(sum, bytes, (uInt)MIN(length, end - at));
    return sum;
}

/* A chunk is its length, type, data and checksum. */
static void inspect_png(SgReader *reader)
{
    for (guint64 at = 8; !reader->error;) {
        guint64 end = at + 8 + sg_reader_number(reader, at, 4);
        if (!sg_reader_require(reader, end, 4) || sg_reader_has_text(reader, at + 4, "IEND"))
            return;
        if (sg_reader_has_text(reader, at + 4, "acTL"))
            refuse_animation(reader);
        if (sg_reader_has_text(reader, at + 4, "IDAT") &&
            checksum(reader, at + 4, end) != sg_reader_number(reader, end, 4))
            sg_reader_refuse_as_damaged(reader);
        at = end + 4;
    }
}

/* A chunk is its type, length and data, padded to an even length. */
static void inspect_webp(SgReader *reader, SgFileFacts *facts)
{
    reader->is_little_endian = TRUE;
    guint64 end = 8 + sg_reader_number(reader, 4, 4);

    for (guint64 at = 12; at < end && sg_reader_require(reader, 0, end);) {
        if (sg_reader_has_text(reader, at, "ANIM"))
            refuse_animation(reader);
        facts->is_lossy |= sg_reader_has_text(reader, at, "VP8 ");
        at += 8 + (sg_reader_number(reader, at + 4, 4) + 1) / 2 * 2;
    }
}

/* GIMP leaves out the layers that it cannot read, so their number is what shows damage. */
static void inspect_xcf(SgReader *reader, SgFileFacts *facts)
{
    int version = 0; /* the first is spelt "file", the others "v001" and so on */
    for (int i = 0; i < 3 && sg_reader_has_text(reader, 9, "v"); i++)
        version = 10 * version + (int)sg_reader_number(reader, 10 + i, 1) - '0';
    int pointer_bytes = version >= 11 ? 8 : 4;
    guint64 at = version >= 4 ? 30 : 26;

    while (sg_reader_number(reader, at, 4) != 0) /* the image's properties */
        at += 8 + sg_reader_number(reader, at + 4, 4);
    for (at += 8; sg_reader_number(reader, at, pointer_bytes) != 0; at += pointer_bytes)
        facts->layer_count++;
    guint64 channel = 0;
    while ((channel = sg_reader_number(reader, at += pointer_bytes, pointer_bytes)) != 0)
        sg_reader_require(reader, channel, 1);
}

/* In its container, a box is its length, type and data. The loader would not miss the metadata. */
static void inspect_jxl(SgReader *reader)
{
    enum {
        TO_THE_END,
        LONG_LENGTH,
        HEADER_BYTES = 8
    };

    for (guint64 at = 0; at < reader->size && sg_reader_has_text(reader, 4, "JXL ");) {
        guint64 length = sg_reader_number(reader, at, 4);
        if (length == LONG_LENGTH)
            length = sg_reader_number(reader, at + HEADER_BYTES, 8);
        if (length == TO_THE_END || !sg_reader_require(reader, at, length))
            return;
        at += length;
    }
}

/* Passes over blanks and comments. Large numbers wrap around. */
static guint32 read_pnm_number(SgReader *reader, guint64 *at)
{
    guint32 number = 0;
    gboolean is_comment = FALSE;
    guint64 letter = 0;

    for (; !reader->error; ++*at) {
        letter = sg_reader_number(reader, *at, 1);
        is_comment = letter == '#' || (is_comment && letter != '\n' && letter != '\r');
        if (!is_comment && g_ascii_isdigit(letter))
            break;
    }
    while (g_ascii_isdigit(letter)) {
        number = 10 * number + (guint32)(letter - '0');
        ++*at;
        letter = *at < reader->size ? sg_reader_number(reader, *at, 1) : 0;
    }
    return number;
}

/* GIMP's loader notices if a binary file ends early, but not if one in text does. */
static void inspect_pnm(SgReader *reader)
{
    guint64 at = 1;
    guint32 kind = read_pnm_number(reader, &at);
    guint64 width = read_pnm_number(reader, &at);
    guint64 pixels = width * read_pnm_number(reader, &at);
    guint64 samples = kind == 2 ? pixels : kind == 3 ? 3 * pixels : 0;

    read_pnm_number(reader, &at); /* white */
    for (; samples > 0 && !reader->error; samples--)
        read_pnm_number(reader, &at);
}

static void inspect_content(SgReader *reader, SgFileFacts *facts)
{
    switch (facts->format->id) {
    case SG_FILE_JPEG:
        inspect_jpeg(reader, facts);
        break;
    case SG_FILE_PNG:
        inspect_png(reader);
        break;
    case SG_FILE_TIFF:
        sg_inspect_tiff(reader, facts);
        break;
    case SG_FILE_WEBP:
        inspect_webp(reader, facts);
        break;
    case SG_FILE_XCF:
        inspect_xcf(reader, facts);
        break;
    case SG_FILE_BMP:
        reader->is_little_endian = TRUE;
        sg_reader_require(reader, 0, sg_reader_number(reader, 2, 4));
        break;
    case SG_FILE_JXL:
        facts->is_lossy = TRUE;
        inspect_jxl(reader);
        break;
    case SG_FILE_AVIF:
    case SG_FILE_HEIF:
        facts->is_lossy = TRUE;
        break;
    case SG_FILE_PNM:
        inspect_pnm(reader);
        break;
    case SG_FILE_EXR:
        break;
    }
}

gboolean sg_inspect(const char *path, SgFileFacts *facts, GError **error)
{
    g_auto(SgReader) reader;

    sg_reader_open(&reader, path);
    *facts = (SgFileFacts){.format = sg_file_format_of_content(path)};
    if (reader.size == 0)
        sg_reader_refuse(&reader, _("The file is empty."));
    else if (facts->format)
        inspect_content(&reader, facts);
    if (!reader.error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&reader.error));
    return FALSE;
}
