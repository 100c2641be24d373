#include "engine/settings/settings.h"

#include "base/error.h"
#include "base/i18n.h"

#include <string.h>

#define MAX_CARD_NUMBER 1023

static const SgChoice methods[] = {
    {"adaptive", SG_METHOD_ADAPTIVE, N_("Adaptive network")},
    {"bm3d", SG_METHOD_BM3D, "BM3D"},
    {"nlm", SG_METHOD_NLM, N_("Non-local means")},
    {"dncnn", SG_METHOD_DNCNN, "DnCNN"},
    {NULL, 0, NULL},
};

static const SgChoice qualities[] = {
    {"fast", SG_QUALITY_FAST, N_("Fast")},
    {"balanced", SG_QUALITY_BALANCED, N_("Balanced")},
    {"best", SG_QUALITY_BEST, N_("Best")},
    {NULL, 0, NULL},
};

const SgSetting sg_setting_table[] = {
    {.name = "method",
     .label = N_("_Method"),
     .help =
         N_("How noise is told from detail. The adaptive network suits almost everything; BM3D and "
            "non-local means owe nothing to training; DnCNN is slow without a graphics card"),
     .kind = SG_SETTING_CHOICE,
     .offset = offsetof(SgSettings, method),
     .default_text = "adaptive",
     .choices = methods},
    {.name = "luminance",
     .label = N_("L_uminance noise"),
     .help = N_("How much light and dark speckle to remove, in percent of what was measured. 0 "
                "leaves it all; above 100 is smoother, and costs fine detail"),
     .kind = SG_SETTING_NUMBER,
     .offset = offsetof(SgSettings, luminance),
     .default_text = "100",
     .maximum = 300},
    {.name = "color",
     .label = N_("Color no_ise"),
     .help = N_("How much colored speckle and blotching to remove, in percent of what was "
                "measured. 0 leaves it all; far above 100, small colored details fade"),
     .kind = SG_SETTING_NUMBER,
     .offset = offsetof(SgSettings, color),
     .default_text = "100",
     .maximum = 300},
    {.name = "grain",
     .label = N_("Keep _grain"),
     .help = N_("How much of the fine, colorless grain to put back, in percent. A little keeps "
                "skin and foliage from looking like plastic"),
     .kind = SG_SETTING_NUMBER,
     .offset = offsetof(SgSettings, grain),
     .default_text = "0",
     .maximum = 100},
    {.name = "sigma",
     .label = N_("_Noise level"),
     .help = N_("0 measures the noise. Any other value is taken as its strength, the same "
                "everywhere: the deviation in each channel, where white is 255"),
     .kind = SG_SETTING_NUMBER,
     .offset = offsetof(SgSettings, sigma),
     .default_text = "0",
     .maximum = 100},
    {.name = "quality",
     .label = N_("_Quality"),
     .help = N_("Best keeps a little more detail and takes longer. DnCNN has only one quality"),
     .kind = SG_SETTING_CHOICE,
     .offset = offsetof(SgSettings, quality),
     .default_text = "balanced",
     .choices = qualities},
    {.name = "device",
     .label = N_("_Device"),
     .help = N_("What does the work: auto, cpu, cuda, or cuda:N for NVIDIA card number N. auto "
                "falls back to the CPU; a named card fails instead"),
     .kind = SG_SETTING_TEXT,
     .offset = offsetof(SgSettings, device),
     .default_text = "auto"},
    {.name = "profile",
     .label = N_("Noise pro_file"),
     .help = N_("A saved noise profile, used in place of measuring, to treat a whole series alike"),
     .kind = SG_SETTING_FILE,
     .offset = offsetof(SgSettings, profile)},
    {.name = "profile-data",
     .label = N_("Noise profile text"),
     .help = N_("The text of a noise profile. It wins over the profile file"),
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
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                _("\"%s\" is not a value of %s. Choose from: %s."), text, setting->name,
                names->str);
    return FALSE;
}

