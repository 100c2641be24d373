/* Tiling with a task that is no denoiser: it has two inputs, of different formats and halos. */
#include "engine/run/plan.h"
#include "fallback/cpu-backend.h"
#include "tests/support/trial.h"

#define WIDTH 150
#define HEIGHT 70

/* Unpacks both inputs, and packs the second with the change from it to the first. */
static void record(G_GNUC_UNUSED const SgTileTask *task, SgProgram *program, const SgPixels *inputs,
                   SgPixels output)
{
    SgPlanes planes[2];

    for (int i = 0; i < 2; i++) {
        planes[i] = sg_program_new_planes(program, output.rect, 1);
        sg_program_add(program,
                       (SgCommand){SG_STAGE_UNPACK, output.rect, .unpack = {inputs[i], planes[i]}});
    }
    SgPackArgs pack = {
        .input = inputs[1], .output = output, .noisy = planes[1], .denoised = planes[0]};
    sg_program_add(program, (SgCommand){SG_STAGE_PACK, output.rect, .pack = pack});
}

static SgRect input_rect(G_GNUC_UNUSED const SgTileTask *task, int input, SgRect tile)
{
    return sg_rect_intersect(sg_rect_grow(tile, 3 + 8 * input), (SgRect){0, 0, WIDTH, HEIGHT});
}

static void test_two_inputs(void)
{
    g_autoptr(Picture) photo = picture_new_photo(WIDTH, HEIGHT, 1);
    g_autoptr(Picture) first = picture_convert(photo, SG_SAMPLE_U8);
    g_autoptr(Picture) second = picture_new_noisy(photo, 25 * LEVEL, 1);
    g_autoptr(Trial) other = trial_new(first, "sigma=1");
    g_autoptr(Trial) trial = trial_new(second, "sigma=1");
    g_autoptr(SgBackend) backend = sg_cpu_kind.open(0, NULL);
    g_autoptr(GArray) remaining = g_array_new(FALSE, FALSE, sizeof(SgRect));
    const SgLayer inputs[] = {other->memory.layer, trial->memory.layer};
    uint8_t tables[SG_MEMORY_ALIGNMENT] = {0};
    const SgTileTask task = {tables, sizeof tables, second->format, input_rect, record};
    SgWork work = {&trial->job, &task, inputs, G_N_ELEMENTS(inputs), .remaining = remaining};

    trial->job.tile_px = 40;
    g_array_append_val(remaining, trial->job.rect);
    g_assert_true(sg_tiling_run(backend, &work, NULL));
    g_assert_cmpfloat(picture_largest_difference(trial->result, first), <, 1e-6);
}

/* The halo is what some pixel reads, and no pixel reads more. */
static void check_halo(const char *words)
{
    g_autoptr(Picture) pixel = picture_new(1, 1, 3, FALSE);
    g_autoptr(Trial) trial = trial_new(pixel, "%s sigma=5 grain=10", words);
    int farthest = 0;

    trial->memory.layer.width = trial->memory.layer.height = 5000;
    trial->profile.color_shares[0] = 0.1F; /* sparing a quiet colour reaches farthest */
    g_autoptr(SgPlan) plan = sg_plan_new(&trial->job, &sg_float_squares, NULL);
    for (int i = 0; i < 2000; i++) {
        SgRect own = {1000 + i, 3000 - i, 1, 1}, read = plan->task.input_rect(&plan->task, 0, own);

        farthest = MAX(farthest, MAX(own.x - read.x, own.y - read.y));
        farthest = MAX(farthest, sg_rect_right(read) - sg_rect_right(own));
        farthest = MAX(farthest, sg_rect_bottom(read) - sg_rect_bottom(own));
    }
    g_assert_cmpint(sg_halo_px(&trial->settings), ==, farthest);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tiling/two-inputs", test_two_inputs);
    add_for_each_method("halo", "cpu", check_halo);
    return g_test_run();
}
