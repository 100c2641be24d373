/* Settings and noise profiles as users type and save them. */
#include "base/error.h"
#include "tests/engine/settings/refusal.h"
#include "tests/support/trial.h"

#include <glib/gstdio.h>

/* Version 1 of the format. It must load in every later release. */
static const char stored_profile[] = "[Stillgrain Noise Profile]\n"
                                     "version=1\n"
                                     "colors=gray\n"
                                     "encoding=non-linear\n"
                                     "brightness=0.25;0.75\n"
                                     "\n"
                                     "[Luminance]\n"
                                     "typical=0.04\n"
                                     "deviation=0.05;0.03\n"
                                     "spectrum=2;2;1.5;1.25;1;0.5;0.25\n";

/* Scripts depend on these names and on their order. */
static void test_public_names(void)
{
    const char *const names[] = {"method",       "luminance",     "color",    "grain",
                                 "sigma",        "quality",       "device",   "profile",
                                 "profile-data", "keep-editable", "sharpen",  "shadows",
                                 "highlights",   "coarse",        "new-layer"};
    g_auto(SgSettings) settings = {0};

    g_assert_cmpuint(sg_setting_count, >=, G_N_ELEMENTS(names));
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpstr(sg_setting_table[i].name, ==, names[i]);
    sg_settings_init(&settings);
    g_assert_cmpint(settings.method, ==, SG_METHOD_ADAPTIVE);
    g_assert_cmpint(settings.quality, ==, SG_QUALITY_BALANCED);
    g_assert_true(settings.luminance == 100 && settings.color == 100);
    g_assert_true(settings.grain == 0 && settings.sigma == 0);
    g_assert_cmpstr(settings.device, ==, "auto");
}

/* A row that decided nothing would be missed by every cache, and show stale pixels. */
static void test_scopes(void)
{
    const SgScope decisions =
        SG_DECIDES_NOISE | SG_DECIDES_CHANGES | SG_DECIDES_PACKING | SG_DECIDES_DEVICE;

    for (gsize i = 0; i < sg_setting_count; i++) {
        const SgSetting *setting = &sg_setting_table[i];
        const char *other = setting->choices ? setting->choices[0].name : "7";
        g_auto(SgSettings) defaults, changed;

        if (setting->choices && g_str_equal(other, setting->default_text))
            other = setting->choices[1].name;
        sg_settings_init(&defaults);
        sg_settings_init(&changed);
        g_assert_true(sg_settings_set(&changed, setting->name, other, NULL));
        for (SgScope bit = SG_IN_FILTER; bit <= SG_DECIDES_DEVICE; bit <<= 1)
            g_assert_cmpint(sg_settings_are_equal(&defaults, &changed, bit), ==,
                            !(setting->scope & bit));
        g_assert_true(setting->scope & (SG_EVERYWHERE | SG_IN_RECONSTRUCT));
        g_assert_true(!(setting->scope & SG_IN_OPERATION) || setting->scope & decisions);
        g_assert_true(setting->kind != SG_SETTING_SWITCH ||
                      (setting->scope & SG_EVERYWHERE) == SG_IN_FILTER);
    }
}

