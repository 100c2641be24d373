#include "batch/picture/samples.h"

#include <math.h>
#include <string.h>

/* One row of GIMP's tiles after another. */
typedef struct {
    GeglBuffer *buffer;
    const Babl *format;
    GeglRectangle rect;
    gsize pixel_count;
    void *pixels;
} Bands;

static void bands_clear(Bands *bands)
{
    g_clear_object(&bands->buffer);
    g_free(bands->pixels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bands, bands_clear)

static Bands bands_open(GimpDrawable *layer, const Babl *format)
{
    int width = gimp_drawable_get_width(layer);
    gsize row_bytes = (gsize)width * babl_format_get_bytes_per_pixel(format);

    return (Bands){gimp_drawable_get_buffer(layer), format, .rect.width = width,
                   .pixels = g_malloc_n(gimp_tile_height(), row_bytes)};
}

static gboolean bands_next(Bands *bands)
{
    GeglRectangle *rect = &bands->rect;

    rect->y += rect->height;
    rect->height = MIN((int)gimp_tile_height(), gegl_buffer_get_height(bands->buffer) - rect->y);
    bands->pixel_count = (gsize)rect->width * rect->height;
    if (rect->height > 0)
        gegl_buffer_get(bands->buffer, rect, 1.0, bands->format, bands->pixels, GEGL_AUTO_ROWSTRIDE,
                        GEGL_ABYSS_NONE);
    return rect->height > 0;
}

static void bands_store(Bands *bands, const Babl *format)
{
    gegl_buffer_set(bands->buffer, &bands->rect, 0, format, bands->pixels, GEGL_AUTO_ROWSTRIDE);
    gegl_buffer_flush(bands->buffer);
}

/* Floats with the layer's own curve and primaries. */
static const Babl *float_format(GimpDrawable *layer, gboolean is_premultiplied)
{
    static const char *const names[][2] = {{"R'G'B'A float", "R'aG'aB'aA float"},
                                           {"RGBA float", "RaGaBaA float"},
                                           {"Y'A float", "Y'aA float"},
                                           {"YA float", "YaA float"}};
    const Babl *own = gimp_drawable_get_format(layer);
    int kind = (gimp_drawable_is_gray(layer) ? 2 : 0) +
               (babl_get_model_flags(own) & BABL_MODEL_FLAG_LINEAR ? 1 : 0);

    return babl_format_with_space(names[kind][is_premultiplied], own);
}

static int count_sample_bytes(const Babl *format)
{
    return babl_format_get_bytes_per_pixel(format) / babl_format_get_n_components(format);
}

static int count_colors(const Babl *format)
{
    return babl_format_get_n_components(format) - (babl_format_has_alpha(format) ? 1 : 0);
}

int sg_samples_count_bits(GimpDrawable *layer)
{
    return 8 * count_sample_bytes(gimp_drawable_get_format(layer));
}

gboolean sg_samples_are_floats(GimpDrawable *layer)
{
    const Babl *type = babl_format_get_type(gimp_drawable_get_format(layer), 0);
    return type == babl_type("half") || type == babl_type("float") || type == babl_type("double");
}

static void recode(guint8 *pixels, gsize count, const Babl *format, SgRecoding recoding)
{
    gsize sample_bytes = count_sample_bytes(format),
          color_bytes = count_colors(format) * sample_bytes;
    gsize pixel_bytes = babl_format_get_bytes_per_pixel(format);
    gsize top_byte = G_BYTE_ORDER == G_LITTLE_ENDIAN ? sample_bytes - 1 : 0;

    for (gsize byte = 0; byte < color_bytes; byte++) {
        guint8 flipped = (recoding.inverts ? 0xFF : 0) ^
                         (recoding.shifts && byte % sample_bytes == top_byte ? 0x80 : 0);
        for (gsize i = 0; i < count && flipped; i++)
            pixels[i * pixel_bytes + byte] ^= flipped;
    }
}

void sg_samples_recode(GimpDrawable *layer, SgRecoding recoding)
{
    g_auto(Bands) bands = bands_open(layer, gimp_drawable_get_format(layer));

    while ((recoding.inverts || recoding.shifts) && bands_next(&bands)) {
        recode(bands.pixels, bands.pixel_count, bands.format, recoding);
        bands_store(&bands, bands.format);
    }
}

void sg_samples_unpremultiply(GimpDrawable *layer)
{
    g_auto(Bands) bands = bands_open(layer, float_format(layer, FALSE));

    while (bands_next(&bands))
        bands_store(&bands, float_format(layer, TRUE));
}

void sg_samples_undo_curve(GimpDrawable *layer)
{
    g_auto(Bands) bands = bands_open(layer, babl_format("RGBA float"));

    while (bands_next(&bands))
        bands_store(&bands, babl_format("R'G'B'A float"));
}

void sg_samples_unmirror_curve(GimpDrawable *layer)
{
    const float slope = 12.92F, knee = 0.04045F;
    g_auto(Bands) bands = bands_open(layer, float_format(layer, FALSE));
    float *samples = bands.pixels;

    while (!(babl_get_model_flags(bands.format) & BABL_MODEL_FLAG_LINEAR) && bands_next(&bands)) {
        for (gsize i = 0; i < bands.pixel_count * babl_format_get_n_components(bands.format); i++) {
            if (samples[i] < -knee)
                samples[i] = -slope * powf((0.055F - samples[i]) / 1.055F, 2.4F);
        }
        bands_store(&bands, bands.format);
    }
}

struct SgSampleReader {
    Bands colors, alpha;
    SgRecoding recoding;
};

SgSampleReader *sg_sample_reader_new(GimpDrawable *layer, GimpDrawable *alpha, SgRecoding recoding)
{
    SgSampleReader *reader = g_new0(SgSampleReader, 1);

    reader->colors = bands_open(layer, gimp_drawable_get_format(layer));
    if (alpha)
        reader->alpha = bands_open(alpha, gimp_drawable_get_format(alpha));
    reader->recoding = recoding;
    return reader;
}

void sg_sample_reader_free(SgSampleReader *reader)
{
    bands_clear(&reader->colors);
    bands_clear(&reader->alpha);
    g_free(reader);
}

static void copy_channels(const Bands *from, int y, gsize first, gsize count, int channels,
                          guint8 *row)
{
    gsize sample_bytes = count_sample_bytes(from->format), width = from->rect.width;
    gsize pixel_bytes = babl_format_get_bytes_per_pixel(from->format);
    const guint8 *pixel = (guint8 *)from->pixels + (y - from->rect.y) * width * pixel_bytes;

    for (gsize x = 0; x < width; x++, pixel += pixel_bytes, row += channels * sample_bytes)
        memcpy(row + first * sample_bytes, pixel + first * sample_bytes, count * sample_bytes);
}

void sg_sample_reader_read(SgSampleReader *reader, int y, int rows, int channels, guint8 *samples)
{
    Bands *colors = &reader->colors;
    gsize row_bytes = (gsize)colors->rect.width * channels * count_sample_bytes(colors->format);
    int own_channels = MIN(babl_format_get_n_components(colors->format), channels);

    for (int end = y + rows; y < end; y++, samples += row_bytes) {
        if (y == colors->rect.y + colors->rect.height) {
            bands_next(colors);
            recode(colors->pixels, colors->pixel_count, colors->format, reader->recoding);
            if (reader->alpha.buffer)
                bands_next(&reader->alpha);
        }
        copy_channels(colors, y, 0, own_channels, channels, samples);
        if (reader->alpha.buffer && own_channels < channels)
            copy_channels(&reader->alpha, y, own_channels, 1, channels, samples);
    }
}

GimpDrawable *sg_samples_split_alpha(GimpLayer *layer)
{
    GimpDrawable *drawable = GIMP_DRAWABLE(layer), *copy = GIMP_DRAWABLE(gimp_layer_copy(layer));
    g_autoptr(SgSampleReader) reader = sg_sample_reader_new(copy, NULL, (SgRecoding){0});

    /* That blends the background into the colors, so put them back. */
    gimp_layer_flatten(layer);
    g_auto(Bands) bands = bands_open(drawable, gimp_drawable_get_format(drawable));
    while (bands_next(&bands)) {
        sg_sample_reader_read(reader, bands.rect.y, bands.rect.height, count_colors(bands.format),
                              bands.pixels);
        bands_store(&bands, bands.format);
    }
    return copy;
}

/* Some loaders give every picture an alpha channel. */
gboolean sg_samples_are_opaque(GimpDrawable *layer)
{
    if (!gimp_drawable_has_alpha(layer))
        return TRUE;
    g_auto(Bands) bands = bands_open(layer, float_format(layer, FALSE));
    gsize channels = babl_format_get_n_components(bands.format);

    while (bands_next(&bands)) {
        for (gsize i = 1; i <= bands.pixel_count; i++) {
            if (((float *)bands.pixels)[i * channels - 1] < 1 - 0.5F / G_MAXUINT16)
                return FALSE;
        }
    }
    return TRUE;
}

gboolean sg_samples_hide_colors(GimpDrawable *layer)
{
    g_auto(Bands) bands = bands_open(layer, babl_format("R'G'B'A u8"));

    while (gimp_drawable_has_alpha(layer) && bands_next(&bands)) {
        const guint8 *pixel = bands.pixels;
        for (gsize i = 0; i < bands.pixel_count; i++, pixel += 4) {
            if (pixel[3] == 0 && (pixel[0] | pixel[1] | pixel[2]) != 0)
                return TRUE;
        }
    }
    return FALSE;
}

double sg_samples_measure_excess(GimpDrawable *layer, float margin)
{
    g_auto(Bands) bands = bands_open(layer, float_format(layer, FALSE));
    int colors = count_colors(bands.format);
    double count = 0, total = 0;

    while (bands_next(&bands)) {
        const float *pixel = bands.pixels;
        for (gsize i = 0; i < bands.pixel_count; i++, pixel += colors + 1) {
            gboolean is_outside = FALSE;
            for (int c = 0; c < colors; c++)
                is_outside |= fabsf(pixel[c] - 0.5F) > 0.5F + margin;
            count += is_outside && pixel[colors] > 0;
        }
        total += (double)bands.pixel_count;
    }
    return count / total;
}

gboolean sg_samples_end_blank(GimpDrawable *layer)
{
    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(layer);
    GeglRectangle last = {gegl_buffer_get_width(buffer) - 1, gegl_buffer_get_height(buffer) - 1, 1,
                          1};
    const Babl *format = float_format(layer, FALSE);
    float pixel[4] = {0};

    gegl_buffer_get(buffer, &last, 1.0, format, pixel, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
    return pixel[count_colors(format) - 1] == 0;
}

void sg_samples_average(GimpDrawable *layer, int across, int down, double *means)
{
    g_auto(Bands) bands = bands_open(layer, babl_format("R'G'B'A float"));
    gsize width = bands.rect.width, height = gegl_buffer_get_height(bands.buffer);
    gsize cell_count = (gsize)across * down;
    g_autofree double *counts = g_new0(double, cell_count);

    memset(means, 0, 3 * cell_count * sizeof *means);
    while (bands_next(&bands)) {
        const float *pixel = bands.pixels;
        for (gsize i = 0; i < bands.pixel_count; i++, pixel += 4) {
            gsize cell =
                (bands.rect.y + i / width) * down / height * across + i % width * across / width;
            for (int c = 0; c < 3; c++)
                means[3 * cell + c] += 1 - pixel[3] * (1 - fminf(fmaxf(pixel[c], 0), 1));
            counts[cell]++;
        }
    }
    for (gsize i = 0; i < 3 * cell_count; i++)
        means[i] /= counts[i / 3];
}
