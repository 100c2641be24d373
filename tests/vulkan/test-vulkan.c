/* test-vulkan [DEVICE | lavapipe-SUBGROUP_SIZE[-wide]] [GLib's options]
 * On lavapipe and without options, it runs a selection. */
#include "engine/run/device-backend.h"
#include "engine/run/probe.h"
#include "stages/pixel-math.h"
#include "tests/engine/checks.h"
#include "tests/support/trial.h"
#include "tests/vulkan/disguise.h"
#include "tests/vulkan/lavapipe.h"
#include "vulkan/vulkan-backend.h"

static const char *device = "vulkan";
static int subgroup_size, matrix_side = 8; /* of lavapipe; the first is 0 on a card */
/* With all that the device has, and with the plain kernels. They are kept for their pipelines. */
static SgBackend *best, *plain;

static SgBackend *open_device(void)
{
    g_autoptr(GError) error = NULL;
    SgBackend *backend = sg_device_open_untested(device, &error);

    g_assert_no_error(error);
    g_test_message("%s: %s", backend->name, backend->details);
    return backend;
}

/* The two differ only in the convolutions on matrices, and in NLM on large subgroups. */
static GPtrArray *new_backends(void)
{
    const char *name = strrchr(g_test_get_path(), '/');
    const gboolean is_network = strstr(name, "adaptive") || strstr(name, "dncnn");
    GPtrArray *backends = g_ptr_array_new();

    g_ptr_array_add(backends, best);
    if (is_network ? plain->network_format != best->network_format : subgroup_size == 0)
        g_ptr_array_add(backends, plain);
    return backends;
}

/* Or the other tests would prove less than they seem to. */
static void test_lavapipe_is_as_asked(void)
{
    const int side = subgroup_size == 8 ? matrix_side : 0;
    g_autofree char *wanted = g_strdup_printf("* subgroup=%d matrices=%dx*", subgroup_size, side);

    g_assert_true(g_pattern_match_simple(wanted, best->details));
    g_assert_true(best->network_format == (side ? &sg_half_squares : &sg_float_squares));
    g_assert_true(plain->network_format == &sg_float_squares);
}

static void check_whole_job(const char *settings)
{
    g_autoptr(GPtrArray) backends = new_backends();
    g_autoptr(SgBackend) cpu = sg_device_open_untested("cpu", NULL);
    g_auto(SgSettings) chosen;

    settings_from_words(&chosen, settings);
    const int side = chosen.method == SG_METHOD_DNCNN ? 14 : 38;
    const SgProbe whole = {chosen.method, SG_QUALITY_FAST, SG_SAMPLE_FLOAT, .side_px = side};
    const SgProbe in_tiles = {whole.method, whole.quality, whole.type, side, .tile_px = side / 2};
    g_autoptr(GBytes) expected = sg_probe_run(cpu, whole, NULL);

    for (guint i = 0; i < backends->len; i++) {
        g_autoptr(GBytes) result = sg_probe_run(backends->pdata[i], whole, NULL);
        g_autoptr(GBytes) again = sg_probe_run(backends->pdata[i], in_tiles, NULL);
        const double psnr = 10 * log10(255 * 255 / sg_probe_difference(whole, result, expected));

        g_test_message("%.1f dB against the CPU", psnr);
        g_assert_cmpfloat(psnr, >=, 55);
        g_assert_true(g_bytes_equal(result, again));
    }
}

/* Of any size from 2^-40 to 8, and often with few bits, so that sums fall on ties. */
static float random_number(GRand *random)
{
    const int bits = g_rand_int_range(random, 0, 25);
    const int exponent = g_rand_boolean(random) ? g_rand_int_range(random, -40, 4) : 0;

    return ldexpf((float)g_rand_int_range(random, -(1 << bits), 1 << bits), exponent - bits);
}

/* The preview packs on the host, and must show the bits that the card writes. */
static void check_exact_packing(gconstpointer type)
{
    const SgRect rect = {0, 0, 99, 100};
    const SgFormat format = {GPOINTER_TO_INT(type), .colors = 3, .has_alpha = TRUE};
    const gsize pixel_bytes = sg_rect_area(rect) * sg_pixel_bytes(format);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(SgProgram) program = sg_program_new(0);
    const SgPackArgs args = {.input = {sg_program_allocate(program, pixel_bytes), rect, format},
                             .output = {sg_program_allocate(program, pixel_bytes), rect, format},
                             .noisy = sg_program_new_planes(program, rect, 3),
                             .denoised = sg_program_new_planes(program, rect, 3),
                             .grain = 0.3F};
    uint8_t *memory = best->reserve(best, program->peak, program->peak, NULL);

    memset(memory, 0, program->peak);
    for (int i = 0; i < 4 * rect.width * rect.height; i++) {
        uint8_t *samples = memory + args.input.offset;
        for (int term = 0; term < 2; term++)
            sg_add_to_sample(samples, samples, format.type, i, random_number(random));
        if (i % 4 < 3)
            *sg_at(memory, &args.denoised, i % 4, i / 4 % rect.width, i / 4 / rect.width) =
                random_number(random) * (i / 4 % 2 ? 1 : 1e-6F);
    }

    g_autofree uint8_t *expected = g_memdup2(memory, program->peak);
    for (int i = 0; i < rect.width * rect.height; i++)
        sg_pack_pixel(expected, &args, i % rect.width, i / rect.width);
    program->upload = program->download = (SgSpan){0, program->peak};
    sg_program_add(program, (SgCommand){SG_STAGE_PACK, rect, .pack = args});
    g_assert_true(best->submit(best, 0, program, NULL) &&
                  best->finish(best, 0, &(double){0}, NULL));
    g_assert_cmpmem(memory, program->peak, expected, program->peak);
}

