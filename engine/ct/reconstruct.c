/* The order of the work, and when it ends. A slice starts as a filtered back-projection. Rounds of
 * OS-SART then pull it towards the measurements, and the denoiser takes out what they bring of the
 * noise, as in plug-and-play priors (Venkatakrishnan, Bouman and Wohlberg 2013). The constants were
 * chosen on made-up bodies, from 60 and 360 views and at 3,000 to 500,000 photons a ray. */
#include "engine/ct/reconstruct.h"

#include "base/allocate.h"
#include "base/error.h"
#include "base/i18n.h"
#include "engine/ct/sinogram.h"
#include "engine/run/device-backend.h"
#include "engine/run/measure.h"
#include "engine/run/memory-layer.h"
#include "stages/ct-math.h"

#include <string.h>

#define FAINTEST_PEAK 1e-20F
#define AUTOMATIC_SUBSETS 60
#define ROUND_STEPS 120      /* subsets that a round goes through, between two denoisings */
#define HALVING_STEPS 500.0F /* of the relaxation */
#define MOST_ROUND_ITERATIONS 20
#define LEAST_ROUNDS 3
#define MOST_ROUNDS 10
#define MOST_PLAIN_ROUNDS 30
#define LEAST_GAIN 0.95  /* a residual that falls less in a round has stalled */
#define PLAIN_BLUR 2.7   /* pixels, times the root of the relative noise */
#define OBJECT_TONE 0.34 /* where the denoiser sees the object's typical density */
/* The noise that the denoiser is told of, over what a round has changed. Much of the error is in
 * what no ray shows, so it also falls only slowly. */
#define NOISE_OVER_CHANGE 3
#define NOISE_DECAY 0.8
/* Denoising a pixel takes about as long as projecting it this often. */
#define VIEWS_PER_DENOISING 1000

typedef struct {
    const SgSliceJob *job;
    SgSliceFacts *facts;
    SgDevice *device;
    SgDose dose;
    SgScaledScan scaled;
    SgSolver *solver;
    float *slice, *spare; /* of the scan's side. The spare one also holds projections */
    double done_views, all_views, fraction;
} Run;

static void run_clear(Run *run)
{
    g_clear_pointer(&run->solver, sg_solver_free);
    sg_scan_clear(&run->scaled);
    g_free(run->slice);
    g_free(run->spare);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static gboolean check_whole(const char *name, double value, GError **error)
{
    if (value != floor(value))
        g_set_error(error, SG_ERROR, SG_ERROR_SETTING, _("%s must be a whole number."), name);
    return value == floor(value);
}

gboolean sg_sinogram_check(const SgLayer *sinogram, const SgSettings *settings, GError **error)
{
    const int width = sinogram->width, views = sinogram->height;

    if (sinogram->format.colors != 1)
        g_set_error_literal(error, SG_ERROR, SG_ERROR_LAYER,
                            _("A sinogram must be gray, and this is a color picture. Convert it "
                              "with Image > Mode > Grayscale first."));
    else if (MIN(width, views) < SG_MIN_SINOGRAM_PX)
        g_set_error(error, SG_ERROR, SG_ERROR_LAYER,
                    _("A sinogram needs at least %d columns and as many rows, one for each angle. "
                      "This one is %d by %d."),
                    SG_MIN_SINOGRAM_PX, width, views);
    else if (MAX(width, views) > SG_MAX_SINOGRAM_PX)
        g_set_error(error, SG_ERROR, SG_ERROR_LAYER,
                    _("A sinogram may have at most %d columns and as many rows. This one is %d by "
                      "%d. Scale it down first."),
                    SG_MAX_SINOGRAM_PX, width, views);
    else if (settings->arc < 1)
        g_set_error_literal(error, SG_ERROR, SG_ERROR_SETTING,
                            _("The arc must be at least 1 degree."));
    else if (settings->center > width - 1)
        g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                    _("The axis (center) at column %g is outside the detector, whose last column "
                      "is %d."),
                    settings->center, width - 1);
    else
        return sg_settings_check(settings, error) &&
               check_whole("iterations", settings->iterations, error) &&
               check_whole("subsets", settings->subsets, error);
    return FALSE;
}

