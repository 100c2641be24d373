/* Takes the place of gexiv2, which needs a large library in C++. It never holds a tag. */
#include <glib-object.h>

typedef struct {
    GObject parent;
    gpointer private;
} GExiv2Metadata;
typedef GObjectClass GExiv2MetadataClass;

G_DEFINE_TYPE(GExiv2Metadata, gexiv2_metadata, G_TYPE_OBJECT)

static void gexiv2_metadata_class_init(G_GNUC_UNUSED GExiv2MetadataClass *class) {}
static void gexiv2_metadata_init(G_GNUC_UNUSED GExiv2Metadata *metadata) {}

gboolean gexiv2_initialize(void)
{
    return TRUE;
}

/* The caller cleans up the arguments, so a function need not declare them. */
#define ANSWER(name, value)                                                                        \
    gintptr gexiv2_metadata_##name(void)                                                           \
    {                                                                                              \
        return (gintptr)(value);                                                                   \
    }

ANSWER(get_exif_tags, g_new0(char *, 1))
ANSWER(get_exif_thumbnail, 0)
ANSWER(get_iptc_tags, g_new0(char *, 1))
ANSWER(get_supports_exif, 0)
ANSWER(get_supports_iptc, 0)
ANSWER(get_supports_xmp, 0)
ANSWER(get_xmp_tags, g_new0(char *, 1))
ANSWER(has_exif, 0)
ANSWER(has_iptc, 0)
ANSWER(has_xmp, 0)
ANSWER(open_buf, TRUE)
ANSWER(open_path, TRUE)
ANSWER(save_file, 0)
ANSWER(try_clear_tag, 0)
ANSWER(try_erase_exif_thumbnail, 0)
ANSWER(try_get_exif_tag_rational, 0)
ANSWER(try_get_orientation, 0)
ANSWER(try_get_tag_interpreted_string, 0)
ANSWER(try_get_tag_long, 0)
ANSWER(try_get_tag_multiple, 0)
ANSWER(try_get_tag_raw, 0)
ANSWER(try_get_tag_string, 0)
ANSWER(try_get_tag_type, 0)
ANSWER(try_get_xmp_namespace_for_tag, 0)
ANSWER(try_has_tag, 0)
ANSWER(try_register_xmp_namespace, TRUE)
ANSWER(try_set_exif_tag_rational, TRUE)
ANSWER(try_set_exif_thumbnail_from_buffer, TRUE)
ANSWER(try_set_orientation, TRUE)
ANSWER(try_set_tag_long, TRUE)
ANSWER(try_set_tag_multiple, TRUE)
ANSWER(try_set_tag_string, TRUE)
ANSWER(try_set_xmp_tag_struct, TRUE)
