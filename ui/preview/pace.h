/* How fast one method runs on one device, learnt from the preview's own jobs. */
#pragma once

#include "ui/preview/region.h"

/* Sums in which recent jobs weigh most. Start with zeros. */
typedef struct {
    double seconds, written_pixels;
    double kernel_seconds, computed_pixels;
} SgPace;

void sg_pace_learn(SgPace *pace, const SgRegionJob *job);

/* The size of the next job: a few cells on a CPU, and a whole view on a GPU. */
int sg_pace_cells_per_job(const SgPace *pace, int level);

/* What OK will take, or 0 before the first job. */
double sg_pace_expected_seconds(const SgPace *pace, const SgSubject *subject);
