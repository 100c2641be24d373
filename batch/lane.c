#include "batch/lane.h"

#include "base/error.h"
#include "base/i18n.h"
#include "gimp/apply.h"
#include "gimp/pixels.h"
#include "gimp/target.h"

#define MAX_CARD_RETRIES 3
#define PROGRESS_STEPS 1000

struct SgCopy {
    GimpDrawable *layer;
    void *input, *output;
    SgMemoryLayer memory;
    gint progress; /* atomic */
};

struct SgLane {
    SgSettings settings;
    guint64 batch_pixels;
    SgDevice *device;
    int card_retries;

    GThread *thread; /* owns the device and the next three until it is joined */
    SgCopy *copy;
    SgProfile profile;
    GError *error;
    GAsyncQueue *ends; /* gets one entry from it */
};

SgDevice *sg_lane_get_device(SgLane *lane)
{
    if (!lane->device)
        lane->device = sg_device_new(&lane->settings, lane->batch_pixels, NULL);
    return lane->device;
}

SgLane *sg_lane_new(const SgSettings *settings, const char *device, guint64 batch_pixels)
{
    SgLane *lane = g_new0(SgLane, 1);

    sg_settings_copy(&lane->settings, settings, SG_IN_BATCH | SG_IN_RECONSTRUCT);
    sg_settings_set(&lane->settings, "device", device, NULL);
    lane->batch_pixels = batch_pixels;
    lane->ends = g_async_queue_new();
    sg_lane_get_device(lane);
    return lane;
}

void sg_lane_free(SgLane *lane)
{
    g_clear_pointer(&lane->device, sg_device_free);
    sg_settings_clear(&lane->settings);
    g_async_queue_unref(lane->ends);
    g_free(lane);
}

SgDeviceStatus sg_lane_get_status(SgLane *lane)
{
    SgDeviceStatus status = {0};

    sg_device_get_status(sg_lane_get_device(lane), &status, NULL);
    return status;
}

/* A card that failed on one file may do the next. */
void sg_lane_review_device(SgLane *lane, SgItem *item)
{
    if (!lane->device || !sg_device_get_status(lane->device, &item->device, NULL))
        return;
    item->device_id = g_intern_string(lane->settings.device);
    if (item->device.warn && lane->card_retries++ < MAX_CARD_RETRIES)
        g_clear_pointer(&lane->device, sg_device_free);
}

static void tell_of_noise(SgItem *item, SgNoiseFigures noise)
{
    item->luminance_noise = noise.luminance;
    item->color_noise = noise.color;
    if (noise.lacks_even_area)
        sg_item_note(item, _("It has no even area, so its noise was estimated less exactly. Check "
                             "the result, or use a noise profile."));
}

static SgRect get_bounds(GimpDrawable *layer)
{
    return (SgRect){0, 0, gimp_drawable_get_width(layer), gimp_drawable_get_height(layer)};
}

static gboolean commit(GimpDrawable *layer, GError **error)
{
    if (!sg_apply_commit(layer, get_bounds(layer), error))
        return FALSE;
    /* GIMP would keep this second copy of the layer while it exports. */
    gimp_drawable_free_shadow(layer);
    return TRUE;
}

/* A layer's subtypes draw themselves, from text, a shape or a linked file. */
static gboolean is_plain(GimpDrawable *layer)
{
    return G_OBJECT_TYPE(layer) == GIMP_TYPE_LAYER &&
           sg_target_pick((GimpDrawable *[]){layer, NULL}, NULL);
}

/* Each layer on its own, down to the lowest, whose noise the item keeps. */
static gboolean denoise_layers(SgLane *lane, SgItem *item, const GPtrArray *layers, GError **error)
{
    guint denoised_count = 0, left_count = 0;
    SgNoiseFigures noise = {0};

    for (guint i = 0; i < layers->len; i++) {
        GimpDrawable *layer = layers->pdata[i];
        if (gimp_item_is_group(GIMP_ITEM(layer)))
            continue;
        if (!is_plain(layer))
            left_count++;
        else if (sg_apply_render(layer, get_bounds(layer), &lane->settings,
                                 sg_lane_get_device(lane), &noise, error) &&
                 commit(layer, error))
            denoised_count++;
        else
            return FALSE;
    }
    if (denoised_count == 0) {
        g_set_error_literal(error, SG_ERROR, SG_ERROR_LAYER,
                            _("Its layers are all locked, or hold text or shapes."));
        return FALSE;
    }
    tell_of_noise(item, noise);
    if (denoised_count > 1)
        sg_item_note(item, _("Each layer or page was denoised on its own."));
    if (left_count > 0)
        sg_item_note(item, _("Layers that are locked or hold text or shapes stay as they were."));
    return TRUE;
}

