/* Takes the commands of real jobs one at a time. Each back end gets the memory that the reference
 * had before the command, and must change what the reference changed and nothing else. */
#include "engine/run/plan.h"
#include "fallback/cpu-backend.h"
#include "tests/engine/checks.h"
#include "tests/stages/stage-results.h"
#include "tests/support/trial.h"

#include <math.h>

typedef enum {
    PHOTO,
    CHECKERBOARD,
    HOLES,
    HUGE_VALUES,
    TINY_VALUES
} Content;

typedef struct {
    const char *name, *settings;
    int width, height, colors;
    SgSampleType type;
    Content content;
    SgRect tile; /* empty for the whole layer */
} Case;

static const Case cases[] = {
    {"bm3d-fast", "method=bm3d quality=fast grain=40", 131, 157, 3, SG_SAMPLE_U8, PHOTO, {0}},
    {"bm3d-balanced", "method=bm3d color=0", 83, 49, 3, SG_SAMPLE_U16, PHOTO, {0}},
    {"bm3d-best", "method=bm3d quality=best", 59, 83, 1, SG_SAMPLE_FLOAT, PHOTO, {0}},
    {"bm3d-inner-tile", "method=bm3d", 301, 290, 1, SG_SAMPLE_U32, PHOTO, {143, 131, 9, 21}},
    {"bm3d-one-pixel", "method=bm3d quality=best", 1, 1, 3, SG_SAMPLE_DOUBLE, PHOTO, {0}},
    {"bm3d-one-row", "method=bm3d grain=10", 300, 1, 3, SG_SAMPLE_HALF, PHOTO, {0}},
    {"bm3d-checkerboard", "method=bm3d", 37, 41, 3, SG_SAMPLE_U8, CHECKERBOARD, {0}},
    {"bm3d-holes", "method=bm3d grain=70", 45, 33, 3, SG_SAMPLE_FLOAT, HOLES, {0}},
    {"bm3d-huge",
     "method=bm3d luminance=150 color=60",
     33,
     35,
     3,
     SG_SAMPLE_FLOAT,
     HUGE_VALUES,
     {0}},
    {"bm3d-tiny", "method=bm3d quality=best", 27, 19, 1, SG_SAMPLE_FLOAT, TINY_VALUES, {0}},
    {"finishing",
     "method=bm3d quality=fast sharpen=70 shadows=30 highlights=150 coarse=60",
     41,
     37,
     3,
     SG_SAMPLE_FLOAT,
     PHOTO,
     {0}},
    {"finishing-tiny",
     "method=nlm quality=fast sharpen=100",
     25,
     17,
     1,
     SG_SAMPLE_FLOAT,
     TINY_VALUES,
     {0}},
    {"finishing-huge",
     "method=nlm quality=fast sharpen=100",
     25,
     17,
     1,
     SG_SAMPLE_FLOAT,
     HUGE_VALUES,
     {0}},
    {"nlm-fast", "method=nlm quality=fast color=200", 85, 43, 3, SG_SAMPLE_U8, PHOTO, {0}},
    {"nlm-balanced", "method=nlm", 27, 35, 3, SG_SAMPLE_U16, PHOTO, {0}},
    {"nlm-best", "method=nlm quality=best", 23, 13, 3, SG_SAMPLE_FLOAT, PHOTO, {0}},
    {"nlm-best-gray", "method=nlm quality=best", 29, 37, 1, SG_SAMPLE_HALF, PHOTO, {0}},
    {"nlm-inner-tile", "method=nlm grain=9", 301, 290, 1, SG_SAMPLE_U8, PHOTO, {143, 131, 9, 21}},
    {"nlm-one-column", "method=nlm luminance=0", 1, 50, 3, SG_SAMPLE_U8, PHOTO, {0}},
    {"nlm-checkerboard", "method=nlm quality=fast", 25, 17, 1, SG_SAMPLE_U8, CHECKERBOARD, {0}},
    {"nlm-holes", "method=nlm quality=fast", 25, 17, 3, SG_SAMPLE_FLOAT, HOLES, {0}},
    {"nlm-huge", "method=nlm quality=fast", 25, 17, 3, SG_SAMPLE_FLOAT, HUGE_VALUES, {0}},
    {"nlm-tiny", "method=nlm quality=fast", 25, 17, 1, SG_SAMPLE_FLOAT, TINY_VALUES, {0}},
    {"adaptive-fast", "method=adaptive quality=fast", 203, 45, 3, SG_SAMPLE_U8, PHOTO, {0}},
    {"adaptive-balanced", "method=adaptive color=20", 37, 75, 3, SG_SAMPLE_U16, PHOTO, {0}},
    {"adaptive-best", "method=adaptive quality=best", 25, 19, 1, SG_SAMPLE_FLOAT, PHOTO, {0}},
    {"adaptive-inner-tile",
     "method=adaptive quality=fast",
     150,
     140,
     3,
     SG_SAMPLE_U8,
     PHOTO,
     {71, 63, 9, 5}},
    {"adaptive-one-pixel", "method=adaptive", 1, 1, 3, SG_SAMPLE_U8, PHOTO, {0}},
    {"adaptive-checkerboard", "method=adaptive", 25, 17, 3, SG_SAMPLE_U8, CHECKERBOARD, {0}},
    {"adaptive-huge", "method=adaptive quality=fast", 25, 17, 3, SG_SAMPLE_FLOAT, HUGE_VALUES, {0}},
    {"adaptive-tiny", "method=adaptive", 25, 17, 1, SG_SAMPLE_FLOAT, TINY_VALUES, {0}},
    {"dncnn", "method=dncnn", 35, 19, 3, SG_SAMPLE_FLOAT, HOLES, {0}},
    {"dncnn-corner-tile", "method=dncnn", 61, 50, 1, SG_SAMPLE_U8, PHOTO, {58, 47, 3, 3}},
};

