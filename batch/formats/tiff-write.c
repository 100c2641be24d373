#include "batch/formats/tiff-write.h"

#include "base/i18n.h"
#include "batch/formats/tiff-pages.h"

#include <zlib.h>

#define STRIP_BYTES 262144
#define DEFLATE_LEVEL 3 /* more takes longer than denoising, and gains little on photos */
#define MAX_CHANGES 16
#define MAX_FILLER_BYTES 3 /* between strips; a value that short lies in its entry */

enum {
    PREDICTOR_DIFFERENCE = 2,
    EXTRA_UNASSOCIATED = 2,
};

/* A new entry. With a count of 0 it only drops the source's. */
typedef struct {
    int tag, value_bytes;
    guint64 count;
    guint64 value;         /* of each */
    const guint64 *values; /* or these */
} Change;

typedef struct {
    Change items[MAX_CHANGES];
    int count;
    gboolean drops_storage, drops_colors; /* the tags on how the old pixels were stored */
} Changes;

typedef struct {
    SgTiff tiff;
    SgWriter *writer;
    guint64 link;  /* where the next directory's offset goes */
    GArray *holes; /* of SgExtent: where the source's pixels were */
    guint next_hole;
} Output;

static void set_shorts(Changes *changes, int tag, int value, int count)
{
    changes->items[changes->count++] = (Change){tag, 2, count, value, NULL};
}

static void set_long(Changes *changes, int tag, guint64 value)
{
    changes->items[changes->count++] = (Change){tag, 4, 1, value, NULL};
}

static void set_words(Changes *changes, const Output *output, int tag, const guint64 *values,
                      guint64 count)
{
    changes->items[changes->count++] = (Change){tag, output->tiff.word_bytes, count, 0, values};
}

static gboolean is_dropped(const Changes *changes, int tag)
{
    for (int i = 0; i < changes->count; i++) {
        if (changes->items[i].tag == tag)
            return TRUE;
    }
    if (tag == SG_TIFF_PALETTE || tag == SG_TIFF_INK_SET || tag == SG_TIFF_SAMPLE_FORMAT)
        return changes->drops_colors;
    return changes->drops_storage && (tag == SG_TIFF_FILL_ORDER || tag == SG_TIFF_FAX_3_OPTIONS ||
                                      tag == SG_TIFF_FAX_4_OPTIONS || tag == SG_TIFF_JPEG_TABLES ||
                                      (tag >= SG_TIFF_TILE_WIDTH && tag <= SG_TIFF_TILE_LENGTHS) ||
                                      (tag >= SG_TIFF_OLD_JPEG && tag <= SG_TIFF_YCBCR_RANGE));
}

static void go_to_end(SgWriter *writer)
{
    sg_writer_seek(writer, writer->size);
    sg_writer_put_zeros(writer, writer->size % 2);
}

static void put_values(SgWriter *writer, const Change *change)
{
    for (guint64 i = 0; i < change->count; i++)
        sg_writer_put_number(writer, change->values ? change->values[i] : change->value,
                             change->value_bytes);
}

typedef struct {
    int tag;
    const Change *change; /* NULL for one of the source's */
    guint64 offset;       /* of that, or of the change's values if they do not fit the entry */
} Entry;

static void put_entry(const Output *output, const Entry *entry)
{
    SgWriter *writer = output->writer;
    const Change *change = entry->change;
    int word_bytes = output->tiff.word_bytes;

    if (!change) {
        sg_writer_copy(writer, output->tiff.reader,
                       (SgExtent){entry->offset, output->tiff.entry_bytes});
        return;
    }
    sg_writer_put_number(writer, change->tag, 2);
    sg_writer_put_number(writer, sg_tiff_type_of(change->value_bytes), 2);
    sg_writer_put_number(writer, change->count, word_bytes);
    if (entry->offset != 0) {
        sg_writer_put_number(writer, entry->offset, word_bytes);
    } else {
        put_values(writer, change);
        sg_writer_put_zeros(writer, word_bytes - change->count * change->value_bytes);
    }
}

static int compare_tags(gconstpointer first, gconstpointer second)
{
    return ((const Entry *)first)->tag - ((const Entry *)second)->tag;
}

