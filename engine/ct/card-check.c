#include "engine/ct/solver.h"

#include "base/error.h"
#include "base/i18n.h"
#include "fallback/cpu-backend.h"

#include <math.h>

#define SIDE 56 /* more than one piece on every card */
#define VIEWS 12
#define SUBSETS 3
#define MOST_DIFFERENCE 1e-3F

static gboolean solve(SgBackend *backend, float *slice, GError **error)
{
    float values[VIEWS * SIDE];
    const SgScan scan = {VIEWS, SIDE, SIDE, 180, SIDE / 2.0F, .values = values, .trust = values};
    g_autoptr(SgSolver) solver = sg_solver_new(&scan, SUBSETS, NULL, NULL);

    for (int i = 0; i < VIEWS * SIDE; i++)
        values[i] = (float)(i * i % 101) / 101;
    return sg_solver_begin(solver, backend, NULL, error) &&
           sg_solver_back_project(solver, 0, error) && sg_solver_iterate(solver, 1, 0, error) &&
           sg_solver_read(solver, slice, error);
}

gboolean sg_solver_check_card(SgBackend *backend, GError **error)
{
    if (!backend->is_gpu || backend->has_solved)
        return TRUE;

    g_autoptr(SgBackend) cpu = sg_cpu_backend_new(sg_cpu_stages_get(0), 1);
    float actual[SIDE * SIDE], expected[SIDE * SIDE];

    if (!solve(backend, actual, error) || !solve(cpu, expected, error))
        return FALSE;
    for (int i = 0; i < SIDE * SIDE; i++) {
        if (!(fabsf(actual[i] - expected[i]) <= MOST_DIFFERENCE)) {
            g_set_error(error, SG_ERROR, SG_ERROR_DEVICE,
                        _("%s gave a wrong result in a test. Restart the computer, or reinstall "
                          "the driver."),
                        backend->name);
            return FALSE;
        }
    }
    backend->has_solved = TRUE;
    return TRUE;
}
