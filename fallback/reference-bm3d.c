/* BM3D's stages by their definitions. */
#include "fallback/reference.h"

#include "stages/patch-math.h"

static int32_t candidate_key(uint8_t *memory, const SgMatchArgs *args, int i, int j, int dx, int dy)
{
    const float *penalties = (const float *)(memory + args->penalties);
    int left = i * args->grid.step, top = j * args->grid.step;
    float deviation = *sg_at(memory, &args->noise_map, 0, i, j);
    float distance = penalties[sg_offset_index(dx, dy, SG_MAX_RADIUS + 1)] * deviation * deviation;
    int32_t bits = 0;

    if (!sg_is_candidate(&args->grid, left, top, dx, dy))
        return SG_KEY_NONE;
    for (int y = top; y < top + SG_PATCH; y++) {
        for (int x = left; x < left + SG_PATCH; x++) {
            float difference = sg_read(memory, &args->guide, 0, x + dx, y + dy) -
                               sg_read(memory, &args->guide, 0, x, y);
            distance += difference * difference;
        }
    }
    memcpy(&bits, &distance, sizeof bits);
    return (bits & ~SG_KEY_PLACE_MASK) | sg_key_place(dx, dy);
}

static int compare_keys(const void *a, const void *b)
{
    int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

void sg_reference_match(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgMatchArgs *args = &command->match;
    int radius = args->grid.radius;
    int32_t *keys = worker->scratch;

    for (int j = part.y; j < sg_rect_bottom(part); j++) {
        for (int i = part.x; i < sg_rect_right(part); i++) {
            SgMatch *group = sg_group_at(worker->memory, &args->grid, i, j);
            gsize count = 0;

            for (int dy = -radius; dy <= radius; dy++) {
                for (int dx = -radius; dx <= radius; dx++)
                    keys[count++] = candidate_key(worker->memory, args, i, j, dx, dy);
            }
            qsort(keys, count, sizeof *keys, compare_keys);
            group[0] = (SgMatch){0, 0};
            for (int g = 1; g < args->grid.group; g++)
                group[g] = sg_key_match(keys[g - 1]);
        }
    }
}

/* Patches by their place in the group, or a 3D spectrum by its Walsh function. */
typedef float Stack[SG_MAX_GROUP][SG_PATCH_AREA];

typedef struct {
    uint8_t *memory;
    const SgFilterArgs *args;
    float basis[SG_PATCH_AREA][SG_PATCH_AREA]; /* by frequency, then pixel */
    const SgMatch *matches;
    int size, channel, left, top;
} Group;

static float walsh(const Group *group, int function, int patch)
{
    return (__builtin_parity(function & patch) ? -1.0F : 1.0F) / sqrtf((float)group->size);
}

static void transform(const Group *group, Stack stack, gboolean is_inverse)
{
    Stack planar = {{0}};

    for (int g = 0; g < group->size; g++) {
        for (int to = 0; to < SG_PATCH_AREA; to++) {
            for (int from = 0; from < SG_PATCH_AREA; from++)
                planar[g][to] +=
                    (is_inverse ? group->basis[from][to] : group->basis[to][from]) * stack[g][from];
        }
    }
    memset(stack, 0, sizeof(Stack));
    for (int to = 0; to < group->size; to++) {
        for (int from = 0; from < group->size; from++) {
            for (int k = 0; k < SG_PATCH_AREA; k++)
                stack[to][k] += walsh(group, to, from) * planar[from][k];
        }
    }
}

static void load_spectrum(const Group *group, const SgPlanes *planes, Stack stack)
{
    for (int g = 0; g < group->size; g++) {
        for (int k = 0; k < SG_PATCH_AREA; k++)
            stack[g][k] = sg_read(group->memory, planes, group->channel,
                                  group->left + group->matches[g].dx + k % SG_PATCH,
                                  group->top + group->matches[g].dy + k / SG_PATCH);
    }
    transform(group, stack, FALSE);
}

/* For noise of deviation 1. */
static void find_variances(const Group *group, const float *covariances, int function,
                           float variances[SG_PATCH_AREA])
{
    memset(variances, 0, SG_PATCH_AREA * sizeof *variances);
    for (int a = 0; a < group->size; a++) {
        for (int b = 0; b < group->size; b++) {
            SgMatch first = group->matches[a], second = group->matches[b];
            int pair = sg_covariance_index(first.dx - second.dx, first.dy - second.dy);
            float product = walsh(group, function, a) * walsh(group, function, b);
            for (int k = 0; k < SG_PATCH_AREA; k++)
                variances[k] += product * covariances[pair + k];
        }
    }
    for (int k = 0; k < SG_PATCH_AREA; k++)
        variances[k] = fmaxf(variances[k], SG_MIN_VARIANCE_SHARE * covariances[k]);
}

static void add_to_sum(const Group *group, const SgPlanes *sums, int x, int y, int32_t term)
{
    if (sg_rect_contains(sums->rect, x, y))
        g_atomic_int_add((gint *)sg_element(group->memory, sums, group->channel, x, y), term);
}

static void filter_group(const Group *group, float deviation)
{
    const SgFilterArgs *args = group->args;
    const float *covariances = sg_covariances(group->memory, args, group->channel);
    float unit = args->unit[group->channel], kept = 0;
    Stack noisy, pilot;

    load_spectrum(group, &args->noisy, noisy);
    load_spectrum(group, args->wiener ? &args->pilot : &args->noisy, pilot);
    for (int function = 0; function < group->size; function++) {
        float variances[SG_PATCH_AREA];
        find_variances(group, covariances, function, variances);
        for (int k = 0; k < SG_PATCH_AREA; k++) {
            float signal = pilot[function][k] * pilot[function][k];
            float noise = args->variance_factor * deviation * deviation * variances[k];
            float gain = args->wiener ? signal / (signal + noise) : (float)(signal > noise);
            if (function == 0 && k == 0)
                gain = 1; /* the group's mean is never noise */
            kept += gain * gain * variances[k];
            noisy[function][k] *= 1 - gain;
        }
    }
    transform(group, noisy, TRUE);

    uint32_t weight = sg_group_weight(kept, covariances[0], deviation, unit);
    for (int g = 0; g < group->size; g++) {
        int left = group->left + group->matches[g].dx, top = group->top + group->matches[g].dy;
        add_to_sum(group, &args->weights, left, top, (int32_t)weight);
        for (int k = 0; k < SG_PATCH_AREA; k++) {
            float window = sg_window(k % SG_PATCH) * sg_window(k / SG_PATCH);
            add_to_sum(group, &args->removed, left + k % SG_PATCH, top + k / SG_PATCH,
                       (int32_t)(noisy[g][k] * window * sg_removed_scale(weight, unit)));
        }
    }
}

void sg_reference_filter(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgFilterArgs *args = &command->filter;
    SgBasis basis = sg_pass_basis(args->wiener);
    Group group = {.memory = worker->memory, .args = args, .size = args->grid.group};

    for (int f = 0; f < SG_PATCH_AREA; f++) {
        for (int k = 0; k < SG_PATCH_AREA; k++)
            group.basis[f][k] = sg_basis_value(basis, f / SG_PATCH, k / SG_PATCH) *
                                sg_basis_value(basis, f % SG_PATCH, k % SG_PATCH);
    }
    for (int j = part.y; j < sg_rect_bottom(part); j++) {
        for (int i = part.x; i < sg_rect_right(part); i++) {
            group.matches = sg_group_at(worker->memory, &args->grid, i, j);
            group.left = i * args->grid.step;
            group.top = j * args->grid.step;
            for (group.channel = 0; group.channel < args->noisy.channels; group.channel++) {
                float deviation = *sg_at(worker->memory, &args->noise_map, group.channel, i, j);
                if (deviation > 0)
                    filter_group(&group, deviation);
            }
        }
    }
}

static float covering_weight(uint8_t *memory, const SgPlanes *weights, int channel, int x, int y)
{
    float sum = 0;
    for (int dy = 0; dy < SG_PATCH; dy++) {
        for (int dx = 0; dx < SG_PATCH; dx++)
            sum += sg_window(dx) * sg_window(dy) *
                   (float)*(int32_t *)sg_element(memory, weights, channel, x - dx, y - dy);
    }
    return sum;
}

void sg_reference_resolve(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgResolveArgs *args = &command->resolve;
    uint8_t *memory = worker->memory;

    for (int c = 0; c < args->output.channels; c++) {
        for (int y = part.y; y < sg_rect_bottom(part); y++) {
            for (int x = part.x; x < sg_rect_right(part); x++)
                *sg_at(memory, &args->output, c, x, y) = sg_resolve_value(
                    *sg_at(memory, &args->noisy, c, x, y),
                    *(int32_t *)sg_element(memory, &args->removed, c, x, y),
                    covering_weight(memory, &args->weights, c, x, y), args->unit[c]);
        }
    }
}
