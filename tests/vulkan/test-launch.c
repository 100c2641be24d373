/* Whole tiles keep to Vulkan's rules on cards that lavapipe cannot pose as. This needs no driver.
 */
#include "engine/run/plan.h"
#include "engine/run/probe.h"
#include "tests/support/trial.h"
#include "vulkan/blocks.h"
#include "vulkan/launch.h"

/* What every card allows. */
#define MOST_THREADS 256
#define MOST_GROUPS 65535

static const SgVulkanTraits cards[] = {
    {.subgroup_size = 0, .shared_bytes = 32 << 10},  /* the driver chooses */
    {.subgroup_size = 8, .shared_bytes = 64 << 10},  /* Intel's */
    {.subgroup_size = 16, .shared_bytes = 32 << 10}, /* from Xe2 on */
    {.subgroup_size = 16, .shared_bytes = 128 << 10},
    {.subgroup_size = 64, .shared_bytes = 32 << 10}, /* AMD's before RDNA, on Windows */
    {.subgroup_size = 64, .shared_bytes = 64 << 10},
    {.subgroup_size = 32, .shared_bytes = 32 << 10}, /* RDNA */
    {.subgroup_size = 32, .shared_bytes = 64 << 10, .matrix = {16, 16, 16, FALSE}},
    {.subgroup_size = 32, .shared_bytes = 48 << 10, .matrix = {16, 8, 8, TRUE}}, /* NVIDIA's */
};

/* The shared memory that nlm.comp declares. */
static int count_nlm_bytes(const int *constants)
{
    const int threads = constants[0], channels = constants[1], shuffles = constants[2];
    const int rows = constants[3], lanes = constants[4];

    return (int)sizeof(float) * (channels * rows * 2 * (lanes + SG_NLM_MAX_RADIUS) +
                                 (shuffles ? 1 : SG_VK_NLM_EXCHANGE * threads));
}

static void check_launch(const SgVulkanLaunch *launch, const SgVulkanTraits *card)
{
    const int *constants = launch->variant.constants;

    g_assert_nonnull(sg_shaders[launch->variant.shader].code);
    g_assert_cmpint(constants[0], <=, MOST_THREADS);
    if (launch->variant.uses_subgroups)
        g_assert_cmpint(constants[0] % card->subgroup_size, ==, 0);
    if (launch->variant.shader == SG_STAGE_NLM)
        g_assert_cmpint(count_nlm_bytes(constants), <=, card->shared_bytes);
    for (int axis = 0; axis < 3; axis++) {
        g_assert_cmpint(launch->grid[axis], >, 0);
        g_assert_cmpint(launch->grid[axis], <=, MOST_GROUPS);
    }
}

static void check_tile(const SgTileTask *task, SgRect tile, SgFormat format,
                       const SgVulkanTraits *card)
{
    g_autoptr(SgProgram) program = sg_program_new(task->table_bytes);
    const SgPixels input = {0, task->input_rect(task, 0, tile), format};

    task->record(task, program, &input, (SgPixels){0, tile, format});
    for (guint i = 0; i < program->commands->len; i++) {
        const SgVulkanLaunch launch =
            sg_vulkan_launch_for(&g_array_index(program->commands, SgCommand, i), card);
        check_launch(&launch, card);
    }
}

/* The largest tile, and the smallest in a corner and in the middle. */
static void check_job(const Trial *trial, const SgVulkanTraits *card)
{
    const SgRect all = trial->job.rect;
    const SgRect tiles[] = {
        all, {all.width - 1, all.height - 1, 1, 1}, {all.width / 2, all.height / 2, 1, 1}};
    g_autoptr(SgPlan) plan =
        sg_plan_new(&trial->job, card->matrix.m ? &sg_half_squares : &sg_float_squares, NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(tiles); i++)
        check_tile(&plan->task, tiles[i], trial->job.layer->format, card);
}

static void check_picture(gconstpointer side_px)
{
    const int side = GPOINTER_TO_INT(side_px);
    g_autoptr(Picture) picture = picture_new(side, side, 3, FALSE);

    for (SgProbe probe = {0}; sg_probe_next(&probe);) {
        g_auto(GStrv) words = g_strsplit(probe.label, " ", 2);
        g_autoptr(Trial) trial = trial_new(
            picture, "method=%s quality=%s sigma=9 coarse=150 sharpen=50", words[0], words[1]);

        for (gsize i = 0; i < G_N_ELEMENTS(cards); i++)
            check_job(trial, &cards[i]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/vulkan/launch/one-pixel", GINT_TO_POINTER(1), check_picture);
    g_test_add_data_func("/vulkan/launch/large", GINT_TO_POINTER(2047), check_picture);
    return g_test_run();
}
