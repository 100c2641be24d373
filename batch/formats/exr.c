/* OpenEXR. Its colors are premultiplied. GIMP loads them as they are, and its exporter multiplies
 * them again and drops the header, so we write the pixels under the source's header ourselves. */
#include "base/i18n.h"
#include "batch/formats/container.h"

#include <string.h>
#include <zlib.h>

#define FIRST_ATTRIBUTE 8
#define CHANNEL_BYTES 16 /* after its name: the type, a flag, and the sampling both ways */
#define MAX_CHANNELS 4
#define ZIP 3
#define ZIP_ROWS 16
#define DEFLATE_LEVEL 3

enum {
    FILE_TILED = 0x200,
    FILE_DEEP = 0x800,
    FILE_MULTIPART = 0x1000,
    TYPE_UNSIGNED = 0,
    TYPE_HALF = 1,
};

typedef struct {
    SgExtent whole, value;
} Attribute;

/* The channels that GIMP loads. */
typedef struct {
    SgExtent names[MAX_CHANNELS]; /* in the file's order */
    int places[MAX_CHANNELS];     /* in GIMP's pixel */
    int count;
    guint64 type;
    gboolean has_alpha;
} Channels;

static guint64 skip_name(SgReader *reader, guint64 at)
{
    return sg_reader_find_byte(reader, sg_extent_between(at, reader->size), 0) + 1;
}

/* An attribute is its name, type, length and value. Start with one of zeros. */
static gboolean next_attribute(SgReader *reader, Attribute *attribute)
{
    guint64 at = MAX(sg_extent_end(attribute->whole), FIRST_ATTRIBUTE);

    reader->is_little_endian = TRUE;
    if (sg_reader_number(reader, at, 1) == 0)
        return FALSE;
    guint64 length = skip_name(reader, skip_name(reader, at));
    attribute->value = (SgExtent){length + 4, sg_reader_number(reader, length, 4)};
    attribute->whole = sg_extent_between(at, sg_extent_end(attribute->value));
    return sg_reader_require(reader, at, attribute->whole.length);
}

/* `names` ends with NULL. */
static gboolean is_among(SgReader *reader, const Attribute *attribute, const char *const *names)
{
    while (*names && !sg_reader_has_name(reader, attribute->whole.offset, *names))
        names++;
    return *names != NULL;
}

static SgExtent find_attribute(SgReader *reader, const char *name)
{
    for (Attribute attribute = {0}; next_attribute(reader, &attribute);) {
        if (sg_reader_has_name(reader, attribute.whole.offset, name))
            return attribute.value;
    }
    return (SgExtent){0};
}

/* Of SgExtent: their names, with the zero. */
static GArray *list_channels(SgReader *reader)
{
    SgExtent list = find_attribute(reader, "channels");
    GArray *names = g_array_new(FALSE, FALSE, sizeof(SgExtent));

    for (guint64 at = list.offset;
         at < sg_extent_end(list) && sg_reader_number(reader, at, 1) != 0;) {
        SgExtent name = sg_extent_between(at, skip_name(reader, at));
        g_array_append_val(names, name);
        at = sg_extent_end(name) + CHANNEL_BYTES;
    }
    return names;
}

