#include "gimp/running-file.h"

#include <glib/gstdio.h>

gboolean sg_replace_running_file(const char *path, GBytes *contents, GError **error)
{
    const char *data = g_bytes_get_data(contents, NULL);
    gssize size = (gssize)g_bytes_get_size(contents);

#ifdef G_OS_WIN32
    g_autofree char *old = g_strconcat(path, ".old", NULL);

    if (g_rename(path, old) == 0) {
        gboolean is_written = g_file_set_contents(path, data, size, error);
        if (is_written)
            g_unlink(old);
        else
            g_rename(old, path);
        return is_written;
    }
#endif
    return g_file_set_contents(path, data, size, error);
}
