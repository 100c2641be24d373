/* Each patch of the sample votes on the levels and the code. docs/training.md has the formulas. */
#include "engine/methods/network/estimator.h"

#include "base/allocate.h"
#include "engine/methods/network/graph.h"
#include "fallback/cpu-stages.h"
#include "stages/tensor-math.h"

#define PATCH 16
#define MAX_FEATURES (2 * SG_MAX_CHANNELS + 2)
#define MAX_LOGARITHM 6
#define TINY 1e-12F
#define ROUNDS 2         /* of fitting gains and levels in turn */
#define PRIOR 0.03F      /* the weight of a gain of 1, against the mean confidence */
#define EVEN_RATIO 1.25F /* the votes on even noise scatter less */
#define MAX_THREADS 12
#define WINDOW_VOTES ((gsize)SG_SAMPLE_WINDOW * SG_SAMPLE_WINDOW / PATCH / PATCH)

typedef struct {
    float brightness;
    float deviation[2];
    float level_weight, code_weight;
    float code[SG_CODE_SIZE];
    float x, y; /* the patch's centre in the layer */
    float gain; /* there, as far as it is known */
} Vote;

/* One thread's share of the sample. */
typedef struct {
    const SgSample *sample;
    int first_window, end_window;
    SgGraph graph;
    const SgDense *first, *second;
    Vote *votes;
    guint vote_count;
    gboolean has_chroma;

    /* The window at work. */
    uint8_t *memory, *scratch;
    SgPixels pixels;
    SgPlanes planes;
    SgTensor tensors[SG_MAX_NODES];
} Estimator;

static SgProgram *record_window(Estimator *estimator, SgRect window)
{
    SgProgram *program = sg_program_new(estimator->graph.table_bytes);
    SgFormat format = estimator->sample->format;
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

static void add_vote(Estimator *estimator, const SgSampleWindow *window, int left, int top)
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

    Vote vote = {.brightness = patch.brightness,
                 .deviation = {activity * outputs[0], activity * outputs[1]},
                 .x = (float)(window->x + left) + PATCH / 2.0F,
                 .y = (float)(window->y + top) + PATCH / 2.0F,
                 .gain = 1};
    if (patch.varies) {
        vote.level_weight = outputs[2] / (vote.deviation[0] + TINY);
        vote.code_weight = outputs[3];
    }
    memcpy(vote.code, outputs + 4, sizeof vote.code);
    estimator->votes[estimator->vote_count++] = vote;
    estimator->has_chroma |= patch.chroma > 0;
}

static void vote_on_window(Estimator *estimator, const SgWorker *worker,
                           const SgSampleWindow *window)
{
    SgRect rect = {0, 0, window->width / PATCH * PATCH, window->height / PATCH * PATCH};
    gsize pixel_bytes = sg_pixel_bytes(estimator->sample->format);

    if (sg_rect_area(rect) == 0)
        return;
    g_autoptr(SgProgram) program = record_window(estimator, rect);
    for (int y = 0; y < rect.height; y++)
        memcpy(sg_pixel_at(worker->memory, &estimator->pixels, 0, y),
               window->pixels + pixel_bytes * window->width * y, pixel_bytes * rect.width);
    for (guint i = 0; i < program->commands->len; i++)
        sg_cpu_run(sg_cpu_stages_get(0), worker, &g_array_index(program->commands, SgCommand, i));
    for (int top = 0; top < rect.height; top += PATCH) {
        for (int left = 0; left < rect.width; left += PATCH)
            add_vote(estimator, window, left, top);
    }
}

static gpointer vote_on_share(gpointer data)
{
    Estimator *estimator = data;
    SgWorker worker = {estimator->memory, estimator->scratch, NULL};

    sg_graph_fill_tables(&estimator->graph, NULL, estimator->memory);
    for (int i = estimator->first_window; i < estimator->end_window; i++)
        vote_on_window(estimator, &worker, &estimator->sample->windows[i]);
    return NULL;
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
            weights += weight * votes[i].gain;
        }
        levels->brightness[k] = (float)(toe * sinh(place));
        levels->deviation[0][k] = (float)(sums[0] / weights);
        levels->deviation[1][k] = has_chroma ? (float)(sums[1] / weights) : 0;
    }
}

/* A Gaussian along rows or down columns. */
static void blur_cells(const SgGains *grid, float radius, gboolean is_down, float *values)
{
    const int count = grid->columns * grid->rows, reach = (int)(3 * radius);
    const int step = is_down ? grid->columns : 1, length = is_down ? grid->rows : grid->columns;
    g_autofree float *from = g_memdup2(values, count * sizeof *values);

    memset(values, 0, count * sizeof *values);
    for (int shift = -reach; shift <= reach; shift++) {
        const float tap = expf(-0.5F * powf((float)shift / radius, 2));
        for (int i = 0; i < count; i++) {
            if ((unsigned)(i / step % length + shift) < (unsigned)length)
                values[i] += tap * from[i + shift * step];
        }
    }
}