static gboolean pick(SgReader *reader, const GArray *all, const char *name, int place,
                     Channels *channels)
{
    for (guint i = 0; i < all->len; i++) {
        SgExtent own = g_array_index(all, SgExtent, i);
        if (!name || sg_reader_has_name(reader, own.offset, name)) {
            channels->names[channels->count] = own;
            channels->places[channels->count++] = place;
            /* GIMP takes the type of red, which comes last. */
            channels->type = sg_reader_number(reader, sg_extent_end(own), 4);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean has_channel(SgReader *reader, const GArray *all, const char *name)
{
    return pick(reader, all, name, 0, &(Channels){0});
}

/* None where GIMP would make up a color, or drop one. */
static Channels pick_channels(SgReader *reader, const GArray *all)
{
    int rgb_count = has_channel(reader, all, "R") + has_channel(reader, all, "G") +
                    has_channel(reader, all, "B");
    Channels channels = {0};

    if (rgb_count == 3) {
        channels.has_alpha = pick(reader, all, "A", 3, &channels);
        pick(reader, all, "B", 2, &channels);
        pick(reader, all, "G", 1, &channels);
        pick(reader, all, "R", 0, &channels);
    } else if (rgb_count > 0 || has_channel(reader, all, "RY") || has_channel(reader, all, "BY")) {
        return channels;
    } else if (has_channel(reader, all, "Y")) {
        channels.has_alpha = pick(reader, all, "A", 1, &channels);
        pick(reader, all, "Y", 0, &channels);
    } else if (all->len == 1 && !has_channel(reader, all, "A")) {
        pick(reader, all, NULL, 0, &channels);
    }
    return channels;
}

typedef struct {
    gint64 top;
    guint64 width, height;
} Window;

static Window read_window(SgReader *reader, const char *name)
{
    guint64 at = find_attribute(reader, name).offset;
    gint64 edges[4];

    for (guint64 i = 0; i < G_N_ELEMENTS(edges); i++)
        edges[i] = (gint32)sg_reader_number(reader, at + 4 * i, 4);
    return (Window){edges[1], MAX(edges[2] - edges[0] + 1, 0), MAX(edges[3] - edges[1] + 1, 0)};
}

/* These tell how the pixels are stored. */
static const char *const storage[] = {"channels", "compression", "lineOrder",           "tiles",
                                      "type",     "chunkCount",  "dwaCompressionLevel", NULL};

static void inspect_attributes(SgReader *reader, SgFileFacts *facts)
{
    static const char *const usual[] = {"dataWindow",        "displayWindow",
                                        "pixelAspectRatio",  "screenWindowCenter",
                                        "screenWindowWidth", NULL};
    const guint64 levels_mask = 0xF;

    for (Attribute attribute = {0}; next_attribute(reader, &attribute);) {
        guint64 name = attribute.whole.offset;
        if (sg_reader_has_name(reader, name, "chromaticities"))
            facts->parts |= SG_PART_PROFILE;
        else if (sg_reader_has_name(reader, name, "tiles") &&
                 (sg_reader_number(reader, attribute.value.offset + 8, 1) & levels_mask))
            facts->parts |= SG_PART_OTHER_PICTURES;
        else if (!is_among(reader, &attribute, storage) && !is_among(reader, &attribute, usual))
            facts->parts |= SG_PART_OWN_METADATA;
    }
}

static void inspect(SgReader *reader, G_GNUC_UNUSED gboolean decodes, SgFileFacts *facts)
{
    g_autoptr(GArray) all = list_channels(reader);
    Channels channels = pick_channels(reader, all);
    Window data = read_window(reader, "dataWindow"), display = read_window(reader, "displayWindow");
    guint64 flags = sg_reader_number(reader, 4, 4);

    if (channels.count == 0 || (flags & FILE_DEEP))
        sg_reader_refuse(reader, _("GIMP misreads this kind of OpenEXR. Save it with the channels "
                                   "R, G and B, or Y, first."));
    sg_facts_set_size(facts, reader, data.width, data.height);
    inspect_attributes(reader, facts);
    for (int i = 0; i < channels.count; i++) {
        guint64 type = sg_reader_number(reader, sg_extent_end(channels.names[i]), 4);
        facts->bits = MAX(facts->bits, type == TYPE_HALF ? 16 : 32);
    }
    facts->alpha = channels.has_alpha ? SG_ALPHA_PREMULTIPLIED : SG_ALPHA_NONE;
    facts->parts |=
        (channels.type != TYPE_UNSIGNED ? SG_PART_FLOATS : 0) |
        (all->len > (guint)channels.count ? SG_PART_EXTRA_CHANNELS : 0) |
        (flags & FILE_MULTIPART ? SG_PART_OTHER_PICTURES : 0) |
        (data.width != display.width || data.height != display.height ? SG_PART_OWN_METADATA : 0);
    sg_facts_add_pixel_data(facts, reader,
                            (SgExtent){0, sg_mark_read_at_end(reader, &facts->mark)});
}

/* The length follows. */
static void put_name_and_type(SgWriter *writer, const char *name, const char *type)
{
    sg_writer_put(writer, name, strlen(name) + 1);
    sg_writer_put(writer, type, strlen(type) + 1);
}

static void put_choice(SgWriter *writer, const char *name, int value)
{
    put_name_and_type(writer, name, name);
    sg_writer_put_number(writer, 1, 4);
    sg_writer_put_number(writer, value, 1);
}

static void put_header(SgWriter *writer, SgReader *source, const Channels *channels)
{
    sg_writer_copy(writer, source, (SgExtent){0, 4});
    sg_writer_put_number(
        writer, sg_reader_number(source, 4, 4) & ~(guint64)(FILE_TILED | FILE_MULTIPART), 4);
    put_name_and_type(writer, "channels", "chlist");
    guint64 length = writer->offset;
    sg_writer_put_zeros(writer, 4);
    for (int i = 0; i < channels->count; i++) {
        sg_writer_copy(writer, source, channels->names[i]);
        sg_writer_put_number(writer, channels->type, 4);
        sg_writer_copy(writer, source,
                       (SgExtent){sg_extent_end(channels->names[i]) + 4, CHANNEL_BYTES - 4});
    }
    sg_writer_put_zeros(writer, 1);
    sg_writer_patch(writer, length, writer->offset - length - 4, 4);
    put_choice(writer, "compression", ZIP);
    put_choice(writer, "lineOrder", 0);
    for (Attribute attribute = {0}; next_attribute(source, &attribute);) {
        if (!is_among(source, &attribute, storage))
            sg_writer_copy(writer, source, attribute.whole);
    }
    sg_writer_put_zeros(writer, 1);
}

/* ZIP packs the even bytes and then the odd ones, each as its difference from the one before. */
static void put_block(SgWriter *writer, const guint8 *block, gsize length)
{
    uLongf packed_length = compressBound((uLong)length);
    g_autofree guint8 *sorted = g_malloc0(length), *packed = g_malloc(packed_length);

    for (gsize i = 0; i < length; i++)
        sorted[i / 2 + (i % 2) * (length / 2)] = block[i];
    for (gsize i = length - 1; i > 0; i--)
        sorted[i] = (guint8)(sorted[i] - sorted[i - 1] + 128);
    gboolean is_smaller =
        compress2(packed, &packed_length, sorted, (uLong)length, DEFLATE_LEVEL) == Z_OK &&
        packed_length < length;
    sg_writer_put_number(writer, is_smaller ? packed_length : length, 4);
    sg_writer_put(writer, is_smaller ? packed : block, is_smaller ? packed_length : length);
}

static void rewrite(SgReader *source, const SgRows *rows, SgWriter *writer)
{
    g_autoptr(GArray) all = list_channels(source);
    Channels channels = pick_channels(source, all);
    Window window = read_window(source, "dataWindow");
    gsize sample_bytes = channels.type == TYPE_HALF ? 2 : 4,
          pixel_bytes = channels.count * sample_bytes;
    gsize row_bytes = window.width * pixel_bytes;
    g_autofree guint8 *pixels = g_malloc_n(ZIP_ROWS, row_bytes),
                      *block = g_malloc_n(ZIP_ROWS, row_bytes);

    writer->is_little_endian = TRUE;
    put_header(writer, source, &channels);
    guint64 offsets = writer->offset;
    sg_writer_put_zeros(writer, 8 * ((window.height + ZIP_ROWS - 1) / ZIP_ROWS));
    for (guint64 y = 0; y < window.height && !writer->error; y += ZIP_ROWS) {
        gsize count = MIN(ZIP_ROWS, window.height - y);
        guint8 *to = block;

        rows->read(0, (int)y, (int)count, channels.count, pixels, rows->user_data);
        /* Each row holds one channel after another. */
        for (gsize line = 0; line < count * channels.count; line++) {
            const guint8 *from = pixels + line / channels.count * row_bytes +
                                 channels.places[line % channels.count] * sample_bytes;
            for (gsize x = 0; x < window.width; x++, to += sample_bytes)
                memcpy(to, from + x * pixel_bytes, sample_bytes);
        }
        sg_writer_order_samples(writer, block, count * row_bytes, (int)sample_bytes);
        sg_writer_patch(writer, offsets + 8 * (y / ZIP_ROWS), writer->offset, 8);
        sg_writer_put_number(writer, (guint32)(window.top + (gint64)y), 4);
        put_block(writer, block, count * row_bytes);
    }
}

const SgContainer sg_exr_container = {inspect, sg_container_append_mark, NULL, rewrite};
