#include "batch/picture/metadata.h"

#include <gmodule.h>

#define EXIF_ORIENTATION "Exif.Image.Orientation"
#define XMP_ORIENTATION "Xmp.tiff.Orientation"

/* gexiv2, as libgimp has loaded it. The library's name differs between systems that run one build
 * of ours, so we cannot link to it. */
typedef struct {
    char *(*try_get_tag_string)(GimpMetadata *metadata, const char *tag, GError **error);
    gboolean (*try_set_tag_string)(GimpMetadata *metadata, const char *tag, const char *value,
                                   GError **error);
    gboolean (*try_clear_tag)(GimpMetadata *metadata, const char *tag, GError **error);
    GStrv (*get_xmp_tags)(GimpMetadata *metadata);
} Exiv;

#define FIND(name) g_module_symbol(program, "gexiv2_metadata_" #name, (gpointer *)&exiv.name)

static Exiv find_exiv(void)
{
    GModule *program = g_module_open(NULL, 0);
    Exiv exiv = {0};

    if (!FIND(try_get_tag_string) || !FIND(try_set_tag_string) || !FIND(try_clear_tag) ||
        !FIND(get_xmp_tags))
        g_error("%s", g_module_error());
    return exiv;
}

/* Not gimp_image_policy_rotate(), which a preference turns into dropping the orientation. */
static void turn(GimpImage *image, int orientation)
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

/* Returns what it was, or 0. */
static int reset_orientation(const Exiv *exiv, GimpMetadata *metadata, const char *tag)
{
    g_autofree char *value = exiv->try_get_tag_string(metadata, tag, NULL);

    if (!value)
        return 0;
    exiv->try_set_tag_string(metadata, tag, "1", NULL);
    return MAX(g_ascii_digit_value(*value), 0);
}

void sg_metadata_turn_upright(const SgPicture *picture)
{
    g_autoptr(GObject) metadata = G_OBJECT(gimp_image_get_metadata(picture->image));
    const SgFileFormat *format = picture->facts.format;
    int orientation = picture->facts.orientation;

    if (metadata) {
        Exiv exiv = find_exiv();
        int in_exif = reset_orientation(&exiv, GIMP_METADATA(metadata), EXIF_ORIENTATION);
        int in_xmp = reset_orientation(&exiv, GIMP_METADATA(metadata), XMP_ORIENTATION);
        /* Programs that turn a photo often leave its XMP stale. */
        if (orientation == 0)
            orientation = in_exif != 0 ? in_exif : in_xmp;
        gimp_image_set_metadata(picture->image, GIMP_METADATA(metadata));
    }
    /* An XCF shows as its pixels lie. */
    if (!format || format->id != SG_FILE_XCF)
        turn(picture->image, orientation);
}

/* Phones append these to the picture, and tell in its XMP where they are. */
static gboolean names_attachment(const char *tag)
{
    static const char *const prefixes[] = {
        "Xmp.hdrgm.",
        "Xmp.Container.",
        "Xmp.GContainer.",
        "Xmp.GCamera.MicroVideo",
        "Xmp.GCamera.MotionPhoto",
        "Xmp.Camera.MotionPhoto",
        "Xmp.xmpNote.HasExtendedXMP",
    };

    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(tag, prefixes[i]))
            return TRUE;
    }
    return FALSE;
}

void sg_metadata_prepare(const SgPicture *picture)
{
    sg_metadata_turn_upright(picture);
    g_autoptr(GObject) object = G_OBJECT(gimp_image_get_metadata(picture->image));
    if (!object)
        return;

    GimpMetadata *metadata = GIMP_METADATA(object);
    Exiv exiv = find_exiv();
    g_auto(GStrv) tags = exiv.get_xmp_tags(metadata);
    g_autofree char *user_comment =
        exiv.try_get_tag_string(metadata, "Exif.Photo.UserComment", NULL);

    for (char **tag = tags; tag && *tag; tag++) {
        if (names_attachment(*tag))
            exiv.try_clear_tag(metadata, *tag, NULL);
    }
    gimp_image_set_metadata(picture->image, metadata);
    /* GIMP makes this the image's comment, and would write it over the caption too. */
    if (user_comment)
        gimp_image_detach_parasite(picture->image, "gimp-comment");
}

GStrv sg_metadata_identify_shot(const SgPicture *picture)
{
    static const char *const tags[] = {
        "Exif.Photo.DateTimeOriginal",
        "Exif.Photo.SubSecTimeOriginal",
        "Exif.Photo.ImageUniqueID",
        "Exif.Photo.BodySerialNumber",
    };
    g_autoptr(GObject) metadata = G_OBJECT(gimp_image_get_metadata(picture->image));
    Exiv exiv = find_exiv();
    GStrv values = g_new0(char *, G_N_ELEMENTS(tags) + 1);

    for (gsize i = 0; i < G_N_ELEMENTS(tags); i++) {
        char *value =
            metadata ? exiv.try_get_tag_string(GIMP_METADATA(metadata), tags[i], NULL) : NULL;
        values[i] = value ? g_strstrip(value) : g_strdup("");
    }
    return values;
}
