/* Takes the commands of real jobs one at a time. Each back end gets the memory that the reference
 * had before the command, and must change what the reference changed and nothing else. */
#include "engine/patch-math.h"
#include "engine/pixel-math.h"
#include "engine/plan.h"
#include "fallback/cpu-backend.h"
#include "tests/engine/checks.h"
#include "tests/support/trial.h"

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
    {"bm3d-one-row", "method=bm3d", 300, 1, 3, SG_SAMPLE_HALF, PHOTO, {0}},
    {"bm3d-checkerboard", "method=bm3d", 37, 41, 3, SG_SAMPLE_U8, CHECKERBOARD, {0}},
    {"bm3d-holes", "method=bm3d", 45, 33, 3, SG_SAMPLE_FLOAT, HOLES, {0}},
    {"bm3d-huge", "method=bm3d", 33, 35, 3, SG_SAMPLE_FLOAT, HUGE_VALUES, {0}},
    {"bm3d-tiny", "method=bm3d", 33, 35, 1, SG_SAMPLE_FLOAT, TINY_VALUES, {0}},
    {"nlm-fast", "method=nlm quality=fast color=200", 85, 43, 3, SG_SAMPLE_U8, PHOTO, {0}},
    {"nlm-balanced", "method=nlm", 27, 35, 3, SG_SAMPLE_U16, PHOTO, {0}},
    {"nlm-best", "method=nlm quality=best", 23, 13, 3, SG_SAMPLE_FLOAT, PHOTO, {0}},
    {"nlm-best-gray", "method=nlm quality=best", 29, 37, 1, SG_SAMPLE_HALF, PHOTO, {0}},
    {"nlm-inner-tile", "method=nlm", 301, 290, 1, SG_SAMPLE_U8, PHOTO, {143, 131, 9, 21}},
    {"nlm-one-column", "method=nlm luminance=0", 1, 50, 3, SG_SAMPLE_U8, PHOTO, {0}},
    {"nlm-checkerboard", "method=nlm quality=fast", 25, 17, 1, SG_SAMPLE_U8, CHECKERBOARD, {0}},
    {"nlm-holes", "method=nlm quality=fast", 25, 17, 3, SG_SAMPLE_FLOAT, HOLES, {0}},
    {"nlm-huge", "method=nlm quality=fast", 25, 17, 3, SG_SAMPLE_FLOAT, HUGE_VALUES, {0}},
    {"nlm-tiny", "method=nlm quality=fast", 25, 17, 1, SG_SAMPLE_FLOAT, TINY_VALUES, {0}},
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
    return picture_convert(input, test->type);
}

