/* Both frames' colours are sampled at the mesh's nodes. One curve for each colour is fitted to all
 * of them. What that leaves over wide areas or in bands, such as a lamp's flicker under a rolling
 * shutter, goes into the nodes. */
#include "engine/stack/align/tones.h"

#include "base/share.h"
#include "engine/stack/align/homography.h"
#include "stages/stack-math.h"

#include <string.h>

#define MOST_SAMPLES 1500
#define LEAST_SAMPLES 8
#define ROUNDS 3
#define SAMPLE_NANOSECONDS 25
#define LEAST_IMPROVEMENT 0.02 /* of the misses' power, for a curve to be more than noise */
#define MEDIAN_TO_DEVIATION 1.48F
#define OUTLIER 2.5F       /* deviations, at which a sample counts half */
#define EDGE_ERROR 0.05F   /* of the contrast around a sample, which its own error grows by */
#define EXPECTED_BEND 0.02 /* how far the curves are expected to leave a line */
#define MOST_GAIN 64.0F

#define MOST_FLICKER 0.2F /* of the brightness; a greater change is another subject */
#define SIGNIFICANT 16.0F /* the square of the deviations that a local change must exceed */
#define SLIGHT_FLICKER 0.005F
#define MOST_TURNS 4
#define LOCAL_RADIUS 4
#define TOE_DEVIATIONS 8.0F

typedef struct {
    float reference, frame; /* NaN if either has none */
    float contrast;
} Sample;

typedef struct {
    SgAlignment *alignment;
    int count;
    Sample *samples; /* of the colour whose curve is fitted, by node */
    float *numbers;
    /* Means over the colours, by node. */
    float *brightness, *misses, *contrasts;
    SgArena *arena;
} Matching;

/* A quadratic spline blurs alike at every position. Otherwise the frame would seem to have more
 * contrast than the reference. NaN at the edge. */
static float sample_at(SgImage image, float x, float y)
{
    if (!(x >= 1 && y >= 1 && x < (float)image.width - 1 && y < (float)image.height - 1))
        return NAN;

    const float u = x - (float)(int)x, v = y - (float)(int)y;
    const float across[] = {(1 - u) * (1 - u) / 2, 0.5F + u * (1 - u), u * u / 2};
    const float down[] = {(1 - v) * (1 - v) / 2, 0.5F + v * (1 - v), v * v / 2};
    float sum = 0;

    for (int j = 0; j < 3; j++) {
        const float *row = sg_image_row(image, (int)y - 1 + j) + (int)x - 1;
        sum += down[j] * (across[0] * row[0] + across[1] * row[1] + across[2] * row[2]);
    }
    return sum;
}

typedef struct {
    const SgAlignment *mesh;
    SgImage reference, frame;
    Sample *samples;
} Sampling;

static void take_samples(int first, int end, gpointer data)
{
    const Sampling *images = data;
    const SgAlignment *mesh = images->mesh;
    const int side = SG_PATCH >> SG_COLOR_HALVINGS;
    const float scale = (float)side / (float)(1 << mesh->shift);

    for (int i = first; i < end; i++) {
        const int x = i % mesh->columns * side - side / 2, y = i / mesh->columns * side - side / 2;
        const float own = sample_at(images->reference, (float)x, (float)y);
        const float other = sample_at(images->frame, (float)x + scale * mesh->nodes[i].dx,
                                      (float)y + scale * mesh->nodes[i].dy);
        Sample sample = {NAN, NAN, 0};

        if (!isnan(own + other)) {
            const float *above = sg_image_row(images->reference, y - 1) + x;
            const float *below = above + images->reference.width;
            sample =
                (Sample){own, other, fabsf(above[-1] - below[0]) + fabsf(above[0] - below[-1])};
        }
        images->samples[i] = sample;
    }
}

static float apply(const float *terms, float value)
{
    return sg_tone(value, terms[0], terms[1], terms[2], terms[3]);
}

static void find_basis(float value, double basis[SG_TONE_TERMS])
{
    memcpy(basis, (double[]){1, value, sg_tone(value, 0, 0, 1, 0), sg_tone(value, 0, 0, 0, 1)},
           SG_TONE_TERMS * sizeof *basis);
}

/* An odd step, so that it does not keep to some columns. */
static int sampling_step(const Matching *job)
{
    return job->count / MOST_SAMPLES | 1;
}

/* An exposure multiplies. Where the samples lie around 0, they cannot tell by how much. */
static float guess_gain(const Matching *job)
{
    gsize count = 0, positive = 0;

    for (int i = 0; i < job->count; i += sampling_step(job)) {
        const Sample sample = job->samples[i];

        count += !isnan(sample.frame) && (sample.frame != 0 || sample.reference != 0);
        if (sample.frame > 0 && sample.reference > 0)
            job->numbers[positive++] = sample.reference / sample.frame;
    }
    if (positive < LEAST_SAMPLES || positive < count * 9 / 10)
        return 1;
    return sg_clamp(sg_quantile(job->numbers, positive, 0.5F), 1 / MOST_GAIN, MOST_GAIN);
}

