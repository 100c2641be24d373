/* Each ray's noise follows from how many photons came through, and so rises exponentially with its
 * attenuation. The units are unknown, so that law is fitted to the sinogram's own roughness. */
#include "engine/ct/sinogram.h"

#include <math.h>

#define SAMPLES 2048
#define GOLDEN_TURN 2654435769U /* of 2^32 */
#define BINS 8
#define LEAST_IN_BIN 16
#define QUIETEST 2e-4F   /* of the peak. Below this, roughness is the object's own */
#define MOST_GROWTH 6.0F /* of the deviation's logarithm, from air to the peak */
#define STEEPEST 1.0F    /* in true units: 0.5 for photons, and 1 for the electronics */
#define BEND_PX 3
#define BEND_NOISE 12     /* twice what noise of variance 1 gives, since the fit is rough */
#define BEND_OF_DISC 11   /* of density 1, with room for its organs */
#define OBJECT_SHARE 0.2F /* of the peak */
#define VIEWS_FOR_DENSITY 16
#define STARVED 0.3F /* the noise that a slice of only such rays would have */
#define STARVED_OVER_TYPICAL 2
#define DARKEST 0.99F   /* of the peak */
#define MOST_BIAS 0.25F /* in true units, at two photons */
/* The median magnitude of a third difference of unit noise: 0.6745 times the root of 20. */
#define MEDIAN_ROUGHNESS 3.016F

typedef struct {
    float value;
    float roughness[2]; /* along the detector, and from view to view */
    float bend;         /* a second difference over BEND_PX */
} Sample;

static float third_difference(const float *values, gssize stride)
{
    return fabsf(values[-stride] - values[2 * stride] + 3 * (values[stride] - values[0]));
}

static int take_samples(const SgSinogram *sinogram, Sample *samples)
{
    const int width = sinogram->width, columns = width - 2 * BEND_PX;
    const guint64 places = (guint64)(sinogram->views - 3) * columns;
    int count = 0;

    for (guint64 i = 0; i < SAMPLES; i++) {
        const int place = (int)((i * GOLDEN_TURN & G_MAXUINT32) * places >> 32);
        const int at = (1 + place / columns) * width + BEND_PX + place % columns;
        const float *v = sinogram->values + at;

        samples[count] = (Sample){(v[-1] + v[0] + v[1] + v[2]) / 4,
                                  {third_difference(v, 1), third_difference(v, width)},
                                  v[-BEND_PX] + v[BEND_PX] - 2 * v[0]};
        count += !sinogram->is_missing[at];
    }
    return count;
}

typedef struct {
    int size;
    float value, deviation;
} Bin;

/* The object only adds to the roughness, so the smoother direction counts. */
static Bin measure_bin(const Sample *samples, int count, float low, float high)
{
    float roughness[2][SAMPLES];
    Bin bin = {0};

    for (int i = 0; i < count; i++) {
        const int is_in = (samples[i].value > low) & (samples[i].value <= high);

        roughness[0][bin.size] = samples[i].roughness[0];
        roughness[1][bin.size] = samples[i].roughness[1];
        bin.value += (float)is_in * samples[i].value;
        bin.size += is_in;
    }
    if (bin.size < LEAST_IN_BIN)
        return (Bin){0};
    bin.value /= (float)bin.size;
    bin.deviation = fminf(sg_quantile(roughness[0], bin.size, 0.5F),
                          sg_quantile(roughness[1], bin.size, 0.5F)) /
                    MEDIAN_ROUGHNESS;
    return bin;
}

/* A line through each bin's logarithm. Where the air is perfectly even, there is no noise. */
static void fit_noise(SgDose *dose, const Sample *samples, int count, const SgSinogram *sinogram)
{
    const float peak = sinogram->peak, step = peak / (BINS - 0.5F);
    double n = 0, x = 0, y = 0, xx = 0, xy = 0;

    for (int i = 0; i < BINS; i++) {
        const Bin bin =
            measure_bin(samples, count, step * ((float)i - 0.5F), step * ((float)i + 0.5F));
        const double weighted = bin.size * (double)logf(fmaxf(bin.deviation, QUIETEST * peak));

        if (i == 0 && bin.size > count / BINS && bin.deviation == 0)
            break;
        n += bin.size;
        x += (double)bin.size * bin.value;
        y += weighted;
        xx += (double)bin.size * bin.value * bin.value;
        xy += weighted * bin.value;
    }

    const double spread = n * xx - x * x;
    const float steepest = sinogram->is_transmission ? STEEPEST : MOST_GROWTH / peak;
    dose->slope = spread > 1e-6 * n * xx ? (float)CLAMP((n * xy - x * y) / spread, 0, steepest) : 0;
    dose->start = n > 0 ? (float)((y - dose->slope * x) / n) : logf(QUIETEST * peak);
}

