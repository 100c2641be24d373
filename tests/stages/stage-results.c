#include "tests/stages/stage-results.h"

#include "stages/integer-math.h"
#include "stages/patch-math.h"
#include "stages/tensor-math.h"

#include <glib.h>

uint8_t *run_command(SgBackend *backend, const SgCommand *command, const uint8_t *before,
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

static float value_at(const uint8_t *memory, const SgTensor *tensor, int index)
{
    if (tensor->precision == SG_PRECISION_FIXED)
        return (float)((const int16_t *)(memory + tensor->offset))[index] / SG_FIXED_ONE;
    return sg_value_get(memory + tensor->offset, tensor->precision, index);
}

static float largest_value(uint8_t *memory, const SgTensor *tensor)
{
    float largest = 0;

    for (int i = 0; i < (int)sg_rect_area(tensor->rect) * tensor->channels; i++)
        largest = fmaxf(largest, fabsf(value_at(memory, tensor, i)));
    return largest;
}

/* Within the rounding of each value, and `tolerance` for that of the terms that made it. */
static void compare_tensors(const Comparison *both, const SgTensor *tensor, float tolerance)
{
    const gboolean is_half = tensor->precision == SG_PRECISION_HALF;
    const float step = tensor->precision == SG_PRECISION_FIXED ? 1 / SG_FIXED_ONE : 0;
    int count = (int)sg_rect_area(tensor->rect) * tensor->channels;

    for (int i = 0; i < count; i++) {
        float value = value_at(both->expected, tensor, i);
        g_assert_cmpfloat(fabsf(value_at(both->actual, tensor, i) - value), <=,
                          tolerance + (is_half ? 1e-3F * fabsf(value) + 1e-7F : step));
    }
    memcpy(both->actual + tensor->offset, both->expected + tensor->offset,
           count * sg_tensor_value_bytes(tensor));
}

/* A value near a tie may be split either way, so only the sum of its two halves counts. */
static void compare_split_tensors(const Comparison *both, const SgTensor *tensor, float tolerance)
{
    const int count = (int)sg_rect_area(tensor->rect) * SG_BLOCK;
    uint8_t *expected = both->expected + tensor->offset, *actual = both->actual + tensor->offset;

    for (int i = 0; i < count; i++) {
        float difference = 0;
        for (int at = i; at < 2 * count; at += count)
            difference += sg_value_get(actual, SG_PRECISION_HALF, at) -
                          sg_value_get(expected, SG_PRECISION_HALF, at);
        g_assert_cmpfloat(fabsf(difference), <=, tolerance + 1e-7F);
    }
    memcpy(actual, expected, sizeof(SgHalf) * 2 * count);
}

void compare_results(const Comparison *both, const SgCommand *command)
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
    case SG_STAGE_FADE:
        compare_floats(both, &command->fade.output, rounding);
        break;
    case SG_STAGE_SPARE:
        compare_floats(both, &command->spare.output, rounding);
        break;
    case SG_STAGE_NLM_RIM: {
        Comparison pixels = *both;
        pixels.domain = command->nlm_rim.nlm.output.rect;
        compare_floats(&pixels, &command->nlm_rim.nlm.output, 10 * rounding);
        break;
    }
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
    case SG_STAGE_NLM: {
        Comparison pixels = *both;
        pixels.domain = command->nlm.output.rect;
        compare_floats(&pixels, &command->nlm.output, 10 * rounding);
        break;
    }
    case SG_STAGE_ENTER: {
        const SgTensor *output = &command->enter.output;
        Comparison scaled = *both;
        scaled.white *= command->enter.scale;
        compare_floats(&scaled, &command->enter.level_map, rounding);
        if (output->channels > SG_BLOCK)
            compare_split_tensors(both, output, rounding * scaled.white);
        else
            compare_tensors(both, output, rounding * scaled.white);
        break;
    }
    case SG_STAGE_CONVOLVE: {
        const SgConvolveArgs *args = &command->convolve;
        const float factor =
            sg_activation_at(both->expected, args, both->domain.x, both->domain.y).factor;
        compare_tensors(both, &args->output,
                        10 * rounding *
                            (factor * largest_value(both->expected, &args->input) +
                             largest_value(both->expected, &args->output)));
        break;
    }
    case SG_STAGE_WARP: /* differences are in units of the noise */
        compare_floats(both, &command->warp.differences, 300 * rounding);
        compare_floats(both, &command->warp.units, rounding);
        compare_floats(both, &command->warp.penalties, 20 * rounding);
        break;
    case SG_STAGE_WEIGH:
        compare_floats(both, &command->weigh.coarse, 10 * rounding);
        compare_floats(both, &command->weigh.penalties, 10 * rounding);
        break;
    case SG_STAGE_BLEND:
        compare_pixels(both, &command->blend.output);
        break;
    case SG_STAGE_LEAVE:
        compare_floats(both, &command->leave.output, rounding);
        break;
    default:
        break; /* exact */
    }
}
