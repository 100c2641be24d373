#include "ui/ct/worker.h"

#include <math.h>
#include <stdlib.h>

#define MOST_PICTURE_PX 1024
#define LEVEL_SAMPLES 8191
#define CLIPPED_SAMPLES 16 /* at each end, so that a speck of metal does not darken the rest */

struct SgSliceWorker {
    const SgLayer *sinogram;
    float *slice;
    GThread *thread;
    SgDevice *device; /* the thread's */

    GMutex mutex; /* guards all below */
    GCond has_news;
    SgSettings wanted;
    gboolean is_stale; /* the thread has not begun with those yet */
    gboolean was_asked, is_closing;
    SgSliceState state;
};

void sg_slice_state_clear(SgSliceState *state)
{
    g_clear_error(&state->error);
    g_clear_pointer(&state->picture, cairo_surface_destroy);
}

static int compare_floats(const void *first, const void *second)
{
    const float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

/* Each of its pixels is the mean of a square of the slice's. */
static SgSliceState draw(const float *slice, int side)
{
    const int step = sg_divide_up(side, MOST_PICTURE_PX), size = side / step;
    SgSliceState drawn = {.picture = cairo_image_surface_create(CAIRO_FORMAT_RGB24, size, size)};
    guint8 *pixels = cairo_image_surface_get_data(drawn.picture);
    float samples[LEVEL_SAMPLES];

    for (guint32 i = 0; i < LEVEL_SAMPLES; i++) /* by the golden ratio */
        samples[i] = slice[(guint64)(i * 2654435769U) * side * side >> 32];
    qsort(samples, LEVEL_SAMPLES, sizeof *samples, compare_floats);
    drawn.white = samples[LEVEL_SAMPLES - 1 - CLIPPED_SAMPLES];
    drawn.black = samples[CLIPPED_SAMPLES] < -drawn.white / 2 ? samples[CLIPPED_SAMPLES] : 0;

    for (int y = 0; pixels && y < size;
         y++, pixels += cairo_image_surface_get_stride(drawn.picture)) {
        for (int x = 0; x < size; x++) {
            float mean = 0;

            for (int k = 0; k < step * step; k++)
                mean += slice[(y * step + k / step) * side + x * step + k % step] /
                        (float)(step * step);

            const float tone = (mean - drawn.black) / (drawn.white - drawn.black);
            ((guint32 *)pixels)[x] = 0x010101 * (guint32)(fminf(fmaxf(tone, 0), 1) * 255 + 0.5F);
        }
    }
    cairo_surface_mark_dirty(drawn.picture);
    return drawn;
}

static void show(const SgSliceFacts *facts, gpointer data)
{
    SgSliceWorker *worker = data;
    SgSliceState drawn = draw(worker->slice, worker->sinogram->width);

    sg_device_get_status(worker->device, &drawn.device, NULL);
    drawn.facts = *facts;
    g_mutex_lock(&worker->mutex);
    drawn.fraction = worker->state.fraction;
    sg_slice_state_clear(&worker->state);
    worker->state = drawn;
    g_mutex_unlock(&worker->mutex);
}

static gboolean keep_progress(double fraction, gpointer data)
{
    SgSliceWorker *worker = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->mutex);

    worker->state.fraction = worker->is_stale ? 0 : fraction;
    return !worker->is_stale && !worker->is_closing;
}

static void reconstruct(SgSliceWorker *worker, const SgSettings *settings, GError **error)
{
    const SgLayer *sinogram = worker->sinogram;
    const SgSliceJob job = {settings, sinogram, worker->slice, keep_progress, show, worker};
    SgSliceFacts facts;

    /* A card is worth its start in any case, since more settings will be tried. */
    if (!worker->device)
        worker->device = sg_device_new(settings, G_MAXUINT32, error);
    if (worker->device && sg_reconstruct(worker->device, &job, &facts, error))
        show(&facts, worker);
}

static gpointer work(gpointer data)
{
    SgSliceWorker *worker = data;
    g_auto(SgSettings) settings;

    sg_settings_init(&settings);
    g_mutex_lock(&worker->mutex);
    while (!worker->is_closing) {
        g_autoptr(GError) error = NULL;

        if (!worker->is_stale) {
            g_cond_wait(&worker->has_news, &worker->mutex);
            continue;
        }
        sg_settings_copy(&settings, &worker->wanted, SG_IN_RECONSTRUCT);
        worker->is_stale = FALSE;
        g_mutex_unlock(&worker->mutex);
        reconstruct(worker, &settings, &error);
        g_mutex_lock(&worker->mutex);
        worker->state.has_ended = !worker->is_stale;
        if (worker->state.has_ended)
            worker->state.error = g_steal_pointer(&error);
    }
    g_mutex_unlock(&worker->mutex);
    return NULL;
}

SgSliceWorker *sg_slice_worker_new(const SgLayer *sinogram, float *slice, GError **error)
{
    g_autoptr(SgSliceWorker) worker = g_new0(SgSliceWorker, 1);

    worker->sinogram = sinogram;
    worker->slice = slice;
    g_mutex_init(&worker->mutex);
    g_cond_init(&worker->has_news);
    worker->thread = g_thread_try_new("stillgrain-slice", work, worker, error);
    return worker->thread ? g_steal_pointer(&worker) : NULL;
}

void sg_slice_worker_free(SgSliceWorker *worker)
{
    g_mutex_lock(&worker->mutex);
    worker->is_closing = TRUE;
    g_cond_signal(&worker->has_news);
    g_mutex_unlock(&worker->mutex);
    g_clear_pointer(&worker->thread, g_thread_join);
    g_clear_pointer(&worker->device, sg_device_free);
    sg_slice_state_clear(&worker->state);
    sg_settings_clear(&worker->wanted);
    g_mutex_clear(&worker->mutex);
    g_cond_clear(&worker->has_news);
    g_free(worker);
}

void sg_slice_worker_want(SgSliceWorker *worker, const SgSettings *settings)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->mutex);

    if (worker->was_asked && sg_settings_are_equal(&worker->wanted, settings, SG_IN_RECONSTRUCT))
        return;
    sg_settings_copy(&worker->wanted, settings, SG_IN_RECONSTRUCT);
    worker->was_asked = worker->is_stale = TRUE;
    worker->state.has_ended = FALSE;
    worker->state.fraction = 0;
    g_clear_error(&worker->state.error);
    g_cond_signal(&worker->has_news);
}

SgSliceState sg_slice_worker_get_state(SgSliceWorker *worker)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->mutex);
    SgSliceState state = worker->state;

    state.error = state.error ? g_error_copy(state.error) : NULL;
    state.picture = state.picture ? cairo_surface_reference(state.picture) : NULL;
    return state;
}
