#include "batch/formats/export.h"

#include "base/i18n.h"
#include "batch/formats/metadata.h"

/* The least for lossy files. Below it, the artifacts that were just removed come back. */
#define CLEAN_QUALITY 95
#define LOSSLESS_QUALITY 100
/* GIMP's default of 9 takes longer than denoising on the CPU. */
#define PNG_COMPRESSION 3
/* Of the 4 GiB that a TIFF's offsets reach, this leaves room for what is not pixels. */
#define MAX_TIFF_BYTES 4e9

gboolean sg_export_check(const SgPicture *picture, const SgItem *item, GError **error)
{
    const SgFileFormat *format = item->output_format;
    g_autofree GimpChannel **channels = gimp_image_get_channels(picture->image);
    gboolean is_tiff = format->id == SG_FILE_TIFF && picture->facts.format == format;

    if (!gimp_pdb_procedure_exists(gimp_get_pdb(), format->exporter))
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    _("This GIMP cannot write %s. Choose another format."), format->label);
    else if (picture->layers->len > 1 && format->id != SG_FILE_XCF && !is_tiff)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    _("It has several layers or pages, which %s would not keep. Write it in its "
                      "own format or as XCF."),
                    format->label);
    else if (channels[0] && format->id != SG_FILE_XCF)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                            _("It has extra channels, which only XCF would keep."));
    else
        return TRUE;
    return FALSE;
}

static int sample_bits(GimpDrawable *layer)
{
    const Babl *format = gimp_drawable_get_format(layer);
    return 8 * babl_format_get_bytes_per_pixel(format) / babl_format_get_n_components(format);
}

static gboolean has_profile(GimpImage *image)
{
    g_autoptr(GimpColorProfile) profile = gimp_image_get_color_profile(image);
    return profile != NULL;
}

/* Without one, exporters would write "Created with GIMP", and in a TIFF over the caption. */
static gboolean has_comment(GimpImage *image)
{
    g_auto(GStrv) parasites = gimp_image_get_parasite_list(image);
    return parasites && g_strv_contains((const char *const *)parasites, "gimp-comment");
}

static gboolean is_linear(GimpImage *image)
{
    g_autoptr(GimpColorProfile) profile = gimp_image_get_effective_color_profile(image);
    return gimp_color_profile_is_linear(profile);
}

/* Some loaders give every picture an alpha channel. */
static gboolean is_opaque(GimpDrawable *layer)
{
    double mean = 0, deviation = 0, median = 0, pixels = 0, count = 0, share = 0;
    return !gimp_drawable_has_alpha(layer) ||
           (gimp_drawable_histogram(layer, GIMP_HISTOGRAM_ALPHA, 0, 1, &mean, &deviation, &median,
                                    &pixels, &count, &share) &&
            deviation == 0 && mean > 0.999);
}

static void fit_to_format(const SgPicture *picture, SgItem *item)
{
    const SgFileFormat *format = item->output_format;
    GimpDrawable *layer = picture->layers->pdata[0];
    gboolean is_same_format = picture->facts.format == format;

    if (!is_same_format && sample_bits(layer) > format->max_bits)
        sg_item_note(item, _("%s holds only %d bits of its %d."), format->label, format->max_bits,
                     sample_bits(layer));
    if (!(format->traits & SG_FILE_HAS_ALPHA) && !is_opaque(layer))
        sg_item_note(item, _("%s holds no transparency, so it became white."), format->label);
    if (!(format->traits & SG_FILE_HAS_PROFILE) && !is_same_format && has_profile(picture->image)) {
        g_autoptr(GimpColorProfile) standard = gimp_drawable_is_gray(layer)
                                                   ? gimp_color_profile_new_d65_gray_srgb_trc()
                                                   : gimp_color_profile_new_rgb_srgb();
        /* OpenEXR's exporter converts by itself, without clipping. */
        if (format->id != SG_FILE_EXR)
            gimp_image_convert_color_profile(
                picture->image, standard, GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, TRUE);
        sg_item_note(item, _("%s holds no color profile, so its colors became sRGB."),
                     format->label);
    }
}

/* What JPEG's loader found, or 0. */
static int source_jpeg_quality(GimpImage *image)
{
    enum {
        QUALITY = 1,
        OWN_TABLE_COUNT = 3
    };
    GimpParasite *parasite = gimp_image_get_parasite(image, "jpeg-settings");
    if (!parasite)
        return 0;

    guint32 size = 0;
    const guint8 *fields = gimp_parasite_get_data(parasite, &size);
    /* For a camera's own tables the loader rounds down. */
    int quality = size > OWN_TABLE_COUNT ? fields[QUALITY] + (fields[OWN_TABLE_COUNT] > 0) : 0;
    gimp_parasite_free(parasite);
    return MIN(quality, 100);
}

