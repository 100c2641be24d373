/* Holds the stages of CT to their reference, and to exact integrals. They run under the solver,
 * since a back end that joins steps gets other commands than the rest. */
#include "engine/ct/solver.h"
#include "fallback/cpu-backend.h"
#include "tests/engine/checks.h"
#include "tests/support/phantom.h"

#include <math.h>

typedef struct {
    const char *name;
    int side, rays, views, subsets;
    double arc;
    float center;
} Case;

static const Case cases[] = {
    {"small/ct-tiny", 8, 8, 8, 8, 180, 4},
    {"small/ct-uneven-subsets", 101, 101, 17, 7, 360, 50},
    {"small/ct-axis-aside", 70, 53, 41, 1, 250, 11.3F},
    {"large/ct-many-pieces", 260, 281, 12, 4, 180, 137.75F},
};

static GPtrArray *(*backend_source)(void);

/* The slice after each of the solver's operations, and then its projections. */
static float *solve(SgBackend *backend, const SgScan *scan, int subsets)
{
    const gsize pixels = (gsize)scan->side * scan->side;
    g_autoptr(SgSolver) solver = sg_solver_new(scan, subsets, NULL, NULL);
    g_autoptr(GError) error = NULL;
    float *results = g_new(float, 2 * pixels + (gsize)scan->views * scan->rays);
    const gboolean is_done = sg_solver_begin(solver, backend, NULL, &error) &&
                             sg_solver_back_project(solver, 0.7, &error) &&
                             sg_solver_read(solver, results, &error) &&
                             sg_solver_iterate(solver, 1, 0, &error) &&
                             sg_solver_iterate(solver, 0.7F, -0.01F, &error) &&
                             sg_solver_read(solver, results + pixels, &error) &&
                             sg_solver_read_projections(solver, TRUE, results + 2 * pixels, &error);

    g_assert_no_error(error);
    g_assert_true(is_done);
    return results;
}

static void compare(const float *actual, const float *expected, int count)
{
    float largest = 0;

    for (int i = 0; i < count; i++)
        largest = fmaxf(largest, fabsf(expected[i]));
    g_assert_cmpfloat(largest, >, 0.01);
    for (int i = 0; i < count; i++)
        g_assert_cmpfloat_with_epsilon(actual[i], expected[i], 2e-4 * largest);
}

/* Noise, so that every ray and every weight shows. */
static void check_case(gconstpointer data)
{
    const Case *test = data;
    const int count = test->views * test->rays, pixels = test->side * test->side;
    g_autoptr(GPtrArray) backends = backend_source();
    g_autoptr(SgBackend) reference = sg_cpu_backend_new(&sg_reference_stages, 2);
    g_autofree float *numbers = g_new(float, 2 * count);
    const SgScan scan = {test->views,  test->rays, test->side,     test->arc,
                         test->center, numbers,    numbers + count};

    if (!backends)
        return;
    for (int i = 0; i < 2 * count; i++)
        numbers[i] = (float)g_test_rand_double();

    g_autofree float *expected = solve(reference, &scan, test->subsets);
    for (guint b = 0; b < backends->len; b++) {
        g_autofree float *actual = solve(backends->pdata[b], &scan, test->subsets);
        g_autofree float *again = solve(backends->pdata[b], &scan, test->subsets);
        const gsize bytes = (2 * pixels + count) * sizeof(float);

        compare(actual, expected, pixels);
        compare(actual + pixels, expected + pixels, pixels);
        compare(actual + pixels + pixels, expected + pixels + pixels, count);
        g_assert_cmpmem(again, bytes, actual, bytes);
    }
}

static void check_exact_integrals(void)
{
    const Geometry geometry = geometry_of(256, 24);
    const int count = geometry.views * geometry.side;
    g_autoptr(GPtrArray) backends = backend_source();
    g_autofree float *slice = phantom_draw(geometry), *exact = phantom_project(geometry);
    g_autofree float *projections = g_new(float, count);
    const SgScan scan = {geometry.views, geometry.side,          geometry.side,
                         geometry.arc,   (float)geometry.center, .values = exact};

    for (guint b = 0; backends && b < backends->len; b++) {
        g_autoptr(SgSolver) solver = sg_solver_new(&scan, 1, NULL, NULL);
        double error = 0, size = 0;

        g_assert_true(sg_solver_begin(solver, backends->pdata[b], slice, NULL));
        g_assert_true(sg_solver_read_projections(solver, TRUE, projections, NULL));
        for (int i = 0; i < count; i++) {
            error += pow(projections[i] - exact[i], 2);
            size += pow(exact[i], 2);
        }
        g_test_message("The projection errs by %.3f%%", 100 * sqrt(error / size));
        g_assert_cmpfloat(sqrt(error / size), <, 0.005);
    }
}

void add_ct_stage_checks(const char *device, GPtrArray *(*new_backends)(void))
{
    g_autofree char *exact = g_strdup_printf("/%s/stages/large/ct-exact-integrals", device);

    backend_source = new_backends;
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strdup_printf("/%s/stages/%s", device, cases[i].name);
        g_test_add_data_func(path, &cases[i], check_case);
    }
    g_test_add_func(exact, check_exact_integrals);
}
