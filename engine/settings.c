#include "engine/settings.h"

#include "engine/error.h"

#include <string.h>

#define MAX_CARD_NUMBER 1023

static const SgChoice methods[] = {
    {"adaptive", SG_METHOD_ADAPTIVE, "Adaptive network"},
    {"bm3d", SG_METHOD_BM3D, "BM3D"},
    {"nlm", SG_METHOD_NLM, "Non-local means"},
    {"dncnn", SG_METHOD_DNCNN, "DnCNN"},
    {NULL, 0, NULL},
};

static const SgChoice qualities[] = {
    {"fast", SG_QUALITY_FAST, "Fast"},
    {"balanced", SG_QUALITY_BALANCED, "Balanced"},
    {"best", SG_QUALITY_BEST, "Best"},
    {NULL, 0, NULL},
};

const SgSetting sg_setting_table[] = {
    {.name = "method",
     .label = "_Method",
     .help = "How noise is told from detail",
     .kind = SG_SETTING_CHOICE,
     .offset = offsetof(SgSettings, method),
     .default_text = "adaptive",
     .choices = methods},
    {.name = "luminance",
     .label = "L_uminance noise",
     .help = "Percent of the measured luminance noise to assume. 0 leaves luminance as it is; "
             "above 100 removes more",
     .kind = SG_SETTING_NUMBER,
     .offset = offsetof(SgSettings, luminance),
     .default_text = "100",
     .maximum = 300},
    {.name = "color",
     .label = "Color no_ise",
     .help = "Percent of the measured color noise to assume. 0 leaves color as it is; "
             "above 100 removes more",
     .kind = SG_SETTING_NUMBER,
     .offset = offsetof(SgSettings, color),
     .default_text = "100",
     .maximum = 300},
    {.name = "grain",
     .label = "Keep _grain",
     .help = "Percent of the removed fine luminance noise to put back",
     .kind = SG_SETTING_NUMBER,
     .offset = offsetof(SgSettings, grain),
     .default_text = "0",
     .maximum = 100},
    {.name = "sigma",
     .label = "_Noise level",
     .help = "0 measures the noise. Otherwise white noise of this deviation is assumed in each "
             "channel, where white is 255",
     .kind = SG_SETTING_NUMBER,
     .offset = offsetof(SgSettings, sigma),
     .default_text = "0",
     .maximum = 100},
    {.name = "quality",
     .label = "_Quality",
     .help = "Speed against quality",
     .kind = SG_SETTING_CHOICE,
     .offset = offsetof(SgSettings, quality),
     .default_text = "balanced",
     .choices = qualities},
    {.name = "device",
     .label = "_Device",
     .help = "auto, cpu, cuda, or cuda:N for card number N. auto falls back to the CPU; "
             "a named device fails instead",
     .kind = SG_SETTING_TEXT,
     .offset = offsetof(SgSettings, device),
     .default_text = "auto"},
    {.name = "profile",
     .label = "Noise _profile",
     .help = "A saved noise profile, used in place of measuring",
     .kind = SG_SETTING_FILE,
     .offset = offsetof(SgSettings, profile)},
    {.name = "profile-data",
     .label = "Noise profile text",
     .help = "The text of a noise profile. It wins over the profile file",
     .kind = SG_SETTING_TEXT,
     .hidden = TRUE,
     .offset = offsetof(SgSettings, profile_data)},
};

const gsize sg_setting_count = G_N_ELEMENTS(sg_setting_table);

static gboolean is_set(const char *text)
{
    return text && *text;
}

static gboolean refuse_choice(const SgSetting *setting, const char *text, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const SgChoice *choice = setting->choices; choice->name; choice++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", choice->name);
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING, "\"%s\" is not a %s. Choose from: %s.", text,
                setting->name, names->str);
    return FALSE;
}

static gboolean refuse_number(const SgSetting *setting, const char *text, GError **error)
{
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                "%s must be a number from %g to %g, such as 12.5, not \"%s\".", setting->name,
                setting->minimum, setting->maximum, text);
    return FALSE;
}

static gboolean is_in_range(const SgSetting *setting, double value)
{
    return value >= setting->minimum && value <= setting->maximum;
}

