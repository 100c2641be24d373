/* Holds the stages that merge a frame to their reference, one command at a time. */
#include "engine/stack/mean.h"
#include "engine/stack/merging.h"
#include "fallback/cpu-backend.h"
#include "tests/engine/checks.h"
#include "tests/stages/stage-results.h"
#include "tests/support/burst.h"

#include <math.h>

#define DEVIATION 0.04F
#define MESH_SHIFT 3

typedef struct {
    const char *name;
    int width, height, colors;
    SgSampleType type;
    Pose pose;
    gboolean has_holes;
    SgRect tile; /* empty for the whole layer */
} Case;

static const Case cases[] = {
    {"small/stack-bytes", 45, 35, 3, SG_SAMPLE_U8, {1.3, -2.6, 2}, FALSE, {0}},
    {"small/stack-gray-bytes", 37, 41, 1, SG_SAMPLE_U8, {0, 0, 0}, FALSE, {0}},
    {"small/stack-holes", 41, 33, 3, SG_SAMPLE_FLOAT, {-3.2, 0.4, -1}, TRUE, {0}},
    {"small/stack-turned", 39, 40, 1, SG_SAMPLE_U16, {2, 1, 130}, FALSE, {0}},
    {"small/stack-one-pixel", 1, 1, 3, SG_SAMPLE_HALF, {0.2, 0, 0}, FALSE, {0}},
    {"small/stack-beside", 20, 20, 1, SG_SAMPLE_DOUBLE, {-70, 9, 0}, FALSE, {0}},
    {"large/stack-inner-tile", 170, 150, 3, SG_SAMPLE_U8, {4.5, 3, 0.7}, FALSE, {73, 61, 21, 9}},
    {"large/stack-wide", 2100, 5, 1, SG_SAMPLE_FLOAT, {0.6, 0.1, 0.01}, FALSE, {0}},
};

static GPtrArray *(*backend_source)(void);

/* The frame differs more and more towards the right, so that every penalty occurs. */
static double changing(double x, double y, int channel, int frame)
{
    return landscape(x, y, channel, 0) + frame * 0.3 * pow(fmod(fabs(x), 50) / 50, 3) * sin(y / 3);
}

static Picture *new_frame(const Case *test, int index)
{
    g_autoptr(Picture) shot =
        shoot((Shooting){test->width, test->height, test->colors, changing, DEVIATION}, index,
              index > 0 ? test->pose : (Pose){0});
    g_autoptr(Picture) holed = picture_new(test->width, test->height, test->colors, TRUE);

    for (int i = 0; i < test->width * test->height; i++) {
        const int x = i % test->width, y = i / test->width;
        float *pixel = picture_at(holed, x, y);

        memcpy(pixel, picture_at(shot, x, y), test->colors * sizeof *pixel);
        pixel[test->colors] = (index > 0 ? y : x) > 8 ? 0.5F : 0;
        pixel[0] = i % 53 == index ? NAN : pixel[0];
    }
    return picture_convert(test->has_holes ? holed : shot, test->type);
}

static SgAlignment new_alignment(const Case *test)
{
    const int side = 1 << MESH_SHIFT;
    const double radians = test->pose.degrees * G_PI / 180;
    SgAlignment mesh = {
        .has_holes = test->has_holes,
        .columns = sg_divide_up(test->width, side) + 2,
        .rows = sg_divide_up(test->height, side) + 2,
        .shift = MESH_SHIFT,
        .tones = {0.01F, 0.98F, 0.02F, -0.03F, 0, 1, 0, 0, -0.02F, 1.05F, -0.04F, 0.01F}};

    mesh.nodes = g_malloc0(sg_memory_align(sizeof(SgMeshNode) * mesh.columns * mesh.rows));
    for (int i = 0; i < mesh.columns * mesh.rows; i++) {
        const int column = i % mesh.columns, row = i / mesh.columns;
        const double x = (column - 0.5) * side - test->width / 2.0;
        const double y = (row - 0.5) * side - test->height / 2.0;

        mesh.nodes[i] = (SgMeshNode){
            (float)(test->pose.dx + x * cos(radians) - y * sin(radians) - x + 0.07 * (i % 5)),
            (float)(test->pose.dy + x * sin(radians) + y * cos(radians) - y - 0.11 * (i % 3)),
            1 + 0.004F * (float)(i % 4), 0.001F * (float)(i % 7), 1};
    }
    return mesh;
}

