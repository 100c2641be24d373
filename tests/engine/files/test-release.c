/* What version 0.1.0 saved must load whole, and denoise as well as it did. That version measured
 * the profile beside this file on the picture below, and gave the PSNRs. */
#include "engine/engine.h"
#include "tests/support/scenes.h"
#include "tests/support/trial.h"

#define ROUNDING_DB 0.05 /* between processors */

static const double psnrs[] = {[SG_METHOD_ADAPTIVE] = 37.42,
                               [SG_METHOD_BM3D] = 38.09,
                               [SG_METHOD_DNCNN] = 40.88,
                               [SG_METHOD_NLM] = 38.42};

static Picture *new_noisy(const Picture *clean)
{
    g_autoptr(Picture) white = picture_new(clean->width, clean->height, 3, FALSE);
    Picture *noisy = picture_new_noisy(clean, 8 * LEVEL, 1);

    picture_add_noise(white, picture_bounds(white), 20 * LEVEL, 2);
    g_autoptr(Picture) coarse = picture_new_blurred(white, 1);
    picture_add(noisy, coarse, 1);
    return noisy;
}

static char *read_profile(void)
{
    char *text = NULL;

    g_assert_true(g_file_get_contents(FIXTURE, &text, NULL, NULL));
    return text;
}

/* A preset held its profile's groups after its own. */
static void load_as_preset(SgSettings *settings, const char *method)
{
    g_autofree char *profile = read_profile();
    g_autofree char *text =
        g_strdup_printf("[Stillgrain Preset]\nversion=1\nmethod=%s\nluminance=100\ncolor=100\n"
                        "grain=0\nsigma=0\nquality=balanced\n\n%s",
                        method, profile);
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "old.preset", NULL);

    g_assert_cmpint(g_mkdir_with_parents(g_get_user_config_dir(), 0777), ==, 0);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    g_assert_true(sg_preset_load(settings, path, NULL));
}

static void check_no_loss(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_photo(192, 128, 3);
    g_autoptr(Picture) noisy = new_noisy(clean);
    g_autoptr(Trial) file = trial_new(noisy, "%s", settings);
    g_autoptr(Trial) preset = trial_new(noisy, "device=cpu");

    file->settings.profile = g_strdup(FIXTURE);
    load_as_preset(&preset->settings, strrchr(settings, '=') + 1);
    g_assert_true(sg_profile_obtain(&file->profile, &file->settings, &file->memory.layer, NULL));
    g_assert_true(
        sg_profile_obtain(&preset->profile, &preset->settings, &preset->memory.layer, NULL));
    g_assert_cmpfloat(picture_psnr(trial_run(file), clean), >,
                      psnrs[file->settings.method] - ROUNDING_DB);
    trial_run(preset);
    assert_same_bits(preset->result, file->result);
}

static void test_loads_whole(void)
{
    g_autofree char *text = read_profile();
    SgProfile profile;

    g_assert_true(sg_profile_from_text(&profile, text, NULL));
    g_autofree char *again = sg_profile_to_text(&profile);
    g_assert_cmpstr(again, ==, text);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/release/loads-whole", test_loads_whole);
    add_for_each_method("release/no-loss", "cpu", check_no_loss);
    return g_test_run();
}
