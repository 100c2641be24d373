#include "gimp/stack/frames.h"

SgFrames *sg_frames_new(void)
{
    return g_new0(SgFrames, 1);
}

void sg_frames_free(SgFrames *frames)
{
    for (int i = 0; i < frames->count; i++) {
        sg_source_clear(&frames->sources[i]);
        g_free((char *)frames->frames[i].name);
    }
    g_free(frames);
}

gboolean sg_frames_add(SgFrames *frames, GimpDrawable *drawable, const char *name, GError **error)
{
    g_return_val_if_fail(frames->count < SG_MAX_FRAMES, FALSE);

    const int index = frames->count++;
    const gboolean is_open =
        sg_source_open(&frames->sources[index], gimp_drawable_get_buffer(drawable), error);

    frames->drawables[index] = drawable;
    frames->frames[index] = (SgStackFrame){frames->sources[index].layer, g_strdup(name)};
    return is_open;
}

/* These never cancel: GIMP's Cancel button ends the process, and the image is still untouched. */
static gboolean show_merging(double fraction, G_GNUC_UNUSED gpointer user_data)
{
    gimp_progress_update(fraction / 2);
    return TRUE;
}

static gboolean show_denoising(double fraction, G_GNUC_UNUSED gpointer user_data)
{
    gimp_progress_update((1 + fraction) / 2);
    return TRUE;
}

SgStackJob sg_frames_get_job(const SgFrames *frames, int reference, const SgSettings *settings)
{
    return (SgStackJob){frames->frames, frames->count, reference, settings,
                        .progress = show_merging};
}

typedef struct {
    GeglBuffer *buffer;
    const Babl *format; /* the image's precision may have changed while a dialog was open */
} Destination;

static void write_pixels(SgRect rect, const void *pixels, gsize stride_bytes, gpointer data)
{
    const Destination *to = data;

    gegl_buffer_set(to->buffer, GEGL_RECTANGLE(rect.x, rect.y, rect.width, rect.height), 0,
                    to->format, pixels, (int)stride_bytes);
}

gboolean sg_frames_render(const SgFrames *frames, const SgMerged *merged,
                          const SgSettings *settings, SgDevice *device, GeglBuffer *buffer,
                          GError **error)
{
    Destination to = {buffer, gegl_buffer_get_format(frames->sources[merged->reference].buffer)};
    SgProfile profile;
    const SgJob job = {.settings = settings,
                       .profile = &profile,
                       .rect = {0, 0, merged->original.width, merged->original.height},
                       .write = write_pixels,
                       .progress = show_denoising,
                       .user_data = &to};

    if (!sg_merged_obtain_profile(merged, &profile, settings, error) ||
        !sg_merged_denoise(merged, device, &job, NULL, error))
        return FALSE;
    gegl_buffer_flush(buffer);
    return TRUE;
}