/* Appends a changed copy of the page's directory to the file and to the chain. */
static void put_directory(Output *output, const SgTiffPage *page, const Changes *changes)
{
    const SgTiff *tiff = &output->tiff;
    SgWriter *writer = output->writer;
    SgExtent old = sg_tiff_locate_entries(tiff, page->directory);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));

    for (guint64 at = old.offset; at < sg_extent_end(old); at += tiff->entry_bytes) {
        Entry entry = {(int)sg_reader_number(tiff->reader, at, 2), NULL, at};
        if (!is_dropped(changes, entry.tag))
            g_array_append_val(entries, entry);
    }
    go_to_end(writer);
    for (const Change *change = changes->items; change < changes->items + changes->count;
         change++) {
        Entry entry = {change->tag, change, 0};
        if (change->count * change->value_bytes > (guint64)tiff->word_bytes) {
            entry.offset = writer->offset;
            put_values(writer, change);
        }
        if (change->count > 0)
            g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_tags);

    sg_writer_patch(writer, output->link, writer->offset, tiff->word_bytes);
    sg_writer_put_number(writer, entries->len, tiff->count_bytes);
    for (guint i = 0; i < entries->len; i++)
        put_entry(output, &g_array_index(entries, Entry, i));
    output->link = writer->offset;
    sg_writer_put_zeros(writer, tiff->word_bytes);
}

static Output start_output(SgReader *source, SgWriter *writer)
{
    SgTiff tiff = sg_tiff_open(source);

    writer->is_little_endian = source->is_little_endian;
    return (Output){tiff, writer, .link = tiff.word_bytes};
}

static Changes make_plain(const SgTiffPage *page, gboolean keeps_numbers, gboolean is_first)
{
    Changes changes = {0};

    set_shorts(&changes, SG_TIFF_SUBFILE_TYPE, 0, 0);
    set_shorts(&changes, SG_TIFF_ORIENTATION, 1, 1);
    if (page->model == SG_TIFF_WHITE_IS_ZERO && !sg_tiff_becomes_rgb(page))
        set_shorts(&changes, SG_TIFF_MODEL, SG_TIFF_BLACK_IS_ZERO, 1);
    if (page->sample_format == SG_TIFF_SIGNED)
        set_shorts(&changes, SG_TIFF_SAMPLE_FORMAT, 0, 0);
    if (page->alpha == SG_ALPHA_SPARE || (page->alpha == SG_ALPHA_PREMULTIPLIED && keeps_numbers))
        set_shorts(&changes, SG_TIFF_EXTRA_SAMPLES, EXTRA_UNASSOCIATED,
                   page->samples - page->colors);
    /* GIMP would convert the page to the first one's curve. */
    if (!is_first && keeps_numbers)
        set_shorts(&changes, SG_TIFF_PROFILE, 0, 0);
    return changes;
}

void sg_tiff_write_stand_in(SgReader *source, gboolean keeps_numbers, SgWriter *writer)
{
    Output output = start_output(source, writer);
    g_autoptr(GArray) pages = sg_tiff_list_pages(&output.tiff);
    gboolean is_first = TRUE;

    sg_writer_copy(writer, source, (SgExtent){0, source->size});
    for (guint i = 0; i < pages->len; i++) {
        const SgTiffPage *page = &g_array_index(pages, SgTiffPage, i);
        for (guint64 slice = 0; slice < page->slice_count && !page->is_thumbnail; slice++) {
            Changes changes = make_plain(page, keeps_numbers, is_first);
            guint64 length = sg_tiff_count_slice_bytes(page);
            guint64 offset = sg_tiff_value(&output.tiff, page->offsets, 0) + slice * length;
            if (page->slice_count > 1) {
                set_long(&changes, SG_TIFF_STRIP_ROWS, page->height);
                set_words(&changes, &output, SG_TIFF_STRIP_OFFSETS, &offset, 1);
                set_words(&changes, &output, SG_TIFF_STRIP_LENGTHS, &length, 1);
            }
            put_directory(&output, page, &changes);
            is_first = FALSE;
        }
    }
}

static int compare_offsets(gconstpointer first, gconstpointer second)
{
    guint64 a = ((const SgExtent *)first)->offset, b = ((const SgExtent *)second)->offset;
    return (a > b) - (a < b);
}