static void add_packing_checks(void)
{
    const char *const names[] = {"u8", "u16", "u32", "half", "float", "double"};

    for (int type = SG_SAMPLE_U8; type <= SG_SAMPLE_DOUBLE; type++) {
        g_autofree char *path = g_strdup_printf("/%s/packing/%s", device, names[type]);
        g_test_add_data_func(path, GINT_TO_POINTER(type), check_exact_packing);
    }
}

/* A real card runs everything. Lavapipe takes seconds to compile a shader, most of all for wide
 * subgroups, and computes 30 times slower than the CPU's own stages. */
static const char *select_tests(const char *driver)
{
    static const struct {
        const char *driver, *quick, *full;
    } selections[] = {
        {"lavapipe-4", "lavapipe stages/small/bm3d-holes stages/small/nlm-holes stages/small/dncnn",
         "lavapipe stages packing whole-job"},
        {"lavapipe-8",
         "lavapipe packing stages/small/bm3d-one-pixel stages/small/bm3d-holes "
         "stages/small/bm3d-huge stages/small/bm3d-tiny stages/large/bm3d-balanced "
         "stages/small/finishing stages/small/nlm-best stages/small/nlm-huge "
         "stages/large/nlm-inner-tile stages/small/adaptive-huge stages/large/adaptive-inner-tile "
         "whole-job/adaptive whole-job/bm3d whole-job/nlm values/alpha/nlm "
         "values/high-dynamic-range/bm3d stages/small/stack-bytes stages/small/stack-holes",
         "lavapipe stages packing whole-job sliders/kept-changes/nlm"},
        {"lavapipe-16", "lavapipe stages/small/nlm-holes",
         "lavapipe stages packing whole-job networks/pytorch values/alpha "
         "values/high-dynamic-range "
         "values/hidden-color/adaptive values/bad-numbers/bm3d values/shadows/bm3d "
         "values/grey/bm3d "
         "tones/ramp/bm3d tones/wide-gamut/bm3d tones/faint-stars/bm3d geometry/cancel/nlm "
         "geometry/odd-sizes/bm3d geometry/tile-seams/bm3d"},
        {"lavapipe-8-wide", NULL, "lavapipe stages/small/dncnn"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(selections); i++) {
        if (g_str_equal(driver, selections[i].driver))
            return is_full_run() ? selections[i].full : selections[i].quick;
    }
    g_error("There is no selection for %s.", driver);
    return NULL;
}

/* Runs this program again with the selected groups. GLib passes over a group that does not exist,
 * so each must show a test that passed. */
static void run_selection(gconstpointer data)
{
    char *const *argv = data;
    g_auto(GStrv) groups = g_strsplit(select_tests(argv[1]), " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *output = NULL;
    int status = 0;

    g_strv_builder_add_many(builder, argv[0], argv[1], NULL);
    for (char **group = groups; *group; group++) {
        g_autofree char *path = g_strconcat("/vulkan/", *group, NULL);
        g_strv_builder_add_many(builder, "-r", path, NULL);
    }

    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_assert_true(g_spawn_sync(NULL, words, NULL, 0, NULL, NULL, &output, NULL, &status, NULL));
    g_test_message("%s", output);
    g_assert_cmpint(status, ==, 0);
    for (char **group = groups; *group; group++) {
        g_autofree char *passed = g_strconcat("ok [0-9]+ /vulkan/", *group, NULL);
        g_assert_true(g_regex_match_simple(passed, output, 0, 0));
    }
}

static gboolean has_card(void)
{
    g_auto(GStrv) names = sg_vulkan_kind.list(NULL);
    return names && names[0];
}

static int run_checks(void)
{
    best = open_device();
    g_setenv("STILLGRAIN_PLAIN_KERNELS", "1", TRUE);
    plain = open_device();
    g_unsetenv("STILLGRAIN_PLAIN_KERNELS");
    if (subgroup_size > 0)
        g_test_add_func("/vulkan/lavapipe", test_lavapipe_is_as_asked);
    add_stage_checks(device, new_backends);
    add_packing_checks();
    add_for_each_method("whole-job", device, check_whole_job);
    add_card_checks(device);

    const int status = g_test_run();
    sg_backend_free(best);
    sg_backend_free(plain);
    return status;
}

int main(int argc, char **argv)
{
    const char *chosen = argc > 1 && argv[1][0] != '-' ? argv[1] : NULL;
    const gboolean wants_lavapipe = chosen && g_str_has_prefix(chosen, "lavapipe-");
    const gboolean runs_selection = wants_lavapipe && argc == 2;

    if (wants_lavapipe)
        subgroup_size = (int)g_ascii_strtoll(chosen + strlen("lavapipe-"), NULL, 10);
    else if (chosen)
        device = chosen;

    const gboolean has_lavapipe = wants_lavapipe && lavapipe_choose(argv[0], subgroup_size);
    g_test_init(&argc, &argv, NULL);
    disguise_reset();
    /* Lavapipe offers only matrices of 8, but cuts up those of 16, which real cards have. */
    if (wants_lavapipe && g_str_has_suffix(chosen, "-wide"))
        disguise_reset()->matrix_side = matrix_side = 16;
    if (wants_lavapipe && !has_lavapipe)
        return skip_all(NO_LAVAPIPE);
    if (!chosen && !has_card())
        return skip_all("Vulkan finds no card.");
    if (!runs_selection)
        return run_checks();
    if (!select_tests(chosen))
        return skip_all("Only a full run takes the time for this.");
    g_test_add_data_func("/vulkan/selection", argv, run_selection);
    return g_test_run();
}