/* Each cell gets the nearby votes' mean distance from the curve, in log and by their confidence. */
static void pool_gains(const Vote *votes, guint count, const SgLevels *levels, SgGains *gains)
{
    const int cells = gains->columns * gains->rows;
    const float covered =
        (float)(count * PATCH * PATCH) / (float)cells / powf((float)gains->cell_px, 2);
    const float spacing_px = SG_SAMPLE_WINDOW * (1 / sqrtf(MIN(covered, 1)) - 1);
    const float radius = MAX(1.2F, 0.6F * spacing_px / (float)gains->cell_px);
    g_autofree float *sums = g_new0(float, cells), *weights = g_new0(float, cells);
    float total = 0;

    for (const Vote *vote = votes; vote < votes + count; vote++) {
        const int cell =
            (int)vote->y / gains->cell_px * gains->columns + (int)vote->x / gains->cell_px;
        const float deviation = vote->deviation[0] + TINY, weight = vote->level_weight * deviation;

        sums[cell] += weight * logf(deviation / (sg_level_at(levels, 0, vote->brightness) + TINY));
        weights[cell] += weight;
        total += weight;
    }
    for (int is_down = 0; is_down < 2; is_down++) {
        blur_cells(gains, radius, is_down, sums);
        blur_cells(gains, radius, is_down, weights);
    }

    const float prior = PRIOR * 2 * (float)G_PI * radius * radius * total / (float)cells + TINY;
    for (int i = 0; i < cells; i++)
        gains->values[i] =
            sg_clamp(expf(sums[i] / (weights[i] + prior)), 1 / SG_MAX_GAIN, SG_MAX_GAIN);
}

static gboolean is_even(const SgGains *gains)
{
    const float highest = sg_gains_highest(gains);

    for (int i = 0; i < gains->columns * gains->rows; i++) {
        if (gains->values[i] * EVEN_RATIO < highest)
            return FALSE;
    }
    return TRUE;
}

gboolean sg_estimate_network_noise(SgNetworkNoise *noise, SgGains *gains, const SgSample *sample,
                                   GError **error)
{
    int count = MIN(MIN((int)g_get_num_processors(), MAX_THREADS), sample->count);
    g_autofree SgDense *first = sg_dense_new(&sg_adaptive_model, "estimator.vote.first", TRUE);
    g_autofree SgDense *second = sg_dense_new(&sg_adaptive_model, "estimator.vote.second", FALSE);
    g_autofree Estimator *shares = g_new(Estimator, count);
    Estimator model = {.sample = sample, .first = first, .second = second};
    GThread *threads[MAX_THREADS];

    sg_graph_init_estimator(&model.graph);
    g_autoptr(SgProgram) largest =
        record_window(&model, (SgRect){0, 0, SG_SAMPLE_WINDOW, SG_SAMPLE_WINDOW});
    gsize share_bytes = largest->peak + SG_SCRATCH_BYTES;
    gsize vote_bytes = sample->count * WINDOW_VOTES * sizeof(Vote);
    g_autofree Vote *votes =
        sg_allocate(vote_bytes + SG_MEMORY_ALIGNMENT + count * share_bytes, error);
    if (!votes)
        return FALSE;

    uint8_t *memory = sg_memory_align_pointer((uint8_t *)votes + vote_bytes);
    for (int i = 0; i < count; i++, memory += share_bytes) {
        shares[i] = model;
        shares[i].first_window = sample->count * i / count;
        shares[i].end_window = sample->count * (i + 1) / count;
        shares[i].votes = votes + shares[i].first_window * WINDOW_VOTES;
        shares[i].memory = memory;
        shares[i].scratch = memory + largest->peak;
        threads[i] = g_thread_try_new("stillgrain-noise", vote_on_share, &shares[i], NULL);
    }

    guint vote_count = 0;
    gboolean has_chroma = FALSE;
    for (int i = 0; i < count; i++) {
        if (threads[i])
            g_thread_join(threads[i]);
        else
            vote_on_share(&shares[i]);
        memmove(votes + vote_count, shares[i].votes, shares[i].vote_count * sizeof *votes);
        vote_count += shares[i].vote_count;
        has_chroma |= shares[i].has_chroma;
    }
    *noise = (SgNetworkNoise){0};
    *gains = (SgGains){0};
    if (vote_count > 0) {
        g_strlcpy(noise->model_id, sg_adaptive_model.id, sizeof noise->model_id);
        pool_code(votes, vote_count, noise->code);
        pool_levels(votes, vote_count, has_chroma, &noise->levels);
        sg_gains_init(gains, sample->layer_width, sample->layer_height);
        for (int round = 0; round < ROUNDS; round++) {
            pool_gains(votes, vote_count, &noise->levels, gains);
            if (is_even(gains)) {
                *gains = (SgGains){0};
                break;
            }
            for (Vote *vote = votes; vote < votes + vote_count; vote++)
                vote->gain = sg_gains_at(gains, vote->x, vote->y);
            pool_levels(votes, vote_count, has_chroma, &noise->levels);
        }
    }
    return TRUE;
}
