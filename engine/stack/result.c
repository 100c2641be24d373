#include "engine/stack/result.h"

#include "base/allocate.h"
#include "base/i18n.h"
#include "base/share.h"
#include "engine/run/changes.h"
#include "engine/run/measure.h"
#include "stages/pixel-math.h"

#include <string.h>

#define STRIP_ROWS 128 /* of GIMP's tiles */
#define CHUNK_FLOATS (SG_ROW_CHUNK * (SG_MAX_COLORS + 1))
#define PIXEL_NANOSECONDS 15

typedef struct {
    const SgHeldFrame *frame;
    SgRaster to;
} Reading;

static void read_rows(int first, int end, gpointer data)
{
    const Reading *job = data;
    const SgHeldFrame *frame = job->frame;
    const SgRect rows = {0, job->to.rect.y + first, frame->width, end - first};

    sg_raster_copy(job->to, (SgRaster){rows, sg_held_pixel(frame, 0, rows.y), 0},
                   sg_pixel_bytes(frame->format));
}

static void read_held(SgRect rect, void *pixels, gsize stride_bytes, gpointer data)
{
    const SgHeldFrame *frame = data;

    sg_share(rect.height, rect.width * sg_pixel_bytes(frame->format) / SG_BYTES_PER_NANOSECOND,
             read_rows, &(Reading){frame, {rect, pixels, stride_bytes}});
}

SgLayer sg_held_frame_layer(const SgHeldFrame *frame)
{
    return (SgLayer){frame->width, frame->height, frame->format, read_held, (gpointer)frame};
}

SgStackResult *sg_stack_result_new(const SgStackJob *job, int reference, GError **error)
{
    const SgLayer *layer = &job->frames[reference].layer;
    guint8 *pixels =
        sg_allocate(sg_pixel_bytes(layer->format) * layer->width * layer->height, error);

    if (!pixels)
        return NULL;

    SgStackResult *result = g_new0(SgStackResult, 1);
    result->reference = (SgHeldFrame){layer->width, layer->height, layer->format, pixels};
    result->merged.count = job->count;
    result->merged.reference = reference;
    result->merged.frames[reference] = (SgFrameReport){SG_FATE_REFERENCE, .used = 1};
    result->merged.original = sg_held_frame_layer(&result->reference);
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
    if (!sg_profile_read_given(profile, settings, merged->original.format, error))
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
    const SgStackResult *result;
    SgRaster from, to; /* the denoiser's changes, and what the job's writer gets for them */
} Writing;

SG_INLINE void add_differences(const float *restrict mean, const float *restrict reference,
                               int colors, int channels, int count, float *restrict changes)
{
    for (int x = 0; x < count;
         x++, mean += colors + 1, reference += channels, changes += colors + 1) {
        float opponent[SG_MAX_COLORS] = {mean[0] - reference[0]};

        if (colors > 1)
            sg_to_opponent(mean[0] - reference[0], mean[1] - reference[1], mean[2] - reference[2],
                           opponent);
        for (int c = 0; c < colors; c++)
            changes[c] += sg_usable_change(opponent[c]);
    }
}

/* Merging is one more change to the reference, so the preview can treat it like any other, and the
 * result has the reference's format and alpha. */
static void convert_chunk(const Writing *writing, int x, int y, int count)
{
    const SgStackResult *result = writing->result;
    const SgFormat format = result->reference.format;
    const SgRect rect = writing->to.rect;
    const guint8 *original = sg_held_pixel(&result->reference, rect.x + x, rect.y + y);
    const gsize change_bytes = sg_change_bytes(format);
    guint8 *row = (guint8 *)writing->to.pixels + y * writing->to.stride_bytes;
    float mean[CHUNK_FLOATS], reference[CHUNK_FLOATS], changes[CHUNK_FLOATS];

    memcpy(changes,
           (const guint8 *)writing->from.pixels + y * writing->from.stride_bytes + x * change_bytes,
           count * change_bytes);
    sg_samples_load(sg_mean_pixel(&result->mean, rect.x + x, rect.y + y), result->mean.layer.format,
                    count, mean);
    sg_samples_load(original, format, count, reference);
    if (format.colors == 1)
        add_differences(mean, reference, 1, 1 + format.has_alpha, count, changes);
    else
        add_differences(mean, reference, SG_MAX_COLORS, SG_MAX_COLORS + format.has_alpha, count,
                        changes);
    if (writing->job->writes_changes)
        memcpy(row + x * change_bytes, changes, count * change_bytes);
    else
        sg_changes_apply(format, original, changes, writing->job->settings->grain, count,
                         row + x * sg_pixel_bytes(format));
}

static void convert_rows(int first, int end, gpointer data)
{
    const Writing *writing = data;
    const int width = writing->to.rect.width;

    for (int y = first; y < end; y++) {
        for (int x = 0; x < width; x += SG_ROW_CHUNK)
            convert_chunk(writing, x, y, MIN(SG_ROW_CHUNK, width - x));
    }
}

static gsize count_output_bytes(const SgJob *job, SgFormat format)
{
    return job->writes_changes ? sg_change_bytes(format) : sg_pixel_bytes(format);
}

static void write_tile(SgRect rect, const void *changes, gsize stride_bytes, gpointer data)
{
    Writing *writing = data;
    const SgJob *job = writing->job;

    for (int y = 0; y < rect.height; y += STRIP_ROWS) {
        const SgRect strip = {rect.x, rect.y + y, rect.width, MIN(STRIP_ROWS, rect.height - y)};

        writing->from = (SgRaster){strip, (const guint8 *)changes + y * stride_bytes, stride_bytes};
        writing->to.rect = strip;
        writing->to.stride_bytes =
            rect.width * count_output_bytes(job, writing->result->reference.format);
        sg_share(strip.height, (gsize)PIXEL_NANOSECONDS * strip.width, convert_rows, writing);
        job->write(strip, writing->to.pixels, writing->to.stride_bytes, job->user_data);
    }
}

static gboolean pass_progress(double fraction, gpointer data)
{
    const SgJob *job = ((const Writing *)data)->job;
    return !job->progress || job->progress(fraction, job->user_data);
}

gboolean sg_merged_denoise(const SgMerged *merged, SgDevice *device, const SgJob *job,
                           SgJobCost *cost, GError **error)
{
    const SgStackResult *result = (const SgStackResult *)merged;
    g_autofree guint8 *strip = sg_allocate(count_output_bytes(job, merged->original.format) *
                                               MAX(job->rect.width, 1) * STRIP_ROWS,
                                           error);
    Writing writing = {job, result, .to.pixels = strip};
    SgJob own = *job;

    own.layer = &result->mean.layer;
    own.write = write_tile;
    own.writes_changes = TRUE;
    own.progress = pass_progress;
    own.user_data = &writing;
    return strip && sg_denoise(device, &own, cost, error);
}