typedef struct {
    int subsets, rounds;
    int iterations; /* in all rounds */
} Schedule;

/* The most that will be done. The fewer the views, the more rounds gain something. */
static Schedule schedule_of(int width, int views, const SgSettings *settings)
{
    const int subsets =
        MIN(settings->subsets > 0 ? (int)settings->subsets : AUTOMATIC_SUBSETS, views);
    const gboolean denoises = settings->luminance > 0;
    const int length =
        MIN(sg_divide_up(denoises ? ROUND_STEPS : ROUND_STEPS / 2, subsets), MOST_ROUND_ITERATIONS);
    const int rounds =
        denoises ? CLAMP(3 * width / views, LEAST_ROUNDS, MOST_ROUNDS) : MOST_PLAIN_ROUNDS;
    const int given = (int)settings->iterations;

    if (given > 0)
        return (Schedule){subsets, MIN(sg_divide_up(given, length), MOST_ROUNDS), given};
    return (Schedule){subsets, rounds, rounds * length};
}

static double count_views(Schedule schedule, int views, const SgSettings *settings)
{
    return views * (1 + 2.0 * schedule.iterations) +
           (settings->luminance > 0 ? VIEWS_PER_DENOISING * (1 + schedule.rounds) : 0);
}

guint64 sg_sinogram_weigh(int width, int views, const SgSettings *settings)
{
    return (guint64)(count_views(schedule_of(width, views, settings), views, settings) /
                     VIEWS_PER_DENOISING * width * width);
}

static gboolean report(Run *run, double views)
{
    run->fraction = CLAMP(views / run->all_views, run->fraction, 1);
    return !run->job->progress || run->job->progress(run->fraction, run->job->user_data);
}

static gboolean count_solving(double views, gpointer data)
{
    Run *run = data;
    return report(run, run->done_views += views);
}

static gsize count_pixels(const Run *run)
{
    return (gsize)run->scaled.scan.side * run->scaled.scan.side;
}

/* The middle of the scan's slice, which is larger if the object is cut. */
static void write_slice(const Run *run)
{
    const int width = run->job->sinogram->width, side = run->scaled.scan.side;
    const int margin = (side - width) / 2;
    const float unit = run->scaled.unit;

    for (int y = 0; y < width; y++) {
        const float *from = run->slice + (gsize)(y + margin) * side + margin;
        float *to = run->job->slice + (gsize)y * width;

        for (int x = 0; x < width; x++)
            to[x] = from[x] * (sg_is_in_circle(width, x, y) ? unit : 0);
    }
}

static void show(const Run *run)
{
    if (run->job->show) {
        write_slice(run);
        run->job->show(run->facts, run->job->user_data);
    }
}

typedef struct {
    SgMemoryLayer memory; /* first, since the job passes it on */
    Run *run;
} Denoising;

static gboolean count_denoising(double fraction, gpointer data)
{
    Run *run = ((Denoising *)data)->run;
    return report(run, run->done_views + fraction * VIEWS_PER_DENOISING);
}

/* `deviation` is in the slice's units. 0 measures it. */
static gboolean denoise(Run *run, double deviation, GError **error)
{
    const int side = run->scaled.scan.side;
    const float scale = (float)(OBJECT_TONE * run->scaled.unit / run->dose.density);
    const SgFormat format = {SG_SAMPLE_FLOAT, .colors = 1};
    g_auto(SgSettings) settings;
    Denoising denoising = {.run = run};
    SgProfile profile;
    SgJobCost cost;

    sg_settings_init(&settings);
    sg_settings_copy(&settings, run->job->settings, SG_IN_RECONSTRUCT);
    for (gsize i = 0; i < count_pixels(run); i++)
        run->spare[i] = run->slice[i] * scale;
    sg_memory_layer_init(&denoising.memory, side, side, format, run->spare, run->slice);
    sg_profile_init_white(&profile, format, 255 * deviation * scale);

    SgJob job = sg_memory_layer_job(&denoising.memory, &settings, &profile);
    job.progress = count_denoising;
    if ((deviation == 0 && !sg_profile_obtain(&profile, &settings, job.layer, error)) ||
        !sg_denoise(run->device, &job, &cost, error))
        return FALSE;
    for (gsize i = 0; i < count_pixels(run); i++)
        run->slice[i] /= scale;
    run->done_views += VIEWS_PER_DENOISING;
    run->facts->device_bytes = MAX(run->facts->device_bytes, cost.device_bytes);
    return TRUE;
}

