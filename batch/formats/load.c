#include "batch/formats/load.h"

#include "base/i18n.h"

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
    guint expected = (guint)picture->facts.layer_count;

    picture->layers = g_ptr_array_new();
    collect_layers(picture->layers, (GimpItem **)gimp_image_get_layers(picture->image));
    if (picture->layers->len < MAX(expected, 1)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                            _("The file is truncated or damaged: GIMP could not read all of its "
                              "layers or pages."));
        return FALSE;
    }
    /* For each thumbnail in a TIFF, its loader puts one more layer on top of the pages. */
    while (expected > 0 && picture->layers->len > expected)
        gimp_image_remove_layer(picture->image, g_ptr_array_remove_index(picture->layers, 0));
    return TRUE;
}

static void note_changes(const SgPicture *picture, SgItem *item)
{
    const SgFileFacts *facts = &picture->facts;

    if (!facts->format)
        sg_item_note(item, _("Stillgrain does not know this format, and cannot tell whether GIMP "
                             "read all of the file."));
    else if (facts->format->traits & SG_FILE_HIDES_PICTURES)
        sg_item_note(item, _("Of %s files, only the main picture is kept."), facts->format->label);
    if (facts->is_cmyk)
        sg_item_note(item, _("CMYK became RGB."));
    if (facts->is_signed)
        sg_item_note(item, _("Signed samples became unsigned."));
}

gboolean sg_picture_load(SgPicture *picture, SgItem *item, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(item->input);

    *picture = (SgPicture){0};
    if (!sg_inspect(item->input, &picture->facts, error))
        return FALSE;
    picture->image = gimp_file_load(GIMP_RUN_NONINTERACTIVE, file);
    if (!picture->image) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                    _("GIMP cannot read it. It may be truncated, damaged or no picture. (%s)"),
                    gimp_pdb_get_last_error(gimp_get_pdb()));
        return FALSE;
    }
    gimp_image_undo_disable(picture->image);
    gimp_selection_none(picture->image);
    if (!find_layers(picture, error))
        return FALSE;

    /* A PNG's or TIFF's position on a page would otherwise crop or pad the picture. */
    if (picture->facts.format && picture->facts.format->id != SG_FILE_XCF)
        gimp_image_resize_to_layers(picture->image);
    if (gimp_image_get_base_type(picture->image) == GIMP_INDEXED) {
        gimp_image_convert_rgb(picture->image);
        sg_item_note(item, _("Its palette became RGB."));
    }
    note_changes(picture, item);
    return TRUE;
}

void sg_picture_clear(SgPicture *picture)
{
    g_clear_pointer(&picture->layers, g_ptr_array_unref);
    g_clear_pointer(&picture->image, gimp_image_delete);
}
