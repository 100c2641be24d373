#include "batch/formats/metadata.h"

#include "base/i18n.h"

#include <string.h>

/* In the XML of gimp_metadata_serialize(). */
#define TAG(name) "<tag name=\"" name
#define ORIENTATION_PATTERN TAG("(?:Exif.Image|Xmp.tiff).Orientation\">\\K[2-8]")
/* What a camera or a person wrote, unlike the tags that GIMP gives every image. */
#define OWN_TAG_PATTERN                                                                            \
    TAG("(Exif.Image.(Make|Artist|Copyright|ImageDescription)|Exif.Photo.DateTime|Exif.GPS|Iptc|"  \
        "Xmp.dc|Xmp.xmp.Rating)")

static gboolean holds(const char *tags, const char *tag)
{
    return strstr(tags, tag) != NULL;
}

/* Phones append these to the picture, and name them in its XMP. */
static void note_attachments(const char *tags, SgItem *item)
{
    if (holds(tags, TAG("Xmp.hdrgm.")) || holds(tags, TAG("Xmp.Container.")) ||
        holds(tags, TAG("Xmp.GCamera.MicroVideo")) ||
        holds(tags, TAG("Xmp.xmpNote.HasExtendedXMP")))
        sg_item_note(item, _("Its gain map, depth map, motion clip or extended XMP is not kept."));
}

gboolean sg_metadata_can_copy(const SgPicture *picture, const SgFileFormat *output_format)
{
    return picture->facts.format == output_format &&
           (output_format->traits & SG_FILE_COPIES_METADATA);
}

gboolean sg_metadata_copy(SgItem *item, const char *exported, GError **error)
{
    g_autoptr(GFile) from = g_file_new_for_path(item->input);
    g_autoptr(GFile) to = g_file_new_for_path(exported);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GObject) metadata = G_OBJECT(gimp_metadata_load_from_file(from, &failure));

    if (!metadata) {
        sg_item_note(item, _("Its metadata is unreadable, and is not kept."));
        return TRUE;
    }
    g_autofree char *tags = gimp_metadata_serialize(GIMP_METADATA(metadata));
    note_attachments(tags, item);
    if (holds(tags, TAG("")) &&
        !gimp_metadata_save_to_file(GIMP_METADATA(metadata), to, &failure)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("Its metadata cannot be written: %s"),
                    failure ? failure->message : "");
        return FALSE;
    }
    return TRUE;
}

/* Not gimp_image_policy_rotate(), which a preference turns into dropping the orientation. */
static void turn_upright(GimpImage *image, int orientation)
{
    if (orientation == 3 || orientation == 4)
        gimp_image_rotate(image, GIMP_ROTATE_DEGREES180);
    else if (orientation == 5 || orientation == 6)
        gimp_image_rotate(image, GIMP_ROTATE_DEGREES90);
    else if (orientation == 7 || orientation == 8)
        gimp_image_rotate(image, GIMP_ROTATE_DEGREES270);
    if (orientation == 2 || orientation == 4 || orientation == 5 || orientation == 7)
        gimp_image_flip(image, GIMP_ORIENTATION_HORIZONTAL);
}

static void apply_orientation(const SgPicture *picture, const char *tags)
{
    g_autoptr(GRegex) pattern = g_regex_new(ORIENTATION_PATTERN, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, tags, 0, &match))
        return;

    g_autofree char *digit = g_match_info_fetch(match, 0);
    g_autofree char *upright_tags = g_regex_replace_literal(pattern, tags, -1, 0, "1", 0, NULL);
    g_autoptr(GObject) upright = G_OBJECT(gimp_metadata_deserialize(upright_tags));
    int orientation = g_ascii_digit_value(*digit);
    gimp_image_set_metadata(picture->image, GIMP_METADATA(upright));
    /* An XCF shows as its pixels lie. */
    if (!picture->facts.format || picture->facts.format->id != SG_FILE_XCF)
        turn_upright(picture->image, orientation);
}

void sg_metadata_prepare(const SgPicture *picture, SgItem *item)
{
    g_autoptr(GObject) metadata = G_OBJECT(gimp_image_get_metadata(picture->image));
    if (!metadata)
        return;

    g_autofree char *tags = gimp_metadata_serialize(GIMP_METADATA(metadata));
    apply_orientation(picture, tags);
    note_attachments(tags, item);
    /* GIMP makes this the image's comment, and would write it over the caption too. */
    if (holds(tags, TAG("Exif.Photo.UserComment")))
        gimp_image_detach_parasite(picture->image, "gimp-comment");
    if (!(item->output_format->traits & SG_FILE_HAS_METADATA) &&
        g_regex_match_simple(OWN_TAG_PATTERN, tags, 0, 0))
        sg_item_note(item, _("%s does not keep its metadata."), item->output_format->label);
}