static gboolean begin(Run *run, const float *slice, GError **error)
{
    SgBackend *backend = sg_device_get_backend(run->device, run->job->settings->method, error);
    return backend && sg_solver_check_card(backend, error) &&
           sg_solver_begin(run->solver, backend, slice, error);
}

/* The steps get shorter from the iteration `fresh` on, or the subsets would pull the slice round in
 * circles for ever. */
static gboolean iterate(Run *run, Schedule schedule, int round, int fresh, GError **error)
{
    const float least = run->dose.is_positive ? 0 : -G_MAXFLOAT;

    while (run->facts->iterations < (round + 1) * schedule.iterations / schedule.rounds) {
        const int steps = (run->facts->iterations++ - fresh) * schedule.subsets;

        if (!sg_solver_iterate(run->solver, HALVING_STEPS / (HALVING_STEPS + (float)steps), least,
                               error))
            return FALSE;
    }
    return TRUE;
}

/* The root mean square of what the last round has done to the object, which `spare` holds as it
 * was. This is the residual, as the slice sees it. */
static double measure_change(const Run *run)
{
    const float least = 0.1F * run->dose.density / run->scaled.unit;
    double squares = 0, count = 1;

    for (gsize i = 0; i < count_pixels(run); i++) {
        const float change = fabsf(run->spare[i]) > least ? run->slice[i] - run->spare[i] : 0;
        squares += change * change;
        count += change != 0;
    }
    return sqrt(squares / count);
}

static gboolean solve_denoising(Run *run, Schedule schedule, GError **error)
{
    const gboolean may_stop = run->job->settings->iterations == 0;
    double deviation = 0, last_change = INFINITY;

    if (!sg_solver_read(run->solver, run->slice, error))
        return FALSE;
    show(run);
    if (!denoise(run, 0, error))
        return FALSE;
    for (int round = 0; round < schedule.rounds; round++) {
        show(run);
        memcpy(run->spare, run->slice, count_pixels(run) * sizeof(float));
        if (!begin(run, run->slice, error) ||
            !iterate(run, schedule, round, run->facts->iterations, error) ||
            !sg_solver_read(run->solver, run->slice, error))
            return FALSE;

        const double change = measure_change(run);
        deviation = MAX(NOISE_OVER_CHANGE * change, NOISE_DECAY * deviation);
        if (deviation > 0 && !denoise(run, deviation, error))
            return FALSE;
        if (may_stop && round + 1 >= LEAST_ROUNDS && change >= LEAST_GAIN * last_change)
            break;
        last_change = change;
    }
    return TRUE;
}

/* The mean of trust times the squared residual, as the last iteration found it. */
static gboolean measure_residual(Run *run, double *power, GError **error)
{
    const SgScan *scan = &run->scaled.scan;
    const gsize count = (gsize)scan->views * scan->rays;

    if (!sg_solver_read_projections(run->solver, FALSE, run->spare, error))
        return FALSE;
    *power = 0;
    for (gsize i = 0; i < count; i++)
        *power +=
            scan->trust[i] * (scan->values[i] - run->spare[i]) * (scan->values[i] - run->spare[i]);
    *power /= (double)count;
    return TRUE;
}

/* Once the residual is as small as the noise, iterations only fit that (Morozov's principle). */
static gboolean solve_plainly(Run *run, Schedule schedule, GError **error)
{
    const gboolean may_stop = run->job->settings->iterations == 0;
    double power = INFINITY;

    for (int round = 0; round < schedule.rounds; round++) {
        const double last_power = power;

        if (run->job->show && !sg_solver_read(run->solver, run->slice, error))
            return FALSE;
        show(run);
        if (!iterate(run, schedule, round, 0, error) ||
            (may_stop && !measure_residual(run, &power, error)))
            return FALSE;
        if (may_stop &&
            (power <= run->scaled.noise_power || power >= LEAST_GAIN * LEAST_GAIN * last_power))
            break;
    }
    return sg_solver_read(run->solver, run->slice, error);
}

