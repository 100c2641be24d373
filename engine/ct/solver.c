#include "engine/ct/solver.h"

#include "base/error.h"
#include "base/i18n.h"
#include "stages/ct-math.h"

#include <string.h>

/* Work is counted in pixels times views. A program is the step of progress and of canceling, and
 * must end long before a display's watchdog does, on a weak card too. */
#define CARD_PROGRAM_WORK 2e9
#define CPU_PROGRAM_WORK 4e8
#define MOST_COMMANDS 256
#define BAND_ROWS 192           /* a multiple of every back end's pieces */
#define SHORTEST_RAY 0.25F      /* in radii. A shorter one would pile its noise onto the rim */
#define GOLDEN_TURN 1640531527U /* of 2^32 */

struct SgSolver {
    const SgScan *scan;
    SgProgressFunc progress;
    gpointer user_data;
    int *order; /* the view that each row holds */
    SgSweepArgs sweep;
    SgRampArgs ramp;
    gsize shared_bytes, total_bytes;

    SgBackend *backend;
    uint8_t *host;
    gboolean has_sart_weights;
    SgProgram *recording, *running[SG_SLOTS];
    double recorded_work, running_work[SG_SLOTS];
    int slot; /* the next one */
};

static int compare_golden_turns(gconstpointer first, gconstpointer second)
{
    const guint32 a = *(const guint32 *)first * GOLDEN_TURN,
                  b = *(const guint32 *)second * GOLDEN_TURN;
    return (a > b) - (a < b);
}

/* By the golden angle, so that any run of rows, and so any subset, covers the arc evenly. */
static int *order_views(int views)
{
    g_autoptr(GArray) rows = g_array_sized_new(FALSE, FALSE, sizeof(int), views);
    int *order = g_new(int, views);

    for (int row = 0; row < views; row++)
        g_array_append_val(rows, row);
    g_array_sort(rows, compare_golden_turns);
    for (int view = 0; view < views; view++)
        order[g_array_index(rows, int, view)] = view;
    return order;
}

SgSolver *sg_solver_new(const SgScan *scan, int subsets, SgProgressFunc progress,
                        gpointer user_data)
{
    const SgRect rays = {0, 0, scan->rays, scan->views};
    g_autoptr(SgProgram) memory = sg_program_new(0);
    SgSolver *solver = g_new(SgSolver, 1);
    SgSweepArgs *sweep = &solver->sweep;

    *solver = (SgSolver){scan, progress, user_data, order_views(scan->views),
                         .sweep = {.center = scan->center, .subsets = subsets}};
    sweep->slice = sg_program_new_planes(memory, (SgRect){0, 0, scan->side, scan->side}, 1);
    sweep->directions = sg_program_new_planes(memory, (SgRect){0, 0, scan->views, 2}, 1);
    sweep->measured = solver->ramp.input = sg_program_new_planes(memory, rays, 1);
    sweep->weights = sg_program_new_planes(memory, rays, 1);
    solver->ramp.taps = sg_program_new_planes(memory, (SgRect){0, 0, 2 * scan->rays, 1}, 1);
    sweep->sums = sg_program_new_planes(memory, rays, 1);
    solver->shared_bytes = memory->used;
    sweep->tallies = sg_program_new_planes(memory, (SgRect){0, 0, 1, 2}, 1);
    solver->ramp.output = sg_program_new_planes(memory, rays, 1);
    solver->total_bytes = memory->used;
    solver->recording = sg_program_new(0);
    return solver;
}

void sg_solver_free(SgSolver *solver)
{
    for (int slot = 0; slot < SG_SLOTS; slot++)
        g_clear_pointer(&solver->running[slot], sg_program_free);
    sg_program_free(solver->recording);
    g_free(solver->order);
    g_free(solver);
}

gsize sg_solver_count_bytes(const SgSolver *solver)
{
    return solver->total_bytes;
}

