#include "batch/disk/access.h"

#include <gio/gio.h>
#include <glib/gstdio.h>

#define OWNER 0700
#define GROUP 0070
#define OTHERS 0007
#define OTHERS_READ 0004

int sg_access_get_folder_mode(const char *input)
{
    GStatBuf status;
    return g_stat(input, &status) == 0 && (status.st_mode & OTHERS_READ) ? OWNER | GROUP | OTHERS
                                                                         : OWNER;
}

void sg_access_pass_on(const char *input, const char *replaced, const char *draft)
{
    g_autoptr(GFile) file = g_file_new_for_path(draft);
    GStatBuf source, own;

    if (replaced) {
        g_autoptr(GFile) old = g_file_new_for_path(replaced);
        g_autoptr(GFileInfo) dates = g_file_query_info(file, "time::modified,time::modified-usec",
                                                       G_FILE_QUERY_INFO_NONE, NULL, NULL);
        g_file_copy_attributes(old, file, G_FILE_COPY_ALL_METADATA, NULL, NULL);
        /* Or backups would take it for unchanged. */
        if (dates)
            g_file_set_attributes_from_info(file, dates, G_FILE_QUERY_INFO_NONE, NULL, NULL);
    }
    if (g_stat(input, &source) != 0 || g_stat(draft, &own) != 0)
        return;

    int allowed = OWNER | (int)(source.st_mode & (GROUP | OTHERS));
    /* The members of another group are, to the input, anyone. */
    if (own.st_gid != source.st_gid)
        allowed &= ~GROUP | (allowed & OTHERS) << 3;
    g_chmod(draft, (int)own.st_mode & allowed);
}
