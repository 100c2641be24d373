/* Presets as users save, edit and damage them. */
#include "engine/files/key-file.h"
#include "engine/files/preset.h"
#include "engine/noise/profile.h"
#include "tests/engine/settings/refusal.h"
#include "tests/support/trial.h"

#include <glib/gstdio.h>

#define MUTANTS 2000
#define FULL_MUTANTS 200000

/* Version 1 of the format. It must load in every later release. */
static GString *read_fixture(void)
{
    g_autofree char *text = NULL;

    g_assert_true(g_file_get_contents(FIXTURE, &text, NULL, NULL));
    return g_string_new(text);
}

/* Each test has a home folder of its own. */
static char *write_own(const char *name, const GString *text)
{
    g_autofree char *folder =
        g_build_filename(g_get_user_config_dir(), "stillgrain", "presets", NULL);
    char *path = g_strconcat(folder, G_DIR_SEPARATOR_S, name, ".preset", NULL);

    g_assert_cmpint(g_mkdir_with_parents(folder, 0777), ==, 0);
    g_assert_true(g_file_set_contents_full(path, text->str, (gssize)text->len,
                                           G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    return path;
}

static gboolean load_changed(const char *find, const char *replacement, SgSettings *settings,
                             GError **error)
{
    g_autoptr(GString) text = read_fixture();

    g_assert_cmpuint(g_string_replace(text, find, replacement, 0), >, 0);
    g_free(write_own("Café", text));
    return sg_preset_load(settings, "Café", error);
}

static void assert_is_fixture(const SgSettings *settings)
{
    SgProfile profile;

    g_assert_true(settings->method == SG_METHOD_BM3D && settings->quality == SG_QUALITY_BEST);
    g_assert_true(settings->luminance == 87.5 && settings->color == 150);
    g_assert_true(settings->grain == 0.5 && settings->sigma == 0);
    g_assert_true(sg_profile_from_settings(&profile, settings, NULL));
    g_assert_true(profile.is_linear && profile.levels.deviation[0][1] == 0.06F);
}

static void test_as_people_save_it(void)
{
    const char *const changes[][2] = {
        {"\n", "\n"},
        {"\n", "\r\n"},
        {"\n", "\r"},
        {"[Stillgrain Preset", "\xef\xbb\xbf[Stillgrain Preset"},
        {"=", " = "},
        {"\n", " \t\n"},
        {"\n", "\n\n  "},
        {"method", "# For the scope\nmethod"},
        {"sigma=0\n", ""},
        {"=150", "=150.0"},
        {"=0.5\nsigma", "=.5\nsigma"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(GError) error = NULL;
        g_auto(SgSettings) settings = {.sigma = 9, .device = g_strdup("cuda:1")};

        load_changed(changes[i][0], changes[i][1], &settings, &error);
        g_assert_no_error(error);
        assert_is_fixture(&settings);
        g_assert_cmpstr(settings.device, ==, "cuda:1");
    }
}

static void test_suffix_in_capitals(void)
{
    g_autoptr(GString) text = read_fixture();
    g_autofree char *path = write_own("my", text);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *capitals = g_build_filename(folder, "my.PRESET", NULL);
    const char *const names[] = {"my", capitals};

    g_assert_cmpint(g_rename(path, capitals), ==, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(SgSettings) settings = {0};
        g_assert_true(sg_preset_load(&settings, names[i], NULL));
        assert_is_fixture(&settings);
    }
    g_assert_true(sg_preset_delete("my", NULL));
    g_assert_false(g_file_test(capitals, G_FILE_TEST_EXISTS));
}

static void test_damaged(void)
{
    g_autofree char *long_line = g_strnfill(SG_KEY_FILE_MAX_BYTES, '#');
    const char *const cases[][3] = {
        {"version=1\nmethod", "version=3\nmethod", "version 3 and needs a newer Stillgrain"},
        {"87.5", "87,5", "such as 12.5, not \"87,5\"."},
        {"87.5", "87.5%", "0 to 300"},
        {"bm3d", "BM3D", "adaptive, bm3d"},
        {"color=", "colour=", "\"colour\" is not one of its keys"},
        {"sigma=0", "device=cpu", "\"device\" is not one of its keys"},
        {"sigma=0", "grain=20", "\"grain\" is given twice"},
        {"sigma=0", "sigma=5", "Both a noise level"},
        {"[Stillgrain Preset]", "[Preset]", "no line [Stillgrain Preset]"},
        {"[Luminance]", "[Luma]", "[Luma] is not one of its parts"},
        {"0.02;", "", "has 1 numbers"},
        {"bm3d", "\xe9", "not UTF-8"},
        {"bm3d", long_line, "limit of 65536 bytes"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(SgSettings) settings = {.luminance = 7};
        GError *error = NULL;

        g_assert_false(load_changed(cases[i][0], cases[i][1], &settings, &error));
        g_assert_nonnull(strstr(error->message, "Café.preset"));
        assert_refusal(error, SG_ERROR_SETTING, cases[i][2]);
        g_assert_cmpfloat(settings.luminance, ==, 7);
    }
}

/* Commands depend on these names. */
static void test_built_in(void)
{
    const char *const names[] = {"photo", "high-iso", "film-scan", "astronomy", "microscopy"};
    g_auto(SgSettings) before;
    GError *error = NULL;

    sg_settings_init(&before);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(SgSettings) settings = {0};

        sg_settings_copy(&settings, &before, SG_EVERYWHERE);
        g_assert_true(sg_preset_load(&settings, names[i], NULL));
        g_assert_cmpint(sg_settings_are_equal(&settings, &before, SG_EVERYWHERE), ==, i == 0);
        sg_settings_copy(&before, &settings, SG_EVERYWHERE);
    }
    g_assert_false(sg_preset_load(&before, "foto", &error));
    assert_refusal(error, SG_ERROR_SETTING, "photo, high-iso");
}

static void test_save_list_delete(void)
{
    const char *const names[] = {"ISO 800", "ISO 6400", NULL};
    g_auto(SgSettings) saved = {0}, loaded = {0};
    GError *error = NULL;

    g_assert_true(sg_preset_load(&saved, FIXTURE, NULL));
    saved.luminance = 100.0 / 3;
    for (int i = 0; names[i]; i++)
        g_assert_true(sg_preset_save(&saved, names[i], NULL));
    g_auto(GStrv) listed = sg_preset_list_own();
    g_assert_true(g_strv_equal((const char *const *)listed, names));
    g_assert_true(sg_preset_load(&loaded, names[0], NULL));
    g_assert_true(sg_settings_are_equal(&loaded, &saved, SG_EVERYWHERE));

    g_assert_true(sg_preset_delete(names[0], NULL));
    g_assert_false(sg_preset_load(&loaded, names[0], &error));
    assert_refusal(error, SG_ERROR_SETTING, "microscopy, ISO 6400.");
}

static void test_profile_file_goes_inside(void)
{
    g_auto(SgSettings) settings = {0};

    g_assert_true(sg_preset_load(&settings, FIXTURE, NULL));
    g_autoptr(GString) profile = g_string_new(settings.profile_data);
    g_clear_pointer(&settings.profile_data, g_free);
    settings.profile = write_own("a profile", profile);
    g_assert_true(sg_preset_save(&settings, "Series", NULL));
    g_assert_cmpint(g_unlink(settings.profile), ==, 0);
    g_assert_true(sg_preset_load(&settings, "Series", NULL));
    assert_is_fixture(&settings);
}

static void test_bad_names(void)
{
    g_autofree char *long_name = g_strnfill(61, 'a');
    const char *const names[] = {"",     "../a",      "a\\b",  "what?",    ".hidden",
                                 "a\nb", long_name,   "photo", "High ISO", "NUL",
                                 "aux",  "Com1 .old", "lpt²"};
    g_auto(SgSettings) settings;

    sg_settings_init(&settings);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        GError *error = NULL;
        g_assert_false(sg_preset_save(&settings, names[i], &error));
        assert_refusal(error, SG_ERROR_SETTING, "name");
    }
    g_assert_false(sg_preset_delete("../a", NULL));
    g_assert_true(sg_preset_save(&settings, "Concert", NULL));
    g_assert_true(sg_preset_delete("Concert", NULL));
}

/* Whether both can be had depends on the file system. */
static void test_case_of_names(void)
{
    g_auto(SgSettings) settings;

    sg_settings_init(&settings);
    settings.grain = 11;
    g_assert_true(sg_preset_save(&settings, "Night", NULL));
    settings.grain = 22;
    gboolean is_saved = sg_preset_save(&settings, "night", NULL);
    g_assert_true(sg_preset_load(&settings, "Night", NULL));
    g_assert_cmpfloat(settings.grain, ==, 11);
    g_assert_cmpint(sg_preset_delete("night", NULL), ==, is_saved);
    g_assert_true(sg_preset_delete("Night", NULL));
}

static void mutate(GString *text, GRand *dice)
{
    static const char *const words[] = {
        "\n",
        "\r",
        "=",
        ";",
        "[",
        "]",
        "#",
        "\\",
        "-",
        "0",
        "9",
        ".",
        ",",
        "e38",
        "e-44",
        "nan",
        "inf",
        "%s",
        "\xef\xbb\xbf",
        "\xc3",
        "[de]",
        "rgb",
        "99999999999",
        ";1;2;3;4;5;6;7;8;9;10;11;12;13;14;15",
        "\n[Red-Blue]\n",
        "\n[Adaptive Network]\nmodel=a\n",
    };
    const char *word = words[g_rand_int_range(dice, 0, G_N_ELEMENTS(words))];
    gssize at = g_rand_int_range(dice, 0, (gint32)text->len + 1);
    gssize length = g_rand_int_range(dice, 0, (gint32)MIN(text->len - at, 30) + 1);

    switch (g_rand_int_range(dice, 0, 8)) {
    case 0:
        g_string_erase(text, at, length);
        break;
    case 1:
        g_string_insert_c(text, at, (char)g_rand_int(dice));
        break;
    case 2:
        g_string_insert_len(text, g_rand_int_range(dice, 0, (gint32)text->len + 1), text->str + at,
                            length);
        break;
    case 3:
    case 4:
        g_string_insert(text, at, word);
        break;
    default: /* after a digit, where the file's structure survives and its values are tried */
        at += (gssize)strcspn(text->str + at, "0123456789");
        g_string_insert(text, MIN(at + 1, (gssize)text->len), g_rand_boolean(dice) ? word : "7");
    }
}

/* A profile with all of its groups. */
static GString *new_measured_profile(void)
{
    g_autoptr(Picture) clean = picture_new_photo(128, 128, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 15 * LEVEL, 1);
    g_autoptr(Trial) trial = trial_new(noisy, "device=cpu");
    g_autofree char *text = sg_profile_to_text(&trial->profile);

    return g_string_new(text);
}

/* What is taken must be sound, and so pass again as it is written. */
static void assert_profile_is_sound(const SgProfile *profile)
{
    g_autofree char *text = sg_profile_to_text(profile);
    g_autoptr(GError) error = NULL;
    SgProfile again;

    sg_profile_from_text(&again, text, &error);
    g_assert_no_error(error);
    g_assert_cmpmem(&again, sizeof again, profile, sizeof *profile);
}

static void test_model_without_name(void)
{
    g_autoptr(GString) text = new_measured_profile();
    const char *name = strstr(text->str, "model=") + strlen("model=");
    SgProfile profile;

    g_string_erase(text, name - text->str, (gssize)strcspn(name, "\n"));
    g_assert_true(sg_profile_from_text(&profile, text->str, NULL));
    g_assert_cmpint(profile.network.levels.count, ==, 0);
    assert_profile_is_sound(&profile);
}

static gboolean read_mutant(const char *path, gboolean is_preset, GError **error)
{
    g_auto(SgSettings) settings = {0};
    SgProfile profile;

    if (!is_preset)
        settings.profile = g_strdup(path);
    else if (!sg_preset_load(&settings, path, error))
        return FALSE;
    g_assert_true(sg_settings_check(&settings, NULL));
    if (!sg_settings_have_profile(&settings))
        return TRUE;
    if (!sg_profile_from_settings(&profile, &settings, is_preset ? NULL : error)) {
        g_assert_false(is_preset);
        return FALSE;
    }
    assert_profile_is_sound(&profile);
    return TRUE;
}

static void test_fuzz(gconstpointer is_preset)
{
    const int count = is_full_run() ? FULL_MUTANTS : MUTANTS;
    g_autoptr(GString) sound = is_preset ? read_fixture() : new_measured_profile();
    int taken = 0;

    for (int seed = 0; seed < count; seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(sound->str);
        g_autoptr(GError) error = NULL;

        for (int i = 0; i <= seed % 3; i++)
            mutate(text, dice);
        g_autofree char *path = write_own("mutant", text);
        if (read_mutant(path, is_preset != NULL, &error))
            taken++;
        else if (!strstr(error->message, "mutant.preset") ||
                 !g_utf8_validate(error->message, -1, NULL))
            g_error("Seed %d gives a bad message: %s", seed, error->message);
        g_unlink(path); /* writing over a file waits for the disk */
    }
    g_test_message("%d of %d were taken", taken, count);
    assert_between(taken, count / 50.0, count / 2.0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/preset/as-people-save-it", test_as_people_save_it);
    g_test_add_func("/preset/suffix-in-capitals", test_suffix_in_capitals);
    g_test_add_func("/preset/damaged", test_damaged);
    g_test_add_func("/preset/built-in", test_built_in);
    g_test_add_func("/preset/save-list-delete", test_save_list_delete);
    g_test_add_func("/preset/profile-file-goes-inside", test_profile_file_goes_inside);
    g_test_add_func("/preset/bad-names", test_bad_names);
    g_test_add_func("/preset/case-of-names", test_case_of_names);
    g_test_add_func("/profile/model-without-name", test_model_without_name);
    g_test_add_data_func("/fuzz/preset", "preset", test_fuzz);
    g_test_add_data_func("/fuzz/profile", NULL, test_fuzz);
    return g_test_run();
}