static gboolean finish(SgSolver *solver, int slot, GError **error)
{
    const double pixels = (double)sg_rect_area(solver->sweep.slice.rect);

    if (!solver->running[slot])
        return TRUE;
    if (!solver->backend->finish(solver->backend, slot, &(double){0}, error))
        return FALSE;
    g_clear_pointer(&solver->running[slot], sg_program_free);
    if (!solver->progress ||
        solver->progress(solver->running_work[slot] / pixels, solver->user_data))
        return TRUE;
    g_set_error_literal(error, SG_ERROR, SG_ERROR_CANCELLED, _("Denoising was canceled."));
    return FALSE;
}

/* Starts what is recorded, and waits for the program before it, or for both. */
static gboolean submit(SgSolver *solver, gboolean waits, GError **error)
{
    const int slot = solver->slot;

    solver->slot = (slot + 1) % SG_SLOTS;
    solver->running[slot] = solver->recording;
    solver->running_work[slot] = solver->recorded_work;
    solver->recording = sg_program_new(0);
    solver->recorded_work = 0;
    if (solver->backend->submit(solver->backend, slot, solver->running[slot], error) &&
        finish(solver, solver->slot, error) && (!waits || finish(solver, slot, error)))
        return TRUE;
    solver->backend->abandon(solver->backend);
    return FALSE;
}

static double program_work(const SgSolver *solver)
{
    return solver->backend->is_gpu ? CARD_PROGRAM_WORK : CPU_PROGRAM_WORK;
}

static gboolean add(SgSolver *solver, SgCommand command, double work, GError **error)
{
    const guint count = solver->recording->commands->len;
    const gboolean is_full = count == MOST_COMMANDS ||
                             (count > 0 && solver->recorded_work + work > program_work(solver));

    if (is_full && !submit(solver, FALSE, error))
        return FALSE;
    sg_program_add(solver->recording, command);
    solver->recorded_work += work;
    return TRUE;
}

static gboolean clear(SgSolver *solver, SgPlanes planes, GError **error)
{
    return add(solver, (SgCommand){SG_STAGE_CLEAR, planes.rect, .clear = {planes}}, 0, error);
}

/* Waits for all that is recorded, with `planes` in the host's view afterwards. */
static gboolean download(SgSolver *solver, SgPlanes planes, GError **error)
{
    if (!clear(solver, solver->sweep.tallies, error)) /* no program may be empty */
        return FALSE;
    solver->recording->download =
        (SgSpan){planes.offset, sizeof(float) * planes.stride * planes.rect.height};
    return submit(solver, TRUE, error);
}

/* Rows that are this much work for each pixel fit a program. */
static int count_band_rows(const SgSolver *solver, int width, double work)
{
    return BAND_ROWS * (int)CLAMP(program_work(solver) / work / width / BAND_ROWS, 1, width);
}

static gboolean add_bands(SgSolver *solver, SgCommand command, double work, gboolean counts,
                          GError **error)
{
    const SgRect whole = command.domain;
    const int rows = count_band_rows(solver, whole.width, work);

    for (int y = 0; y < whole.height; y += rows) {
        command.domain = sg_rect_intersect((SgRect){0, y, whole.width, rows}, whole);
        if (!add(solver, command, counts ? work * (double)sg_rect_area(command.domain) : 0,
                 error) ||
            (!counts && rows < whole.height && !submit(solver, FALSE, error)))
            return FALSE;
    }
    return TRUE;
}

