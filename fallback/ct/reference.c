#include "fallback/reference.h"

#include "stages/ct-math.h"

void sg_reference_ramp(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    for (int y = part.y; y < sg_rect_bottom(part); y++) {
        for (int x = part.x; x < sg_rect_right(part); x++)
            sg_ramp_element(worker->memory, &command->ramp, x, y);
    }
}

static void correct_pixel(uint8_t *memory, const SgSweepArgs *args, int subset, int x, int y)
{
    float *pixel = sg_at(memory, &args->slice, 0, x, y), value = *pixel;

    for (int view = sg_first_view(args, subset); view < sg_first_view(args, subset + 1); view++) {
        const SgShadow shadow = sg_shadow_of(memory, args, (SgRect){x, y, 1, 1}, view);
        const int ray = shadow.first_ray + (int)shadow.corner;
        const float share = shadow.corner - floorf(shadow.corner);

        value += (1 - share) * sg_correction_at(memory, args, ray, view) +
                 share * sg_correction_at(memory, args, ray + 1, view);
    }
    *pixel = sg_corrected_pixel(args, x, y, value);
}

static float sample_ray(uint8_t *memory, const SgPlanes *slice, SgRect part, SgCrossing crossing,
                        int ray)
{
    float sum = 0;

    for (int line = 0; line < (crossing.crosses_rows ? part.height : part.width); line++) {
        const float place =
            crossing.start + (float)ray * crossing.per_ray + (float)line * crossing.per_line;

        for (int near = (int)floorf(place); near <= (int)floorf(place) + 1; near++) {
            const int x = part.x + (crossing.crosses_rows ? near : line);
            const int y = part.y + (crossing.crosses_rows ? line : near);
            if (sg_rect_contains(part, x, y))
                sum += (1 - fabsf(place - (float)near)) * *sg_at(memory, slice, 0, x, y);
        }
    }
    return sum;
}

static void project(const SgWorker *worker, const SgSweepArgs *args, SgRect part, int view)
{
    const SgShadow shadow = sg_shadow_of(worker->memory, args, part, view);
    const SgCrossing crossing = sg_crossing_of(shadow);
    GMutex *lock = &worker->locks[view % SG_ROW_LOCKS].mutex;

    g_mutex_lock(lock);
    for (int i = 0; i < shadow.rays; i++) {
        if (sg_has_ray(args, shadow.first_ray + i))
            *(uint32_t *)sg_element(worker->memory, &args->sums, 0, shadow.first_ray + i, view) +=
                sg_sum_of(crossing, sample_ray(worker->memory, &args->slice, part, crossing, i));
    }
    g_mutex_unlock(lock);
}

void sg_reference_sweep(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgSweepArgs *args = &command->sweep;

    for (int step = args->first_step; step < args->first_step + args->steps; step++) {
        for (int y = part.y; y < sg_rect_bottom(part) && step > 0; y++) {
            for (int x = part.x; x < sg_rect_right(part); x++)
                correct_pixel(worker->memory, args, step - 1, x, y);
        }
        for (int view = sg_first_view(args, step); view < sg_first_view(args, step + 1); view++)
            project(worker, args, part, view);
    }
}