gboolean sg_lane_denoise(SgLane *lane, SgItem *item, const SgPicture *picture, GError **error)
{
    gboolean is_denoised = denoise_layers(lane, item, picture->layers, error);

    sg_lane_review_device(lane, item);
    return is_denoised;
}

const SgSettings *sg_lane_get_settings(const SgLane *lane)
{
    return &lane->settings;
}

gboolean sg_lane_reconstruct(SgLane *lane, SgItem *item, const SgSliceJob *job, SgSliceFacts *facts,
                             GError **error)
{
    gboolean is_done = sg_reconstruct(sg_lane_get_device(lane), job, facts, error);

    sg_lane_review_device(lane, item);
    return is_done;
}

static gsize count_row_bytes(const SgLayer *layer)
{
    return layer->width * sg_pixel_bytes(layer->format);
}

SgCopy *sg_copy_fetch(const SgPicture *picture)
{
    GimpDrawable *drawable = sg_picture_get_base(picture);
    g_auto(SgSource) source = {0};
    const SgLayer *layer = &source.layer;

    if (picture->layers->len > 1 || !is_plain(drawable) ||
        !sg_source_open(&source, gimp_drawable_get_buffer(drawable), NULL))
        return NULL;

    SgCopy *copy = g_new(SgCopy, 1);
    *copy = (SgCopy){drawable, g_try_malloc_n(layer->height, count_row_bytes(layer)),
                     .output = g_try_malloc_n(layer->height, count_row_bytes(layer))};
    if (!copy->input || !copy->output) {
        sg_copy_free(copy);
        return NULL;
    }
    layer->read(get_bounds(drawable), copy->input, count_row_bytes(layer), layer->user_data);
    sg_memory_layer_init(&copy->memory, layer->width, layer->height, layer->format, copy->input,
                         copy->output);
    return copy;
}

void sg_copy_free(SgCopy *copy)
{
    g_free(copy->input);
    g_free(copy->output);
    g_free(copy);
}

gboolean sg_copy_store(const SgCopy *copy, GError **error)
{
    g_autoptr(GeglBuffer) shadow = gimp_drawable_get_shadow_buffer(copy->layer);

    sg_pixels_write(get_bounds(copy->layer), copy->output, count_row_bytes(&copy->memory.layer),
                    shadow);
    gegl_buffer_flush(shadow);
    g_clear_object(&shadow);
    return commit(copy->layer, error);
}

static gboolean keep_progress(double fraction, gpointer memory)
{
    SgCopy *copy = (SgCopy *)((char *)memory - offsetof(SgCopy, memory));

    g_atomic_int_set(&copy->progress, (int)(PROGRESS_STEPS * fraction));
    return TRUE;
}

static gpointer denoise_copy(gpointer data)
{
    SgLane *lane = data;
    SgJob job = sg_memory_layer_job(&lane->copy->memory, &lane->settings, &lane->profile);

    job.progress = keep_progress;
    if (sg_profile_obtain(&lane->profile, &lane->settings, job.layer, &lane->error))
        sg_denoise(sg_lane_get_device(lane), &job, NULL, &lane->error);
    g_clear_pointer(&lane->copy->input, g_free);
    g_async_queue_push(lane->ends, lane);
    return NULL;
}

void sg_lane_start(SgLane *lane, SgCopy *copy)
{
    lane->copy = copy;
    lane->thread = g_thread_try_new("stillgrain-lane", denoise_copy, lane, NULL);
    if (!lane->thread)
        denoise_copy(lane);
}

gboolean sg_lane_wait(SgLane *lane, gint64 most_us, double *fraction)
{
    if (g_async_queue_timeout_pop(lane->ends, most_us)) {
        g_async_queue_push(lane->ends, lane);
        return TRUE;
    }
    *fraction = (double)g_atomic_int_get(&lane->copy->progress) / PROGRESS_STEPS;
    return FALSE;
}

gboolean sg_lane_collect(SgLane *lane, SgItem *item, GError **error)
{
    g_async_queue_pop(lane->ends);
    g_clear_pointer(&lane->thread, g_thread_join);
    sg_lane_review_device(lane, item);
    if (lane->error) {
        g_propagate_error(error, g_steal_pointer(&lane->error));
        return FALSE;
    }
    tell_of_noise(item, sg_noise_figures_of(&lane->profile));
    return TRUE;
}
