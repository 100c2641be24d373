#include "command/report-file.h"

#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "batch/formats/file-format.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <json-glib/json-glib.h>

gboolean sg_report_file_is_standard_output(const char *path)
{
    return g_strcmp0(path, "-") == 0;
}

static gboolean is_report(const char *path)
{
    g_autoptr(JsonParser) parser = json_parser_new();

    if (!json_parser_load_from_mapped_file(parser, path, NULL))
        return FALSE;
    JsonNode *root = json_parser_get_root(parser);
    JsonObject *object = root && JSON_NODE_HOLDS_OBJECT(root) ? json_node_get_object(root) : NULL;
    return object && json_object_has_member(object, "version") &&
           json_object_has_member(object, "error") && json_object_has_member(object, "files");
}

gboolean sg_report_file_check(const char *path, GError **error)
{
    GStatBuf status;

    if (sg_report_file_is_standard_output(path))
        return TRUE;
    g_autofree char *folder = g_path_get_dirname(path), *shown = g_filename_display_name(path);
    gboolean exists = g_stat(path, &status) == 0;
    gboolean holds_data =
        exists && (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && status.st_size > 0));

    /* With a picture's name, it could also be an output that is yet to come. */
    if (sg_file_format_of_extension(path) || (holds_data && !is_report(path))) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
                    _("\"%s\" is no report, so --report will not write there. Name a new file, "
                      "such as report.json."),
                    shown);
        return FALSE;
    }
    return exists || sg_path_check_writable(folder, error);
}

gboolean sg_report_file_write(const char *path, GVariant *report, GError **error)
{
    g_autoptr(JsonNode) root = json_gvariant_serialize(report);
    g_autofree char *text = json_to_string(root, TRUE);
    g_autoptr(GString) json = g_string_append_c(g_string_new(text), '\n');

    /* json-glib leaves this one control character as it is. */
    g_string_replace(json, "\x1f", "\\u001f", 0);
    /* In place, because it may be a pipe or a device. */
    FILE *file = sg_report_file_is_standard_output(path) ? stdout : g_fopen(path, "wb");
    gboolean is_written = file && fputs(json->str, file) >= 0;
    if (file && fclose(file) == 0 && is_written)
        return TRUE;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, _("Cannot write the report: %s."),
                g_strerror(errno));
    return FALSE;
}
