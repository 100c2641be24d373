/* Jobs on a made-up picture, to test a back end and to time it. */
#pragma once

#include "engine/settings/settings.h"
#include "stages/backend.h"

typedef struct {
    SgMethodId method;
    SgQuality quality;
    SgSampleType type;
    int side_px;
    int tile_px; /* 0 for the back end's own */
    char label[32];
} SgProbe;

/* Steps through the methods and their qualities, and sets the label. It starts from an empty one.
 */
gboolean sg_probe_next(SgProbe *probe);

/* Returns the denoised RGB pixels. */
GBytes *sg_probe_run(SgBackend *backend, SgProbe probe, GError **error);

/* The mean square of the difference between two results, in levels of 1/255. */
double sg_probe_difference(SgProbe probe, GBytes *first, GBytes *second);

/* The kernels' seconds for the whole picture. */
gboolean sg_probe_time_whole(SgBackend *backend, SgProbe probe, double *seconds, GError **error);

/* Finds the kernels' seconds for a pixel. A small job leaves most of a card idle, so the job grows
 * while it is short and takes more than `good_enough` for a pixel. */
gboolean sg_probe_time(SgBackend *backend, SgProbe probe, double good_enough, double *seconds,
                       GError **error);
