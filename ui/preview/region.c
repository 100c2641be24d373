#include "ui/preview/region.h"

typedef struct {
    SgRegionJob *job;
    SgWorker *worker;
    const SgLayer *layer;
    GPtrArray *cells;
} Run;

static void read_and_count(SgRect rect, void *pixels, gsize stride_bytes, gpointer user_data)
{
    const Run *run = user_data;

    run->job->read_pixels += sg_rect_area(rect);
    run->layer->read(rect, pixels, stride_bytes, run->layer->user_data);
}

static void write_to_cells(SgRect rect, const void *changes, gsize stride_bytes, gpointer user_data)
{
    const Run *run = user_data;
    const gsize change_bytes = sg_change_bytes(run->layer->format);

    for (guint i = 0; i < run->cells->len; i++) {
        const SgCell *cell = run->cells->pdata[i];
        SgRaster whole = {sg_cell_rect(run->layer, cell->key.column, cell->key.row), cell->data, 0};
        sg_raster_copy(whole, (SgRaster){rect, changes, stride_bytes}, change_bytes);
    }
}

static gboolean is_still_wanted(G_GNUC_UNUSED double fraction, gpointer user_data)
{
    const Run *run = user_data;
    return !sg_worker_is_cancelled(run->worker);
}

gboolean sg_region_job_run(SgRegionJob *job, SgWorker *worker, SgDevice *device, GError **error)
{
    const gint64 start_us = g_get_monotonic_time();
    const SgLayer *layer = sg_worker_get_layer(worker);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)sg_cell_free);
    Run run = {job, worker, layer, cells};
    SgLayer counted = {layer->width, layer->height, layer->format, read_and_count, &run};
    SgJob engine_job = {
        .settings = &job->settings,
        .profile = &job->profile,
        .layer = &counted,
        .rect = sg_rect_intersect(sg_rect_multiply(job->place, SG_CELL_PX),
                                  (SgRect){0, 0, layer->width, layer->height}),
        .write = write_to_cells,
        .progress = is_still_wanted,
        .user_data = &run,
        .writes_changes = TRUE,
    };
    SgJobCost cost;

    for (int row = job->place.y; row < sg_rect_bottom(job->place); row++) {
        for (int column = job->place.x; column < sg_rect_right(job->place); column++)
            g_ptr_array_add(cells, sg_cell_new_changes(layer, job->recipe, column, row));
    }
    if (job->merged ? !sg_merged_denoise(job->merged, device, &engine_job, &cost, error)
                    : !sg_denoise(device, &engine_job, &cost, error))
        return FALSE;
    for (guint i = 0; job->level > 0 && i < cells->len; i++) {
        g_autoptr(SgCell) large = cells->pdata[i];
        cells->pdata[i] = sg_cell_shrink_changes(large, job->level);
    }
    job->cells = g_steal_pointer(&cells);
    job->written_pixels = sg_rect_area(engine_job.rect);
    job->read_pixels = MAX(job->read_pixels, job->written_pixels); /* a stack reads its own */
    job->kernel_seconds = cost.kernel_seconds;
    job->seconds = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
    return TRUE;
}

void sg_region_job_clear(SgRegionJob *job)
{
    sg_settings_clear(&job->settings);
    g_clear_pointer(&job->cells, g_ptr_array_unref);
}
