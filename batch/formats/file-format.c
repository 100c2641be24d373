#include "batch/formats/file-format.h"

#include "batch/formats/paths.h"

#include <glib/gstdio.h>

#define SIGNATURE_BYTES 32
#define TAGS (SG_FILE_HAS_METADATA | SG_FILE_HAS_PROFILE)

/* clang-format off */
const SgFileFormat sg_file_formats[] = {
    {SG_FILE_JPEG, "jpeg", "JPEG", {".jpg", ".jpeg", ".jpe", ".jfif"}, "\\xff\\xd8\\xff",
     "file-jpeg-export", 8, TAGS | SG_FILE_COPIES_METADATA},
    {SG_FILE_PNG, "png", "PNG", {".png"}, "\\x89PNG\\r\\n\\x1a\\n",
     "file-png-export", 16, SG_FILE_HAS_ALPHA | TAGS | SG_FILE_COPIES_METADATA},
    {SG_FILE_TIFF, "tiff", "TIFF", {".tif", ".tiff"}, "II[*+]\\x00|MM\\x00[*+]",
     "file-tiff-export", 64, SG_FILE_HAS_ALPHA | TAGS},
    {SG_FILE_WEBP, "webp", "WebP", {".webp"}, "RIFF....WEBP",
     "file-webp-export", 8, SG_FILE_HAS_ALPHA | TAGS | SG_FILE_COPIES_METADATA},
    {SG_FILE_AVIF, "avif", "AVIF", {".avif"}, "....ftypavi[fs]",
     "file-heif-av1-export", 12, SG_FILE_HAS_ALPHA | TAGS | SG_FILE_HIDES_PICTURES},
    {SG_FILE_HEIF, "heif", "HEIF", {".heic", ".heif", ".hif"}, "....ftyp(hei[cxms]|m[is]f1)",
     "file-heif-export", 12, SG_FILE_HAS_ALPHA | TAGS | SG_FILE_HIDES_PICTURES},
    {SG_FILE_JXL, "jxl", "JPEG XL", {".jxl"}, "\\xff\\x0a|\\x00\\x00\\x00\\x0cJXL ",
     "file-jpegxl-export", 16, SG_FILE_HAS_ALPHA | TAGS | SG_FILE_HIDES_PICTURES},
    {SG_FILE_EXR, "exr", "OpenEXR", {".exr"}, "v/1\\x01",
     "file-exr-export", 32, SG_FILE_HAS_ALPHA | SG_FILE_HIDES_PICTURES},
    {SG_FILE_XCF, "xcf", "XCF", {".xcf"}, "gimp xcf ",
     "gimp-xcf-save", 64, SG_FILE_HAS_ALPHA | TAGS},
    {SG_FILE_BMP, "bmp", "BMP", {".bmp"}, "BM....\\x00{4}",
     "file-bmp-export", 8, SG_FILE_HAS_ALPHA},
    {SG_FILE_PNM, "pnm", "PNM", {".pnm", ".ppm", ".pgm"}, "P[2356]\\s+[#\\d]",
     "file-pnm-export", 16, 0},
};
/* clang-format on */

const gsize sg_file_format_count = G_N_ELEMENTS(sg_file_formats);

const SgFileFormat *sg_file_format_named(const char *name)
{
    for (gsize i = 0; i < sg_file_format_count; i++) {
        if (g_str_equal(sg_file_formats[i].name, name))
            return &sg_file_formats[i];
    }
    return NULL;
}

const SgFileFormat *sg_file_format_of_extension(const char *path)
{
    const char *extension = sg_path_extension(path);

    for (gsize i = 0; i < sg_file_format_count; i++) {
        for (const char *const *known = sg_file_formats[i].extensions; *known; known++) {
            if (g_ascii_strcasecmp(extension, *known) == 0)
                return &sg_file_formats[i];
        }
    }
    return NULL;
}

const SgFileFormat *sg_file_format_of_content(const char *path)
{
    char head[SIGNATURE_BYTES];
    FILE *file = g_fopen(path, "rb");
    if (!file)
        return NULL;
    gsize length = fread(head, 1, sizeof head, file);
    (void)fclose(file);

    for (gsize i = 0; i < sg_file_format_count; i++) {
        g_autoptr(GRegex) signature = g_regex_new(
            sg_file_formats[i].signature, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);
        if (g_regex_match_full(signature, head, (gssize)length, 0, 0, NULL, NULL))
            return &sg_file_formats[i];
    }
    return NULL;
}

char *sg_file_format_list(gboolean as_extensions)
{
    GString *list = g_string_new(NULL);

    for (gsize i = 0; i < sg_file_format_count; i++) {
        const SgFileFormat *format = &sg_file_formats[i];
        g_string_append_printf(list, "%s%s", i ? ", " : "",
                               as_extensions ? format->extensions[0] : format->name);
    }
    return g_string_free(list, FALSE);
}
