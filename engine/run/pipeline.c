#include "engine/run/pipeline.h"

#include "engine/run/device-backend.h"

gboolean sg_denoise(SgDevice *device, const SgJob *job, SgJobCost *cost, GError **error)
{
    SgRect bounds = {0, 0, job->layer->width, job->layer->height};
    g_return_val_if_fail(job->rect.width >= 0 && job->rect.height >= 0, FALSE);
    g_return_val_if_fail(
        sg_rect_area(sg_rect_intersect(job->rect, bounds)) == sg_rect_area(job->rect), FALSE);

    if (!sg_settings_check(job->settings, error) || !sg_layer_check(job->layer, error) ||
        !sg_profile_check_format(job->profile, job->layer->format, error))
        return FALSE;

    g_autoptr(GArray) remaining = g_array_new(FALSE, FALSE, sizeof(SgRect));
    SgWork work = {.job = job, .inputs = job->layer, .input_count = 1, .remaining = remaining};

    if (sg_rect_area(job->rect) > 0)
        g_array_append_val(remaining, job->rect);
    while (remaining->len > 0) {
        g_autoptr(GError) failure = NULL;
        SgBackend *backend = sg_device_get_backend_for(device, job, error);
        if (!backend)
            return FALSE;

        work.task = sg_device_get_task(device, job, error);
        if (!work.task)
            return FALSE;
        if (!sg_tiling_run(backend, &work, &failure) && !sg_device_fall_back(device, failure)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
    }
    if (cost)
        *cost = work.cost;
    return TRUE;
}
