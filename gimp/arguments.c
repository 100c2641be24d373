#include "gimp/arguments.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"

static GimpChoice *choice_new(const SgChoice *choices)
{
    GimpChoice *choice = gimp_choice_new();
    for (const SgChoice *entry = choices; entry->name; entry++)
        gimp_choice_add(choice, entry->name, entry->id, _(entry->label), NULL);
    return choice;
}

static void declare_as_text(GimpProcedure *procedure, const SgSetting *setting)
{
    g_autoptr(GString) help = g_string_new(_(setting->help));

    for (const SgChoice *entry = setting->choices; entry->name; entry++)
        g_string_append_printf(help, entry == setting->choices ? " [%s" : ", %s", entry->name);
    gimp_procedure_add_string_argument(procedure, setting->name, _(setting->label),
                                       g_string_append_c(help, ']')->str, setting->default_text,
                                       G_PARAM_READWRITE);
}

static void declare(GimpProcedure *procedure, const SgSetting *setting)
{
    const char *label = _(setting->label), *help = _(setting->help);

    switch (setting->kind) {
    case SG_SETTING_CHOICE:
        gimp_procedure_add_choice_argument(procedure, setting->name, label, help,
                                           choice_new(setting->choices), setting->default_text,
                                           G_PARAM_READWRITE);
        break;
    case SG_SETTING_NUMBER:
        gimp_procedure_add_double_argument(
            procedure, setting->name, label, help, setting->minimum, setting->maximum,
            g_ascii_strtod(setting->default_text, NULL), G_PARAM_READWRITE);
        break;
    case SG_SETTING_TEXT:
        gimp_procedure_add_string_argument(procedure, setting->name, label, help,
                                           setting->default_text, G_PARAM_READWRITE);
        break;
    case SG_SETTING_FILE:
        gimp_procedure_add_file_argument(procedure, setting->name, label, help,
                                         GIMP_FILE_CHOOSER_ACTION_OPEN, TRUE, NULL,
                                         G_PARAM_READWRITE);
        break;
    case SG_SETTING_SWITCH:
        gimp_procedure_add_boolean_argument(procedure, setting->name, label, help, FALSE,
                                            G_PARAM_READWRITE);
        break;
    }
}

void sg_arguments_declare(GimpProcedure *procedure, SgScope scope)
{
    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, scope));) {
        /* Script-Fu runs the default in place of a misspelt GimpChoice, here on a whole folder. */
        if (scope == SG_IN_BATCH && setting->kind == SG_SETTING_CHOICE)
            declare_as_text(procedure, setting);
        else
            declare(procedure, setting);
    }
}

static gboolean read_path(GimpProcedureConfig *config, const char *name, char **path,
                          GError **error)
{
    g_autoptr(GFile) file = NULL;
    g_object_get(config, name, &file, NULL);
    sg_text_set(path, file ? g_file_peek_path(file) : NULL);
    g_autofree char *uri = file && !*path ? g_file_get_uri(file) : NULL;

    /* Script-Fu has no other way to pass no file than an empty name. */
    if (uri && *uri) {
        g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                    _("\"%s\" is not a local file. Copy it to this computer first."), uri);
        return FALSE;
    }
    return TRUE;
}

static gboolean read_choice(GimpProcedureConfig *config, const char *name, SgSettings *settings,
                            GError **error)
{
    g_autofree char *text = NULL;

    g_object_get(config, name, &text, NULL);
    return !text || !*text || sg_settings_set(settings, name, text, error);
}

gboolean sg_arguments_read(GimpProcedureConfig *config, SgSettings *settings, SgScope scope,
                           GError **error)
{
    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, scope));) {
        gpointer field = G_STRUCT_MEMBER_P(settings, setting->offset);

        switch (setting->kind) {
        case SG_SETTING_CHOICE:
            if (!read_choice(config, setting->name, settings, error))
                return FALSE;
            break;
        case SG_SETTING_NUMBER:
        case SG_SETTING_SWITCH:
            g_object_get(config, setting->name, field, NULL);
            break;
        case SG_SETTING_TEXT:
            g_free(*(char **)field);
            g_object_get(config, setting->name, field, NULL);
            break;
        case SG_SETTING_FILE:
            if (!read_path(config, setting->name, field, error))
                return FALSE;
            break;
        }
    }
    /* A batch takes lists of devices, and checks them itself. */
    return sg_settings_check(settings, error) &&
           (scope == SG_IN_BATCH || sg_device_check_name(settings->device, error));
}

void sg_arguments_write(gpointer config, const SgSettings *settings, SgScope scope)
{
    g_object_freeze_notify(config);
    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, scope));) {
        g_autofree char *text = sg_settings_get(settings, setting);

        if (setting->kind == SG_SETTING_NUMBER) {
            g_object_set(config, setting->name, g_ascii_strtod(text, NULL), NULL);
        } else if (setting->kind == SG_SETTING_FILE) {
            g_autoptr(GFile) file = *text ? g_file_new_for_path(text) : NULL;
            g_object_set(config, setting->name, file, NULL);
        } else {
            g_object_set(config, setting->name, text, NULL);
        }
    }
    g_object_thaw_notify(config);
}
