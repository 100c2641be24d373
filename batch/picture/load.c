#include "batch/picture/load.h"

#include "base/i18n.h"
#include "batch/formats/bytes/dicom.h"
#include "batch/picture/libtiff.h"

#include <glib/gstdio.h>

GimpDrawable *sg_picture_get_base(const SgPicture *picture)
{
    return picture->layers->pdata[picture->layers->len - 1];
}

gboolean sg_picture_is_converted(const SgPicture *picture, const SgFileFormat *destination)
{
    gboolean changes_depth = picture->depth != 0 && picture->depth != MAX(picture->facts.bits, 8);

    return !destination || destination != picture->facts.format ||
           (changes_depth && sg_container_of(destination)->rewrite);
}

gboolean sg_picture_keeps_tags(const SgPicture *picture, const SgFileFormat *destination)
{
    return !sg_picture_is_converted(picture, destination) &&
           (destination->traits & SG_FILE_COPIES_METADATA);
}

gboolean sg_picture_is_rewritten(const SgPicture *picture, const SgFileFormat *destination)
{
    return !sg_picture_is_converted(picture, destination) && sg_container_of(destination)->rewrite;
}

SgRecoding sg_picture_get_recoding(const SgPicture *picture)
{
    return (SgRecoding){picture->facts.is_inverted, (picture->facts.parts & SG_PART_SIGN) != 0};
}

static gboolean has_format(const SgPicture *picture, SgFileFormatId id)
{
    return picture->facts.format && picture->facts.format->id == id;
}

static gboolean open_image(SgPicture *picture, const char *path, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);

    picture->image = gimp_file_load(GIMP_RUN_NONINTERACTIVE, file);
    if (!picture->image)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                    _("GIMP cannot read it. It may be truncated, damaged or no picture. (%s)"),
                    gimp_pdb_get_last_error(gimp_get_pdb()));
    return picture->image != NULL;
}

static gboolean open_stand_in(SgPicture *picture, gboolean keeps_numbers, const SgClaim *claim,
                              GError **error)
{
    const SgFileFormat *format = picture->facts.format;
    g_autofree char *path = sg_claim_name_draft(claim, format->extensions[0]);
    g_auto(SgReader) source;
    g_auto(SgWriter) writer;

    sg_reader_open(&source, picture->path);
    sg_writer_create(&writer, path);
    sg_container_of(format)->write_stand_in(&source, keeps_numbers, &writer);
    if (!sg_reader_check(&source, error) || !sg_writer_finish(&writer, error) ||
        !open_image(picture, path, error))
        return FALSE;
    g_unlink(path);
    return TRUE;
}

/* From here on the picture is that TIFF, but for the fingerprint that its output is marked with. */
static gboolean convert_dicom(SgPicture *picture, const SgClaim *claim, GError **error)
{
    const guint64 fingerprint = picture->facts.fingerprint;
    g_auto(SgReader) source;
    g_auto(SgWriter) writer;

    sg_reader_open(&source, picture->path);
    picture->path = picture->converted_path = sg_claim_name_draft(claim, ".tif");
    sg_writer_create(&writer, picture->path);
    sg_dicom_write_tiff(&source, &writer);
    if (!sg_reader_check(&source, error) || !sg_writer_finish(&writer, error) ||
        !sg_inspect(picture->path, FALSE, &picture->facts, error))
        return FALSE;
    picture->facts.fingerprint = fingerprint;
    picture->facts.is_dicom = TRUE;
    return TRUE;
}

/* Takes the array over. */
static void collect_layers(GPtrArray *all, GimpItem **items)
{
    for (GimpItem **item = items; *item; item++) {
        g_ptr_array_add(all, *item);
        if (gimp_item_is_group(*item))
            collect_layers(all, gimp_item_get_children(*item));
    }
    g_free(items);
}

static gboolean find_layers(SgPicture *picture, GError **error)
{
    GPtrArray *layers = picture->layers = g_ptr_array_new();

    collect_layers(layers, (GimpItem **)gimp_image_get_layers(picture->image));
    if ((int)layers->len < MAX(picture->facts.picture_count, 1)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                            _("The file is truncated or damaged: GIMP could not read all of its "
                              "layers or pages."));
        return FALSE;
    }
    /* GIMP 3.2 makes layers of some extra channels, and 3.0 does not. */
    while (has_format(picture, SG_FILE_EXR) && layers->len > 1)
        gimp_image_remove_layer(picture->image, g_ptr_array_remove_index(layers, 0));
    return TRUE;
}

