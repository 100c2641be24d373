#include "batch/formats/bytes/unpacking.h"
#include "batch/formats/container.h"
#include "batch/formats/exif.h"

#include <string.h>
#include <zlib.h>

#define SIGNATURE_BYTES 8
#define HEADER (SIGNATURE_BYTES + 8) /* the data of the first chunk */
#define MARK_CHUNK "sgMK"            /* private, and not to be copied by editors */

enum {
    COLOR_PALETTE = 1,
    COLOR_RGB = 2,
    COLOR_ALPHA = 4,
};

typedef struct {
    char type[5];
    SgExtent whole, data;
} Chunk;

/* `types` has a space between them. */
static gboolean is(const Chunk *chunk, const char *types)
{
    return strstr(types, chunk->type) != NULL;
}

/* A chunk is its length, type, data and checksum. Start with one of zeros. FALSE at the last. */
static gboolean next_chunk(SgReader *reader, Chunk *chunk)
{
    guint64 at = MAX(sg_extent_end(chunk->whole), SIGNATURE_BYTES);

    chunk->data = (SgExtent){at + 8, sg_reader_number(reader, at, 4)};
    chunk->whole = (SgExtent){at, chunk->data.length + 12};
    for (int i = 0; i < 4; i++) {
        chunk->type[i] = (char)sg_reader_number(reader, at + 4 + i, 1);
        if (!g_ascii_isalpha(chunk->type[i]))
            sg_reader_refuse_as_damaged(reader);
    }
    return sg_reader_require(reader, at, chunk->whole.length) && !is(chunk, "IEND");
}

static void inspect_text(SgReader *reader, guint64 keyword, SgFileFacts *facts)
{
    static const struct {
        const char *keyword;
        guint parts;
    } known[] = {
        {"XML:com.adobe.xmp", SG_PART_XMP},      {"Raw profile type xmp", SG_PART_XMP},
        {"Raw profile type exif", SG_PART_EXIF}, {"Raw profile type APP1", SG_PART_EXIF},
        {"Raw profile type iptc", SG_PART_IPTC}, {"Comment", SG_PART_COMMENT},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(known); i++) {
        if (sg_reader_has_name(reader, keyword, known[i].keyword)) {
            facts->parts |= known[i].parts;
            return;
        }
    }
    /* ImageMagick notes in every file when it was written. */
    if (!sg_reader_has_text(reader, keyword, "date:"))
        facts->parts |= SG_PART_OWN_METADATA;
}

static void inspect_chunk(SgReader *reader, const Chunk *chunk, SgFileFacts *facts)
{
    guint64 at = chunk->data.offset;

    if (is(chunk, "IHDR PLTE IDAT"))
        sg_facts_add_pixel_data(facts, reader, chunk->data);
    else if (is(chunk, "acTL"))
        sg_refuse_animation(reader);
    else if (is(chunk, "tRNS"))
        facts->alpha = SG_ALPHA_STRAIGHT;
    else if (is(chunk, "iCCP"))
        facts->has_icc_profile = TRUE;
    else if (is(chunk, "cICP"))
        sg_facts_set_code_points(facts, (SgCodePoints){(int)sg_reader_number(reader, at, 1),
                                                       (int)sg_reader_number(reader, at + 1, 1)});
    else if (is(chunk, "cLLI mDCV cLLi mDCv"))
        facts->parts |= SG_PART_LIGHT_LEVELS;
    else if (is(chunk, "gmAP gdAT"))
        facts->parts |= SG_PART_GAIN_MAP;
    else if (is(chunk, "eXIf"))
        sg_exif_inspect(reader, chunk->data, facts);
    else if (is(chunk, "tEXt zTXt iTXt"))
        inspect_text(reader, at, facts);
    else if (is(chunk, MARK_CHUNK))
        sg_mark_read(reader, at, &facts->mark);
    else if (!is(chunk, "gAMA cHRM sRGB pHYs tIME bKGD sBIT hIST sPLT iDOT"))
        facts->parts |= SG_PART_OWN_METADATA;
}

