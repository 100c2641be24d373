#include "ui/controls/preset-list.h"

#include "base/i18n.h"
#include "gimp/remembered.h"

static void preset_clear(gpointer data)
{
    SgListedPreset *preset = data;

    g_free(preset->name);
    sg_settings_clear(&preset->settings);
}

gboolean sg_listed_preset_reload(SgListedPreset *preset, GError **error)
{
    if (preset->name)
        preset->is_readable = sg_preset_load(&preset->settings, preset->name, error);
    return preset->is_readable;
}

static void add(GArray *presets, const char *name, const SgBuiltInPreset *built_in)
{
    SgListedPreset preset = {.name = g_strdup(name), .help = built_in ? _(built_in->help) : NULL};

    preset.label = built_in ? _(built_in->label) : preset.name;
    sg_settings_init(&preset.settings);
    sg_listed_preset_reload(&preset, NULL);
    g_array_append_val(presets, preset);
}

static void add_saved_settings(GArray *presets, GimpProcedureConfig *config)
{
    SgListedPreset preset = {.label = _("Saved settings"),
                             .help = _("What GIMP's Save Settings button has stored")};

    sg_settings_init(&preset.settings);
    preset.is_readable = sg_remembered_read_saved(config, &preset.settings);
    if (preset.is_readable)
        g_array_append_val(presets, preset);
    else
        preset_clear(&preset);
}

GArray *sg_preset_list_new(GimpProcedureConfig *config)
{
    GArray *presets = g_array_new(FALSE, FALSE, sizeof(SgListedPreset));
    g_auto(GStrv) own = sg_preset_list_own();

    g_array_set_clear_func(presets, preset_clear);
    for (const SgBuiltInPreset *preset = sg_built_in_presets; preset->name; preset++) {
        if (!g_strv_contains((const char *const *)own, preset->name))
            add(presets, preset->name, preset);
    }
    add_saved_settings(presets, config);
    for (char **name = own; *name; name++)
        add(presets, *name, NULL);
    return presets;
}

gboolean sg_listed_preset_gives_noise(const SgListedPreset *preset)
{
    return preset && (preset->settings.sigma > 0 || sg_settings_have_profile(&preset->settings));
}

void sg_listed_preset_merge(SgSettings *merged, const SgListedPreset *preset,
                            const SgSettings *settings, gboolean keeps_noise)
{
    sg_settings_copy(merged, &preset->settings, SG_IN_PRESET);
    if (keeps_noise && !sg_listed_preset_gives_noise(preset))
        sg_settings_copy(merged, settings, SG_DECIDES_NOISE);
}

gboolean sg_listed_preset_is_in_effect(const SgListedPreset *preset, const SgSettings *settings)
{
    g_auto(SgSettings) merged = {0};

    if (!preset || !preset->is_readable)
        return FALSE;
    sg_listed_preset_merge(&merged, preset, settings, TRUE);
    return sg_settings_are_equal(&merged, settings, SG_IN_PRESET);
}
