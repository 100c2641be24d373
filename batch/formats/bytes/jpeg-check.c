#include "batch/formats/bytes/jpeg-check.h"

#include "batch/formats/bytes/jpeg-segments.h"

#include <string.h>

#define MAX_COMPONENTS 4
#define MAX_SCANS 500 /* each can visit every block for a few bytes */
#define MAX_CODE_BITS 16
#define QUICK_BITS 10
#define LAST_COEFFICIENT 63
#define ZERO_RUN 15
/* Where a copy broke off, zeros follow, and those are good codes. */
#define SUSPECT_ZERO_BYTES 16

typedef struct {
    gboolean is_defined;
    guint16 quick[1 << QUICK_BITS]; /* length << 8 | value, or 0 for a longer code */
    int end_codes[MAX_CODE_BITS + 1], value_offsets[MAX_CODE_BITS + 1]; /* by length */
    guint8 values[256];
} Table;

typedef struct {
    int id, across, down; /* its blocks in one unit */
    const Table *dc, *ac;
    guint64 *nonzero; /* for each block of a progressive file, a bit for each coefficient */
    guint64 finished; /* a bit for each coefficient that has all its bits */
} Component;

typedef struct {
    SgReader *reader;
    Table tables[2][4];
    Component components[MAX_COMPONENTS];
    int component_count, most_across, most_down, scan_count;
    guint64 width, height, restart_interval;
    gboolean is_progressive;
    gboolean is_opaque; /* it has arithmetic codes, or leaves its tables to the decoder */
    gboolean has_padding;
} Decoder;

typedef struct {
    SgReader *reader;
    SgExtent rest; /* after `piece` */
    const guint8 *piece, *piece_end;
    guint64 bits;
    int bit_count;
    int made_up_bits; /* zeros that were put in after the data's end */
    int marker;       /* that ended the data, or -1 at the scan's end */
    gboolean is_wrong;

    Component *components[MAX_COMPONENTS];
    int component_count, first, last; /* coefficients */
    gboolean refines;
    guint empty_blocks; /* that still follow an end-of-band run */
} Scan;

static int take_byte(Scan *scan)
{
    if (scan->piece == scan->piece_end) {
        gsize length = 0;
        scan->piece = scan->piece_end = sg_reader_take(scan->reader, &scan->rest, &length);
        if (!scan->piece)
            return -1;
        scan->piece_end += length;
    }
    return *scan->piece++;
}

/* Gives -1 from the next marker on. */
static int take_data_byte(Scan *scan)
{
    int byte = scan->marker ? -1 : take_byte(scan), next = byte;

    while (next == SG_JPEG_FILL)
        next = take_byte(scan);
    if (!scan->marker && (byte < 0 || byte == SG_JPEG_FILL))
        scan->marker = next;
    return scan->marker ? -1 : byte;
}

static void fill(Scan *scan)
{
    for (; scan->bit_count <= 48; scan->bit_count += 8) {
        gboolean is_plain =
            scan->piece != scan->piece_end && *scan->piece != SG_JPEG_FILL && !scan->marker;
        int byte = is_plain ? *scan->piece++ : take_data_byte(scan);
        scan->bits = scan->bits << 8 | MAX(byte, 0);
        scan->made_up_bits += byte < 0 ? 8 : 0;
    }
}

static inline int peek(Scan *scan, int count)
{
    if (scan->bit_count < MAX_CODE_BITS)
        fill(scan);
    return (int)(scan->bits >> (scan->bit_count - count)) & ((1 << count) - 1);
}

static inline int take_bits(Scan *scan, int count)
{
    int bits = peek(scan, count);
    scan->bit_count -= count;
    return bits;
}

static inline int take_symbol(Scan *scan, const Table *table)
{
    int quick = table->quick[peek(scan, QUICK_BITS)];

    scan->bit_count -= quick >> 8;
    if (quick)
        return quick & 0xFF;
    for (int length = QUICK_BITS + 1; length <= MAX_CODE_BITS; length++) {
        if (peek(scan, length) < table->end_codes[length])
            return table->values[(take_bits(scan, length) + table->value_offsets[length]) & 0xFF];
    }
    scan->is_wrong = TRUE;
    return 0;
}

