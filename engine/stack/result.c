#include "engine/stack/result.h"

#include "base/allocate.h"
#include "base/i18n.h"
#include "engine/run/measure.h"

#define STRIP_ROWS 128 /* of GIMP's tiles */

static void read_held(SgRect rect, void *pixels, gsize stride_bytes, gpointer data)
{
    const SgHeldFrame *frame = data;

    sg_raster_copy((SgRaster){rect, pixels, stride_bytes},
                   (SgRaster){{0, 0, frame->width, frame->height}, frame->pixels, 0},
                   sg_pixel_bytes(frame->format));
}

SgLayer sg_held_frame_layer(const SgHeldFrame *frame)
{
    return (SgLayer){frame->width, frame->height, frame->format, read_held, (gpointer)frame};
}

static void read_mean(SgRect rect, void *pixels, gsize stride_bytes, gpointer data)
{
    const SgStackResult *result = data;

    for (int y = 0; y < rect.height; y++) {
        const SgRect row = {rect.x, rect.y + y, rect.width, 1};

        sg_mean_export((SgRaster){row, sg_mean_pixel(&result->mean, row.x, row.y), 0},
                       &result->reference, result->merged.mean.format,
                       (SgRaster){row, (guint8 *)pixels + y * stride_bytes, 0});
    }
}

SgStackResult *sg_stack_result_new(const SgStackJob *job, int reference, GError **error)
{
    const SgLayer *layer = &job->frames[reference].layer;
    guint8 *pixels =
        sg_allocate(sg_pixel_bytes(layer->format) * layer->width * layer->height, error);
    SgFormat format = sg_mean_format(layer->format);

    if (!pixels)
        return NULL;

    SgStackResult *result = g_new0(SgStackResult, 1);
    format.has_alpha = layer->format.has_alpha;
    result->reference = (SgHeldFrame){layer->width, layer->height, layer->format, pixels};
    result->merged.count = job->count;
    result->merged.reference = reference;
    result->merged.frames[reference] = (SgFrameReport){SG_FATE_REFERENCE, .used = 1};
    result->merged.original = sg_held_frame_layer(&result->reference);
    result->merged.mean = (SgLayer){layer->width, layer->height, format, read_mean, result};
    return result;
}

void sg_merged_free(SgMerged *merged)
{
    SgStackResult *result = (SgStackResult *)merged;

    sg_mean_clear(&result->mean);
    g_free(result->reference.pixels);
    g_free(result->variances);
    g_free(result);
}

char *sg_merged_explain(const SgMerged *merged, const SgStackFrame *frames, int index)
{
    const SgFrameReport *report = &merged->frames[index];
    const char *name = frames[index].name;

    switch (report->fate) {
    case SG_FATE_UNRELATED:
        return g_strdup_printf(_("\"%s\" is left out, since it cannot be aligned with \"%s\"."),
                               name, frames[merged->reference].name);
    case SG_FATE_SHAKEN:
        return g_strdup_printf(_("\"%s\" is left out, since it is shaken or out of focus."), name);
    case SG_FATE_COPY:
        return g_strdup_printf(_("\"%s\" is left out, since it is a copy of \"%s\"."), name,
                               frames[report->original].name);
    default:
        return NULL;
    }
}

gboolean sg_merged_obtain_profile(const SgMerged *merged, SgProfile *profile,
                                  const SgSettings *settings, GError **error)
{
    if (!sg_profile_read_given(profile, settings, merged->mean.format, error))
        return FALSE;
    if (settings->sigma > 0)
        profile->gains.residual = merged->noise.gains.residual;
    else if (sg_settings_have_profile(settings))
        sg_profile_localize(profile, &merged->noise);
    else
        *profile = merged->noise;
    return TRUE;
}

typedef struct {
    const SgJob *job;
    const SgHeldFrame *reference;
    guint8 *strip;
} Writing;

static void write_tile(SgRect rect, const void *pixels, gsize stride_bytes, gpointer data)
{
    const Writing *writing = data;
    const SgFormat format = writing->reference->format;

    for (int y = 0; y < rect.height; y += STRIP_ROWS) {
        const SgRaster strip = {{rect.x, rect.y + y, rect.width, MIN(STRIP_ROWS, rect.height - y)},
                                writing->strip,
                                rect.width * sg_pixel_bytes(format)};

        sg_mean_export(
            (SgRaster){strip.rect, (const guint8 *)pixels + y * stride_bytes, stride_bytes},
            writing->reference, format, strip);
        writing->job->write(strip.rect, strip.pixels, strip.stride_bytes, writing->job->user_data);
    }
}

static gboolean pass_progress(double fraction, gpointer data)
{
    const SgJob *job = ((const Writing *)data)->job;
    return !job->progress || job->progress(fraction, job->user_data);
}

gboolean sg_merged_denoise(const SgMerged *merged, SgDevice *device, const SgJob *job,
                           GError **error)
{
    const SgStackResult *result = (const SgStackResult *)merged;
    g_autofree guint8 *strip = sg_allocate(
        sg_pixel_bytes(merged->original.format) * merged->original.width * STRIP_ROWS, error);
    Writing writing = {job, &result->reference, strip};
    SgJob own = *job;

    own.layer = &result->mean.layer;
    own.write = write_tile;
    own.progress = pass_progress;
    own.user_data = &writing;
    return strip && sg_denoise(device, &own, NULL, error);
}