static SgMerging new_merging(const SgAlignment *alignment, const SgHeldFrame *reference)
{
    SgProfile noise;

    sg_profile_init_white(&noise, reference->format, 255 * DEVIATION);
    sg_gains_init(&noise.gains, reference->width, reference->height);
    noise.gains.values[0] = 1.3F;
    noise.levels = (SgLevels){3, {0.3F, 0.45F, 0.6F}, {{0.03F, 0.04F, 0.045F}}};

    SgMerging merging = sg_merging_new(alignment, reference, &noise);
    merging.variance = 1.4F;
    merging.powers = (SgPowers){{{0.9F, 0.8F, 1}, {0.1F, 0.12F, 0.09F}, {0.03F, 0.02F, 0.025F}}};
    return merging;
}

static void run_program(const GPtrArray *backends, const SgProgram *program, uint8_t *memory)
{
    g_autoptr(SgBackend) reference = sg_cpu_backend_new(&sg_reference_stages, 2);
    const gsize bytes = program->peak;

    for (guint i = 0; i < program->commands->len; i++) {
        const SgCommand *command = &g_array_index(program->commands, SgCommand, i);
        uint8_t *expected = run_command(reference, command, memory, bytes);

        for (guint b = 0; b < backends->len; b++) {
            const Comparison both = {expected,
                                     run_command(backends->pdata[b], command, memory, bytes),
                                     command->domain, 1};

            compare_results(&both, command);
            g_assert_cmpmem(both.actual, bytes, expected, bytes);
        }
        memcpy(memory, expected, bytes);
    }
}

static SgPixels place_pixels(SgProgram *program, SgRect rect, SgFormat format)
{
    return (SgPixels){sg_program_allocate(program, sg_rect_area(rect) * sg_pixel_bytes(format)),
                      rect, format};
}

static void check_case(gconstpointer data)
{
    const Case *test = data;
    g_autoptr(GPtrArray) backends = backend_source();
    if (!backends)
        return;

    g_autoptr(Picture) first = new_frame(test, 0), second = new_frame(test, 1);
    const SgRect bounds = picture_bounds(first), tile = test->tile.width ? test->tile : bounds;
    const SgHeldFrame reference = {test->width, test->height, first->format, first->samples};
    const SgAlignment alignment = new_alignment(test);
    const SgMerging merging = new_merging(&alignment, &reference);
    const SgTileTask *task = &merging.task;
    g_autoptr(SgProgram) program = sg_program_new(task->table_bytes);
    SgPixels inputs[2];

    for (int i = 0; i < 2; i++)
        inputs[i] = place_pixels(program, task->input_rect(task, i, tile),
                                 i == 0 ? task->output_format : second->format);
    task->record(task, program, inputs, place_pixels(program, tile, task->output_format));

    /* All ones are NaN, so a stage that uses what none wrote spoils its result. */
    g_autofree uint8_t *memory = memset(g_malloc(program->peak), 0xff, program->peak);
    memcpy(memory, task->tables, task->table_bytes);
    sg_mean_convert(&reference, inputs[0].rect, memory + inputs[0].offset,
                    inputs[0].rect.width * sg_pixel_bytes(inputs[0].format));
    sg_raster_copy((SgRaster){inputs[1].rect, memory + inputs[1].offset, 0},
                   (SgRaster){bounds, second->samples, 0}, sg_pixel_bytes(second->format));
    run_program(backends, program, memory);
    g_free(alignment.nodes);
}

void add_stack_stage_checks(const char *device, GPtrArray *(*new_backends)(void))
{
    backend_source = new_backends;
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strdup_printf("/%s/stages/%s", device, cases[i].name);
        g_test_add_data_func(path, &cases[i], check_case);
    }
}
