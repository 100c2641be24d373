/* Each patch of the sample votes on the levels and the code. docs/training.md has the formulas. */
#include "engine/network/estimator.h"

#include "engine/network/graph.h"
#include "engine/network/tensor-math.h"
#include "engine/sampling.h"
#include "fallback/cpu-backend.h"

#define PATCH 16
#define MAX_FEATURES (2 * SG_MAX_CHANNELS + 2)
#define MAX_LOGARITHM 6
#define TINY 1e-12F
#define MAX_THREADS 8 /* a window has no work for more */

typedef struct {
    float brightness;
    float deviation[2];
    float level_weight, code_weight;
    float code[SG_CODE_SIZE];
} Vote;

typedef struct {
    const SgLayer *layer;
    SgGraph graph;
    SgDense *first, *second;
    GArray *votes;
    gboolean has_chroma;

    /* The window at work. */
    uint8_t *memory;
    SgPixels pixels;
    SgPlanes planes;
    SgTensor tensors[SG_MAX_NODES];
} Estimator;

static SgProgram *record_window(Estimator *estimator, SgRect window)
{
    SgProgram *program = sg_program_new(estimator->graph.table_bytes);
    SgFormat format = estimator->layer->format;
    SgOffset pixels = sg_program_allocate(program, sg_rect_area(window) * sg_pixel_bytes(format));
    SgEnterArgs enter = {.levels.count = 1, .scale = 1};

    estimator->pixels = (SgPixels){pixels, window, format};
    estimator->planes = enter.noisy = sg_program_new_planes(program, window, format.colors);
    sg_program_add(program, (SgCommand){SG_STAGE_UNPACK, window,
                                        .unpack = {estimator->pixels, estimator->planes}});
    sg_graph_record(&estimator->graph, program, 0, window, window, &enter, estimator->tensors);
    return program;
}

typedef struct {
    float brightness, chroma;
    gboolean is_whole, varies;
} Patch;

static Patch describe_patch(const Estimator *estimator, int left, int top)
{
    SgFormat format = estimator->pixels.format;
    float first = *sg_at(estimator->memory, &estimator->planes, 0, left, top);
    Patch patch = {.is_whole = TRUE};

    for (int y = top; y < top + PATCH; y++) {
        for (int x = left; x < left + PATCH; x++) {
            float value[SG_MAX_COLORS];
            patch.is_whole &= sg_load_opponent(
                sg_pixel_at(estimator->memory, &estimator->pixels, x, y), format, value);
            patch.varies |= value[0] != first;
            patch.brightness += value[0];
            patch.chroma += fabsf(value[1]) + fabsf(value[2]);
        }
    }
    patch.brightness = sg_brightness(patch.brightness / (PATCH * PATCH), format.colors);
    patch.chroma /= PATCH * PATCH;
    return patch;
}

/* The patch's mean of each channel of the graph's results. Returns how many those are. */
static int pool_features(const Estimator *estimator, int left, int top, float *features)
{
    const SgGraph *graph = &estimator->graph;
    int count = 0;

    for (int n = 0; n < graph->count; n++) {
        const SgTensor *tensor = &estimator->tensors[n];
        int cell_px = graph->cell_px << graph->nodes[n].scale, side = PATCH / cell_px;

        for (int b = 0; b < tensor->channels / SG_BLOCK && graph->nodes[n].is_result; b++) {
            for (int k = 0; k < side * side; k++) {
                const float *values =
                    sg_tensor_at(estimator->memory, tensor, b, left / cell_px + k % side,
                                 top / cell_px + k / side);
                for (int c = 0; c < SG_BLOCK; c++)
                    features[count + c] += values[c] / (float)(side * side);
            }
            count += SG_BLOCK;
        }
    }
    return count;
}

static void add_vote(Estimator *estimator, int left, int top)
{
    Patch patch = describe_patch(estimator, left, top);
    float features[MAX_FEATURES] = {0}, hidden[SG_DENSE_WIDTH], outputs[4 + SG_CODE_SIZE];
    float activity = TINY;

    if (!patch.is_whole)
        return;
    int count = pool_features(estimator, left, top, features);
    for (int i = 0; i < count; i++)
        activity += features[i] / (float)count;
    for (int i = 0; i < count; i++)
        features[i] = logf(features[i] / activity + 0.02F) / 2;
    features[count] = asinhf(patch.brightness / activity) / 4;
    features[count + 1] = asinhf(patch.chroma / activity) / 4;
    sg_dense_apply(estimator->first, features, hidden);
    sg_dense_apply(estimator->second, hidden, outputs);
    for (int i = 0; i < 4; i++)
        outputs[i] = expf(MAX_LOGARITHM * tanhf(outputs[i] / MAX_LOGARITHM));

    Vote vote = {patch.brightness, {activity * outputs[0], activity * outputs[1]}, 0, 0, {0}};
    if (patch.varies) {
        vote.level_weight = outputs[2] / (vote.deviation[0] + TINY);
        vote.code_weight = outputs[3];
    }
    memcpy(vote.code, outputs + 4, sizeof vote.code);
    g_array_append_val(estimator->votes, vote);
    estimator->has_chroma |= patch.chroma > 0;
}

