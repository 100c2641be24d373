#include "command/report-file.h"

#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "batch/formats/file-format.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <json-glib/json-glib.h>

#define REPORT_VERSION 1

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

static GVariant *dictionary_new(const SgReport *report, const GError *failure)
{
    GVariantBuilder whole = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_VARDICT);
    GVariantBuilder files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));
    char *message = g_utf8_make_valid(failure ? failure->message : "", -1);

    g_variant_builder_add(&whole, "{sv}", "version", g_variant_new_uint32(REPORT_VERSION));
    g_variant_builder_add(&whole, "{sv}", "error", g_variant_new_take_string(message));
    if (!failure)
        sg_report_add_totals(report, &whole);
    for (guint i = 0; report->items && i < report->items->len; i++) {
        const SgItem *item = report->items->pdata[i];
        if (item->is_finished)
            g_variant_builder_add_value(&files, sg_report_item_to_variant(item));
    }
    g_variant_builder_add(&whole, "{sv}", "files", g_variant_builder_end(&files));
    return g_variant_ref_sink(g_variant_builder_end(&whole));
}

gboolean sg_report_file_write(const char *path, const SgReport *report, const GError *failure,
                              GError **error)
{
    g_autoptr(GVariant) dictionary = dictionary_new(report, failure);
    g_autoptr(JsonNode) root = json_gvariant_serialize(dictionary);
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