static int follow_source(const SgPicture *picture, const SgFileFormat *format)
{
    if (format->id == SG_FILE_JPEG) {
        int own = source_jpeg_quality(picture->image);
        /* The loader finds no quality in a CMYK file. */
        return picture->facts.is_cmyk && picture->facts.is_lossy ? 100 : MAX(own, CLEAN_QUALITY);
    }
    return picture->facts.is_lossy ? CLEAN_QUALITY : LOSSLESS_QUALITY;
}

static gboolean needs_big_tiff(const SgPicture *picture)
{
    double bytes = 0;
    for (guint i = 0; i < picture->layers->len; i++) {
        GimpDrawable *layer = picture->layers->pdata[i];
        bytes += (double)gimp_drawable_get_width(layer) * gimp_drawable_get_height(layer) *
                 gimp_drawable_get_bpp(layer);
    }
    return bytes > MAX_TIFF_BYTES;
}

static void set_encoding(GimpProcedureConfig *config, const SgPicture *picture,
                         const SgFileFormat *format, int quality)
{
    gboolean is_lossless = quality == LOSSLESS_QUALITY;
    int bits = MIN(sample_bits(picture->layers->pdata[0]), format->max_bits);

    switch (format->id) {
    case SG_FILE_JPEG:
        g_object_set(config, "quality", quality / 100.0, "progressive", FALSE, NULL);
        break;
    case SG_FILE_PNG:
        g_object_set(config, "compression", PNG_COMPRESSION, "save-transparent", TRUE, "bkgd",
                     FALSE, "time", FALSE, NULL);
        break;
    case SG_FILE_TIFF:
        g_object_set(config, "compression",
                     picture->facts.is_uncompressed ? "none" : "adobe_deflate", "bigtiff",
                     needs_big_tiff(picture), NULL);
        break;
    case SG_FILE_WEBP:
        /* For a lossless file the quality is the effort, and the highest is very slow. */
        g_object_set(config, "lossless", is_lossless, "quality", is_lossless ? 50.0 : quality,
                     "use-sharp-yuv", TRUE, NULL);
        break;
    case SG_FILE_AVIF:
    case SG_FILE_HEIF:
        g_object_set(config, "lossless", is_lossless, "quality", quality, "save-bit-depth", bits,
                     NULL);
        break;
    case SG_FILE_JXL:
        /* libjxl's own relation of quality to distance. */
        g_object_set(config, "lossless", is_lossless, "compression", 0.1 + (100 - quality) * 0.09,
                     "save-bit-depth", bits, NULL);
        break;
    case SG_FILE_EXR:
    case SG_FILE_XCF:
    case SG_FILE_BMP:
    case SG_FILE_PNM:
        break;
    }
}

static void include(GimpProcedureConfig *config, const char *argument, gboolean is_included)
{
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(config), argument))
        g_object_set(config, argument, is_included, NULL);
}

static gboolean run_exporter(GimpProcedure *exporter, GimpProcedureConfig *config, GError **error)
{
    /* What is transparent takes the background color. */
    gimp_context_push();
    gimp_context_set_default_colors();
    GimpValueArray *values = gimp_procedure_run_config(exporter, config);
    gboolean is_written = GIMP_VALUES_GET_ENUM(values, 0) == GIMP_PDB_SUCCESS;

    if (!is_written)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("GIMP cannot write its output. (%s)"),
                    gimp_pdb_get_last_error(gimp_get_pdb()));
    gimp_value_array_unref(values);
    gimp_context_pop();
    return is_written;
}

gboolean sg_export(const SgPicture *picture, SgItem *item, int quality, const char *path,
                   GError **error)
{
    const SgFileFormat *format = item->output_format;
    GimpImage *image = picture->image;
    GimpProcedure *exporter = gimp_pdb_lookup_procedure(gimp_get_pdb(), format->exporter);
    g_autoptr(GimpProcedureConfig) config = gimp_procedure_create_config(exporter);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    gboolean copies_metadata = sg_metadata_can_copy(picture, format);

    if (!copies_metadata)
        sg_metadata_prepare(picture, item);
    fit_to_format(picture, item);

    g_object_set(config, "run-mode", GIMP_RUN_NONINTERACTIVE, "image", image, "file", file, NULL);
    set_encoding(config, picture, format, quality ? quality : follow_source(picture, format));
    include(config, "include-exif", !copies_metadata);
    include(config, "include-xmp", !copies_metadata);
    include(config, "include-iptc", !copies_metadata);
    include(config, "include-comment", has_comment(image));
    include(config, "include-thumbnail", FALSE);
    /* Without a profile, exporters turn linear light into sRGB. That suits all but TIFF. */
    include(config, "include-color-profile",
            has_profile(image) || (format->id == SG_FILE_TIFF && is_linear(image)));
    return run_exporter(exporter, config, error) &&
           (!copies_metadata || sg_metadata_copy(item, path, error));
}