/* The steps from `args.first_step` up to `end`. */
static gboolean add_steps(SgSolver *solver, SgSweepArgs args, int end, GError **error)
{
    const double pixels = (double)sg_rect_area(args.slice.rect);
    const double step_work = 2 * pixels * sg_divide_up(solver->scan->views, args.subsets);
    const int most_steps =
        solver->backend->joins_steps ? (int)CLAMP(program_work(solver) / step_work, 1, end) : 1;

    for (; args.first_step < end; args.first_step += args.steps) {
        args.steps = MIN(most_steps, end - args.first_step);

        const int last = args.first_step + args.steps - 1;
        const int views = sg_first_view(&args, last) - sg_first_view(&args, args.first_step - 1) +
                          sg_first_view(&args, last + 1) - sg_first_view(&args, args.first_step);
        const SgCommand command = {SG_STAGE_SWEEP, args.slice.rect, .sweep = args};
        if (args.steps == 1 ? !add_bands(solver, command, views, TRUE, error)
                            : !clear(solver, args.tallies, error) ||
                                  !add(solver, command, views * pixels, error))
            return FALSE;
    }
    return TRUE;
}

static float *row_of(const SgSolver *solver, const SgPlanes *planes, int row)
{
    return sg_at(solver->host, planes, 0, 0, row);
}

static double angle_of(const SgScan *scan, int view)
{
    return scan->arc * view / scan->views;
}

/* Nothing may be in flight. The next program takes the planes from `first` to `last` along. */
static void upload(SgSolver *solver, const SgPlanes *first, const SgPlanes *last)
{
    SgSpan *span = &solver->recording->upload;
    const gsize start = span->bytes ? MIN(span->offset, first->offset) : first->offset;
    const gsize end = last->offset + sizeof(float) * last->stride * last->rect.height;

    *span = (SgSpan){start, MAX(end, span->offset + span->bytes) - start};
}

gboolean sg_solver_begin(SgSolver *solver, SgBackend *backend, const float *slice, GError **error)
{
    const SgScan *scan = solver->scan;
    const SgSweepArgs *sweep = &solver->sweep;

    solver->backend = backend;
    solver->has_sart_weights = FALSE;
    solver->host = backend->reserve(backend, solver->shared_bytes, solver->total_bytes, error);
    if (!solver->host)
        return FALSE;
    for (int y = 0; y < scan->side; y++) {
        float *row = row_of(solver, &sweep->slice, y);

        memset(row, 0, scan->side * sizeof *row);
        for (int x = 0; slice && x < scan->side; x++)
            row[x] = sg_is_in_circle(scan->side, x, y) ? slice[y * scan->side + x] : 0;
    }
    for (int row = 0; row < scan->views; row++) {
        const double radians = angle_of(scan, solver->order[row]) * G_PI / 180;

        row_of(solver, &sweep->directions, 0)[row] = (float)cos(radians);
        row_of(solver, &sweep->directions, 1)[row] = (float)sin(radians);
        memcpy(row_of(solver, &sweep->measured, row),
               scan->values + (gsize)solver->order[row] * scan->rays, scan->rays * sizeof(float));
    }
    upload(solver, &sweep->slice, &sweep->measured);
    return TRUE;
}

/* The band-limited ramp of Ramachandran and Lakshminarayanan (1971). */
static double ramp_tap(int distance)
{
    if (distance == 0)
        return 0.25;
    return distance % 2 ? -1 / (G_PI * G_PI * distance * distance) : 0;
}

static void write_taps(float *taps, int width, double blur_px)
{
    const int reach = (int)ceil(3 * blur_px);
    g_autofree double *bell = g_new0(double, reach + 1);
    double total = bell[0] = 1;

    for (int k = 1; k <= reach; k++) {
        bell[k] = exp(-0.5 * k * k / (blur_px * blur_px));
        total += 2 * bell[k];
    }
    for (int i = 0; i < 2 * width; i++) {
        double sum = 0;
        for (int k = -reach; k <= reach; k++)
            sum += bell[ABS(k)] * ramp_tap(i - width + k);
        taps[i] = (float)(sum / total);
    }
}

