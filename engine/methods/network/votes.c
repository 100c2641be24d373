/* The formulas and constants are those of training/networks/estimator.py and training/levels.py,
 * with which the network was trained. */
#include "engine/methods/network/votes.h"

#include "stages/plane-math.h"

#define CLUES 3
#define FACTORS 5
#define MAX_LOGARITHM 8
#define TINY 1e-20
#define LEVEL_REACH 0.2 /* in log brightness */
#define MIN_LEVEL_SPAN 0.1
#define GAIN_REACH_PX 24
/* Where only probes are read, this share of their spacing takes in as many votes as in training. */
#define GAIN_REACH_SHARE 0.4F

static float length_of(float luma, float chroma)
{
    return hypotf(hypotf(luma, chroma), SG_LEAST_ACTIVITY);
}

static float bound_ratio(float ratio)
{
    return sg_clamp(ratio, 1 / SG_MAX_GAIN, SG_MAX_GAIN);
}

static double heavy_tailed(double distance_squared)
{
    return 1 / ((1 + distance_squared) * (1 + distance_squared));
}

/* How the voter's last vote stood to the last result, as an addition to its embedding. */
static void find_context(const SgPoll *poll, const SgVote *vote, const SgDense *layer,
                         float *context)
{
    const float overall = length_of(vote->deviation[0], vote->deviation[1]) / poll->typical;
    const float clues[CLUES] = {vote->ratio, vote->gain, bound_ratio(overall)};
    float inputs[SG_CODE_SIZE + CLUES];

    memcpy(inputs, poll->noise->code, sizeof poll->noise->code);
    for (int i = 0; i < CLUES; i++)
        inputs[SG_CODE_SIZE + i] = logf(clues[i]) / 2;
    sg_dense_apply(layer, inputs, context);
}

/* tanhf() takes several times as long, and is called a few hundred thousand times. */
static float squash(float value)
{
    return 1 - 2 / (1 + expf(2 * MIN(value, 20)));
}

/* Also pools the code, which is too long to keep for each vote. */
static void cast_votes(SgPoll *poll, int round)
{
    g_autofree char *name = g_strdup_printf("estimator.votes.%d", round);
    g_autofree SgDense *layer = sg_dense_new(&sg_adaptive_model, name, FALSE);
    g_autofree SgDense *context = sg_dense_new(&sg_adaptive_model, "estimator.context", FALSE);
    double code[SG_CODE_SIZE] = {0}, luma = 0, chroma = 0, total = TINY;

    for (int n = 0; n < poll->count; n++) {
        const SgVoter *voter = &poll->voters[n];
        SgVote *vote = &poll->votes[n];
        float hidden[SG_DENSE_WIDTH] = {0}, outputs[FACTORS + SG_CODE_SIZE];

        if (round > 0)
            find_context(poll, vote, context, hidden);
        for (int i = 0; i < SG_DENSE_WIDTH; i++)
            hidden[i] = MAX(hidden[i] + voter->embedding[i], 0);
        sg_dense_apply(layer, hidden, outputs);
        for (int i = 0; i < FACTORS; i++)
            outputs[i] = expf(MAX_LOGARITHM * squash(outputs[i] / MAX_LOGARITHM));

        *vote = (SgVote){.deviation = {voter->activity * outputs[0],
                                       poll->has_chroma ? voter->activity * outputs[1] : 0},
                         .for_levels = voter->varies ? outputs[2] : 0,
                         .for_gain = voter->varies ? outputs[3] : 0,
                         .for_code = voter->varies ? outputs[4] : 0,
                         .gain = round > 0 ? vote->gain : 1};
        for (int i = 0; i < SG_CODE_SIZE; i++)
            code[i] += vote->for_code * squash(outputs[FACTORS + i]);
        luma += (double)vote->for_code * vote->deviation[0];
        chroma += (double)vote->for_code * vote->deviation[1];
        total += vote->for_code;
    }
    for (int i = 0; i < SG_CODE_SIZE; i++)
        poll->noise->code[i] = (float)(code[i] / total);
    poll->typical = length_of((float)(luma / total), (float)(chroma / total));
}

