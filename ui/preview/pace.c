#include "ui/preview/pace.h"

/* A job that has begun computing runs to its end, so this is how long stale work can hold up the
 * next. Zoomed out there is far more to do, and larger jobs spend less on halos. */
#define JOB_SECONDS 0.08
#define ZOOMED_OUT_JOB_SECONDS 0.25
#define FIRST_JOB_CELLS 2
#define MOST_JOB_CELLS 256     /* 64 MB of changes */
#define MEMORY_OF_OLD_JOBS 0.8 /* so that the pace follows about the last five */
/* A method's later stages cover less and less of the halo that its first one reads. */
#define HALO_SHARE 0.4
/* Reading a layer from GIMP and writing it back: 0.3 s for 24 MP of 8-bit RGB. */
#define GIMP_SECONDS_PER_BYTE 4e-9

static void learn(double *sum, double value)
{
    *sum = MEMORY_OF_OLD_JOBS * *sum + value;
}

void sg_pace_learn(SgPace *pace, const SgRegionJob *job)
{
    double written = (double)job->written_pixels, halo = (double)job->read_pixels - written;

    learn(&pace->seconds, job->seconds);
    learn(&pace->written_pixels, written);
    learn(&pace->kernel_seconds, job->kernel_seconds * (job->reuse ? 2 : 1));
    learn(&pace->computed_pixels, written + HALO_SHARE * halo);
}

int sg_pace_cells_per_job(const SgPace *pace, int level)
{
    if (pace->seconds <= 0)
        return FIRST_JOB_CELLS;

    double cells_per_second = pace->written_pixels / (SG_CELL_PX * SG_CELL_PX) / pace->seconds;
    double cells = cells_per_second * (level == 0 ? JOB_SECONDS : ZOOMED_OUT_JOB_SECONDS);
    return (int)CLAMP(cells, FIRST_JOB_CELLS, MOST_JOB_CELLS);
}

double sg_pace_expected_seconds(const SgPace *pace, const SgSubject *subject)
{
    if (pace->computed_pixels <= 0)
        return 0;
    return (double)sg_rect_area(subject->bounds) *
           (pace->kernel_seconds / pace->computed_pixels +
            GIMP_SECONDS_PER_BYTE * (double)sg_pixel_bytes(subject->layer->format));
}
