/* Gaussian noise of deviation s, around a value t * s above the limit, is clipped with a chance of
 * Q(t), and has a mean of s * g(t) (Foi 2009). The mean and the share of the reference's samples at
 * the limit thus give s. Counted photons are often 0 as well, but their mean is right. They show by
 * a gap above 0, or by more zeros than noise around black would give. */
#include "engine/stack/clipping.h"

#include "base/share.h"
#include "stages/pixel-math.h"

#define BINS 64
#define REACH 0.25F /* from the limit, of all bins */
#define MOST_SAMPLES 40000
#define LEAST_BIN_SAMPLES 50
#define MOST_VARIANCE 0.4F /* of a pixel of the mean that can stand for the truth */
#define LEAST_DEVIATION (2.0F / 255)
#define NEAR_SHARE 0.3F /* of the deviation */
#define LEAST_NEAR                                                                                 \
    0.35 /* samples that near the limit, for each that is clipped. Gaussians give 0.6 */
#define MOST_EXCESS 0.05
#define TABLE_POINTS 32
#define TABLE_REACH 3.0F           /* deviations, beyond which nothing is clipped */
#define LIMITS (2 * SG_MAX_COLORS) /* each colour's black, then its white */
#define PIXEL_NANOSECONDS 5

typedef struct {
    float samples[BINS], clipped[BINS]; /* by the mean's distance from the limit */
    float near[BINS];                   /* unclipped samples, by their own distance in steps */
} Counts;

static double tail(double t)
{
    return erfc(t / G_SQRT2) / 2;
}

static double clipped_mean(double t)
{
    return exp(-t * t / 2) / sqrt(2 * G_PI) + t * tail(-t);
}

static double rising_tail(double t)
{
    return -tail(t);
}

static double invert(double (*rising)(double), double value)
{
    double t = 1;

    for (int halvings = 0; halvings < 16; halvings++)
        t += ldexp(rising(t) < value ? 2 : -2, -halvings);
    return t;
}

static void count_samples(const SgMean *mean, const SgHeldFrame *reference, Counts counts[LIMITS])
{
    const SgFormat format = mean->layer.format;
    const guint64 area = (guint64)reference->width * reference->height;

    for (guint64 i = 0; i < area; i += area / MOST_SAMPLES | 1) {
        const int x = (int)(i % reference->width), y = (int)(i / reference->width);
        const guint8 *pixel = sg_mean_pixel(mean, x, y);
        const float variance = sg_mean_variance(format, pixel);

        for (int k = 0; k < LIMITS && variance > 0 && variance < MOST_VARIANCE; k++) {
            const float limit = (float)(k % 2);
            const float distance = fabsf(sg_load_sample(pixel, format.type, k / 2) - limit);
            const float own = fabsf(
                sg_load_sample(sg_held_pixel(reference, x, y), reference->format.type, k / 2) -
                limit);

            if (distance < LEAST_DEVIATION / 8 || distance >= REACH)
                continue;
            counts[k].samples[(int)(distance * (BINS / REACH))]++;
            counts[k].clipped[(int)(distance * (BINS / REACH))] += own == 0 ? 1 : 0;
            if (own > 0 && own < REACH)
                counts[k].near[(int)(own * (BINS / REACH))]++;
        }
    }
}

/* 0 where nothing is to be undone. */
static float find_deviation(const Counts *counts)
{
    double sum = 0, clipped = 0, excess = 0, near = 0;

    for (int i = 0; i < BINS; i++) {
        const double share = counts->clipped[i] / MAX(counts->samples[i], 1);

        excess += MAX(counts->clipped[i] - counts->samples[i] * 0.75, 0);
        if (counts->samples[i] < LEAST_BIN_SAMPLES || share < 0.03 || share > 0.45)
            continue;
        sum += counts->clipped[i] * (i + 0.5) * REACH / BINS /
               clipped_mean(invert(rising_tail, -share));
        clipped += counts->clipped[i];
    }

    const double deviation = clipped >= LEAST_BIN_SAMPLES ? sum / clipped : 0;
    for (int i = 0; i <= MIN(NEAR_SHARE * deviation * BINS / REACH + 1, BINS - 1); i++)
        near += counts->near[i];
    return deviation > LEAST_DEVIATION && excess < MOST_EXCESS * clipped &&
                   near > LEAST_NEAR * clipped
               ? (float)deviation
               : 0;
}

typedef struct {
    const SgMean *mean;
    float deviations[LIMITS];
    float lifts[TABLE_POINTS + 1]; /* against the mean's distance, both in deviations */
} Correction;

static float find_lift(const Correction *job, float distance, float deviation)
{
    const float place = distance * (TABLE_POINTS / TABLE_REACH / deviation);

    if (!(place >= 0 && place < TABLE_POINTS))
        return 0;

    const float *below = &job->lifts[(int)place];
    return deviation * (below[0] + (place - (float)(int)place) * (below[1] - below[0]));
}

/* Where few frames counted, the denoiser still sees the clipping itself. */
SG_INLINE void correct_samples(const Correction *job, guint8 *row, SgSampleType type, gsize color)
{
    const float black = job->deviations[2 * color], white = job->deviations[2 * color + 1];
    const float least = TABLE_REACH * black, most = 1 - TABLE_REACH * white;
    const int count = job->mean->layer.width * (SG_MAX_COLORS + 1);

    for (int i = (int)color; i < count && black + white > 0; i += SG_MAX_COLORS + 1) {
        const float value = sg_load_sample(row, type, i);

        if (value > least && value < most)
            continue;
        const float left = sg_load_sample(row, type, i - (int)color + SG_MAX_COLORS);
        const float lift =
            value < 0.5F ? find_lift(job, value, black) : -find_lift(job, 1 - value, white);
        sg_add_to_sample(row, row, type, i, (left * left - 1) * lift);
    }
}

static void correct_rows(int first, int end, gpointer data)
{
    const Correction *job = data;

    for (int i = first * SG_MAX_COLORS; i < end * SG_MAX_COLORS; i++) {
        guint8 *row = sg_mean_pixel(job->mean, 0, i / SG_MAX_COLORS);

        if (job->mean->layer.format.type == SG_SAMPLE_U16)
            correct_samples(job, row, SG_SAMPLE_U16, i % SG_MAX_COLORS);
        else
            correct_samples(job, row, SG_SAMPLE_FLOAT, i % SG_MAX_COLORS);
    }
}

/* Grey and linear data are left alone, since they are mostly measurements. */
void sg_mean_undo_clipping(const SgMean *mean, const SgHeldFrame *reference)
{
    Counts counts[LIMITS] = {0};
    Correction job = {.mean = mean};
    float greatest = 0;

    if (reference->format.colors == 1 || reference->format.is_linear)
        return;
    count_samples(mean, reference, counts);
    for (int k = 0; k < LIMITS; k++) {
        job.deviations[k] = find_deviation(&counts[k]);
        greatest = MAX(greatest, job.deviations[k]);
    }
    for (int i = 0; i < TABLE_POINTS; i++) {
        const double distance = (double)i * TABLE_REACH / TABLE_POINTS;
        job.lifts[i] = (float)(distance - MAX(invert(clipped_mean, distance), 0));
    }
    if (greatest > 0)
        sg_share(reference->height, (gsize)PIXEL_NANOSECONDS * reference->width, correct_rows,
                 &job);
}
