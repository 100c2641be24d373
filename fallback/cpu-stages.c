#include "fallback/cpu-stages.h"

#define RIM_PART_SIDE 16
#define SLICES 2
G_STATIC_ASSERT(SG_CONVOLVE_PART_HEIGHT % (2 * SLICES) == 0);

static SgRect first_part(const SgCommand *command)
{
    SgRect domain = command->domain;

    switch (command->stage) {
    case SG_STAGE_NOISE_MAP:
        return (SgRect){domain.x, domain.y, SG_MAP_PART_WIDTH, SG_MAP_PART_HEIGHT};
    case SG_STAGE_MATCH:
    case SG_STAGE_FILTER:
        return (SgRect){domain.x, domain.y, SG_PATCH_PART_WIDTH, SG_PATCH_PART_HEIGHT};
    case SG_STAGE_NLM:
        return (SgRect){domain.x, domain.y, SG_NLM_PART_WIDTH, SG_NLM_PART_HEIGHT};
    case SG_STAGE_NLM_RIM: /* all of its work lies in a row or a column, which threads must share */
        return (SgRect){domain.x, domain.y, RIM_PART_SIDE, RIM_PART_SIDE};
    case SG_STAGE_CONVOLVE: /* Winograd's tiles lie on even cells */
        return (SgRect){domain.x & ~1, domain.y & ~1, SG_CONVOLVE_PART_WIDTH,
                        SG_CONVOLVE_PART_HEIGHT};
    case SG_STAGE_SWEEP: /* only the reference joins steps, each of which needs all of the last */
        return command->sweep.steps > 1
                   ? domain
                   : (SgRect){domain.x, domain.y, SG_SWEEP_PART_WIDTH, SG_SWEEP_PART_HEIGHT};
    default:
        return (SgRect){domain.x, domain.y, SG_PIXEL_PART_WIDTH, SG_PIXEL_PART_HEIGHT};
    }
}

static int count_whole_parts(const SgCommand *command)
{
    SgRect part = first_part(command);
    return sg_divide_up(sg_rect_right(command->domain) - part.x, part.width) *
           sg_divide_up(sg_rect_bottom(command->domain) - part.y, part.height);
}

/* The last parts are cut into slices, so that the threads end together. A sweep rounds each
 * part's sums, so its parts must not depend on the threads. */
static int count_sliced_parts(const SgCommand *command, int threads)
{
    if (command->stage == SG_STAGE_SWEEP)
        return 0;
    return MIN(threads - 1, count_whole_parts(command));
}

int sg_cpu_part_count(const SgCommand *command, int threads)
{
    return count_whole_parts(command) + (SLICES - 1) * count_sliced_parts(command, threads);
}

SgRect sg_cpu_part(const SgCommand *command, int threads, int index)
{
    SgRect part = first_part(command);
    int rows = sg_divide_up(sg_rect_bottom(command->domain) - part.y, part.height);
    int first_sliced = count_whole_parts(command) - count_sliced_parts(command, threads);
    int slice = index - first_sliced, whole = slice < 0 ? index : first_sliced + slice / SLICES;

    /* Down the columns, so that threads at work together want different row locks. */
    part.x += whole / rows * part.width;
    part.y += whole % rows * part.height;
    if (slice >= 0) {
        part.height /= SLICES;
        part.y += slice % SLICES * part.height;
    }
    return sg_rect_intersect(part, command->domain);
}

void sg_cpu_run(const SgCpuStages *stages, const SgWorker *worker, const SgCommand *command)
{
    for (int i = 0; i < sg_cpu_part_count(command, 1); i++)
        stages->run[command->stage](worker, command, sg_cpu_part(command, 1, i));
}