static GPtrArray *(*backend_source)(void);

static float white_of(Content content)
{
    return content == HUGE_VALUES ? 1e10F : content == TINY_VALUES ? 1e-6F : 1;
}

static Picture *new_input(const Case *test)
{
    g_autoptr(Picture) photo = picture_new_photo(test->width, test->height, test->colors);
    g_autoptr(Picture) input =
        picture_new(test->width, test->height, test->colors, test->content == HOLES);
    const float unusable[] = {NAN, INFINITY, -INFINITY, 3e38F};

    picture_add_noise(photo, picture_bounds(photo), 15 * LEVEL, 2);
    for (int i = 0; i < test->width * test->height; i++) {
        int x = i % test->width, y = i / test->width;
        float *pixel = picture_at(input, x, y);
        for (int c = 0; c < test->colors; c++)
            pixel[c] = test->content == CHECKERBOARD
                           ? (float)((x + y) % 2)
                           : white_of(test->content) * picture_get(photo, x, y, c);
        if (test->content == HOLES)
            pixel[test->colors] = x > 8 ? 0.5F : 0;
        if (test->content == HOLES && i % 37 == 0)
            pixel[i % test->colors] = unusable[i % G_N_ELEMENTS(unusable)];
    }
    input->format.is_linear = test->type == SG_SAMPLE_FLOAT; /* which the CPU does not round */
    return picture_convert(input, test->type);
}

/* Coarse noise that follows brightness and place, so that every table matters. In 16 bits, red is
 * quiet too. */
static void set_profile(SgProfile *profile, const Picture *input, float white)
{
    SgGains *gains = &profile->gains;

    sg_gains_init(gains, input->width, input->height);
    for (int i = 0; i < gains->columns * gains->rows; i++)
        gains->values[i] = 0.6F + 0.15F * (float)(i * 3 % 7);
    if (input->format.type == SG_SAMPLE_U16)
        memcpy(profile->color_shares, (float[]){0.09F, 1, 1}, sizeof profile->color_shares);
    profile->levels.count = 3;
    for (int c = 0; c < profile->colors; c++) {
        for (int i = 0; i < profile->levels.count; i++) {
            profile->levels.brightness[i] = white * (0.3F + 0.15F * (float)i);
            profile->levels.deviation[c][i] = white * (0.04F + 0.01F * (float)(i + c));
        }
        for (int i = 0; i < SG_SPECTRUM_POINTS; i++)
            profile->spectrum[c][i] = 2 * powf(0.85F - 0.05F * (float)c, (float)i);
    }
}

/* A case's commands, for one layout of the weights. */
typedef struct {
    SgPlan *plan;
    SgProgram *program;
    SgPixels input;
} Recording;

static void recording_clear(Recording *recording)
{
    sg_plan_free(recording->plan);
    sg_program_free(recording->program);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, recording_clear)

static Recording record(const Case *test, const Trial *trial, const SgNetworkFormat *format)
{
    const SgLayer *layer = &trial->memory.layer;
    const SgRect bounds = {0, 0, layer->width, layer->height};
    const SgRect tile = test->tile.width ? test->tile : bounds;
    const gsize bytes = sg_rect_area(bounds) * sg_pixel_bytes(layer->format);
    SgPlan *plan =
        sg_plan_new(&(SgJob){&trial->settings, &trial->profile, .layer = layer}, format, NULL);
    const SgTileTask *task = &plan->task;
    SgProgram *program = sg_program_new(task->table_bytes);
    const SgPixels input = {sg_program_allocate(program, bytes), task->input_rect(task, 0, tile),
                            layer->format};

    task->record(task, program, &input,
                 (SgPixels){sg_program_allocate(program, bytes), tile, layer->format});
    return (Recording){plan, program, input};
}