static void test_bad_settings(void)
{
    const char *const cases[][3] = {
        {"metod", "nlm", "method, luminance"}, {"method", "bm4d", "adaptive, bm3d, nlm, dncnn"},
        {"luminance", "301", "0 to 300"},      {"sigma", "12,5", "such as 12.5"},
        {"grain", "nan", "0 to 100"},          {"color", "", "0 to 300"},
        {"device", "gpu", "auto, cpu, cuda"},  {"device", "cuda:-1", "cuda:N"},
        {"device", "cpu:0", "cuda:N"},         {"profile", "a.profile", "Both"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(SgSettings) settings = {0};
        GError *error = NULL;

        sg_settings_init(&settings);
        settings.sigma = 5;
        g_assert_false(sg_settings_set(&settings, cases[i][0], cases[i][1], &error) &&
                       sg_settings_check(&settings, &error) &&
                       sg_device_check_name(settings.device, &error));
        assert_refusal(error, SG_ERROR_SETTING, cases[i][2]);
    }
}

static gboolean load_changed(const char *find, const char *replacement, SgProfile *profile,
                             GError **error)
{
    g_autoptr(GString) text = g_string_new(stored_profile);
    g_autofree char *path = NULL;

    g_assert_cmpuint(g_string_replace(text, find, replacement, 0), >, 0);
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    g_assert_true(g_file_set_contents(path, text->str, -1, NULL));
    gboolean is_loaded = sg_profile_load(profile, path, error);
    g_unlink(path);
    return is_loaded;
}

static void test_profile_as_people_save_it(void)
{
    const char *const changes[][2] = {
        {"\n", "\n"},       {"\n", "\r\n"}, {"[Still", "\xef\xbb\xbf[Still"},   {"=", " = "},
        {";", "; "},        {"\n", " \n"},  {"[Still", "# ISO 6400\n\n[Still"}, {"0.25\n", "0.25;"},
        {"0.05;", "5e-2;"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(GError) error = NULL;
        SgProfile profile;

        load_changed(changes[i][0], changes[i][1], &profile, &error);
        g_assert_no_error(error);
        g_assert_true(profile.colors == 1 && !profile.is_linear && profile.levels.count == 2);
        g_assert_cmpfloat(profile.levels.brightness[1], ==, 0.75F);
        g_assert_cmpfloat(profile.levels.deviation[0][0], ==, 0.05F);
        g_assert_cmpfloat(profile.spectrum[0][6], ==, 0.25F);
        g_assert_cmpfloat_with_epsilon(sg_profile_luminance_noise(&profile), 10.2, 1e-4);
    }
}

static void test_damaged_profiles(void)
{
    g_autofree char *long_line = g_strnfill(70000, '#');
    const char *const cases[][3] = {
        {"version=1", "version=2", "newer Stillgrain"},
        {"0.05", "0,05", "decimal point"},
        {"0.05;", "", "has 1 numbers"},
        {"0.05", "-1", "from 0 to"},
        {"0.25;0.75", "0.75;0.25", "must rise"},
        {"gray", "rgb", "Red-Blue"},
        {"gray", "cmyk", "gray or rgb"},
        {"gray", "\xff", "UTF-8"},
        {"version=1", "version=1.0", "whole number"},
        {"typical=0.04", "typical=0.04\ntypical=0.02", "\"typical\" is given twice"},
        {"typical", "Typical", "\"typical\" is missing from [Luminance]"},
        {"[Luminance]", "[Adaptive network]\n[Luminance]", "[Adaptive network] is not one"},
        {"Noise Profile", "Preset", "no line [Stillgrain Noise Profile]"},
        {"gray", long_line, "limit of 65536"},
    };
    SgProfile profile;
    GError *error = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++, error = NULL) {
        g_assert_false(load_changed(cases[i][0], cases[i][1], &profile, &error));
        assert_refusal(error, SG_ERROR_PROFILE, cases[i][2]);
    }
    g_assert_false(sg_profile_load(&profile, "missing.profile", &error));
    assert_refusal(error, SG_ERROR_PROFILE, "missing.profile");
}

static void test_profile_for_another_layer(void)
{
    SgProfile profile;
    GError *colors = NULL, *encoding = NULL;

    g_assert_true(sg_profile_from_text(&profile, stored_profile, NULL));
    sg_profile_check_format(&profile, (SgFormat){.colors = 3}, &colors);
    assert_refusal(colors, SG_ERROR_PROFILE, "for gray layers");
    sg_profile_check_format(&profile, (SgFormat){.colors = 1, .is_linear = TRUE}, &encoding);
    assert_refusal(encoding, SG_ERROR_PROFILE, "for non-linear encoding");
}

static void test_saved_profile_gives_the_same_pixels(void)
{
    g_autoptr(Picture) clean = picture_new_photo(200, 200, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 15 * LEVEL, 1);
    g_autoptr(Trial) measured = trial_new(noisy, "device=cpu");
    g_autoptr(Trial) loaded = trial_new(noisy, "device=cpu");

    loaded->profile = (SgProfile){0};
    loaded->settings.profile = g_strdup("ignored, because the text wins");
    loaded->settings.profile_data = sg_profile_to_text(&measured->profile);
    g_assert_true(
        sg_profile_obtain(&loaded->profile, &loaded->settings, &loaded->memory.layer, NULL));
    trial_run(measured);
    trial_run(loaded);
    assert_same_bits(loaded->result, measured->result);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/settings/public-names", test_public_names);
    g_test_add_func("/settings/scopes", test_scopes);
    g_test_add_func("/settings/refusals", test_bad_settings);
    g_test_add_func("/profile/as-people-save-it", test_profile_as_people_save_it);
    g_test_add_func("/profile/damaged", test_damaged_profiles);
    g_test_add_func("/profile/another-layer", test_profile_for_another_layer);
    g_test_add_func("/profile/round-trip", test_saved_profile_gives_the_same_pixels);
    return g_test_run();
}
