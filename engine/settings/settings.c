#include "engine/settings/settings.h"

#include "base/error.h"
#include "base/i18n.h"

#include <string.h>

static const SgChoice methods[] = {
    {"adaptive", SG_METHOD_ADAPTIVE, N_("Adaptive: for any photo")},
    {"bm3d", SG_METHOD_BM3D, N_("BM3D: invents no detail")},
    {"nlm", SG_METHOD_NLM, N_("Non-local means: smooth skies")},
    {"dncnn", SG_METHOD_DNCNN, N_("DnCNN: plain white noise")},
    {NULL, 0, NULL},
};

static const SgChoice qualities[] = {
    {"fast", SG_QUALITY_FAST, N_("Fast")},
    {"balanced", SG_QUALITY_BALANCED, N_("Balanced")},
    {"best", SG_QUALITY_BEST, N_("Best")},
    {NULL, 0, NULL},
};

static const SgChoice values[] = {
    {"auto", SG_VALUES_AUTO, N_("Automatic")},
    {"attenuation", SG_VALUES_ATTENUATION, N_("Attenuation: air is dark")},
    {"transmission", SG_VALUES_TRANSMISSION, N_("Transmission: air is bright")},
    {NULL, 0, NULL},
};

static const SgChoice answers[] = {{"no", FALSE, NULL}, {"yes", TRUE, NULL}, {NULL, 0, NULL}};