static GArray *find_holes(const SgTiff *tiff, const GArray *pages)
{
    GArray *holes = g_array_new(FALSE, FALSE, sizeof(SgExtent));
    guint count = 0;

    for (guint i = 0; i < pages->len; i++) {
        const SgTiffPage *page = &g_array_index(pages, SgTiffPage, i);
        g_autoptr(GArray) pieces = page->is_thumbnail ? NULL : sg_tiff_locate_pixels(tiff, page);
        if (pieces)
            g_array_append_vals(holes, pieces->data, pieces->len);
    }
    g_array_sort(holes, compare_offsets);
    for (guint i = 0; i < holes->len; i++) {
        SgExtent hole = g_array_index(holes, SgExtent, i);
        SgExtent *last = count > 0 ? &g_array_index(holes, SgExtent, count - 1) : NULL;
        if (last && hole.offset <= sg_extent_end(*last) + MAX_FILLER_BYTES)
            last->length = MAX(last->length, sg_extent_end(hole) - last->offset);
        else
            g_array_index(holes, SgExtent, count++) = hole;
    }
    return g_array_set_size(holes, count);
}

/* Where the pixels come last, the file ends before them, and grows only as far as it must. */
static void copy_around_holes(Output *output)
{
    SgReader *source = output->tiff.reader;
    SgMark earlier;
    guint64 end = sg_mark_read_at_end(source, &earlier), at = 0;

    for (guint i = 0; i < output->holes->len; i++) {
        SgExtent hole = g_array_index(output->holes, SgExtent, i);
        sg_writer_copy(output->writer, source, sg_extent_between(at, hole.offset));
        at = sg_extent_end(hole);
        if (at < end)
            sg_writer_put_zeros(output->writer, hole.length);
        else
            g_array_set_size(output->holes, i);
    }
    sg_writer_copy(output->writer, source, sg_extent_between(at, end));
}

static void go_to_room(Output *output, guint64 length)
{
    for (; output->next_hole < output->holes->len; output->next_hole++) {
        SgExtent *hole = &g_array_index(output->holes, SgExtent, output->next_hole);
        if (hole->length >= length) {
            sg_writer_seek(output->writer, hole->offset);
            *hole = sg_extent_between(hole->offset + length, sg_extent_end(*hole));
            return;
        }
    }
    sg_writer_seek(output->writer, output->writer->size);
}

/* How a page's new pixels are stored. */
typedef struct {
    int channels, sample_bytes;
    gsize row_bytes;
    guint64 strip_rows;
    gboolean is_compressed, has_predictor;
    GArray *offsets, *lengths; /* of guint64 */
} Strips;

static void strips_clear(gpointer data)
{
    Strips *strips = data;
    g_clear_pointer(&strips->offsets, g_array_unref);
    g_clear_pointer(&strips->lengths, g_array_unref);
}

static Strips plan_strips(const SgTiffPage *page)
{
    Strips strips = {
        .channels = (sg_tiff_becomes_rgb(page) ? 3 : page->colors) + (page->alpha != SG_ALPHA_NONE),
        .sample_bytes = MAX(page->bits / 8, 1),
        .is_compressed = page->compression != SG_TIFF_UNCOMPRESSED,
        .offsets = g_array_new(FALSE, FALSE, sizeof(guint64)),
        .lengths = g_array_new(FALSE, FALSE, sizeof(guint64)),
    };

    strips.has_predictor = strips.is_compressed && page->sample_format != SG_TIFF_FLOAT;
    strips.row_bytes = page->width * strips.channels * strips.sample_bytes;
    strips.strip_rows = CLAMP(STRIP_BYTES / strips.row_bytes, 1, page->height);
    return strips;
}

static void subtract_left_neighbors(const Strips *strips, void *row)
{
    gsize step = strips->channels;

    for (gsize i = strips->row_bytes / strips->sample_bytes - 1; i >= step; i--) {
        if (strips->sample_bytes == 1)
            ((guint8 *)row)[i] -= ((guint8 *)row)[i - step];
        else if (strips->sample_bytes == 2)
            ((guint16 *)row)[i] -= ((guint16 *)row)[i - step];
        else
            ((guint32 *)row)[i] -= ((guint32 *)row)[i - step];
    }
}

/* Returns its length in the file. */
static guint64 put_strip(Output *output, const Strips *strips, guint8 *samples, gsize length)
{
    for (gsize row = 0; row < length && strips->has_predictor; row += strips->row_bytes)
        subtract_left_neighbors(strips, samples + row);
    sg_writer_order_samples(output->writer, samples, length, strips->sample_bytes);
    if (!strips->is_compressed) {
        sg_writer_put(output->writer, samples, length);
        return length;
    }

    uLongf packed_length = compressBound((uLong)length);
    g_autofree guint8 *packed = g_malloc(packed_length);
    if (compress2(packed, &packed_length, samples, (uLong)length, DEFLATE_LEVEL) != Z_OK)
        sg_writer_fail(output->writer, _("There is not enough memory to write it."));
    go_to_room(output, packed_length);
    sg_writer_put(output->writer, packed, packed_length);
    return packed_length;
}

