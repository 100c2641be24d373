/* What only the networks promise. */
#include "engine/methods/network/model.h"
#include "tests/engine/checks.h"
#include "tests/support/trial.h"

extern const SgModel sg_pytorch_model; /* from make_pytorch_fixture.py */

static void check_against_pytorch(gconstpointer device)
{
    const SgWeights *pixels = sg_model_find(&sg_pytorch_model, "input", "pixels");
    g_autofree char *ids = g_strjoin(" ", sg_adaptive_model.id, sg_dncnn_model.id, NULL);
    gboolean is_half = !g_str_equal(device, "cpu");

    if (g_str_equal(device, "cuda") && skip_without_card())
        return;
    g_assert_cmpstr(sg_pytorch_model.id, ==, ids);
    for (const SgWeights *change = sg_pytorch_model.tensors; change->name; change++) {
        int height = change->shape[0], width = change->shape[1], colors = change->shape[2];
        if (change == pixels)
            continue;

        g_autoptr(Picture) input = picture_new(width, height, colors, FALSE);
        g_autoptr(Picture) expected = picture_new(width, height, colors, FALSE);
        for (gsize i = 0; i < (gsize)width * height * colors; i++) {
            float value = sg_half_at(pixels->values, i / colors * 3 + i % colors);
            picture_at(input, 0, 0)[i] = value;
            picture_at(expected, 0, 0)[i] = value + sg_half_at(change->values, i);
        }
        input->format.is_linear = TRUE; /* so that the CPU does not round to 8 bits */
        g_autoptr(Trial) trial = trial_new(input, "%s device=%s", change->name, (char *)device);
        double psnr = picture_psnr(trial_run(trial), expected);
        g_test_message("%s: %.1f dB against PyTorch", change->name, psnr);
        g_assert_cmpfloat(psnr, >=, is_half ? 55 : 80);
    }
}

/* A profile outlives retraining: another model's code is ignored, whatever it holds. */
static void check_profile_of_another_model(gconstpointer device)
{
    if (g_str_equal(device, "cuda") && skip_without_card())
        return;

    g_autoptr(Picture) clean = picture_new_photo(256, 256, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 15 * LEVEL, 1);
    g_autoptr(Trial) trial = trial_new(noisy, "method=adaptive device=%s", (char *)device);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *saved = sg_profile_to_text(&trial->profile);
    double own_psnr = picture_psnr(trial_run(trial), clean);

    g_string_assign(text, saved);
    g_assert_cmpuint(g_string_replace(text, sg_adaptive_model.id, "older", 0), ==, 1);
    g_assert_true(sg_profile_from_text(&trial->profile, text->str, NULL));
    /* Its levels hold, also against a fit that took texture for noise. */
    for (int i = 0; i < SG_CODE_SIZE; i++)
        trial->profile.network.code[i] = 9;
    for (int i = 0; i < trial->profile.levels.count; i++)
        trial->profile.levels.deviation[0][i] *= 4;
    g_assert_cmpfloat(picture_psnr(trial_run(trial), clean), >, own_psnr - 0.5);

    g_assert_cmpuint(g_string_replace(text, "code=", "code=9;9;", 0), ==, 1);
    g_assert_true(sg_profile_from_text(&trial->profile, text->str, NULL));
    g_assert_cmpstr(trial->profile.network.model_id, ==, "");
    g_assert_cmpfloat(picture_psnr(trial_run(trial), clean), >, own_psnr - 0.5);
}

void add_network_checks(const char *device)
{
    g_autofree char *pytorch = g_strdup_printf("/%s/networks/pytorch", device);
    g_autofree char *profile = g_strdup_printf("/%s/networks/another-model", device);

    g_test_add_data_func(pytorch, device, check_against_pytorch);
    g_test_add_data_func(profile, device, check_profile_of_another_model);
}