static gsize weight_bytes(const SgNetworkFormat *format, SgConvolution kind, const SgTensor *input,
                          const SgTensor *output)
{
    return output->channels / SG_BLOCK *
           format->bytes(&(SgWeightBlock){kind, .inputs = input->channels});
}

/* Back ends pack their own weights, so those lie behind the reference's memory. A command gets
 * only its own, since copying all of them for each would take most of the time. */
static gsize add_own_weights(SgCommand *command, const SgCommand *own, const Recording *recording,
                             const SgNetworkFormat *format, uint8_t *memory, gsize end)
{
    const uint8_t *tables = recording->plan->task.tables;

    if (command->stage == SG_STAGE_CONVOLVE) {
        SgConvolveArgs *args = &command->convolve;
        const gsize bytes = weight_bytes(format, args->kind, &args->input, &args->output);

        memcpy(memory + end, tables + own->convolve.weights, bytes);
        args->weights = end;
        end += bytes;
    }
    if (command->stage == SG_STAGE_INTEGERS) {
        SgIntegerArgs *layer = &command->integers;
        const gsize bytes =
            weight_bytes(format->integers, layer->kind, &layer->input, &layer->output);

        memcpy(memory + end, tables + own->integers.weights, bytes);
        layer->weights = end;
        end += bytes;
    }
    return end;
}

static const SgNetworkFormat *reference_format(const SgNetworkFormat *format)
{
    if (format->integers)
        return sg_reference_stages.format;
    return format->precision == SG_PRECISION_HALF ? &sg_half_squares : &sg_float_squares;
}

static void check_format(const Case *test, const GPtrArray *backends, const SgNetworkFormat *format)
{
    g_autoptr(SgBackend) reference = sg_cpu_backend_new(&sg_reference_stages, 2);
    g_autoptr(Picture) input = new_input(test);
    g_autoptr(Trial) trial = trial_new(input, "%s sigma=1", test->settings);
    set_profile(&trial->profile, input, white_of(test->content));

    g_auto(Recording) plain = record(test, trial, reference_format(format));
    g_auto(Recording) own = record(test, trial, format);
    const SgRect rect = plain.input.rect;

    /* All ones are NaN, so a stage that uses what none wrote spoils its result. */
    const gsize bytes = plain.program->peak;
    g_autofree uint8_t *memory = memset(g_malloc(bytes + own.plan->task.table_bytes), 0xff, bytes);
    memcpy(memory, plain.plan->task.tables, plain.plan->task.table_bytes);
    trial->memory.layer.read(rect, memory + plain.input.offset,
                             rect.width * sg_pixel_bytes(input->format), &trial->memory);

    for (guint i = 0; i < plain.program->commands->len; i++) {
        SgCommand command = g_array_index(plain.program->commands, SgCommand, i);
        uint8_t *expected = run_command(reference, &command, memory, bytes);
        const gsize own_bytes =
            add_own_weights(&command, &g_array_index(own.program->commands, SgCommand, i), &own,
                            format, memory, bytes);

        for (guint b = 0; b < backends->len; b++) {
            SgBackend *backend = backends->pdata[b];
            if (backend->network_format != format)
                continue;
            Comparison both = {expected, run_command(backend, &command, memory, own_bytes),
                               command.domain, white_of(test->content)};
            if (g_test_verbose())
                g_test_message("Command %u, stage %d, on %s", i, command.stage, backend->name);
            compare_results(&both, &command);
            g_assert_cmpmem(both.actual, bytes, expected, bytes);
        }
        memcpy(memory, expected, bytes);
    }
}

static void check_case(gconstpointer data)
{
    g_autoptr(GPtrArray) backends = backend_source();
    const SgNetworkFormat *last = NULL;

    for (guint b = 0; backends && b < backends->len; b++) {
        const SgNetworkFormat *format = ((SgBackend *)backends->pdata[b])->network_format;
        if (format != last)
            check_format(data, backends, format);
        last = format;
    }
}

void add_stage_checks(const char *device, GPtrArray *(*new_backends)(void))
{
    backend_source = new_backends;
    add_ct_stage_checks(device, new_backends);
    add_stack_stage_checks(device, new_backends);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        /* The small ones reach every kernel, and are quick enough for the race checker. */
        const char *size = cases[i].width * cases[i].height <= 1600 ? "small" : "large";
        g_autofree char *path = g_strdup_printf("/%s/stages/%s/%s", device, size, cases[i].name);
        g_test_add_data_func(path, &cases[i], check_case);
    }
}