static gboolean refuse_number(const SgSetting *setting, const char *text, GError **error)
{
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                _("%s must be a number from %g to %g, such as 12.5, not \"%s\"."), setting->name,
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

/* NULL for a setting that is no string. */
static char **get_string(SgSettings *settings, const SgSetting *setting)
{
    gboolean is_string = setting->kind == SG_SETTING_TEXT || setting->kind == SG_SETTING_FILE;
    return is_string ? G_STRUCT_MEMBER_P(settings, setting->offset) : NULL;
}

void sg_settings_clear(SgSettings *settings)
{
    for (gsize i = 0; i < sg_setting_count; i++) {
        char **string = get_string(settings, &sg_setting_table[i]);
        if (string)
            g_clear_pointer(string, g_free);
    }
}

void sg_settings_copy(SgSettings *to, const SgSettings *from)
{
    SgSettings copy = *from;

    for (gsize i = 0; i < sg_setting_count; i++) {
        char **string = get_string(&copy, &sg_setting_table[i]);
        if (string)
            *string = g_strdup(*string);
    }
    sg_settings_clear(to);
    *to = copy;
}

/* NULL if the setting has a number that is none of its choices. */
static const SgChoice *get_choice(const SgSettings *settings, const SgSetting *setting)
{
    for (const SgChoice *choice = setting->choices; choice->name; choice++) {
        if (choice->id == G_STRUCT_MEMBER(int, settings, setting->offset))
            return choice;
    }
    return NULL;
}

/* Fifteen digits give back what people type, and seventeen any number. */
static char *format_number(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value), NULL) != value)
        g_ascii_dtostr(text, sizeof text, value);
    return g_strdup(text);
}

char *sg_settings_get(const SgSettings *settings, const SgSetting *setting)
{
    gconstpointer field = G_STRUCT_MEMBER_P(settings, setting->offset);

    if (setting->kind == SG_SETTING_NUMBER)
        return format_number(*(const double *)field);
    if (setting->kind == SG_SETTING_CHOICE) {
        const SgChoice *choice = get_choice(settings, setting);
        return choice ? g_strdup(choice->name) : g_strdup_printf("%d", *(const int *)field);
    }
    const char *text = *(char *const *)field;
    return g_strdup(text ? text : "");
}

gboolean sg_settings_are_equal(const SgSettings *a, const SgSettings *b)
{
    for (gsize i = 0; i < sg_setting_count; i++) {
        g_autofree char *first = sg_settings_get(a, &sg_setting_table[i]);
        g_autofree char *second = sg_settings_get(b, &sg_setting_table[i]);
        if (!g_str_equal(first, second))
            return FALSE;
    }
    return TRUE;
}

const SgSetting *sg_setting_find(const char *name)
{
    for (gsize i = 0; i < sg_setting_count; i++) {
        if (g_str_equal(sg_setting_table[i].name, name))
            return &sg_setting_table[i];
    }
    return NULL;
}

gboolean sg_settings_have_profile(const SgSettings *settings)
{
    return is_set(settings->profile) || is_set(settings->profile_data);
}

gboolean sg_settings_set(SgSettings *settings, const char *name, const char *text, GError **error)
{
    const SgSetting *setting = sg_setting_find(name);
    if (setting)
        return set_value(settings, setting, text, error);

    g_autoptr(GString) names = g_string_new(NULL);
    for (gsize i = 0; i < sg_setting_count; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", sg_setting_table[i].name);
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                _("There is no setting \"%s\". Choose from: %s."), name, names->str);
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
                    _("\"%s\" is not a device. Choose from: auto, cpu, cuda, cuda:N."), text);
        return FALSE;
    }
    return TRUE;
}

static gboolean check_value(const SgSettings *settings, const SgSetting *setting, GError **error)
{
    gboolean is_number = setting->kind == SG_SETTING_NUMBER;

    if (is_number ? is_in_range(setting, G_STRUCT_MEMBER(double, settings, setting->offset))
                  : setting->kind != SG_SETTING_CHOICE || get_choice(settings, setting))
        return TRUE;
    g_autofree char *text = sg_settings_get(settings, setting);
    return is_number ? refuse_number(setting, text, error) : refuse_choice(setting, text, error);
}

gboolean sg_settings_check(const SgSettings *settings, GError **error)
{
    for (gsize i = 0; i < sg_setting_count; i++) {
        if (!check_value(settings, &sg_setting_table[i], error))
            return FALSE;
    }
    if (settings->sigma > 0 && sg_settings_have_profile(settings)) {
        g_set_error_literal(error, SG_ERROR, SG_ERROR_SETTING,
                            _("Both a noise level (sigma) and a noise profile are given. "
                              "Set sigma to 0 or remove the profile."));
        return FALSE;
    }
    int choice = 0;
    return sg_settings_parse_device(settings->device, &choice, error);
}
