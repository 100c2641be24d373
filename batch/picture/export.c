#include "batch/picture/export.h"

#include "base/i18n.h"
#include "batch/picture/colors.h"
#include "batch/picture/depth.h"
#include "batch/picture/metadata.h"

/* The least for lossy files. Below it, the artifacts that were just removed come back. */
#define CLEAN_QUALITY 95
#define LOSSLESS_QUALITY 100
/* GIMP's default of 9 takes longer than denoising on the CPU. */
#define PNG_COMPRESSION 3
/* Of the 4 GiB that a TIFF's offsets reach, this leaves room for what is not pixels. */
#define MAX_TIFF_BYTES 4e9

gboolean sg_export_check_format(const SgFileFacts *facts, const SgFileFormat *format,
                                GError **error)
{
    if (!gimp_pdb_procedure_exists(gimp_get_pdb(), format->exporter))
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    _("This GIMP cannot write %s. Choose another format."), format->label);
    else if (MAX(facts->width, facts->height) > (guint64)format->max_side_px)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    _("%s holds at most %d pixels a side. Choose another format."), format->label,
                    format->max_side_px);
    else
        return TRUE;
    return FALSE;
}

gboolean sg_export_check_picture(const SgPicture *picture, const SgFileFormat *format,
                                 GError **error)
{
    g_autofree GimpChannel **channels = gimp_image_get_channels(picture->image);

    if (format->id == SG_FILE_XCF)
        return TRUE;
    gboolean loses_pages = picture->layers->len > 1 && !sg_picture_is_rewritten(picture, format);
    if (loses_pages && picture->facts.format == format)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                            _("It has several pages, which another depth would not keep. Leave "
                              "its depth as it is, or write it as XCF."));
    else if (loses_pages)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    _("It has several layers or pages, which %s would not keep. Write it in its "
                      "own format or as XCF."),
                    format->label);
    else if (channels[0])
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                            _("It has extra channels, which only XCF would keep."));
    else
        return TRUE;
    return FALSE;
}

/* Without one, exporters would write "Created with GIMP", and in a TIFF over the caption. */
static gboolean has_comment(GimpImage *image)
{
    g_auto(GStrv) parasites = gimp_image_get_parasite_list(image);
    return parasites && g_strv_contains((const char *const *)parasites, "gimp-comment");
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
    int quality = size > OWN_TABLE_COUNT && fields[QUALITY] > 0
                      ? fields[QUALITY] + (fields[OWN_TABLE_COUNT] > 0)
                      : 0;
    gimp_parasite_free(parasite);
    return MIN(quality, 100);
}

static int follow_source(const SgPicture *picture, const SgFileFormat *format)
{
    if (format->id == SG_FILE_JPEG) {
        int own = source_jpeg_quality(picture->image);
        /* The loader finds no quality where the colors are stored as CMYK or RGB. */
        gboolean is_unknown = (picture->facts.format == format && own == 0) ||
                              ((picture->facts.parts & SG_PART_CMYK) && picture->facts.is_lossy);
        return is_unknown ? 100 : MAX(own, CLEAN_QUALITY);
    }
    /* GIMP makes sRGB of every lossy one. */
    if (format->id == SG_FILE_JXL && sg_colors_are_wide(picture))
        return LOSSLESS_QUALITY;
    return picture->facts.is_lossy ? CLEAN_QUALITY : LOSSLESS_QUALITY;
}

static gboolean needs_big_tiff(GimpDrawable *layer)
{
    return (double)gimp_drawable_get_width(layer) * gimp_drawable_get_height(layer) *
               gimp_drawable_get_bpp(layer) >
           MAX_TIFF_BYTES;
}

/* Only RGB is without loss. */
static const char *choose_heif_pixels(const SgFileFacts *facts, gboolean is_lossless)
{
    if (is_lossless)
        return "rgb";
    return facts->has_quarter_color ? "yuv420" : "yuv444";
}