static gboolean vote_on_sample(Estimator *estimator, SgBackend *backend, GError **error)
{
    const SgLayer *layer = estimator->layer;
    g_autoptr(SgProgram) largest =
        record_window(estimator, (SgRect){0, 0, SG_SAMPLE_WINDOW, SG_SAMPLE_WINDOW});
    double seconds = 0;

    estimator->memory = backend->reserve(backend, largest->peak, largest->peak, error);
    if (!estimator->memory)
        return FALSE;
    sg_graph_fill_tables(&estimator->graph, NULL, estimator->memory);
    for (int i = 0; i < sg_sample_window_count(layer); i++) {
        SgRect rect = sg_sample_window(layer, i);
        rect.width -= rect.width % PATCH;
        rect.height -= rect.height % PATCH;
        if (sg_rect_area(rect) == 0)
            continue;

        g_autoptr(SgProgram) program =
            record_window(estimator, (SgRect){0, 0, rect.width, rect.height});
        layer->read(rect, estimator->memory + estimator->pixels.offset,
                    rect.width * sg_pixel_bytes(layer->format), layer->user_data);
        if (!backend->submit(backend, 0, program, error) ||
            !backend->finish(backend, 0, &seconds, error))
            return FALSE;
        for (int top = 0; top < rect.height; top += PATCH) {
            for (int left = 0; left < rect.width; left += PATCH)
                add_vote(estimator, left, top);
        }
    }
    return TRUE;
}

static void pool_code(const Vote *votes, guint count, float *code)
{
    for (int k = 0; k < SG_CODE_SIZE; k++) {
        double sum = 0, total = 1e-20;
        for (const Vote *vote = votes; vote < votes + count; vote++) {
            sum += vote->code_weight * vote->code[k];
            total += vote->code_weight;
        }
        code[k] = (float)(sum / total);
    }
}

/* The points lie evenly on an axis that is linear within the noise of 0, and logarithmic above. */
static void pool_levels(const Vote *votes, guint count, gboolean has_chroma, SgLevels *levels)
{
    g_autofree double *places = g_new(double, count);
    double sum = 0, total = 1e-20, lowest = G_MAXDOUBLE, highest = -G_MAXDOUBLE;

    for (guint i = 0; i < count; i++) {
        sum += (double)votes[i].level_weight * votes[i].deviation[0];
        total += votes[i].level_weight;
    }
    double toe = 2 * sum / total + TINY;
    for (guint i = 0; i < count; i++) {
        places[i] = asinh(votes[i].brightness / toe);
        lowest = MIN(lowest, places[i]);
        highest = MAX(highest, places[i]);
    }
    levels->count = SG_MAX_LEVEL_POINTS;
    for (int k = 0; k < levels->count; k++) {
        double place = lowest + MAX(highest - lowest, 0.1) * k / (levels->count - 1);
        double sums[2] = {0}, weights = 1e-20;

        for (guint i = 0; i < count; i++) {
            double distance = (place - places[i]) / 0.2, spread = 1 + distance * distance;
            double weight = votes[i].level_weight / (spread * spread);
            sums[0] += weight * votes[i].deviation[0];
            sums[1] += weight * votes[i].deviation[1];
            weights += weight;
        }
        levels->brightness[k] = (float)(toe * sinh(place));
        levels->deviation[0][k] = (float)(sums[0] / weights);
        levels->deviation[1][k] = has_chroma ? (float)(sums[1] / weights) : 0;
    }
}

gboolean sg_estimate_network_noise(SgNetworkNoise *noise, const SgLayer *layer, GError **error)
{
    g_autoptr(SgBackend) backend =
        sg_cpu_backend_new(sg_cpu_stages_get(0), MIN((int)g_get_num_processors(), MAX_THREADS));
    g_autofree SgDense *first = sg_dense_new(&sg_adaptive_model, "estimator.vote.first", TRUE);
    g_autofree SgDense *second = sg_dense_new(&sg_adaptive_model, "estimator.vote.second", FALSE);
    g_autoptr(GArray) votes = g_array_new(FALSE, FALSE, sizeof(Vote));
    Estimator estimator = {.layer = layer, .first = first, .second = second, .votes = votes};

    *noise = (SgNetworkNoise){0};
    sg_graph_init_estimator(&estimator.graph);
    if (!vote_on_sample(&estimator, backend, error))
        return FALSE;
    if (votes->len > 0) {
        g_strlcpy(noise->model_id, sg_adaptive_model.id, sizeof noise->model_id);
        pool_code((const Vote *)votes->data, votes->len, noise->code);
        pool_levels((const Vote *)votes->data, votes->len, estimator.has_chroma, &noise->levels);
    }
    return TRUE;
}