/* 0 if there are too few samples that differ at all. */
static float find_deviation(const Matching *job, const float *terms)
{
    gsize count = 0;

    for (int i = 0; i < job->count; i += sampling_step(job)) {
        job->numbers[count] =
            fabsf(job->samples[i].reference - apply(terms, job->samples[i].frame));
        count += job->numbers[count] > 0;
    }
    return count < LEAST_SAMPLES ? 0 : MEDIAN_TO_DEVIATION * sg_quantile(job->numbers, count, 0.5F);
}

/* The frame's own noise would flatten a plain regression. So the misses are held against the mean
 * of both frames, whose noise they do not share. */
static void improve_curve(const Matching *job, gboolean is_linear, float gain, float *terms)
{
    const double deviation = find_deviation(job, terms);
    double rows[SG_TONE_TERMS][SG_TONE_TERMS + 1] = {{0}}, weights = 0;

    if (deviation == 0)
        return;
    for (int i = 0; i < job->count; i += sampling_step(job)) {
        const Sample sample = job->samples[i];
        const double miss = sample.reference - apply(terms, sample.frame);
        const double error = deviation + EDGE_ERROR * sample.contrast;
        const double weight = 1 / (error * error + miss * miss / (OUTLIER * OUTLIER));
        double basis[SG_TONE_TERMS], middle[SG_TONE_TERMS];

        if (isnan(miss))
            continue;
        find_basis(sample.frame, basis);
        find_basis(sample.frame + (float)miss / (2 * gain), middle);
        for (int j = 0; j < SG_TONE_TERMS; j++) {
            for (int k = 0; k < SG_TONE_TERMS; k++)
                rows[j][k] += weight * middle[j] * basis[k];
            rows[j][SG_TONE_TERMS] += weight * middle[j] * sample.reference;
        }
        weights += weight;
    }
    /* The guess holds unless the scene has more contrast than the samples have noise. */
    const double trust = weights * deviation * deviation / gain / gain;
    rows[1][1] += trust;
    rows[1][SG_TONE_TERMS] += trust * gain;
    for (int j = 2; j < SG_TONE_TERMS; j++) {
        if (is_linear)
            memset(rows[j], 0, sizeof rows[j]);
        rows[j][j] += 1 / (EXPECTED_BEND * EXPECTED_BEND);
    }
    sg_solve(rows[0], SG_TONE_TERMS);
    for (int j = 0; j < SG_TONE_TERMS && rows[1][SG_TONE_TERMS] > 1 / MOST_GAIN &&
                    rows[1][SG_TONE_TERMS] < MOST_GAIN;
         j++)
        terms[j] = (float)rows[j][SG_TONE_TERMS];
}

static gboolean is_improvement(const Matching *job, const float *terms)
{
    const float deviation = find_deviation(job, terms);
    double gains = 0, count = 0;

    for (int i = 0; i < job->count && deviation > 0; i += sampling_step(job)) {
        const Sample sample = job->samples[i];
        const float error = OUTLIER * (deviation + EDGE_ERROR * sample.contrast);
        const float before = (sample.reference - sample.frame) / error;
        const float after = (sample.reference - apply(terms, sample.frame)) / error;

        gains += isnan(before) ? 0 : logf((1 + before * before) / (1 + after * after));
        count += !isnan(before);
    }
    return OUTLIER * OUTLIER * gains >= LEAST_IMPROVEMENT * count + SIGNIFICANT * (count > 0);
}

/* Light multiplies bright places and adds to dark ones, so a change is a share of this. */
static float lever_of(float brightness, float toe)
{
    return sqrtf(brightness * brightness + toe * toe);
}

/* For a weighted mean of the misses over their levers, and for its scatter. */
typedef struct {
    float misses, weights, squares, products, square_weights;
} Pool;

/* Adds to `changes` what boxes of that shape agree on, and says whether that was anything. Misses
 * within `slack` of the brightness count fully. */
static gboolean pool_misses(const Matching *job, float deviation, const int radii[2], float slack,
                            float *changes)
{
    const SgAlignment *mesh = job->alignment;
    guint8 *mark = job->arena->next;
    Pool *pools = SG_ARENA_NEW(job->arena, Pool, job->count);
    gboolean has_changed = FALSE;

    for (int i = 0; i < job->count; i++) {
        const float lever = lever_of(job->brightness[i] / deviation, TOE_DEVIATIONS);
        const float miss = job->misses[i] / deviation / lever - changes[i];
        const float error = (1 + EDGE_ERROR * job->contrasts[i] / deviation) / lever + slack;
        const float weight = 1 / (error * error + miss * miss / (OUTLIER * OUTLIER));
        const float term = weight * miss;

        pools[i] = fabsf(miss) < MOST_FLICKER + OUTLIER / lever
                       ? (Pool){term, weight, term * term, term * weight, weight * weight}
                       : (Pool){0};
    }
    sg_sum_boxes((float *)pools, mesh->columns, mesh->rows, sizeof *pools / sizeof(float), radii[0],
                 radii[1], job->arena);
    for (int i = 0; i < job->count; i++) {
        const Pool pool = pools[i];
        const float mean = pool.weights > 1 ? pool.misses / pool.weights : 0;
        const float scatter =
            pool.squares - mean * (2 * pool.products - mean * pool.square_weights);
        const float doubt = SIGNIFICANT * MAX(scatter, pool.weights) / (pool.misses * pool.misses);

        if (doubt > 0 && doubt < 1) {
            changes[i] += mean * (1 - doubt * doubt);
            has_changed = TRUE;
        }
    }
    job->arena->next = mark;
    return has_changed;
}