static void set_encoding(GimpProcedureConfig *config, const SgPicture *picture,
                         const SgFileFormat *format, int quality)
{
    gboolean is_lossless = quality == LOSSLESS_QUALITY;
    GimpDrawable *layer = sg_picture_get_base(picture);
    int file_bits = picture->depth > 0 ? picture->depth : picture->facts.bits;
    int own_bits = file_bits > 0 ? file_bits : sg_samples_count_bits(layer);
    int bits = own_bits <= 8 ? 8 : own_bits <= 10 ? 10 : format->max_bits;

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
                     needs_big_tiff(layer), "save-transparent-pixels", TRUE, NULL);
        break;
    case SG_FILE_WEBP:
        /* For a lossless file the quality is the effort, and the highest is very slow. */
        g_object_set(config, "lossless", is_lossless, "quality", is_lossless ? 50.0 : quality,
                     "use-sharp-yuv", TRUE, NULL);
        break;
    case SG_FILE_AVIF:
    case SG_FILE_HEIF:
        g_object_set(config, "lossless", is_lossless, "quality", quality, "save-bit-depth", bits,
                     "pixel-format", choose_heif_pixels(&picture->facts, is_lossless), NULL);
        break;
    case SG_FILE_JXL:
        /* libjxl's own relation of quality to distance. */
        g_object_set(config, "lossless", is_lossless, "compression", 0.1 + (100 - quality) * 0.09,
                     "save-bit-depth", bits, NULL);
        break;
    case SG_FILE_BMP:
        g_object_set(config, "rgb-format", gimp_drawable_has_alpha(layer) ? "rgba-8888" : "rgb-888",
                     NULL);
        break;
    case SG_FILE_EXR:
    case SG_FILE_XCF:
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

static void prepare_image(const SgPicture *picture, const SgFileFormat *format)
{
    GimpDrawable *layer = sg_picture_get_base(picture);

    if (picture->selection) {
        gimp_image_select_item(picture->image, GIMP_CHANNEL_OP_REPLACE,
                               GIMP_ITEM(picture->selection));
        gimp_image_remove_channel(picture->image, picture->selection);
    }
    /* A gray BMP has a palette, and no alpha. */
    if (format->id == SG_FILE_BMP && gimp_drawable_is_gray(layer) && gimp_drawable_has_alpha(layer))
        gimp_image_convert_rgb(picture->image);
    /* Or they would become half floats. */
    if (format->id == SG_FILE_EXR && sg_samples_count_bits(layer) == 16 &&
        !sg_samples_are_floats(layer))
        gimp_image_convert_precision(picture->image, GIMP_PRECISION_FLOAT_LINEAR);
    sg_depth_set(picture, format);
}

gboolean sg_export(const SgPicture *picture, const SgFileFormat *format, int quality,
                   const char *path, GError **error)
{
    GimpImage *image = picture->image;
    GimpProcedure *exporter = gimp_pdb_lookup_procedure(gimp_get_pdb(), format->exporter);
    g_autoptr(GimpProcedureConfig) config = gimp_procedure_create_config(exporter);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    gboolean is_converted = sg_picture_is_converted(picture, format);
    gboolean copies_metadata = sg_picture_keeps_tags(picture, format);
    /* In another format, Exif also carries the resolution and the comment. */
    guint wanted = is_converted ? G_MAXUINT : copies_metadata ? 0 : picture->facts.parts;

    if (!copies_metadata)
        sg_metadata_prepare(picture);
    prepare_image(picture, format);
    g_object_set(config, "run-mode", GIMP_RUN_NONINTERACTIVE, "image", image, "file", file, NULL);
    set_encoding(config, picture, format, quality ? quality : follow_source(picture, format));
    include(config, "include-exif", (wanted & SG_PART_EXIF) != 0);
    include(config, "include-xmp", (wanted & SG_PART_XMP) != 0);
    include(config, "include-iptc", (wanted & SG_PART_IPTC) != 0);
    include(config, "include-comment", has_comment(image));
    include(config, "include-thumbnail", FALSE);
    /* Without a profile, exporters turn linear light into sRGB. That suits all but TIFF, in
     * which floats without one count as linear. */
    include(
        config, "include-color-profile",
        sg_colors_have_profile(image) ||
            (format->id == SG_FILE_TIFF && (sg_colors_are_linear(image) || picture->depth == 32)));
    return run_exporter(exporter, config, error);
}
