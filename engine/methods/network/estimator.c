/* Runs the estimator's layers on each patch of the sample. docs/training.md has the formulas. */
#include "engine/methods/network/estimator.h"

#include "base/allocate.h"
#include "base/threads.h"
#include "engine/methods/network/graph.h"
#include "engine/methods/network/subject.h"
#include "engine/noise/sample/tint.h"
#include "fallback/cpu-stages.h"
#include "stages/tensor-math.h"

#define PATCH SG_VOTE_PATCH
#define MAX_FEATURES 256
#define MAX_THREADS 12

/* One thread's share of the sample. */
typedef struct {
    const SgSample *sample;
    float tint; /* see tint.h */
    int first_probe, end_probe;
    SgNetwork network;
    const SgDense *first, *second;
    SgVoter *voters;
    int voter_count;

    /* The probe at work. */
    uint8_t *memory, *scratch;
    SgPixels pixels;
    SgTensor tensors[SG_MAX_NODES];
} Estimator;

static SgProgram *record_probe(Estimator *estimator, SgRect rect)
{
    SgProgram *program = sg_program_new(estimator->network.table_bytes);
    SgFormat format = estimator->sample->format;
    SgOffset pixels = sg_program_allocate(program, sg_rect_area(rect) * sg_pixel_bytes(format));
    SgEnterArgs enter = {.noisy = sg_program_new_planes(program, rect, format.colors), .scale = 1};

    estimator->pixels = (SgPixels){pixels, rect, format};
    sg_program_add(program,
                   (SgCommand){SG_STAGE_UNPACK, rect, .unpack = {estimator->pixels, enter.noisy}});
    if (estimator->tint > 0)
        sg_program_add(program,
                       (SgCommand){SG_STAGE_CLEAR, rect,
                                   .clear = {sg_planes_take(enter.noisy, 1, SG_MAX_COLORS)}});
    sg_network_record(&estimator->network, program, 0, rect, rect, &enter, estimator->tensors);
    return program;
}

/* Gives the patch's mean chroma. Fails if a pixel is transparent or no number. */
static gboolean describe_pixels(const Estimator *estimator, int left, int top, SgVoter *voter,
                                float *chroma)
{
    SgFormat format = estimator->pixels.format;
    float first = 0, luma = 0;

    for (int i = 0; i < PATCH * PATCH; i++) {
        const int x = left + i % PATCH, y = top + i / PATCH;
        float value[SG_MAX_COLORS];

        if (!sg_load_opponent(sg_pixel_at(estimator->memory, &estimator->pixels, x, y), format,
                              value))
            return FALSE;
        first = i == 0 ? value[0] : first;
        voter->varies |= value[0] != first;
        luma += value[0];
        if (estimator->tint == 0)
            *chroma += (fabsf(value[1]) + fabsf(value[2])) / (PATCH * PATCH);
    }
    voter->brightness = sg_brightness(luma / (PATCH * PATCH), format.colors);
    voter->has_chroma = *chroma > 0;
    return TRUE;
}

/* The patch's mean of each channel of the graph's results. Returns how many those are. */
static int pool_features(const Estimator *estimator, int left, int top, float *restrict features)
{
    const SgGraph *graph = estimator->network.graph;
    int count = 0;

    for (int n = 0; n < graph->count; n++) {
        const SgTensor *tensor = &estimator->tensors[n];
        const int cell_px = graph->cell_px << graph->nodes[n].scale, side = PATCH / cell_px;
        const float share = 1 / (float)(side * side);

        for (int b = 0; b < tensor->channels / SG_BLOCK && graph->nodes[n].is_result; b++) {
            for (int y = 0; y < side; y++) {
                const float *values =
                    sg_tensor_at(estimator->memory, tensor, b, left / cell_px, top / cell_px + y);
                for (int x = 0; x < side; x++) {
                    for (int c = 0; c < SG_BLOCK; c++)
                        features[count + c] += share * values[x * SG_BLOCK + c];
                }
            }
            count += SG_BLOCK;
        }
    }
    return count;
}

static void add_voter(Estimator *estimator, const SgSampleWindow *probe, int left, int top)
{
    SgVoter voter = {.x = (float)(probe->x + left) + PATCH / 2.0F,
                     .y = (float)(probe->y + top) + PATCH / 2.0F,
                     .activity = SG_LEAST_ACTIVITY};
    float features[MAX_FEATURES] = {0}, hidden[MAX_FEATURES], chroma = 0;

    if (!describe_pixels(estimator, left, top, &voter, &chroma))
        return;
    const int count = pool_features(estimator, left, top, features);
    for (int i = 0; i < count; i++)
        voter.activity += features[i] / (float)count;
    for (int i = 0; i < count; i++)
        features[i] = logf(features[i] / voter.activity + 0.02F) / 2;
    features[count] = asinhf(voter.brightness / voter.activity) / 4;
    features[count + 1] = asinhf(chroma / voter.activity) / 4;
    sg_dense_apply(estimator->first, features, hidden);
    sg_dense_apply(estimator->second, hidden, voter.embedding);
    estimator->voters[estimator->voter_count++] = voter;
}