/* The points lie evenly on an axis that is linear within the noise of 0, and logarithmic above. */
static void fit_levels(const SgPoll *poll)
{
    const SgVote *end = poll->votes + poll->count;
    SgLevels *levels = &poll->noise->levels;
    double sum = 0, total = TINY, lowest = G_MAXDOUBLE, highest = -G_MAXDOUBLE;

    for (const SgVote *vote = poll->votes; vote < end; vote++) {
        sum += (double)vote->for_levels * vote->deviation[0] / vote->gain;
        total += vote->for_levels;
    }
    const double toe = 2 * sum / total + SG_LEAST_ACTIVITY;
    for (int n = 0; n < poll->count; n++) {
        poll->votes[n].place = (float)asinh(poll->voters[n].brightness / toe);
        lowest = MIN(lowest, poll->votes[n].place);
        highest = MAX(highest, poll->votes[n].place);
    }
    levels->count = SG_MAX_LEVEL_POINTS;
    for (int k = 0; k < levels->count; k++) {
        double place = lowest + MAX(highest - lowest, MIN_LEVEL_SPAN) * k / (levels->count - 1);
        double sums[2] = {0}, weights = TINY;

        for (const SgVote *vote = poll->votes; vote < end; vote++) {
            const double distance = (place - vote->place) / LEVEL_REACH;
            const double weight = vote->for_levels * heavy_tailed(distance * distance);

            for (int c = 0; c < 2; c++)
                sums[c] += weight * (vote->deviation[c] / vote->gain);
            weights += weight;
        }
        levels->brightness[k] = (float)(toe * sinh(place));
        for (int c = 0; c < 2; c++)
            levels->deviation[c][k] = (float)(sums[c] / weights);
    }
}

typedef struct {
    float ratios[SG_MAX_GAIN_CELLS], weights[SG_MAX_GAIN_CELLS];
} Sums;

/* Spreads each cell's sums over all cells. */
static void spread(const SgGains *grid, float reach_px, const Sums *own, Sums *restrict near)
{
    const int columns = grid->columns, stride = 2 * columns - 1;
    const double step = (double)grid->cell_px / reach_px;
    g_autofree float *kernel = g_new0(float, (gsize)grid->rows *stride); /* by |dy|, then dx */

    for (int i = 0; i < grid->rows * stride; i++) {
        const int dy = i / stride, dx = i % stride - (columns - 1);
        kernel[i] = (float)heavy_tailed((dx * dx + dy * dy) * step * step);
    }
    for (int from = 0; from < grid->rows * columns; from++) {
        const float ratio = own->ratios[from], weight = own->weights[from];

        for (int row = 0; row < grid->rows && weight > 0; row++) {
            const float *taps =
                &kernel[ABS(row - from / columns) * stride + columns - 1 - from % columns];
            for (int x = 0; x < columns; x++) {
                near->ratios[row * columns + x] += ratio * taps[x];
                near->weights[row * columns + x] += weight * taps[x];
            }
        }
    }
}

static float level_at(const SgPoll *poll, int voter)
{
    const float brightness = poll->voters[voter].brightness;

    return length_of(sg_level_at(&poll->noise->levels, 0, brightness),
                     sg_level_at(&poll->noise->levels, 1, brightness));
}

/* Where patches are unsure, as in texture, the kernel's tails bring in surer ones. */
void sg_poll_fit_gains(const SgPoll *poll)
{
    const float reach_px = MAX(GAIN_REACH_PX, GAIN_REACH_SHARE * poll->sample->probe_spacing_px);
    SgGains *gains = poll->gains;
    g_autofree Sums *own = g_new0(Sums, 1), *near = g_new0(Sums, 1);

    for (int n = 0; n < poll->count; n++) {
        const SgVoter *voter = &poll->voters[n];
        const int cell =
            (int)voter->y / gains->cell_px * gains->columns + (int)voter->x / gains->cell_px;
        SgVote *vote = &poll->votes[n];

        vote->ratio =
            bound_ratio(length_of(vote->deviation[0], vote->deviation[1]) / level_at(poll, n));
        own->ratios[cell] += vote->for_gain * vote->ratio;
        own->weights[cell] += vote->for_gain;
    }
    spread(gains, reach_px, own, near);
    for (int i = 0; i < gains->columns * gains->rows; i++)
        gains->values[i] = (float)((near->ratios[i] + TINY) / (near->weights[i] + TINY));
    for (int n = 0; n < poll->count; n++)
        poll->votes[n].gain = sg_gains_at(gains, poll->voters[n].x, poll->voters[n].y);
}

void sg_poll_hold(SgPoll *poll, int round)
{
    g_strlcpy(poll->noise->model_id, sg_adaptive_model.id, sizeof poll->noise->model_id);
    sg_gains_init(poll->gains, poll->sample->layer_width, poll->sample->layer_height);
    for (int n = 0; n < poll->count; n++)
        poll->has_chroma |= poll->voters[n].has_chroma;
    cast_votes(poll, round);
    fit_levels(poll);
    sg_poll_fit_gains(poll);
}