/* Thin walls and grains are far denser than their sum tells, which their edges show. */
static float find_edge_density(const SgDose *dose, const Sample *samples, int count)
{
    double power = 0;

    for (int i = 0; i < count; i++)
        power += (double)samples[i].bend * samples[i].bend -
                 BEND_NOISE * expf(2 * (dose->start + dose->slope * samples[i].value));
    return (float)sqrt(fmax(power, 0) / MAX(count, 1)) / BEND_OF_DISC;
}

/* That of the disc which has the same sum and the same sum of squares. */
static float find_density(const SgSinogram *sinogram)
{
    const int step = sg_divide_up(sinogram->views, VIEWS_FOR_DENSITY);
    double sum = 0, squares = 0, views = 0;

    for (int view = 0; view < sinogram->views; view += step, views++) {
        for (int x = 0; x < sinogram->width; x++) {
            const double value = sinogram->values[view * sinogram->width + x];
            sum += fabs(value);
            squares += value * value;
        }
    }
    return (float)(sum > 0 ? 1.09 * views * squares * squares / (sum * sum * sum)
                           : sinogram->peak / (double)sinogram->width);
}

/* The ramp's power is 1/12, of which interpolation leaves about half. */
static float slice_noise(const SgDose *dose, int views, float ray_deviation)
{
    return ray_deviation * (float)G_PI * sqrtf(0.55F / 12 / (float)views) / dose->density;
}

SgDose sg_dose_measure(const SgSinogram *sinogram)
{
    g_autofree Sample *samples = g_new(Sample, SAMPLES);
    const int count = take_samples(sinogram, samples);
    SgDose dose = {0};
    float object[SAMPLES];
    double power = 0, sum = 0, magnitude = 0;
    int size = 0;

    fit_noise(&dose, samples, count, sinogram);
    dose.density = fmaxf(find_density(sinogram), find_edge_density(&dose, samples, count));
    for (int i = 0; i < count; i++) {
        sum += samples[i].value;
        magnitude += fabsf(samples[i].value);
        if (samples[i].value > OBJECT_SHARE * sinogram->peak) {
            object[size++] = samples[i].value;
            power += expf(2 * dose.slope * samples[i].value);
        }
    }
    dose.is_positive = sum > 0.8 * magnitude;
    if (size > 0) {
        dose.thin = sg_quantile(object, size, 0.25F);
        dose.noise =
            slice_noise(&dose, sinogram->views, expf(dose.start) * (float)sqrt(power / size));
    }
    for (int i = 0; i < count; i++)
        dose.trusted_power +=
            exp(2.0 * (dose.start + dose.slope * fminf(samples[i].value, dose.thin))) / count;
    return dose;
}

/* The logarithm of a count errs by half its variance. That is in true units, where photons give a
 * slope of 0.5. The darkest rays also stand for those without any photon, and are too low. */
void sg_dose_remove_bias(const SgDose *dose, SgSinogram *sinogram)
{
    const float to_true = sinogram->is_transmission ? 1 : 2 * dose->slope;

    for (gsize i = 0; to_true > 0 && i < (gsize)sinogram->width * sinogram->views; i++) {
        float *value = &sinogram->values[i];
        const float deviation = to_true * expf(dose->start + dose->slope * *value);

        if (*value < DARKEST * sinogram->peak)
            *value -= MIN(deviation * deviation / 2, MOST_BIAS) / to_true;
    }
}

void sg_dose_calm_starved_rays(const SgDose *dose, gboolean spares_typical, SgSinogram *sinogram)
{
    static const float bell[] = {0.27F, 0.216F, 0.111F, 0.038F};
    const int width = sinogram->width, reach = G_N_ELEMENTS(bell) - 1;
    const float in_air = slice_noise(dose, sinogram->views, expf(dose->start));
    const float starved = MAX(STARVED, spares_typical ? STARVED_OVER_TYPICAL * dose->noise : 0);
    g_autofree float *smooth = g_new(float, width);

    if (in_air * expf(dose->slope * sinogram->peak) <= starved)
        return;
    for (int view = 0; view < sinogram->views; view++) {
        float *row = sinogram->values + (gsize)view * width;

        for (int x = 0; x < width; x++) {
            smooth[x] = 0;
            for (int k = -reach; k <= reach; k++)
                smooth[x] += bell[ABS(k)] * row[CLAMP(x + k, 0, width - 1)];
        }
        for (int x = 0; x < width; x++) {
            const float kept = starved / in_air * expf(-dose->slope * smooth[x]);
            row[x] = smooth[x] + MIN(kept, 1) * (row[x] - smooth[x]);
        }
    }
}