static gboolean set_value(SgSettings *settings, const SgSetting *setting, const char *text,
                          GError **error)
{
    gpointer field = G_STRUCT_MEMBER_P(settings, setting->offset);

    if (setting->kind == SG_SETTING_CHOICE) {
        for (const SgChoice *choice = setting->choices; choice->name; choice++) {
            if (g_str_equal(choice->name, text)) {
                *(int *)field = choice->id;
                return TRUE;
            }
        }
        return refuse_choice(setting, text, error);
    }
    if (setting->kind == SG_SETTING_NUMBER) {
        char *end = NULL;
        double value = g_ascii_strtod(text, &end);
        if (end == text || *end || !is_in_range(setting, value))
            return refuse_number(setting, text, error);
        *(double *)field = value;
        return TRUE;
    }
    char *copy = g_strdup(text);
    g_free(*(char **)field);
    *(char **)field = copy;
    return TRUE;
}

void sg_settings_init(SgSettings *settings)
{
    *settings = (SgSettings){0};
    for (gsize i = 0; i < sg_setting_count; i++) {
        if (sg_setting_table[i].default_text)
            set_value(settings, &sg_setting_table[i], sg_setting_table[i].default_text, NULL);
    }
}

void sg_settings_clear(SgSettings *settings)
{
    for (gsize i = 0; i < sg_setting_count; i++) {
        const SgSetting *setting = &sg_setting_table[i];
        if (setting->kind == SG_SETTING_TEXT || setting->kind == SG_SETTING_FILE)
            g_clear_pointer((char **)G_STRUCT_MEMBER_P(settings, setting->offset), g_free);
    }
}

gboolean sg_settings_set(SgSettings *settings, const char *name, const char *text, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (gsize i = 0; i < sg_setting_count; i++) {
        if (g_str_equal(sg_setting_table[i].name, name))
            return set_value(settings, &sg_setting_table[i], text, error);
        g_string_append_printf(names, "%s%s", i ? ", " : "", sg_setting_table[i].name);
    }
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING, "There is no setting \"%s\". Choose from: %s.",
                name, names->str);
    return FALSE;
}

gboolean sg_settings_parse_device(const char *text, int *choice, GError **error)
{
    guint64 card = 0;

    if (!is_set(text) || g_str_equal(text, "auto")) {
        *choice = SG_DEVICE_CHOICE_AUTO;
    } else if (g_str_equal(text, "cpu")) {
        *choice = SG_DEVICE_CHOICE_CPU;
    } else if (g_str_equal(text, "cuda") ||
               (g_str_has_prefix(text, "cuda:") &&
                g_ascii_string_to_unsigned(text + strlen("cuda:"), 10, 0, MAX_CARD_NUMBER, &card,
                                           NULL))) {
        *choice = (int)card;
    } else {
        g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                    "\"%s\" is not a device. Choose from: auto, cpu, cuda, cuda:N.", text);
        return FALSE;
    }
    return TRUE;
}

static gboolean check_value(const SgSettings *settings, const SgSetting *setting, GError **error)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    if (setting->kind == SG_SETTING_NUMBER) {
        double value = G_STRUCT_MEMBER(double, settings, setting->offset);
        return is_in_range(setting, value) ||
               refuse_number(setting, g_ascii_formatd(text, sizeof text, "%g", value), error);
    }
    if (setting->kind == SG_SETTING_CHOICE) {
        int id = G_STRUCT_MEMBER(int, settings, setting->offset);
        for (const SgChoice *choice = setting->choices; choice->name; choice++) {
            if (choice->id == id)
                return TRUE;
        }
        g_snprintf(text, sizeof text, "%d", id);
        return refuse_choice(setting, text, error);
    }
    return TRUE;
}

gboolean sg_settings_check(const SgSettings *settings, GError **error)
{
    for (gsize i = 0; i < sg_setting_count; i++) {
        if (!check_value(settings, &sg_setting_table[i], error))
            return FALSE;
    }
    if (settings->sigma > 0 && (is_set(settings->profile) || is_set(settings->profile_data))) {
        g_set_error_literal(error, SG_ERROR, SG_ERROR_SETTING,
                            "Both a noise level (sigma) and a noise profile are given. "
                            "Set sigma to 0 or remove the profile.");
        return FALSE;
    }
    int choice = 0;
    return sg_settings_parse_device(settings->device, &choice, error);
}