/* Returns whether there was anything to match. */
static gboolean match_places(const Matching *job)
{
    const SgAlignment *mesh = job->alignment;
    const int shapes[][2] = {{mesh->columns, 0},
                             {0, mesh->rows},
                             {mesh->columns / 6, mesh->rows / 6},
                             {LOCAL_RADIUS, LOCAL_RADIUS}};
    const float slacks[] = {0.02F, 0, 0};
    float *changes = job->numbers;
    gsize count = 0;

    /* From neighbours' misses, which the changes of light hardly add to. */
    for (int i = 1; i < job->count; i++) {
        job->numbers[count] = fabsf(job->misses[i] - job->misses[i - 1]);
        count += job->numbers[count] > 0;
    }
    const float deviation =
        MEDIAN_TO_DEVIATION / (float)G_SQRT2 * sg_quantile(job->numbers, count, 0.5F);
    if (count < LEAST_SAMPLES)
        return FALSE;

    memset(changes, 0, job->count * sizeof *changes);
    for (gsize round = 0, idle = 0; round < G_N_ELEMENTS(slacks) && idle < 2; round++) {
        gboolean has_changed = FALSE;

        for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++)
            has_changed |= pool_misses(job, deviation, shapes[i], slacks[round], changes);
        idle += !has_changed;
    }
    float squares = 0;
    for (int i = 0; i < job->count; i++) {
        const float toe = TOE_DEVIATIONS * deviation, brightness = job->brightness[i];
        const float change = sg_clamp(changes[i], -2 * MOST_FLICKER, 2 * MOST_FLICKER);
        const float bright_share =
            isnan(brightness) ? 1 : fabsf(brightness) / lever_of(brightness, toe);

        mesh->nodes[i].gain = 1 + change * bright_share;
        mesh->nodes[i].offset = change * toe * sqrtf(MAX(1 - bright_share * bright_share, 0));
        squares += change * change;
    }
    return squares > SLIGHT_FLICKER * SLIGHT_FLICKER * (float)job->count;
}

/* To the reference as it would be under the frame's flicker. */
static void fit_curve(const Matching *job, const Sample *samples, gboolean is_linear, float *terms)
{
    for (int i = 0; i < job->count; i++) {
        const SgMeshNode *node = &job->alignment->nodes[i];

        job->samples[i] = samples[i];
        job->samples[i].reference = (samples[i].reference - node->offset) / node->gain;
    }

    const float gain = guess_gain(job);
    terms[1] = terms[1] == 0 ? gain : terms[1];
    for (int round = 0; round < ROUNDS; round++)
        improve_curve(job, is_linear, gain, terms);
    if (!is_improvement(job, terms))
        memcpy(terms, (float[SG_TONE_TERMS]){0, 1}, SG_TONE_TERMS * sizeof *terms);
}

void sg_match_tones(const SgCopies *reference, const SgCopies *frame, gboolean is_linear,
                    SgAlignment *alignment, SgArena *arena)
{
    const gsize count = (gsize)alignment->columns * alignment->rows, colors = frame->color_count;
    guint8 *mark = arena->next;
    float *floats = SG_ARENA_NEW(arena, float, 4 * count);
    Sample *samples = SG_ARENA_NEW(arena, Sample, (colors + 1) * count);
    const Matching job = {.alignment = alignment,
                          .count = (int)count,
                          .samples = samples + colors * count,
                          .numbers = floats,
                          .brightness = floats + count,
                          .misses = floats + 2 * count,
                          .contrasts = floats + 3 * count,
                          .arena = arena};

    for (gsize c = 0; c < colors; c++)
        sg_share(
            job.count, SAMPLE_NANOSECONDS, take_samples,
            &(Sampling){alignment, reference->colors[c], frame->colors[c], samples + c * count});

    /* Flicker bends the curves, so both are fitted in turn while there is some. */
    for (int turn = 0; turn == 0 || (match_places(&job) && turn < MOST_TURNS); turn++) {
        memset(floats, 0, sizeof(float) * 4 * count);
        for (gsize c = 0; c < colors; c++) {
            const Sample *own = samples + c * count;
            float *terms = &alignment->tones[c * SG_TONE_TERMS];

            fit_curve(&job, own, is_linear, terms);
            for (gsize i = 0; i < count; i++) {
                const float value = apply(terms, own[i].frame);

                job.brightness[i] += value / (float)colors;
                job.misses[i] += (own[i].reference - value) / (float)colors;
                job.contrasts[i] += own[i].contrast / (float)colors;
            }
        }
    }
    arena->next = mark;
}