static guint64 band(int first, int last)
{
    return first > last ? 0 : G_MAXUINT64 << first & G_MAXUINT64 >> (LAST_COEFFICIENT - last);
}

/* Returns the coefficients that are not 0. */
static guint64 read_band(Scan *scan, const Table *table, gboolean has_runs)
{
    guint64 nonzero = 0;

    for (int k = MAX(scan->first, 1); k <= scan->last; k++) {
        int symbol = take_symbol(scan, table), zeros = symbol >> 4, size = symbol & 0xF;
        if (size == 0 && zeros != ZERO_RUN) {
            scan->empty_blocks = has_runs ? (1U << zeros) + take_bits(scan, zeros) - 1 : 0;
            break;
        }
        k += zeros;
        take_bits(scan, size);
        if (size > 0 && k > scan->last)
            scan->is_wrong = TRUE;
        else if (size > 0)
            nonzero |= 1ULL << k;
    }
    return nonzero;
}

/* Each coefficient that is not 0 yet gets one more bit, on the way to the next new one. */
static void refine_band(Scan *scan, const Table *table, guint64 *nonzero)
{
    int k = scan->first;

    for (; k <= scan->last && scan->empty_blocks == 0; k++) {
        int symbol = take_symbol(scan, table), zeros = symbol >> 4, size = symbol & 0xF;
        if (size == 0 && zeros != ZERO_RUN) {
            scan->empty_blocks = (1U << zeros) + take_bits(scan, zeros);
            break;
        }
        take_bits(scan, size);
        for (; k <= scan->last && ((*nonzero >> k & 1) || zeros-- > 0); k++)
            take_bits(scan, (int)(*nonzero >> k & 1));
        if (size > 1 || (size == 1 && k > scan->last))
            scan->is_wrong = TRUE;
        else if (size == 1)
            *nonzero |= 1ULL << k;
    }
    if (scan->empty_blocks > 0) {
        for (guint64 left = *nonzero & band(k, scan->last); left; left &= left - 1)
            take_bits(scan, 1);
        scan->empty_blocks--;
    }
}

static void read_block(Scan *scan, const Component *component, guint64 index)
{
    if (scan->first == 0) {
        take_bits(scan, scan->refines ? 1 : take_symbol(scan, component->dc) & 0xF);
        read_band(scan, component->ac, FALSE);
    } else if (scan->refines) {
        refine_band(scan, component->ac, &component->nonzero[index]);
    } else if (scan->empty_blocks > 0) {
        scan->empty_blocks--;
    } else {
        component->nonzero[index] |= read_band(scan, component->ac, TRUE);
    }
}

/* Up to the marker, only the last byte's filling and padding may be left. */
static void finish_interval(Decoder *decoder, Scan *scan, int expected_marker)
{
    int left_bits = scan->bit_count - scan->made_up_bits;
    guint64 left_bytes = 0;

    if (left_bits < 0)
        return;
    for (scan->bit_count -= left_bits % 8; left_bits >= 8 || !scan->marker; left_bits -= 8) {
        int byte = left_bits >= 8 ? (int)(scan->bits >> (scan->bit_count -= 8) & 0xFF)
                                  : take_data_byte(scan);
        scan->is_wrong |= byte > 0 && byte != SG_JPEG_FILL;
        left_bytes += byte >= 0;
        left_bits = MAX(left_bits, 8);
    }
    decoder->has_padding |= left_bytes > 0;
    /* Some cameras write a restart marker after the last block too. */
    scan->is_wrong |= expected_marker > 0 && scan->marker != expected_marker;
    if (left_bytes > 0 && expected_marker < 0) {
        guint64 used_end = scan->rest.offset - MIN(left_bytes, scan->rest.offset);
        scan->is_wrong |=
            used_end > SUSPECT_ZERO_BYTES &&
            sg_reader_is_padding(scan->reader,
                                 (SgExtent){used_end - SUSPECT_ZERO_BYTES, SUSPECT_ZERO_BYTES});
    }
    scan->bit_count = scan->made_up_bits = scan->marker = 0;
    scan->empty_blocks = 0;
}

static guint64 divide_up(guint64 number, guint64 divisor)
{
    return (number + divisor - 1) / divisor;
}

