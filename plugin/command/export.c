#include "plugin/command/export.h"

#include <gio/gio.h>
#include <string.h>

#define EXPORT(format, options)                                                                    \
    "(file-" format "-export #:run-mode RUN-NONINTERACTIVE #:image image #:file output " options ")"

/* Called from a script, GIMP's exporters drop all of these unless they are asked for. */
#define METADATA                                                                                   \
    " #:include-exif TRUE #:include-iptc TRUE #:include-xmp TRUE #:include-color-profile TRUE"     \
    " #:include-thumbnail FALSE"

/* GIMP's default quality of 90 puts visible artifacts back. */
#define JPEG EXPORT("jpeg", "#:quality 0.95 #:include-comment TRUE" METADATA)
#define TIFF EXPORT("tiff", "#:include-comment TRUE" METADATA)

static const struct {
    const char *extension, *expression;
} formats[] = {
    {".jpg", JPEG},
    {".jpeg", JPEG},
    /* GIMP's default compression of 9 takes longer than denoising on the CPU. */
    {".png",
     EXPORT("png", "#:compression 3 #:save-transparent TRUE #:include-comment TRUE" METADATA)},
    {".tif", TIFF},
    {".tiff", TIFF},
    {".webp", EXPORT("webp", "#:lossless TRUE" METADATA)},
    {".exr", EXPORT("exr", "")},
    {".xcf", "(gimp-file-save RUN-NONINTERACTIVE image output)"},
};

const char *sg_export_expression(const char *name, GError **error)
{
    const char *extension = strrchr(name, '.');
    g_autoptr(GString) known = g_string_new(NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (extension && g_ascii_strcasecmp(extension, formats[i].extension) == 0)
            return formats[i].expression;
        g_string_append_printf(known, "%s%s", i ? ", " : "", formats[i].extension);
    }
    g_autofree char *shown = g_filename_display_name(name);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                "The extension of \"%s\" names no format to write. Choose from: %s.", shown,
                known->str);
    return NULL;
}