/* GIMP's loader only warns of damage, and leaves the rest blank. A sound picture can end so too. */
static gboolean check_unpacked(const SgPicture *picture, GError **error)
{
    gboolean ends_blank = FALSE;

    for (guint i = 0; i < picture->layers->len && picture->facts.is_unchecked; i++)
        ends_blank |= sg_samples_end_blank(picture->layers->pdata[i]);
    if (!ends_blank || sg_libtiff_can_unpack(picture->path))
        return TRUE;
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                        _("It may be damaged: its end is blank, and its compression cannot be "
                          "checked. Save it with Deflate or LZW first."));
    return FALSE;
}

static void split_spare_channels(SgPicture *picture, const SgFileFormat *destination)
{
    if (destination && destination->id == SG_FILE_XCF && picture->layers->len == 1)
        gimp_image_insert_channel(
            picture->image,
            gimp_channel_new_from_component(picture->image, GIMP_CHANNEL_ALPHA, _("Extra channel")),
            NULL, 0);
    picture->spare_channels = g_ptr_array_new();
    for (guint i = 0; i < picture->layers->len; i++)
        g_ptr_array_add(picture->spare_channels, sg_samples_split_alpha(picture->layers->pdata[i]));
}

static void correct_samples(SgPicture *picture, const SgFileFormat *destination)
{
    SgAlpha alpha = picture->facts.alpha;

    if (alpha == SG_ALPHA_SPARE)
        split_spare_channels(picture, destination);
    for (guint i = 0; i < picture->layers->len && has_format(picture, SG_FILE_TIFF); i++)
        sg_samples_recode(picture->layers->pdata[i], sg_picture_get_recoding(picture));
    /* Without a profile, GIMP takes inks for linear light, and shows them paler than others do. */
    gboolean is_pale = (picture->facts.parts & SG_PART_CMYK) && !picture->facts.has_icc_profile;
    for (guint i = 0; i < picture->layers->len && is_pale; i++)
        sg_samples_undo_curve(picture->layers->pdata[i]);
    if (picture->facts.is_loaded_as_srgb && (picture->facts.parts & SG_PART_PROFILE))
        sg_samples_unmirror_curve(sg_picture_get_base(picture));
    /* Only the loader of TIFF knows of it. */
    if (alpha == SG_ALPHA_PREMULTIPLIED && !has_format(picture, SG_FILE_TIFF) &&
        !sg_picture_is_rewritten(picture, destination))
        sg_samples_unpremultiply(sg_picture_get_base(picture));
}

gboolean sg_picture_load(SgPicture *picture, const SgFileFormat *destination, const SgClaim *claim,
                         GError **error)
{
    if (picture->facts.is_dicom && !convert_dicom(picture, claim, error))
        return FALSE;
    if (picture->facts.needs_stand_in
            ? !open_stand_in(picture, sg_picture_is_rewritten(picture, destination), claim, error)
            : !open_image(picture, picture->path, error))
        return FALSE;
    gimp_image_undo_disable(picture->image);
    if (!find_layers(picture, error) || !check_unpacked(picture, error))
        return FALSE;
    if (destination && destination->id == SG_FILE_XCF && !gimp_selection_is_empty(picture->image))
        picture->selection = GIMP_CHANNEL(gimp_selection_save(picture->image));
    gimp_selection_none(picture->image);

    /* A PNG's or TIFF's position on a page would otherwise crop or pad the picture. */
    if (picture->facts.format && !has_format(picture, SG_FILE_XCF))
        gimp_image_resize_to_layers(picture->image);
    if (gimp_image_get_base_type(picture->image) == GIMP_INDEXED) {
        gimp_image_convert_rgb(picture->image);
        picture->facts.parts |= SG_PART_PALETTE;
    }
    correct_samples(picture, destination);
    return TRUE;
}

void sg_picture_clear(SgPicture *picture)
{
    for (guint i = 0; picture->spare_channels && i < picture->spare_channels->len; i++)
        gimp_item_delete(picture->spare_channels->pdata[i]);
    g_clear_pointer(&picture->spare_channels, g_ptr_array_unref);
    g_clear_pointer(&picture->layers, g_ptr_array_unref);
    g_clear_pointer(&picture->image, gimp_image_delete);
    g_clear_pointer(&picture->converted_path, g_free);
}
