#include "batch/formats/file-format.h"

#include "base/i18n.h"
#include "base/layer.h"
#include "batch/formats/bytes/dicom.h"

#include <string.h>

#define SIGNATURE_BYTES 32
#define ANY SG_MAX_SIDE_PX
#define COPIED (SG_FILE_HAS_PROFILE | SG_FILE_COPIES_METADATA)
#define CODED (SG_FILE_HAS_PROFILE | SG_FILE_HAS_CODE_POINTS)

/* clang-format off */
const SgFileFormat sg_file_formats[] = {
    {"jpeg", "JPEG", {".jpg", ".jpeg", ".jpe", ".jfif"}, "\\xff\\xd8\\xff",
     "file-jpeg-export", SG_FILE_JPEG, 8, 65500, COPIED},
    {"png", "PNG", {".png"}, "\\x89PNG\\r\\n\\x1a\\n",
     "file-png-export", SG_FILE_PNG, 16, ANY, COPIED | SG_FILE_HAS_CODE_POINTS},
    {"tiff", "TIFF", {".tif", ".tiff"}, "II[*+]\\x00|MM\\x00[*+]",
     "file-tiff-export", SG_FILE_TIFF, 64, ANY, COPIED},
    {"webp", "WebP", {".webp"}, "RIFF....WEBP",
     "file-webp-export", SG_FILE_WEBP, 8, 16383, COPIED},
    {"avif", "AVIF", {".avif"}, "....ftyp(avi[fs]|m[is]f1....(....){0,3}avi[fs])",
     "file-heif-av1-export", SG_FILE_AVIF, 12, 65536, CODED},
    {"heif", "HEIF", {".heic", ".heif", ".hif"}, "....ftyp(he[iv][cxms]|m[is]f1)",
     "file-heif-export", SG_FILE_HEIF, 12, ANY, CODED},
    {"jxl", "JPEG XL", {".jxl"}, "\\xff\\x0a|\\x00\\x00\\x00\\x0cJXL ",
     "file-jpegxl-export", SG_FILE_JXL, 16, ANY, SG_FILE_HAS_PROFILE},
    {"exr", "OpenEXR", {".exr"}, "v/1\\x01",
     "file-exr-export", SG_FILE_EXR, 32, ANY, COPIED},
    {"xcf", "XCF", {".xcf"}, "gimp xcf ",
     "gimp-xcf-save", SG_FILE_XCF, 64, ANY, COPIED},
    {"bmp", "BMP", {".bmp"}, "BM.{12}[\\x0c-\\x7c]\\x00{3}",
     "file-bmp-export", SG_FILE_BMP, 8, ANY, 0},
    {"pnm", "PNM", {".pnm", ".ppm", ".pgm"}, "P[2356]\\s+[#\\d]",
     "file-pnm-export", SG_FILE_PNM, 16, ANY, 0},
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
    const char *extension = sg_file_extension(path);

    for (gsize i = 0; i < sg_file_format_count; i++) {
        for (const char *const *known = sg_file_formats[i].extensions; *known; known++) {
            if (g_ascii_strcasecmp(extension, *known) == 0)
                return &sg_file_formats[i];
        }
    }
    return NULL;
}

static gpointer compile_signatures(G_GNUC_UNUSED gpointer user_data)
{
    static GRegex *signatures[G_N_ELEMENTS(sg_file_formats)];

    for (gsize i = 0; i < sg_file_format_count; i++)
        signatures[i] = g_regex_new(sg_file_formats[i].signature,
                                    G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);
    return (gpointer)signatures;
}

const SgFileFormat *sg_file_format_of_content(SgReader *reader)
{
    static GOnce once = G_ONCE_INIT;

    if (sg_is_dicom(reader))
        return NULL;

    GRegex **signatures = (GRegex **)g_once(&once, compile_signatures, NULL);
    SgExtent start = {0, MIN(reader->size, SIGNATURE_BYTES)};
    gsize length = 0;
    const char *head = (const char *)sg_reader_take(reader, &start, &length);

    for (gsize i = 0; i < sg_file_format_count && head; i++) {
        if (g_regex_match_full(signatures[i], head, (gssize)length, 0, 0, NULL, NULL))
            return &sg_file_formats[i];
    }
    return NULL;
}

const char *sg_file_extension(const char *path)
{
    const char *end = path + strlen(path);

    for (const char *at = end; at > path && !G_IS_DIR_SEPARATOR(at[-1]); at--) {
        if (at[-1] == '.')
            return at - 1;
    }
    return end;
}

static gboolean has_extension(const char *path, const char *const *extensions)
{
    g_autofree char *extension = g_ascii_strdown(sg_file_extension(path), -1);
    return g_strv_contains(extensions, extension);
}

gboolean sg_file_is_other_picture(const char *path)
{
    static const char *const extensions[] = {
        ".apng", ".avifs", ".dds",   ".dib", ".dpx", ".fit", ".fits", ".fts",
        ".gif",  ".hdr",   ".heics", ".j2c", ".j2k", ".jp2", ".jpf",  ".jps",
        ".jpx",  ".jxr",   ".kra",   ".mpo", ".ora", ".pam", ".pbm",  ".pcx",
        ".pfm",  ".psb",   ".psd",   ".qoi", ".sgi", ".tga", ".xisf", NULL,
    };
    return has_extension(path, extensions);
}

gboolean sg_file_is_named_dicom(const char *path)
{
    static const char *const extensions[] = {".dcm", ".dicom", ".ima", NULL};
    return has_extension(path, extensions);
}

gboolean sg_file_is_raw(const char *path)
{
    static const char *const extensions[] = {
        ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".gpr",
        ".iiq", ".kdc", ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf",
        ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f", NULL,
    };
    return has_extension(path, extensions);
}

const char *sg_file_explain_raw(void)
{
    return _("It is a camera's raw file. Develop it first.");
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
