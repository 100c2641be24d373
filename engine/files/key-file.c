#include "engine/files/key-file.h"

#include "base/i18n.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf" /* Windows editors write one */

#define refuse(error, ...) g_set_error(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_PARSE, __VA_ARGS__)

/* GLib would take the last value, and whoever edited the first would not learn of it. */
static gboolean check_no_key_twice(GKeyFile *file, GError **error)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);

    for (char **group = groups; *group; group++) {
        g_auto(GStrv) keys = g_key_file_get_keys(file, *group, NULL, NULL);
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

        for (char **key = keys; *key; key++) {
            if (!g_hash_table_add(seen, *key)) {
                refuse(error, _("\"%s\" is given twice in [%s]"), *key, *group);
                return FALSE;
            }
        }
    }
    return TRUE;
}

/* GLib does not take a lone carriage return for the end of a line. */
static char *end_lines_with_feeds(const char *text)
{
    return g_strdelimit(g_strdup(text), "\r", '\n');
}

static GKeyFile *parse(const char *text, gsize length, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();

    if (length > SG_KEY_FILE_MAX_BYTES) {
        refuse(error, _("it is longer than the limit of %d bytes"), SG_KEY_FILE_MAX_BYTES);
        return NULL;
    }
    if (!g_utf8_validate_len(text, length, NULL)) {
        refuse(error, _("it is not UTF-8 text"));
        return NULL;
    }
    gsize start = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    g_autofree char *lines = end_lines_with_feeds(text + start);
    if (!g_key_file_load_from_data(file, lines, length - start, G_KEY_FILE_NONE, error) ||
        !check_no_key_twice(file, error))
        return NULL;
    return g_steal_pointer(&file);
}

GKeyFile *sg_key_file_parse(const char *text, GError **error)
{
    return parse(text, strlen(text), error);
}

/* Reads one byte past the limit at most, so that a photo chosen by mistake is refused at once. */
GKeyFile *sg_key_file_load(const char *path, GError **error)
{
    g_autofree char *text = g_malloc0(SG_KEY_FILE_MAX_BYTES + 2);
    FILE *stream = g_fopen(path, "rb");
    gsize length = stream ? fread(text, 1, SG_KEY_FILE_MAX_BYTES + 1, stream) : 0;
    int code = !stream || ferror(stream) ? errno : 0;

    if (stream)
        (void)fclose(stream);
    if (code) {
        g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(code), g_strerror(code));
        return NULL;
    }
    return parse(text, length, error);
}

char *sg_key_file_get_word(GKeyFile *file, const char *group, const char *key, GError **error)
{
    char *value = g_key_file_get_value(file, group, key, NULL);

    if (value)
        return g_strstrip(value);
    if (g_key_file_has_group(file, group))
        refuse(error, _("\"%s\" is missing from [%s]"), key, group);
    else
        refuse(error, _("it has no line [%s]"), group);
    return NULL;
}

gboolean sg_key_file_check_version(GKeyFile *file, const char *group, int newest, GError **error)
{
    g_autofree char *word = sg_key_file_get_word(file, group, "version", error);
    guint64 version = 0;

    if (!word)
        return FALSE;
    if (!g_ascii_string_to_unsigned(word, 10, 1, G_MAXINT, &version, NULL)) {
        refuse(error, _("\"version\" is \"%s\", but must be a whole number such as %d"), word,
               newest);
        return FALSE;
    }
    if (version > (guint64)newest) {
        refuse(error,
               _("it has version %d and needs a newer Stillgrain; this one reads version %d"),
               (int)version, newest);
        return FALSE;
    }
    return TRUE;
}

gboolean sg_key_file_check_groups(GKeyFile *file, const char *const *known, GError **error)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);

    for (char **group = groups; *group; group++) {
        if (!g_strv_contains(known, *group)) {
            g_autofree char *names = g_strjoinv("], [", (char **)known);
            refuse(error, _("[%s] is not one of its parts, which are [%s]"), *group, names);
            return FALSE;
        }
    }
    return TRUE;
}
