#include "operation/properties.h"

#include "base/i18n.h"
#include "base/text.h"

#include <gegl-plugin.h>

/* XCF files hold a choice's number, and scripts its name. */
static GType register_choices(const SgSetting *setting)
{
    g_autofree char *type_name = g_strconcat("SgChoice-", setting->name, NULL);
    GArray *values = g_array_new(TRUE, FALSE, sizeof(GEnumValue));

    for (const SgChoice *choice = setting->choices; choice->name; choice++) {
        GEnumValue value = {choice->id, _(choice->label), choice->name};
        g_array_append_val(values, value);
    }
    return g_enum_register_static(g_intern_string(type_name),
                                  (GEnumValue *)g_array_free(values, FALSE));
}

/* GIMP's filter dialog would show the marks, whether "_Method" or, translated, "(_M)". */
static char *without_mnemonic(const char *label)
{
    g_auto(GStrv) pieces = g_regex_split_simple("\\(_.\\)|_", label, 0, 0);
    return g_strjoinv("", pieces);
}

static GParamSpec *new_property(const SgSetting *setting, const SgSettings *defaults)
{
    const GParamFlags flags = G_PARAM_READWRITE | GEGL_PARAM_PAD_INPUT;
    g_autofree char *label = without_mnemonic(_(setting->label));
    const char *help = _(setting->help);
    GParamSpec *property = NULL;

    if (setting->kind == SG_SETTING_CHOICE) {
        property = gegl_param_spec_enum(setting->name, label, help, register_choices(setting),
                                        G_STRUCT_MEMBER(int, defaults, setting->offset), flags);
    } else if (setting->kind == SG_SETTING_NUMBER) {
        property =
            gegl_param_spec_double(setting->name, label, help, setting->minimum, setting->maximum,
                                   G_STRUCT_MEMBER(double, defaults, setting->offset),
                                   setting->minimum, setting->maximum, 1, flags);
        gegl_param_spec_double_set_steps(GEGL_PARAM_SPEC_DOUBLE(property), 1, 10);
        gegl_param_spec_double_set_digits(GEGL_PARAM_SPEC_DOUBLE(property), 1);
    } else {
        /* A plain string even for a file: GIMP 3.0 cannot pass GEGL's file type to plug-ins. */
        property = g_param_spec_string(setting->name, label, help,
                                       setting->default_text ? setting->default_text : "", flags);
        /* GIMP keeps this role out of its dialog and its saved presets, but in XCF files. */
        gegl_param_spec_set_property_key(property, "role", "output-extent");
    }
    return property;
}

void sg_properties_install(GObjectClass *class)
{
    g_auto(SgSettings) defaults;

    sg_settings_init(&defaults);
    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, SG_IN_OPERATION));)
        g_object_class_install_property(class, setting - sg_setting_table + 1,
                                        new_property(setting, &defaults));
}

void sg_properties_set(SgSettings *settings, guint id, const GValue *value)
{
    const SgSetting *setting = &sg_setting_table[id - 1];
    gpointer field = G_STRUCT_MEMBER_P(settings, setting->offset);

    if (setting->kind == SG_SETTING_CHOICE)
        *(int *)field = g_value_get_enum(value);
    else if (setting->kind == SG_SETTING_NUMBER)
        *(double *)field = g_value_get_double(value);
    else
        sg_text_set(field, g_value_get_string(value));
}

void sg_properties_get(const SgSettings *settings, guint id, GValue *value)
{
    const SgSetting *setting = &sg_setting_table[id - 1];
    gconstpointer field = G_STRUCT_MEMBER_P(settings, setting->offset);

    if (setting->kind == SG_SETTING_CHOICE)
        g_value_set_enum(value, *(const int *)field);
    else if (setting->kind == SG_SETTING_NUMBER)
        g_value_set_double(value, *(const double *)field);
    else
        g_value_set_string(value, *(char *const *)field ? *(char *const *)field : "");
}