static void put_pixels(Output *output, const SgTiffPage *page, const SgRows *rows, int picture,
                       Strips *strips)
{
    g_autofree guint8 *samples = g_malloc_n(strips->strip_rows, strips->row_bytes);

    /* In one piece, as ImageJ expects. */
    if (!strips->is_compressed)
        go_to_room(output, page->slice_count * page->height * strips->row_bytes);
    for (int slice = 0; slice < (int)page->slice_count; slice++) {
        for (guint64 y = 0; y < page->height && !output->writer->error; y += strips->strip_rows) {
            int count = (int)MIN(strips->strip_rows, page->height - y);
            rows->read(picture + slice, (int)y, count, strips->channels, samples, rows->user_data);
            guint64 length = put_strip(output, strips, samples, count * strips->row_bytes);
            guint64 offset = output->writer->offset - length;
            if (slice == 0) {
                g_array_append_val(strips->offsets, offset);
                g_array_append_val(strips->lengths, length);
            }
        }
    }
}

static Changes describe_strips(const Output *output, const SgTiffPage *page, const Strips *strips)
{
    Changes changes = {.drops_storage = TRUE,
                       .drops_colors =
                           sg_tiff_becomes_rgb(page) && page->sample_format != SG_TIFF_FLOAT};

    set_shorts(&changes, SG_TIFF_COMPRESSION,
               strips->is_compressed ? SG_TIFF_DEFLATE : SG_TIFF_UNCOMPRESSED, 1);
    set_shorts(&changes, SG_TIFF_PREDICTOR, PREDICTOR_DIFFERENCE, strips->has_predictor);
    set_shorts(&changes, SG_TIFF_PLANES, 1, 1);
    set_long(&changes, SG_TIFF_STRIP_ROWS, strips->strip_rows);
    set_words(&changes, output, SG_TIFF_STRIP_OFFSETS, (void *)strips->offsets->data,
              strips->offsets->len);
    set_words(&changes, output, SG_TIFF_STRIP_LENGTHS, (void *)strips->lengths->data,
              strips->lengths->len);
    if (sg_tiff_becomes_rgb(page)) {
        set_shorts(&changes, SG_TIFF_MODEL, SG_TIFF_RGB, 1);
        set_shorts(&changes, SG_TIFF_SAMPLES, strips->channels, 1);
        set_shorts(&changes, SG_TIFF_BITS, 8 * strips->sample_bytes, strips->channels);
    }
    if (page->model == SG_TIFF_CMYK)
        set_shorts(&changes, SG_TIFF_PROFILE, 0, 0);
    return changes;
}

void sg_tiff_rewrite(SgReader *source, const SgRows *rows, SgWriter *writer)
{
    Output output = start_output(source, writer);
    g_autoptr(GArray) pages = sg_tiff_list_pages(&output.tiff);
    g_autoptr(GArray) holes = find_holes(&output.tiff, pages);
    g_autoptr(GArray) all_strips = g_array_new(FALSE, TRUE, sizeof(Strips));
    int picture = 0;

    output.holes = holes;
    copy_around_holes(&output);
    g_array_set_clear_func(all_strips, strips_clear);
    g_array_set_size(all_strips, pages->len);
    for (guint i = 0; i < pages->len && !writer->error; i++) {
        const SgTiffPage *page = &g_array_index(pages, SgTiffPage, i);
        if (page->is_thumbnail)
            continue;
        g_array_index(all_strips, Strips, i) = plan_strips(page);
        put_pixels(&output, page, rows, picture, &g_array_index(all_strips, Strips, i));
        picture += (int)page->slice_count;
    }
    for (guint i = 0; i < pages->len && !writer->error; i++) {
        const SgTiffPage *page = &g_array_index(pages, SgTiffPage, i);
        Changes changes =
            page->is_thumbnail
                ? (Changes){0}
                : describe_strips(&output, page, &g_array_index(all_strips, Strips, i));
        put_directory(&output, page, &changes);
    }
}
