#include "batch/formats/paths.h"

#include "base/i18n.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

const char *sg_path_extension(const char *path)
{
    const char *end = path + strlen(path);

    for (const char *at = end; at > path && !G_IS_DIR_SEPARATOR(at[-1]); at--) {
        if (at[-1] == '.')
            return at - 1;
    }
    return end;
}

char *sg_path_make_absolute(const char *text)
{
    g_autofree char *path = g_filename_from_uri(text, NULL, NULL);
    /* GLib would believe it, and ".." from a linked folder would then lead elsewhere than it does
     * for every other program. */
    g_unsetenv("PWD");
    return g_canonicalize_filename(path ? path : text, NULL);
}

char *sg_path_identity(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, G_FILE_ATTRIBUTE_ID_FILE, G_FILE_QUERY_INFO_NONE, NULL, NULL);
    return info ? g_file_info_get_attribute_as_string(info, G_FILE_ATTRIBUTE_ID_FILE) : NULL;
}

gboolean sg_paths_are_one_file(const char *path, const char *other)
{
    g_autofree char *identity = sg_path_identity(path);
    g_autofree char *other_identity = sg_path_identity(other);
    return identity && g_strcmp0(identity, other_identity) == 0;
}

static gboolean names_folder(const char *text)
{
    g_autofree char *path = sg_path_make_absolute(text);
    return g_str_has_suffix(text, "/") || g_str_has_suffix(text, G_DIR_SEPARATOR_S) ||
           g_file_test(path, G_FILE_TEST_IS_DIR);
}

gboolean sg_paths_name_one_output(const char *const *inputs, const char *output)
{
    return !inputs[1] && !names_folder(inputs[0]) && !names_folder(output);
}

char *sg_path_display(const char *path)
{
    g_autofree char *folder = sg_path_make_absolute(".");
    gsize length = strlen(folder);
    gboolean is_inside = g_str_has_prefix(path, folder) && G_IS_DIR_SEPARATOR(path[length]);
    char *shown = g_filename_display_name(is_inside ? path + length + 1 : path);

    for (char *at = shown; *at; at++) {
        if (g_ascii_iscntrl(*at))
            *at = '?';
    }
    return shown;
}

gboolean sg_path_fail_to_write_in(const char *folder, GError **error)
{
    int number = errno;
    GIOErrorEnum code = g_io_error_from_errno(number);
    g_autofree char *shown = sg_path_display(folder);

#ifdef EDQUOT
    if (number == EDQUOT)
        code = G_IO_ERROR_NO_SPACE;
#endif
    g_set_error(error, G_IO_ERROR, code, _("Cannot write in \"%s\": %s."), shown,
                g_strerror(number));
    return FALSE;
}

gboolean sg_path_check_writable(const char *folder, GError **error)
{
    return g_access(folder, W_OK) == 0 || sg_path_fail_to_write_in(folder, error);
}