/* With the byte for the filter that each row starts with. */
static guint64 count_unpacked_bytes(SgReader *reader, const SgFileFacts *facts)
{
    /* The first column and row of each pass, and the steps. Without interlacing there is one. */
    static const guint8 passes[][4] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                       {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    guint64 color = sg_reader_number(reader, HEADER + 9, 1), total = 0;
    guint64 channels = ((color & 3) == COLOR_RGB ? 3 : 1) + (color & COLOR_ALPHA ? 1 : 0);
    gboolean is_interlaced = sg_reader_number(reader, HEADER + 12, 1) != 0;

    for (gsize i = is_interlaced; i < (is_interlaced ? G_N_ELEMENTS(passes) : 1); i++) {
        guint64 width = (facts->width + passes[i][2] - 1 - passes[i][0]) / passes[i][2];
        guint64 height = (facts->height + passes[i][3] - 1 - passes[i][1]) / passes[i][3];
        total += width > 0 ? height * (1 + (width * channels * facts->bits + 7) / 8) : 0;
    }
    return total;
}

static void inspect(SgReader *reader, gboolean decodes, SgFileFacts *facts)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(SgExtent));
    guint64 color = sg_reader_number(reader, HEADER + 9, 1);
    Chunk chunk = {0};

    if (!sg_reader_has_text(reader, HEADER - 4, "IHDR"))
        sg_reader_refuse_as_damaged(reader);
    sg_facts_set_size(facts, reader, sg_reader_number(reader, HEADER, 4),
                      sg_reader_number(reader, HEADER + 4, 4));
    facts->bits = (int)sg_reader_number(reader, HEADER + 8, 1);
    facts->parts = color & COLOR_PALETTE ? SG_PART_PALETTE : 0;
    facts->alpha = color & COLOR_ALPHA ? SG_ALPHA_STRAIGHT : SG_ALPHA_NONE;
    while (next_chunk(reader, &chunk)) {
        guint64 end = sg_extent_end(chunk.data);
        if (decodes && sg_reader_sum(reader, sg_extent_between(chunk.data.offset - 4, end), 0) !=
                           sg_reader_number(reader, end, 4))
            sg_reader_refuse_as_damaged(reader);
        if (decodes && is(&chunk, "IDAT"))
            g_array_append_val(pieces, chunk.data);
        inspect_chunk(reader, &chunk, facts);
    }
    sg_facts_add_trailer(facts, reader,
                         sg_extent_between(sg_extent_end(chunk.whole), reader->size));
    if (facts->has_icc_profile)
        facts->parts |= SG_PART_PROFILE;
    else
        sg_facts_set_primaries(facts, facts->code_points.primaries);

    guint64 expected = decodes ? count_unpacked_bytes(reader, facts) : 0;
    if (sg_measure_deflate(reader, (void *)pieces->data, pieces->len, expected) < expected)
        sg_reader_refuse_as_damaged(reader);
}

static void put_chunk(SgWriter *writer, const char *type, const void *data, guint length)
{
    sg_writer_put_number(writer, length, 4);
    sg_writer_put_text(writer, type);
    sg_writer_put(writer, data, length);
    sg_writer_put_number(writer, crc32(crc32(0, (const Bytef *)type, 4), data, length), 4);
}

static void copy_pixels(SgWriter *writer, SgReader *draft)
{
    for (Chunk chunk = {0}; next_chunk(draft, &chunk);) {
        if (is(&chunk, "PLTE tRNS IDAT"))
            sg_writer_copy(writer, draft, chunk.whole);
    }
}

static void assemble(const SgAssembly *assembly, SgWriter *writer)
{
    SgReader *draft = assembly->draft, *rest_from = assembly->source ? assembly->source : draft;
    gboolean has_same_samples =
        sg_reader_number(draft, HEADER + 8, 2) == sg_reader_number(rest_from, HEADER + 8, 2);
    gboolean is_tagged = assembly->code_points.curve != 0 && !assembly->source, has_pixels = FALSE;
    g_autofree char *mark = sg_mark_to_text(assembly->mark);
    Chunk chunk = {0};

    next_chunk(draft, &chunk);
    sg_writer_copy(writer, draft, (SgExtent){0, sg_extent_end(chunk.whole)});
    if (is_tagged) {
        const guint8 full_range_rgb[] = {assembly->code_points.primaries,
                                         assembly->code_points.curve, 0, 1};
        put_chunk(writer, "cICP", full_range_rgb, sizeof full_range_rgb);
    }
    for (chunk = (Chunk){0}; next_chunk(rest_from, &chunk);) {
        if (is(&chunk, "IDAT") && !has_pixels) {
            put_chunk(writer, MARK_CHUNK, mark, SG_MARK_BYTES);
            copy_pixels(writer, draft);
            has_pixels = TRUE;
        }
        /* These describe the samples as they were stored. */
        if (!is(&chunk, "IHDR PLTE tRNS IDAT hIST iDOT " MARK_CHUNK) &&
            (has_same_samples || !is(&chunk, "bKGD sBIT")) &&
            (!is_tagged || !is(&chunk, "sRGB gAMA cHRM")))
            sg_writer_copy(writer, rest_from, chunk.whole);
    }
    sg_writer_copy(writer, rest_from, sg_extent_between(chunk.whole.offset, rest_from->size));
}

const SgContainer sg_png_container = {inspect, assemble, NULL, NULL};
