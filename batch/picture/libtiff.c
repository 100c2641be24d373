#include "batch/picture/libtiff.h"

#include <gmodule.h>

/* The library that GIMP's loader uses. Its name differs between systems that run one build of
 * ours, so we cannot link to it. */
typedef struct {
    gpointer (*SetErrorHandler)(gpointer handler);
    gpointer (*SetWarningHandler)(gpointer handler);
    gpointer (*Open)(gconstpointer path, const char *mode);
    void (*Close)(gpointer file);
    int (*ReadDirectory)(gpointer file);
    int (*LastDirectory)(gpointer file);
    int (*IsTiled)(gpointer file);
    guint32 (*NumberOfStrips)(gpointer file);
    guint32 (*NumberOfTiles)(gpointer file);
    gssize (*StripSize)(gpointer file);
    gssize (*TileSize)(gpointer file);
    gssize (*ReadEncodedStrip)(gpointer file, guint32 index, gpointer pixels, gssize size);
    gssize (*ReadEncodedTile)(gpointer file, guint32 index, gpointer pixels, gssize size);
} Libtiff;

#ifdef G_OS_WIN32 /* where narrow names are not UTF-8 */
#define OPEN_NAME "TIFFOpenW"
#define encode_path(path) g_utf8_to_utf16(path, -1, NULL, NULL, NULL)
#else
#define OPEN_NAME "TIFFOpen"
#define encode_path(path) g_strdup(path)
#endif

#define FIND(name) g_module_symbol(module, "TIFF" #name, (gpointer *)&tiff->name)

static gboolean find_libtiff(Libtiff *tiff)
{
    static const char *const names[] = {"libtiff.so.6", "libtiff.so.5", "libtiff-6.dll",
                                        "libtiff.6.dylib"};
    GModule *module = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(names) && !module; i++)
        module = g_module_open(names[i], G_MODULE_BIND_LOCAL);
    return module && FIND(SetErrorHandler) && FIND(SetWarningHandler) &&
           g_module_symbol(module, OPEN_NAME, (gpointer *)&tiff->Open) && FIND(Close) &&
           FIND(ReadDirectory) && FIND(LastDirectory) && FIND(IsTiled) && FIND(NumberOfStrips) &&
           FIND(NumberOfTiles) && FIND(StripSize) && FIND(TileSize) && FIND(ReadEncodedStrip) &&
           FIND(ReadEncodedTile);
}

static gboolean unpack_page(const Libtiff *tiff, gpointer file)
{
    gboolean is_tiled = tiff->IsTiled(file);
    guint32 count = (is_tiled ? tiff->NumberOfTiles : tiff->NumberOfStrips)(file);
    gssize size = (is_tiled ? tiff->TileSize : tiff->StripSize)(file);
    g_autofree gpointer pixels = size > 0 ? g_try_malloc(size) : NULL;

    for (guint32 i = 0; i < count && pixels; i++) {
        if ((is_tiled ? tiff->ReadEncodedTile : tiff->ReadEncodedStrip)(file, i, pixels, size) < 0)
            return FALSE;
    }
    return pixels != NULL;
}

gboolean sg_libtiff_can_unpack(const char *path)
{
    Libtiff tiff;

    if (!find_libtiff(&tiff))
        return FALSE;
    /* Its own would print. */
    tiff.SetErrorHandler(NULL);
    tiff.SetWarningHandler(NULL);
    g_autofree gpointer name = encode_path(path);
    /* Unmapped, or a file that shrinks meanwhile would end the run. */
    gpointer file = tiff.Open(name, "rm");
    if (!file)
        return FALSE;

    gboolean is_sound = unpack_page(&tiff, file);
    while (is_sound && !tiff.LastDirectory(file))
        is_sound = tiff.ReadDirectory(file) && unpack_page(&tiff, file);
    tiff.Close(file);
    return is_sound;
}