/* With one component in a scan, a unit is one block. */
static guint64 count_units(const Decoder *decoder, const Component *alone)
{
    return divide_up(decoder->width * (alone ? alone->across : 1), 8ULL * decoder->most_across) *
           divide_up(decoder->height * (alone ? alone->down : 1), 8ULL * decoder->most_down);
}

static gboolean is_cut_short(const Scan *scan)
{
    return scan->bit_count < scan->made_up_bits;
}

static void read_units(Decoder *decoder, Scan *scan)
{
    Component *alone = scan->component_count == 1 ? scan->components[0] : NULL;
    guint64 count = count_units(decoder, alone), interval = decoder->restart_interval;

    if (alone && scan->first > 0 && !alone->nonzero) {
        /* A block's first coefficient takes a bit at least, which bounds this memory. */
        if (!sg_reader_require(decoder->reader, 0, count / 8))
            return;
        alone->nonzero = g_new0(guint64, count);
    }
    for (guint64 unit = 0; unit < count && !scan->is_wrong && !is_cut_short(scan); unit++) {
        for (int c = 0; c < scan->component_count; c++) {
            const Component *component = scan->components[c];
            for (int i = 0; i < (alone ? 1 : component->across * component->down); i++)
                read_block(scan, component, unit);
        }
        if (unit + 1 == count)
            finish_interval(decoder, scan, -1);
        else if (interval > 0 && (unit + 1) % interval == 0)
            finish_interval(decoder, scan, SG_JPEG_RESTART + (int)(unit / interval % 8));
    }
}

static Component *find_component(Decoder *decoder, const Scan *scan, int id)
{
    for (int i = 0; i < decoder->component_count; i++) {
        Component *component = &decoder->components[i];
        gboolean is_taken = FALSE; /* some writers give all components one id */
        for (int c = 0; c < scan->component_count; c++)
            is_taken |= scan->components[c] == component;
        if (component->id == id && !is_taken)
            return component;
    }
    return NULL;
}

static gboolean read_scan_header(Decoder *decoder, guint64 at, Scan *scan)
{
    SgReader *reader = decoder->reader;
    guint64 count = sg_reader_number(reader, at++, 1),
            steps = sg_reader_number(reader, at + 2 * count + 2, 1);

    scan->last = LAST_COEFFICIENT;
    if (decoder->is_progressive) {
        scan->first = (int)sg_reader_number(reader, at + 2 * count, 1);
        scan->last = (int)sg_reader_number(reader, at + 2 * count + 1, 1);
        scan->refines = steps >> 4 != 0;
        if (scan->first > scan->last || scan->last > LAST_COEFFICIENT ||
            (scan->first == 0 ? scan->last != 0 : count != 1))
            return FALSE;
    }
    for (guint64 i = 0; i < count; i++, at += 2) {
        Component *component = find_component(decoder, scan, (int)sg_reader_number(reader, at, 1));
        guint64 tables = sg_reader_number(reader, at + 1, 1);
        if (!component)
            return FALSE;
        component->dc = &decoder->tables[0][tables >> 4 & 3];
        component->ac = &decoder->tables[1][tables & 3];
        decoder->is_opaque |= (scan->first == 0 && !scan->refines && !component->dc->is_defined) ||
                              (scan->last > 0 && !component->ac->is_defined);
        if (!decoder->is_progressive || (steps & 0xF) == 0)
            component->finished |= band(scan->first, scan->last);
        scan->components[scan->component_count++] = component;
    }
    return count > 0 && ++decoder->scan_count <= MAX_SCANS;
}

static void read_scan(Decoder *decoder, const SgJpegSegment *segment)
{
    Scan scan = {.reader = decoder->reader, .rest = segment->coded};

    scan.is_wrong = !read_scan_header(decoder, segment->data.offset, &scan);
    if (!scan.is_wrong && !decoder->is_opaque)
        read_units(decoder, &scan);
    if (is_cut_short(&scan) && sg_extent_end(segment->whole) == decoder->reader->size)
        sg_reader_refuse_as_truncated(decoder->reader);
    else if (scan.is_wrong || is_cut_short(&scan))
        sg_reader_refuse_as_damaged(decoder->reader);
}