const SgSetting sg_setting_table[] = {
    {.name = "method",
     .label = N_("_Method"),
     .help =
         N_("Adaptive suits photos, scans and night skies. BM3D invents no detail, as evidence and "
            "measurements need. Nor does non-local means, which gives smoother skies but less "
            "texture. DnCNN is for plain white noise, and is slow without a graphics card"),
     .kind = SG_SETTING_CHOICE,
     .scope = SG_EVERYWHERE | SG_DECIDES_CHANGES | SG_DECIDES_DEVICE | SG_IN_RECONSTRUCT,
     .offset = offsetof(SgSettings, method),
     .default_text = "adaptive",
     .choices = methods},
    {.name = "luminance",
     .label = N_("L_uminance noise"),
     .help = N_("How much light and dark speckle to remove, in percent of what was measured. 0 "
                "leaves it all; above 100 is smoother, and costs fine detail"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_EVERYWHERE | SG_DECIDES_CHANGES | SG_IN_RECONSTRUCT,
     .offset = offsetof(SgSettings, luminance),
     .default_text = "100",
     .maximum = 300},
    {.name = "color",
     .label = N_("Color no_ise"),
     .help = N_("How much colored speckle and blotching to remove, in percent of what was "
                "measured. 0 leaves it all; far above 100, small colored details fade"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_EVERYWHERE | SG_DECIDES_CHANGES,
     .offset = offsetof(SgSettings, color),
     .default_text = "100",
     .maximum = 300},
    {.name = "grain",
     .label = N_("Keep _grain"),
     .help = N_("How much of the fine, colorless grain to put back, in percent. A little keeps "
                "skin and foliage from looking like plastic"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_EVERYWHERE | SG_DECIDES_PACKING,
     .offset = offsetof(SgSettings, grain),
     .default_text = "0",
     .maximum = 100},
    {.name = "sigma",
     .label = N_("_Noise level"),
     .help = N_("0 measures the noise. Any other value is taken as its strength, the same "
                "everywhere: the deviation in each channel, where white is 255"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_EVERYWHERE | SG_DECIDES_NOISE,
     .offset = offsetof(SgSettings, sigma),
     .default_text = "0",
     .maximum = 100},
    {.name = "quality",
     .label = N_("_Quality"),
     .help = N_("Best keeps a little more detail and takes longer. DnCNN has only one quality"),
     .kind = SG_SETTING_CHOICE,
     .scope = SG_EVERYWHERE | SG_DECIDES_CHANGES | SG_DECIDES_DEVICE | SG_IN_RECONSTRUCT,
     .offset = offsetof(SgSettings, quality),
     .default_text = "balanced",
     .choices = qualities},
    {.name = "device",
     .label = N_("_Device"),
     .help = N_("What does the work: auto, cpu, cuda for an NVIDIA card, vulkan for a card of any "
                "maker, or cuda:N or vulkan:N for card number N. auto "
                "falls back to the CPU; a named card fails instead"),
     .kind = SG_SETTING_TEXT,
     .scope = SG_IN_FILTER | SG_IN_BATCH | SG_IN_OPERATION | SG_DECIDES_DEVICE | SG_IN_RECONSTRUCT,
     .offset = offsetof(SgSettings, device),
     .default_text = "auto"},
    {.name = "profile",
     .label = N_("Noise pro_file"),
     .help = N_("A saved noise profile, used in place of measuring, to treat a whole series alike"),
     .kind = SG_SETTING_FILE,
     .scope = SG_EVERYWHERE | SG_DECIDES_NOISE,
     .offset = offsetof(SgSettings, profile)},
    {.name = "profile-data",
     .label = N_("Noise profile text"),
     .help = N_("The text of a noise profile. It wins over the profile file"),
     .kind = SG_SETTING_TEXT,
     .hidden = TRUE,
     .scope = SG_EVERYWHERE | SG_DECIDES_NOISE,
     .offset = offsetof(SgSettings, profile_data)},
    {.name = "keep-editable",
     .label = N_("Keep _editable"),
     .help = N_("Add a filter to the layer that you can change or remove later, and leave its "
                "pixels as they are"),
     .kind = SG_SETTING_SWITCH,
     .scope = SG_IN_FILTER,
     .offset = offsetof(SgSettings, keep_editable),
     .default_text = "no",
     .choices = answers},
    {.name = "sharpen",
     .label = N_("_Sharpen"),
     .help = N_("How much fine contrast to restore to edges, fur and hair, in percent. Even areas "
                "stay smooth, and edges get no halos"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_EVERYWHERE | SG_DECIDES_CHANGES,
     .offset = offsetof(SgSettings, sharpen),
     .default_text = "0",
     .maximum = 100},
    {.name = "shadows",
     .label = N_("Shadows"),
     .help = N_("How strongly the dark tones are denoised, in percent of the middle tones. 0 "
                "leaves them as they are"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_EVERYWHERE | SG_DECIDES_CHANGES,
     .offset = offsetof(SgSettings, shadows),
     .default_text = "100",
     .maximum = 300},
    {.name = "highlights",
     .label = N_("Highlights"),
     .help = N_("How strongly the bright tones are denoised, in percent of the middle tones. 0 "
                "leaves them as they are"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_EVERYWHERE | SG_DECIDES_CHANGES,
     .offset = offsetof(SgSettings, highlights),
     .default_text = "100",
     .maximum = 300},
    {.name = "coarse",
     .label = N_("Large blotches"),
     .help = N_("How strongly large blotches are removed, in percent of fine noise. Less keeps "
                "soft shading, and more smooths a mottled sky"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_EVERYWHERE | SG_DECIDES_CHANGES,
     .offset = offsetof(SgSettings, coarse),
     .default_text = "100",
     .maximum = 300},
    {.name = "new-layer",
     .label = N_("New _layer"),
     .help = N_("Put the result on a new layer above this one, and leave this one as it is"),
     .kind = SG_SETTING_SWITCH,
     .scope = SG_IN_FILTER,
     .offset = offsetof(SgSettings, new_layer),
     .default_text = "no",
     .choices = answers},
    {.name = "suffix",
     .label = N_("Suffix"),
     .help = N_("Text to add to the name of each output in a folder, before its extension"),
     .kind = SG_SETTING_TEXT,
     .scope = SG_IN_BATCH,
     .offset = offsetof(SgSettings, suffix)},
    {.name = "depth",
     .label = N_("Depth"),
     .help = N_("The bits of a batch's outputs: 8, 16 or 32, or 0 for each input's own. More bits "
                "keep the fine shades that denoising finds"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_IN_BATCH,
     .offset = offsetof(SgSettings, depth),
     .default_text = "0",
     .maximum = 32},
    {.name = "arc",
     .label = N_("_Arc"),
     .help = N_("The degrees that the sinogram's rows cover. The last row lies one step before the "
                "arc's end"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_IN_RECONSTRUCT,
     .offset = offsetof(SgSettings, arc),
     .default_text = "180",
     .maximum = 720},
    {.name = "center",
     .label = N_("A_xis"),
     .help =
         N_("The sinogram's column that the axis of rotation lies on, counted from 0. 0 finds it"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_IN_RECONSTRUCT,
     .offset = offsetof(SgSettings, center),
     .default_text = "0",
     .maximum = SG_MAX_SINOGRAM_PX},
    {.name = "values",
     .label = N_("_Values"),
     .help =
         N_("Whether the sinogram holds the light that came through, or its negative logarithm"),
     .kind = SG_SETTING_CHOICE,
     .scope = SG_IN_RECONSTRUCT,
     .offset = offsetof(SgSettings, values),
     .default_text = "auto",
     .choices = values},
    {.name = "iterations",
     .label = N_("_Iterations"),
     .help = N_("How often OS-SART goes through all views. 0 stops when no more is gained"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_IN_RECONSTRUCT,
     .offset = offsetof(SgSettings, iterations),
     .default_text = "0",
     .maximum = 10000},
    {.name = "subsets",
     .label = N_("Su_bsets"),
     .help = N_("Into how many groups the views are split. More converge sooner, 1 is plain SART, "
                "and 0 chooses"),
     .kind = SG_SETTING_NUMBER,
     .scope = SG_IN_RECONSTRUCT,
     .offset = offsetof(SgSettings, subsets),
     .default_text = "0",
     .maximum = SG_MAX_SINOGRAM_PX},
};

const gsize sg_setting_count = G_N_ELEMENTS(sg_setting_table);

const SgSetting *sg_setting_next(const SgSetting *previous, SgScope scope)
{
    for (gsize i = previous ? previous - sg_setting_table + 1 : 0; i < sg_setting_count; i++) {
        if (sg_setting_table[i].scope & scope)
            return &sg_setting_table[i];
    }
    return NULL;
}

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

    if (setting->choices) {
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

void sg_settings_copy(SgSettings *to, const SgSettings *from, SgScope scope)
{
    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, scope));) {
        gsize offset = setting->offset;

        if (setting->choices)
            G_STRUCT_MEMBER(int, to, offset) = G_STRUCT_MEMBER(int, from, offset);
        else if (setting->kind == SG_SETTING_NUMBER)
            G_STRUCT_MEMBER(double, to, offset) = G_STRUCT_MEMBER(double, from, offset);
        else
            set_value(to, setting, G_STRUCT_MEMBER(char *, from, offset), NULL);
    }
}

void sg_settings_clear(SgSettings *settings)
{
    sg_settings_copy(settings, &(SgSettings){0}, SG_EVERYWHERE);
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
    if (setting->choices) {
        const SgChoice *choice = get_choice(settings, setting);
        return choice ? g_strdup(choice->name) : g_strdup_printf("%d", *(const int *)field);
    }
    const char *text = *(char *const *)field;
    return g_strdup(text ? text : "");
}

char *sg_settings_key(const SgSettings *settings, SgScope scope)
{
    g_autoptr(GString) key = g_string_new(NULL);

    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, scope));) {
        g_autofree char *text = sg_settings_get(settings, setting);
        g_string_append_printf(key, "%d:%s ", (int)strlen(text), text);
    }
    return g_strdup(key->str);
}

gboolean sg_settings_are_equal(const SgSettings *a, const SgSettings *b, SgScope scope)
{
    g_autofree char *first = sg_settings_key(a, scope), *second = sg_settings_key(b, scope);
    return g_str_equal(first, second);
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

static gboolean check_value(const SgSettings *settings, const SgSetting *setting, GError **error)
{
    gboolean is_number = setting->kind == SG_SETTING_NUMBER;

    if (is_number ? is_in_range(setting, G_STRUCT_MEMBER(double, settings, setting->offset))
                  : !setting->choices || get_choice(settings, setting))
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
    return TRUE;
}
