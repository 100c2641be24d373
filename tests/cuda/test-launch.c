/* The launches of whole tiles, which need neither a card nor a driver. */
#include "cuda/launch.h"
#include "engine/run/plan.h"
#include "engine/run/probe.h"
#include "tests/support/trial.h"

static const SgChip hopper = {132, TRUE}, other = {28, FALSE};

/* Checks each launch of a tile, and returns their kernels' names. */
static char *launch_tile(const char *settings, SgChip chip)
{
    g_autoptr(Picture) picture = picture_new(90, 70, 3, FALSE);
    g_autoptr(Trial) trial = trial_new(picture, "%s sigma=9", settings);
    g_autoptr(GString) kernels = g_string_new("");
    SgNetworkFormat format = sg_half_squares;

    format.can_chain = chip.is_hopper ? sg_hopper_can_chain : NULL;
    g_autoptr(SgPlan) plan = sg_plan_new(&trial->job, &format, NULL);
    g_autoptr(SgProgram) program = sg_program_new(plan->task.table_bytes);
    const SgPixels pixels = {0, picture_bounds(picture), picture->format};

    plan->task.record(&plan->task, program, &pixels, pixels);
    for (guint i = 0; i < program->commands->len;) {
        const SgLaunch launch = sg_launch_for(&g_array_index(program->commands, SgCommand, i),
                                              (int)(program->commands->len - i), chip);

        g_assert_cmpint(launch.shared_bytes, <=,
                        chip.is_hopper ? SG_HOPPER_SHARED_BYTES : SG_MAX_SHARED_BYTES);
        g_assert_cmpint(MIN(launch.grid[0], MIN(launch.grid[1], launch.grid[2])), >, 0);
        g_string_append_printf(kernels, "%s ", launch.kernel);
        i += launch.commands;
    }
    return g_strdup(kernels->str);
}

static void test_shared_memory(void)
{
    for (SgProbe probe = {0}; sg_probe_next(&probe);) {
        g_auto(GStrv) words = g_strsplit(probe.label, " ", 2);
        g_autofree char *settings = g_strdup_printf("method=%s quality=%s", words[0], words[1]);

        g_free(launch_tile(settings, other));
        g_free(launch_tile(settings, hopper));
    }
}

/* A network with other widths would quietly lose its chains. */
static void test_joined_kernels(void)
{
    static const char *const cases[][2] = {
        {"quality=fast", "*_chain_2222 *_chain_444 *_chain_444 *_chain_2221 sg_leave_to_pixels "},
        {"quality=balanced", "*_chain_2333 *_chain_444 *_chain_444 *_chain_444 *_chain_3331 *"},
        {"method=dncnn", "sg_enter_from_pixels *_chain_444 *_chain_444 *"},
        {"quality=fast grain=1", "sg_unpack sg_enter * sg_leave sg_pack "},
        {"quality=fast luminance=50", "sg_unpack * sg_leave * sg_pack "},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *kernels = launch_tile(cases[i][0], hopper);

        if (!g_pattern_match_simple(cases[i][1], kernels))
            g_error("With %s, the kernels are %s", cases[i][0], kernels);
    }
}

static void test_inner_squares(void)
{
    for (int i = 0; i < 16 * 16; i++) {
        const SgNlmRimArgs rim = {.width = 7 + i % 16, .height = 7 + i / 16};
        const SgRect all = sg_rect_divide((SgRect){0, 0, rim.width, rim.height}, SG_NLM_RIM_SIDE);
        const SgRect inner = sg_inner_squares(&rim, all);

        for (int n = 0; n < all.width * all.height; n++) {
            const SgRect square = {n % all.width, n / all.width, 1, 1};
            g_assert_cmpint(sg_rect_contains(inner, square.x, square.y), !=,
                            sg_nlm_is_at_rim(&rim, square));
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/launch/shared-memory", test_shared_memory);
    g_test_add_func("/launch/joined-kernels", test_joined_kernels);
    g_test_add_func("/launch/inner-squares", test_inner_squares);
    return g_test_run();
}
