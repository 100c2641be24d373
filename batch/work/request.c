#include "batch/work/request.h"

#include "base/error.h"
#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "batch/work/devices.h"

#include <string.h>

/* Those that Windows and memory cards refuse in a name. */
#define FORBIDDEN_IN_NAMES "/\\:*?\"<>|"
#define SLICE_BITS 32

void sg_request_init(SgRequest *request)
{
    *request = (SgRequest){0};
    sg_settings_init(&request->settings);
}

void sg_request_clear(SgRequest *request)
{
    g_clear_pointer(&request->inputs, g_strfreev);
    g_clear_pointer(&request->output, g_free);
    sg_settings_clear(&request->settings);
}

gboolean sg_refuse_value(const char *name, const char *value, const char *valid, GError **error)
{
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING, _("%s cannot be \"%s\". Choose from: %s."), name,
                value, valid);
    return FALSE;
}

gboolean sg_request_set_format(SgRequest *request, const char *name, GError **error)
{
    if (!name || !*name || g_str_equal(name, SG_FILE_FORMAT_SOURCE))
        return TRUE;

    g_autofree char *extension = g_strconcat(".", name, NULL);
    const SgFileFormat *named = sg_file_format_named(name);
    request->format = named ? named : sg_file_format_of_extension(extension);
    if (request->format)
        return TRUE;
    g_autofree char *names = sg_file_format_list(FALSE);
    g_autofree char *valid = g_strconcat(SG_FILE_FORMAT_SOURCE ", ", names, NULL);
    return sg_refuse_value("format", name, valid, error);
}

gboolean sg_request_set_existing(SgRequest *request, const char *name, GError **error)
{
    request->replaces = g_strcmp0(name, "replace") == 0;
    return request->replaces || !name || !*name || g_str_equal(name, "skip") ||
           sg_refuse_value("existing", name, "skip, replace", error);
}

static gboolean names_folder(const char *text)
{
    g_autofree char *path = sg_path_make_absolute(text);
    return g_str_has_suffix(text, "/") || g_str_has_suffix(text, G_DIR_SEPARATOR_S) ||
           g_file_test(path, G_FILE_TEST_IS_DIR);
}

gboolean sg_request_names_one_output(const SgRequest *request)
{
    return (request->stacks || (!request->inputs[1] && !names_folder(request->inputs[0]))) &&
           !names_folder(request->output);
}

static gboolean holds_depth(const SgFileFormat *format, int depth)
{
    return depth <= format->max_bits && (depth != 8 || format->id != SG_FILE_EXR);
}

gboolean sg_check_depth(const SgFileFormat *format, int depth, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);

    if (holds_depth(format, depth))
        return TRUE;
    for (gsize i = 0; i < sg_file_format_count; i++) {
        if (holds_depth(&sg_file_formats[i], depth))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", sg_file_formats[i].name);
    }
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                _("%s cannot have a depth of %d bits. Choose one of these formats: %s."),
                format->label, depth, names->str);
    return FALSE;
}

gboolean sg_request_check_format(const SgRequest *request, const SgFileFormat *format,
                                 GError **error)
{
    if (!request->reconstructs)
        return sg_check_depth(format, (int)request->settings.depth, error);
    if (sg_check_depth(format, SLICE_BITS, error))
        return TRUE;
    g_prefix_error_literal(error, _("A slice needs floating point. "));
    return FALSE;
}

static gboolean check_depth(const SgRequest *request, GError **error)
{
    double depth = request->settings.depth;
    g_autofree char *text = sg_settings_get(&request->settings, sg_setting_find("depth"));

    if (depth != 0 && depth != 8 && depth != 16 && depth != 32)
        return sg_refuse_value("depth", text, "0, 8, 16, 32", error);
    return !request->format || sg_request_check_format(request, request->format, error);
}

static gboolean check_suffix(const SgRequest *request, GError **error)
{
    const char *suffix = request->settings.suffix;

    if (!suffix || !*suffix)
        return TRUE;
    for (const char *at = suffix; *at; at++) {
        if (g_ascii_iscntrl(*at) || strchr(FORBIDDEN_IN_NAMES, *at)) {
            g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                        _("The suffix becomes part of a file's name, so it cannot hold a control "
                          "character or any of these: %s"),
                        FORBIDDEN_IN_NAMES);
            return FALSE;
        }
    }
    if (!sg_request_names_one_output(request))
        return TRUE;
    g_set_error_literal(error, SG_ERROR, SG_ERROR_SETTING,
                        _("A suffix is for the outputs in a folder. Name a folder as the output."));
    return FALSE;
}

static gboolean check_names(const SgRequest *request, GError **error)
{
    if (request->inputs && request->inputs[0] &&
        !g_strv_contains((const char *const *)request->inputs, "") && request->output &&
        *request->output)
        return TRUE;
    g_set_error_literal(error, SG_ERROR, SG_ERROR_SETTING,
                        _("Name at least one input, and the output. No name may be empty."));
    return FALSE;
}

static gboolean check_stack(const SgRequest *request, GError **error)
{
    if (request->stacks && request->reconstructs)
        g_set_error(error, SG_ERROR, SG_ERROR_SETTING, _("--%s does not go with --reconstruct."),
                    "stack");
    else if (request->stacks && names_folder(request->output))
        g_set_error_literal(error, SG_ERROR, SG_ERROR_SETTING,
                            _("A stack makes one picture. Name a file as the output."));
    else if (!request->stacks && request->reference != 0)
        g_set_error_literal(error, SG_ERROR, SG_ERROR_SETTING, _("--reference needs --stack."));
    else
        return TRUE;
    return FALSE;
}

gboolean sg_request_check(const SgRequest *request, GError **error)
{
    const SgSettings *settings = &request->settings;
    SgProfile profile;

    return sg_settings_check(settings, error) && sg_devices_check(settings->device, error) &&
           (!sg_settings_have_profile(settings) ||
            sg_profile_from_settings(&profile, settings, error)) &&
           check_names(request, error) && check_stack(request, error) &&
           check_depth(request, error) && check_suffix(request, error);
}