static SgRect whole_patches(const SgSampleWindow *probe)
{
    return (SgRect){0, 0, probe->width / PATCH * PATCH, probe->height / PATCH * PATCH};
}

static gsize count_patches(const SgSample *sample, int end_probe)
{
    gsize count = 0;

    for (int i = 0; i < end_probe; i++)
        count += sg_rect_area(whole_patches(&sample->probes[i])) / PATCH / PATCH;
    return count;
}

static void describe_probe(Estimator *estimator, const SgWorker *worker,
                           const SgSampleWindow *probe)
{
    const SgRect rect = whole_patches(probe);
    const gsize pixel_bytes = sg_pixel_bytes(estimator->sample->format);

    if (sg_rect_area(rect) == 0)
        return;
    g_autoptr(SgProgram) program = record_probe(estimator, rect);
    for (int y = 0; y < rect.height; y++)
        memcpy(sg_pixel_at(worker->memory, &estimator->pixels, 0, y),
               probe->pixels + pixel_bytes * probe->width * y, pixel_bytes * rect.width);
    for (guint i = 0; i < program->commands->len; i++)
        sg_cpu_run(sg_cpu_stages_get(0), worker, &g_array_index(program->commands, SgCommand, i));
    for (int top = 0; top < rect.height; top += PATCH) {
        for (int left = 0; left < rect.width; left += PATCH)
            add_voter(estimator, probe, left, top);
    }
}

static gpointer describe_share(gpointer data)
{
    Estimator *estimator = data;
    SgWorker worker = {.memory = estimator->memory, .scratch = estimator->scratch};

    sg_network_fill_tables(&estimator->network, NULL, estimator->memory);
    for (int i = estimator->first_probe; i < estimator->end_probe; i++)
        describe_probe(estimator, &worker, &estimator->sample->probes[i]);
    return NULL;
}

gboolean sg_estimate_network_noise(SgNetworkNoise *noise, SgGains *gains, const SgSample *sample,
                                   GError **error)
{
    int count = MIN(MIN(sg_threads_count(), MAX_THREADS), sample->probe_count);
    g_autofree SgDense *first = sg_dense_new(&sg_adaptive_model, "estimator.first", TRUE);
    g_autofree SgDense *second = sg_dense_new(&sg_adaptive_model, "estimator.second", FALSE);
    g_autofree Estimator *shares = g_new(Estimator, count);
    /* It takes noise of one colour for texture, but not once that colour is taken away. */
    Estimator model = {
        .sample = sample, .tint = sg_find_tint(sample), .first = first, .second = second};
    GThread *threads[MAX_THREADS];

    g_assert(first->inputs <= MAX_FEATURES && first->outputs <= MAX_FEATURES);
    sg_network_init(&model.network, &sg_adaptive_model, "estimator.", sg_cpu_stages_get(0)->format,
                    FALSE);
    g_autoptr(SgProgram) largest =
        record_probe(&model, (SgRect){0, 0, SG_SAMPLE_WINDOW, SG_SAMPLE_WINDOW});
    gsize share_bytes = largest->peak + SG_SCRATCH_BYTES;
    gsize voter_bytes = count_patches(sample, sample->probe_count) * sizeof(SgVoter);
    g_autofree SgVoter *voters =
        sg_allocate(voter_bytes + SG_MEMORY_ALIGNMENT + count * share_bytes, error);
    if (!voters)
        return FALSE;

    uint8_t *memory = sg_memory_align_pointer((uint8_t *)voters + voter_bytes);
    for (int i = 0; i < count; i++, memory += share_bytes) {
        shares[i] = model;
        shares[i].first_probe = sample->probe_count * i / count;
        shares[i].end_probe = sample->probe_count * (i + 1) / count;
        shares[i].voters = voters + count_patches(sample, shares[i].first_probe);
        shares[i].memory = memory;
        shares[i].scratch = memory + largest->peak;
        threads[i] = g_thread_try_new("stillgrain-noise", describe_share, &shares[i], NULL);
    }

    int voter_count = 0;
    for (int i = 0; i < count; i++) {
        if (threads[i])
            g_thread_join(threads[i]);
        else
            describe_share(&shares[i]);
        memmove(voters + voter_count, shares[i].voters, shares[i].voter_count * sizeof *voters);
        voter_count += shares[i].voter_count;
    }
    *noise = (SgNetworkNoise){0};
    *gains = (SgGains){0};
    if (voter_count > 0 && !sg_pool_votes(voters, voter_count, sample, noise, gains, error))
        return FALSE;
    for (int i = 0; i < noise->levels.count && model.tint > 0; i++)
        noise->levels.deviation[1][i] = model.tint * noise->levels.deviation[0][i];
    return TRUE;
}
