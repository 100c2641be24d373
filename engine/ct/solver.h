/* Filtered back-projection and OS-SART on one back end. It makes no choices. */
#pragma once

#include "engine/run/pipeline.h"
#include "stages/backend.h"

/* Rays through a square slice, in the geometry of stages/ct-math.h. Arrays are by view, then ray.
 */
typedef struct {
    int views, rays, side;
    double arc; /* in degrees */
    float center;
    float *values; /* attenuation, scaled to about 1 at most */
    float *trust;  /* from 0 to 1: how far an iteration follows that ray */
} SgScan;

typedef struct SgSolver SgSolver;

/* `progress` gets the views that were projected or back-projected since its last call. It and the
 * scan must last as long as the solver. There are at most as many subsets as views. */
SgSolver *sg_solver_new(const SgScan *scan, int subsets, SgProgressFunc progress,
                        gpointer user_data);
void sg_solver_free(SgSolver *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgSolver, sg_solver_free)

gsize sg_solver_count_bytes(const SgSolver *solver);

/* Takes the back end's memory, which must then serve nothing else until the last of the calls
 * below. `slice` is where to start from, or NULL for an empty one. */
gboolean sg_solver_begin(SgSolver *solver, SgBackend *backend, const float *slice, GError **error);

/* Adds the filtered back-projection. The filter is a ramp times a Gaussian of that deviation. */
gboolean sg_solver_back_project(SgSolver *solver, double blur_px, GError **error);

/* One iteration. No pixel falls below `least`. */
gboolean sg_solver_iterate(SgSolver *solver, float relaxation, float least, GError **error);

gboolean sg_solver_read(SgSolver *solver, float *slice, GError **error);

/* Each ray's projection, in the scan's order. With `is_fresh` it is that of the slice as it is.
 * Otherwise it is what the last iteration found, which costs nothing. */
gboolean sg_solver_read_projections(SgSolver *solver, gboolean is_fresh, float *projections,
                                    GError **error);

/* Before a card's first slice, it solves a tiny scan and must match the CPU. */
gboolean sg_solver_check_card(SgBackend *backend, GError **error);