/* Returns the offset after it. */
static guint64 read_table(Decoder *decoder, guint64 at)
{
    SgReader *reader = decoder->reader;
    guint64 name = sg_reader_number(reader, at, 1), values = at + 1 + MAX_CODE_BITS;
    Table *table = &decoder->tables[name >> 4 & 1][name & 3];
    int code = 0, count = 0;

    *table = (Table){.is_defined = TRUE};
    for (int length = 1; length <= MAX_CODE_BITS && !reader->error; length++, code *= 2) {
        int spare_bits = QUICK_BITS - length;
        table->value_offsets[length] = count - code;
        table->end_codes[length] = code + (int)sg_reader_number(reader, at + length, 1);
        if (table->end_codes[length] > 1 << length ||
            table->end_codes[length] + table->value_offsets[length] > (int)sizeof table->values)
            sg_reader_refuse_as_damaged(reader);
        for (; code < table->end_codes[length] && !reader->error; code++, count++) {
            table->values[count] = (guint8)sg_reader_number(reader, values + count, 1);
            for (int i = 0; spare_bits >= 0 && i < 1 << spare_bits; i++)
                table->quick[(code << spare_bits) + i] =
                    (guint16)(length << 8 | table->values[count]);
        }
    }
    return values + count;
}

static gboolean read_frame(Decoder *decoder, const SgJpegSegment *segment)
{
    SgReader *reader = decoder->reader;
    guint64 at = segment->data.offset, count = sg_reader_number(reader, at + 5, 1);

    if (decoder->component_count > 0 || count > MAX_COMPONENTS)
        return FALSE;
    decoder->is_progressive = (segment->code & 3) == (SG_JPEG_PROGRESSIVE & 3);
    decoder->is_opaque = segment->code > SG_JPEG_PROGRESSIVE;
    decoder->height = sg_reader_number(reader, at + 1, 2);
    decoder->width = sg_reader_number(reader, at + 3, 2);
    for (at += 6; count > 0; count--, at += 3) {
        int id = (int)sg_reader_number(reader, at, 1),
            shape = (int)sg_reader_number(reader, at + 1, 1);
        Component component = {id, .across = shape >> 4, .down = shape & 0xF};
        if (component.across * component.down == 0)
            return FALSE;
        decoder->most_across = MAX(decoder->most_across, component.across);
        decoder->most_down = MAX(decoder->most_down, component.down);
        decoder->components[decoder->component_count++] = component;
    }
    return TRUE;
}

/* Returns whether there was an end marker. */
static gboolean read_segments(Decoder *decoder, SgExtent jpeg)
{
    SgReader *reader = decoder->reader;
    SgExtent rest = sg_jpeg_skip_start(jpeg);
    SgJpegSegment segment;

    while (sg_jpeg_take_segment(reader, &rest, &segment)) {
        if (segment.code == SG_JPEG_HUFFMAN_TABLES) {
            for (guint64 at = segment.data.offset;
                 at < sg_extent_end(segment.data) && !reader->error;)
                at = read_table(decoder, at);
        } else if (segment.code == SG_JPEG_RESTART_INTERVAL) {
            decoder->restart_interval = sg_reader_number(reader, segment.data.offset, 2);
        } else if (segment.code == SG_JPEG_SCAN) {
            read_scan(decoder, &segment);
        } else if (sg_jpeg_is_frame(segment.code) && !read_frame(decoder, &segment)) {
            sg_reader_refuse_as_damaged(reader);
        }
    }
    return segment.code == SG_JPEG_END;
}

void sg_jpeg_check(SgReader *reader, SgExtent tables, SgExtent jpeg)
{
    g_autofree Decoder *decoder = g_new0(Decoder, 1);
    gboolean was_little_endian = reader->is_little_endian;

    reader->is_little_endian = FALSE;
    decoder->reader = reader;
    read_segments(decoder, tables);
    gboolean has_end = read_segments(decoder, jpeg);

    /* Without the end marker, only the last bit of the last block shows that nothing is missing. */
    gboolean is_finished = !decoder->is_opaque && !decoder->has_padding;
    for (int i = 0; i < decoder->component_count; i++) {
        is_finished &= decoder->components[i].finished == G_MAXUINT64;
        g_free(decoder->components[i].nonzero);
    }
    if (decoder->scan_count == 0 || (!has_end && !is_finished))
        sg_reader_refuse_as_truncated(reader);
    reader->is_little_endian = was_little_endian;
}
