#include "batch/disk/paths.h"

#include "base/i18n.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#ifdef G_OS_WIN32
#include <windows.h>
#endif

#define MAX_LINKS 40 /* as in Linux */

static char *walk(const char *folder, const char *path, int *links_left);

/* Takes `path` over. */
static char *follow_links(char *path, int *links_left)
{
    for (char *target; *links_left > 0 && (target = g_file_read_link(path, NULL)); g_free(target)) {
        g_autofree char *folder = g_path_get_dirname(path);
        --*links_left;
        g_free(path);
        path = walk(folder, target, links_left);
    }
    return path;
}

/* For the system, ".." after a link leads to the parent of the link's target. GLib would only
 * strike out the link's name. */
static char *walk(const char *folder, const char *path, int *links_left)
{
    const char *rest = g_path_skip_root(path);
    g_auto(GStrv) names = g_strsplit_set(rest ? rest : path, "/" G_DIR_SEPARATOR_S, -1);
    char *reached = rest ? g_strndup(path, rest - path) : g_strdup(folder);

    for (char **name = names; *name; name++) {
        g_autofree char *before =
            g_str_equal(*name, "..") ? follow_links(reached, links_left) : reached;
        reached = g_canonicalize_filename(*name, before);
    }
    return reached;
}

char *sg_path_make_absolute(const char *text)
{
    g_autofree char *path = g_filename_from_uri(text, NULL, NULL);
#ifdef G_OS_WIN32
    /* Only the system knows where "D:a" and "\a" lead. It also strikes out ".." and final dots. */
    g_autofree wchar_t *wide = g_utf8_to_utf16(path ? path : text, -1, NULL, NULL, NULL);
    g_autofree wchar_t *full = g_new(wchar_t, G_MAXINT16);
    if (wide && GetFullPathNameW(wide, G_MAXINT16, full, NULL) > 0) {
        g_free(path);
        path = g_utf16_to_utf8(full, -1, NULL, NULL, NULL);
    }
#endif
    g_autofree char *current = g_get_current_dir();
    int links_left = MAX_LINKS;

    return walk(current, path ? path : text, &links_left);
}

char *sg_path_follow_links(const char *path)
{
    int links_left = g_file_test(path, G_FILE_TEST_EXISTS) ? MAX_LINKS : 0;
    return follow_links(g_strdup(path), &links_left);
}

gboolean sg_path_is_taken(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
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

char *sg_path_fold(const char *path)
{
    g_autofree char *shown = g_filename_display_name(path);
    g_autofree char *folded = g_utf8_casefold(shown, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_DEFAULT);
}

gboolean sg_path_is_hidden(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
#ifdef G_OS_WIN32
    g_autofree wchar_t *wide = g_utf8_to_utf16(path, -1, NULL, NULL, NULL);
    DWORD attributes = GetFileAttributesW(wide);
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_HIDDEN))
        return TRUE;
#endif
    return name[0] == '.';
}

void sg_path_hide(G_GNUC_UNUSED const char *path)
{
#ifdef G_OS_WIN32
    g_autofree wchar_t *wide = g_utf8_to_utf16(path, -1, NULL, NULL, NULL);
    SetFileAttributesW(wide, FILE_ATTRIBUTE_HIDDEN);
#endif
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
