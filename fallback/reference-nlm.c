/* Non-local means by its definition. */
#include "fallback/reference.h"

#include "stages/nlm-math.h"

typedef struct {
    float patch_weights[SG_NLM_PART_HEIGHT + 1][SG_NLM_PART_WIDTH + 1];
    SgNlmSums sums[SG_NLM_PART_HEIGHT][SG_NLM_PART_WIDTH];
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES);

static float scaled_pixel(uint8_t *memory, const SgNlmArgs *args, int c, int x, int y)
{
    return args->channel_scale[c] * sg_read(memory, &args->noisy, c, x, y);
}

static float patch_weight(uint8_t *memory, const SgNlmArgs *args, int i, int j, int dx, int dy)
{
    float distance = 0;

    for (int c = 0; c < args->noisy.channels; c++) {
        for (int y = 2 * j - SG_NLM_PATCH_RADIUS; y <= 2 * j + SG_NLM_PATCH_RADIUS; y++) {
            for (int x = 2 * i - SG_NLM_PATCH_RADIUS; x <= 2 * i + SG_NLM_PATCH_RADIUS; x++) {
                float difference = scaled_pixel(memory, args, c, x + dx, y + dy) -
                                   scaled_pixel(memory, args, c, x, y);
                distance += difference * difference;
            }
        }
    }
    return sg_nlm_weight(distance, sg_nlm_slope(memory, args, i, j),
                         sg_nlm_offset(memory, args, dx, dy));
}

static void add_offset(const SgWorker *worker, const SgNlmArgs *args, SgRect part, int dx, int dy)
{
    Scratch *scratch = worker->scratch;

    for (int j = 0; j <= part.height; j++) {
        for (int i = 0; i <= part.width; i++)
            scratch->patch_weights[j][i] =
                patch_weight(worker->memory, args, part.x + i, part.y + j, dx, dy);
    }
    for (int j = 0; j < part.height; j++) {
        for (int i = 0; i < part.width; i++) {
            SgNlmSums *sums = &scratch->sums[j][i];
            float weight = 0;

            for (int k = 0; k < 4; k++)
                weight += scratch->patch_weights[j + k / 2][i + k % 2];
            sums->total += weight;
            sums->best = fmaxf(sums->best, weight);
            for (int n = 0; n < 4 * args->noisy.channels; n++)
                sums->values[n / 4][n % 4] +=
                    weight * scaled_pixel(worker->memory, args, n / 4,
                                          2 * (part.x + i) + n % 2 + dx,
                                          2 * (part.y + j) + n / 2 % 2 + dy);
        }
    }
}

void sg_reference_nlm(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgNlmArgs *args = &command->nlm;
    Scratch *scratch = worker->scratch;

    memset(scratch->sums, 0, sizeof scratch->sums);
    for (int dy = -args->radius; dy <= args->radius; dy++) {
        for (int dx = -args->radius; dx <= args->radius; dx++)
            add_offset(worker, args, part, dx, dy);
    }
    for (int j = 0; j < part.height; j++) {
        for (int i = 0; i < part.width; i++)
            sg_nlm_store(worker->memory, args, args->noisy.channels, &scratch->sums[j][i],
                         part.x + i, part.y + j);
    }
}