static gboolean solve(Run *run, Schedule schedule, GError **error)
{
    const double kept_noise = 1 - MIN(run->job->settings->luminance / 100, 1);

    g_clear_pointer(&run->solver, sg_solver_free);
    run->solver = sg_solver_new(&run->scaled.scan, schedule.subsets, count_solving, run);
    run->facts->device_bytes = sg_solver_count_bytes(run->solver);
    run->facts->iterations = 0;
    run->done_views = 0;
    if (!begin(run, NULL, error) ||
        !sg_solver_back_project(run->solver,
                                kept_noise * PLAIN_BLUR * sqrtf(MIN(run->dose.noise, 1)), error))
        return FALSE;
    return kept_noise < 1 ? solve_denoising(run, schedule, error)
                          : solve_plainly(run, schedule, error);
}

static double find_center(const SgSinogram *sinogram, const SgSettings *settings)
{
    return settings->center > 0 ? settings->center : sg_axis_find(sinogram);
}

static void denoise_rays(SgSinogram *sinogram, const SgDose *dose, const SgSettings *settings)
{
    sg_sinogram_mark_zingers(sinogram, dose);
    sg_sinogram_fill_gaps(sinogram);
    sg_dose_remove_bias(dose, sinogram);
    /* Unlike the other methods, the default removes strong noise better than smoothing does. */
    sg_dose_calm_starved_rays(dose, settings->method == SG_METHOD_ADAPTIVE, sinogram);
}

/* The scan stays without values if the sinogram is all air. */
static gboolean prepare(Run *run, GError **error)
{
    const SgSettings *settings = run->job->settings;
    const SgScan *scan = &run->scaled.scan;
    SgSliceFacts *facts = run->facts;
    g_auto(SgSinogram) sinogram;

    if (!sg_sinogram_read(&sinogram, run->job->sinogram, settings->arc, settings->values, error))
        return FALSE;
    facts->is_transmission = sinogram.is_transmission;
    facts->center = find_center(&sinogram, settings);
    if (sinogram.peak < FAINTEST_PEAK)
        return TRUE;
    facts->leveled_columns = sg_rings_remove(&sinogram, facts->center);
    if (facts->leveled_columns > 0)
        facts->center = find_center(&sinogram, settings);
    run->dose = sg_dose_measure(&sinogram);
    if (settings->luminance > 0)
        denoise_rays(&sinogram, &run->dose, settings);
    if (!sg_scan_init(&run->scaled, &sinogram, facts->center, &run->dose, error))
        return FALSE;

    const gsize spare_count = MAX(count_pixels(run), (gsize)scan->views * scan->rays);
    run->slice = sg_allocate(count_pixels(run) * sizeof(float), error);
    run->spare = run->slice ? sg_allocate(spare_count * sizeof(float), error) : NULL;
    return run->spare != NULL;
}

gboolean sg_reconstruct(SgDevice *device, const SgSliceJob *job, SgSliceFacts *facts,
                        GError **error)
{
    const int width = job->sinogram->width, views = job->sinogram->height;
    g_auto(Run) run = {job, facts, .device = device};

    if (!sg_sinogram_check(job->sinogram, job->settings, error))
        return FALSE;

    const Schedule schedule = schedule_of(width, views, job->settings);
    *facts = (SgSliceFacts){.subsets = schedule.subsets};
    run.all_views = count_views(schedule, views, job->settings);
    if (!prepare(&run, error))
        return FALSE;
    if (!run.slice) {
        memset(job->slice, 0, sizeof(float) * width * width);
        return TRUE;
    }
    for (GError *failure = NULL; !solve(&run, schedule, &failure); g_clear_error(&failure)) {
        if (!sg_device_fall_back(device, failure)) {
            g_propagate_error(error, failure);
            return FALSE;
        }
    }
    write_slice(&run);
    return TRUE;
}