/* Coarse noise that follows brightness, so that every table matters. */
static void set_profile(SgProfile *profile, float white)
{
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

typedef struct {
    uint8_t *expected, *actual;
    SgRect domain;
    float white;
} Comparison;

/* Each comparison ends by making what it accepted equal. */
static void compare_floats(const Comparison *both, const SgPlanes *planes, float tolerance)
{
    for (int c = 0; c < planes->channels; c++) {
        for (int i = 0; i < both->domain.width * both->domain.height; i++) {
            int x = both->domain.x + i % both->domain.width;
            int y = both->domain.y + i / both->domain.width;
            void *expected = sg_element(both->expected, planes, c, x, y);
            void *actual = sg_element(both->actual, planes, c, x, y);
            if (memcmp(actual, expected, sizeof(float)) != 0)
                g_assert_cmpfloat_with_epsilon(*(float *)actual, *(float *)expected,
                                               tolerance * both->white);
            memcpy(actual, expected, sizeof(float));
        }
    }
}

/* Rounding can put a coefficient on the other side of the threshold, so compare the whole. */
static void compare_sums(const Comparison *both, const SgPlanes *planes, double tolerance)
{
    const double rounding = 4;
    SgRect rect = planes->rect;

    for (int c = 0; c < planes->channels; c++) {
        double error = 0, size = 0;
        for (int i = 0; i < rect.width * rect.height; i++) {
            int x = rect.x + i % rect.width, y = rect.y + i / rect.width;
            int32_t *expected = sg_element(both->expected, planes, c, x, y);
            int32_t *actual = sg_element(both->actual, planes, c, x, y);
            error += pow(fmax(fabs((double)*actual - *expected) - rounding, 0), 2);
            size += pow(*expected, 2);
            *actual = *expected;
        }
        g_assert_cmpfloat(sqrt(error), <=, tolerance * sqrt(size));
    }
}

static double patch_distance(uint8_t *memory, const SgMatchArgs *args, int i, int j, SgMatch match)
{
    const float *penalties = (const float *)(memory + args->penalties);
    double sum = penalties[sg_offset_index(match.dx, match.dy, SG_MAX_RADIUS + 1)] *
                 pow(*sg_at(memory, &args->noise_map, 0, i, j), 2);

    for (int k = 0; k < SG_PATCH_AREA; k++) {
        int x = i * args->grid.step + k % SG_PATCH, y = j * args->grid.step + k / SG_PATCH;
        sum += pow(sg_read(memory, &args->guide, 0, x + match.dx, y + match.dy) -
                       sg_read(memory, &args->guide, 0, x, y),
                   2);
    }
    return sum;
}

/* Candidates that are equally near may change places. */
static void compare_group(const Comparison *both, const SgMatchArgs *args, int i, int j)
{
    const SgPatchGrid *grid = &args->grid;
    SgMatch *expected = sg_group_at(both->expected, grid, i, j);
    SgMatch *actual = sg_group_at(both->actual, grid, i, j);

    for (int g = 1; g < grid->group; g++) {
        SgMatch match = actual[g];
        g_assert_cmpint(MAX(ABS(match.dx), ABS(match.dy)), <=, grid->radius);
        g_assert_true(sg_is_candidate(grid, i * grid->step, j * grid->step, match.dx, match.dy));
        for (int other = 0; other < g; other++)
            g_assert_true(actual[other].dx != match.dx || actual[other].dy != match.dy);

        double best = patch_distance(both->expected, args, i, j, expected[g]);
        g_assert_cmpfloat(fabs(patch_distance(both->expected, args, i, j, match) - best), <=,
                          2e-3 * best);
    }
    memcpy(actual + 1, expected + 1, (grid->group - 1) * sizeof *actual);
}

static void compare_pixels(const Comparison *both, const SgPixels *pixels)
{
    static const float steps[] = {
        [SG_SAMPLE_U8] = 4e-3F,   [SG_SAMPLE_U16] = 2e-5F,   [SG_SAMPLE_U32] = 1e-6F,
        [SG_SAMPLE_HALF] = 1e-3F, [SG_SAMPLE_FLOAT] = 1e-6F, [SG_SAMPLE_DOUBLE] = 1e-6F};
    SgFormat format = pixels->format;
    gsize bytes = sg_sample_bytes(format.type), differing = 0;
    gsize count = sg_rect_area(pixels->rect) * (format.colors + format.has_alpha);

    for (gsize i = 0; i < count; i++) {
        uint8_t *expected = both->expected + pixels->offset + i * bytes;
        uint8_t *actual = both->actual + pixels->offset + i * bytes;
        if (memcmp(actual, expected, bytes) == 0)
            continue;
        g_assert_cmpfloat_with_epsilon(sg_load_sample(actual, format.type, 0),
                                       sg_load_sample(expected, format.type, 0),
                                       steps[format.type] * both->white);
        memcpy(actual, expected, bytes);
        differing++;
    }
    if (bytes <= 2)
        g_assert_cmpuint(differing, <=, count / 100 + 1);
}

static void compare_results(const Comparison *both, const SgCommand *command)
{
    const float rounding = 2e-6F;

    switch (command->stage) {
    case SG_STAGE_UNPACK:
        compare_floats(both, &command->unpack.output, rounding);
        break;
    case SG_STAGE_PACK:
        compare_pixels(both, &command->pack.output);
        break;
    case SG_STAGE_SHRINK:
        compare_floats(both, &command->shrink.coarse, rounding);
        break;
    case SG_STAGE_GROW:
        compare_floats(both, &command->grow.fine, rounding);
        break;
    case SG_STAGE_NOISE_MAP: {
        Comparison relative = *both; /* NLM's map is in units of the mean noise */
        relative.white =
            *sg_at(both->expected, &command->noise_map.map, 0, both->domain.x, both->domain.y) +
            both->white / 100;
        compare_floats(&relative, &command->noise_map.map, 10 * rounding);
        break;
    }
    case SG_STAGE_MATCH:
        for (int k = 0; k < both->domain.width * both->domain.height; k++)
            compare_group(both, &command->match, both->domain.x + k % both->domain.width,
                          both->domain.y + k / both->domain.width);
        break;
    case SG_STAGE_FILTER:
        compare_sums(both, &command->filter.removed, command->filter.wiener ? 2e-3 : 1e-2);
        compare_sums(both, &command->filter.weights, command->filter.wiener ? 2e-3 : 1e-2);
        break;
    case SG_STAGE_RESOLVE:
        compare_floats(both, &command->resolve.output, rounding);
        break;
    case SG_STAGE_NLM:
        compare_floats(both, &command->nlm.output, 10 * rounding);
        break;
    default:
        break; /* exact */
    }
}

static uint8_t *run_command(SgBackend *backend, const SgCommand *command, const uint8_t *before,
                            gsize bytes)
{
    g_autoptr(SgProgram) program = sg_program_new(0);
    g_autoptr(GError) error = NULL;
    uint8_t *memory = backend->reserve(backend, bytes, bytes, &error);
    double seconds = 0;

    g_assert_no_error(error);
    memcpy(memory, before, bytes);
    program->upload = program->download = (SgSpan){0, bytes};
    sg_program_add(program, *command);
    if (backend->submit(backend, 0, program, &error))
        backend->finish(backend, 0, &seconds, &error);
    g_assert_no_error(error);
    return memory;
}

static void check_case(gconstpointer data)
{
    const Case *test = data;
    g_autoptr(GPtrArray) backends = backend_source();
    if (!backends)
        return;

    g_autoptr(SgBackend) reference = sg_cpu_backend_new(&sg_reference_stages, 2);
    g_autoptr(Picture) input = new_input(test);
    g_autoptr(Trial) trial = trial_new(input, "%s sigma=1", test->settings);
    set_profile(&trial->profile, white_of(test->content));

    g_autoptr(SgPlan) plan = sg_plan_new(&trial->settings, &trial->profile, &trial->memory.layer);
    g_autoptr(SgProgram) program = sg_program_new(plan->table_bytes);
    SgRect tile = test->tile.width ? test->tile : picture_bounds(input);
    SgRect rect = sg_plan_input_rect(plan, tile);
    SgOffset pixels = sg_program_allocate(program, picture_bytes(input));
    sg_plan_record(plan, program, tile, pixels, sg_program_allocate(program, picture_bytes(input)));

    /* All ones are NaN, so a stage that uses what none wrote spoils its result. */
    gsize bytes = program->peak;
    g_autofree uint8_t *memory = memset(g_malloc(bytes), 0xff, bytes);
    memcpy(memory, plan->tables, plan->table_bytes);
    trial->memory.layer.read(rect, memory + pixels, rect.width * sg_pixel_bytes(input->format),
                             &trial->memory);

    for (guint i = 0; i < program->commands->len; i++) {
        const SgCommand *command = &g_array_index(program->commands, SgCommand, i);
        uint8_t *expected = run_command(reference, command, memory, bytes);

        for (guint b = 0; b < backends->len; b++) {
            SgBackend *backend = backends->pdata[b];
            Comparison both = {expected, run_command(backend, command, memory, bytes),
                               command->domain, white_of(test->content)};
            if (g_test_verbose())
                g_test_message("Command %u, stage %d, on %s", i, command->stage, backend->name);
            compare_results(&both, command);
            g_assert_cmpmem(both.actual, bytes, expected, bytes);
        }
        memcpy(memory, expected, bytes);
    }
}

void add_stage_checks(const char *device, GPtrArray *(*new_backends)(void))
{
    backend_source = new_backends;
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strdup_printf("/%s/stages/%s", device, cases[i].name);
        g_test_add_data_func(path, &cases[i], check_case);
    }
}