gboolean sg_solver_back_project(SgSolver *solver, double blur_px, GError **error)
{
    const SgScan *scan = solver->scan;
    const SgRampArgs *ramp = &solver->ramp;
    SgSweepArgs args = solver->sweep;

    /* The views of one direction share its weight. */
    for (int row = 0; row < scan->views; row++) {
        const double step = scan->arc / scan->views, angle = angle_of(scan, solver->order[row]);
        const double passes = ceil((scan->arc - fmod(angle + step / 2, 180)) / 180);
        const float weight = (float)(step * G_PI / 180 / MAX(passes, 1));
        float *weights = row_of(solver, &args.weights, row);

        for (int ray = 0; ray < scan->rays; ray++)
            weights[ray] = weight;
    }
    write_taps(row_of(solver, &ramp->taps, 0), scan->rays, blur_px);
    upload(solver, &args.weights, &ramp->taps);

    args.measured = ramp->output;
    args.gain = 1;
    args.least = -G_MAXFLOAT;
    args.subsets = args.first_step = 1;
    return add_bands(solver, (SgCommand){SG_STAGE_RAMP, ramp->output.rect, .ramp = *ramp},
                     scan->rays, FALSE, error) &&
           clear(solver, args.sums, error) && add_steps(solver, args, 2, error) &&
           submit(solver, TRUE, error);
}

/* SART divides by each ray's length, and by the number of views that a pixel then lies in. */
static void write_sart_weights(SgSolver *solver)
{
    const SgScan *scan = solver->scan;
    const SgSweepArgs *args = &solver->sweep;
    const float radius = 0.5F * (float)scan->side;
    g_autofree float *per_length = g_new(float, scan->rays);

    for (int ray = 0; ray < scan->rays; ray++) {
        const float distance = ((float)ray - scan->center) / radius;
        const float length = 2 * sqrtf(fmaxf(1 - distance * distance, 0));
        per_length[ray] = 1 / (radius * fmaxf(length, SHORTEST_RAY));
    }
    for (int subset = 0; subset < args->subsets; subset++) {
        const int first = sg_first_view(args, subset), end = sg_first_view(args, subset + 1);
        const float per_view = 1 / (float)(end - first);

        for (int row = first; row < end; row++) {
            const float *trust = scan->trust + (gsize)solver->order[row] * scan->rays;
            float *weights = row_of(solver, &args->weights, row);
            for (int ray = 0; ray < scan->rays; ray++)
                weights[ray] = trust[ray] * per_length[ray] * per_view;
        }
    }
    upload(solver, &args->weights, &args->weights);
    solver->has_sart_weights = TRUE;
}

gboolean sg_solver_iterate(SgSolver *solver, float relaxation, float least, GError **error)
{
    SgSweepArgs args = solver->sweep;

    if (!solver->has_sart_weights)
        write_sart_weights(solver);
    args.gain = relaxation;
    args.least = least;
    return clear(solver, args.sums, error) && add_steps(solver, args, args.subsets + 1, error);
}

gboolean sg_solver_read(SgSolver *solver, float *slice, GError **error)
{
    const int side = solver->scan->side;

    if (!download(solver, solver->sweep.slice, error))
        return FALSE;
    for (int y = 0; y < side; y++)
        memcpy(slice + (gsize)y * side, row_of(solver, &solver->sweep.slice, y),
               side * sizeof *slice);
    return TRUE;
}

gboolean sg_solver_read_projections(SgSolver *solver, gboolean is_fresh, float *projections,
                                    GError **error)
{
    const SgScan *scan = solver->scan;
    SgSweepArgs args = solver->sweep;

    args.subsets = 1;
    if ((is_fresh && (!clear(solver, args.sums, error) || !add_steps(solver, args, 1, error))) ||
        !download(solver, args.sums, error))
        return FALSE;
    for (int row = 0; row < scan->views; row++) {
        const int32_t *sums = sg_element(solver->host, &args.sums, 0, 0, row);
        float *projection = projections + (gsize)solver->order[row] * scan->rays;

        for (int ray = 0; ray < scan->rays; ray++)
            projection[ray] = (float)sums[ray] / SG_SUM_ONE;
    }
    return TRUE;
}
