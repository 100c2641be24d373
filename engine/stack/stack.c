/* Reading a frame from GIMP takes longer than merging it, so the caller's thread does nothing but
 * read, while another merges the frame before. */
#include "engine/stack/stack.h"

#include "base/allocate.h"
#include "base/error.h"
#include "base/i18n.h"
#include "engine/run/measure.h"
#include "engine/stack/clipping.h"
#include "engine/stack/merger.h"
#include "engine/stack/noise.h"
#include "engine/stack/sharpness.h"

#define STRIP_ROWS 128 /* of GIMP's tiles */
#define PROGRESS_INTERVAL_US 40000
#define FRAMES_PER_DENOISING 8 /* that the CPU merges in the time of the default method */
#define MOST_ATTEMPTS 3

typedef struct {
    const SgStackJob *job;
    SgDevice *device;
    double shown;      /* the progress, which never goes back */
    gint is_cancelled; /* atomic */

    /* The other thread's, until it has pushed to `ends`. */
    SgMerger *merger;
    SgHeldFrame frame; /* has no pixels at the start */
    int index;
    GError *error;
    GThread *thread;
    GAsyncQueue *ends;
} Run;

gboolean sg_stack_check_count(int count, int reference, GError **error)
{
    if (count < 2 || count > SG_MAX_FRAMES) {
        g_set_error(error, SG_ERROR, SG_ERROR_LAYER,
                    _("Merging takes from 2 to %d frames of one scene, not %d."), SG_MAX_FRAMES,
                    count);
        return FALSE;
    }
    if (reference < 0 || reference > count) {
        g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                    _("The reference cannot be frame %d of %d. 0 picks the sharpest."), reference,
                    count);
        return FALSE;
    }
    return TRUE;
}

static gboolean check_alike(const SgStackFrame *frame, const SgStackFrame *first, GError **error)
{
    const SgLayer *own = &frame->layer, *other = &first->layer;
    const gboolean differs_in_color = own->format.colors != other->format.colors;
    const gboolean is_named_first =
        differs_in_color ? own->format.colors == 1 : own->format.is_linear;

    if (own->width != other->width || own->height != other->height)
        g_set_error(
            error, SG_ERROR, SG_ERROR_LAYER,
            _("\"%s\" has %d x %d pixels, and \"%s\" has %d x %d. All frames must have one size."),
            frame->name, own->width, own->height, first->name, other->width, other->height);
    else if (differs_in_color || !own->format.is_linear != !other->format.is_linear)
        g_set_error(error, SG_ERROR, SG_ERROR_LAYER,
                    differs_in_color
                        ? _("\"%s\" is gray, and \"%s\" is RGB. All frames must have one mode.")
                        : _("\"%s\" is in linear light, and \"%s\" is not. All frames must have "
                            "one encoding."),
                    (is_named_first ? frame : first)->name, (is_named_first ? first : frame)->name);
    else
        return TRUE;
    return FALSE;
}

static gboolean check(const SgStackJob *job, GError **error)
{
    SgProfile given;

    if (!sg_stack_check_count(job->count, job->reference, error))
        return FALSE;
    for (int i = 1; i < job->count; i++) {
        if (!check_alike(&job->frames[i], job->frames, error))
            return FALSE;
    }
    return sg_layer_check(&job->frames->layer, error) &&
           sg_profile_read_given(&given, job->settings, job->frames->layer.format, error);
}

guint64 sg_stack_count_pixels(const SgStackJob *job)
{
    const guint64 area = (guint64)job->frames->layer.width * job->frames->layer.height;
    return area + area * job->count / FRAMES_PER_DENOISING;
}

/* `frames` counts those that are read. */
static gboolean goes_on(Run *run, double frames)
{
    const SgStackJob *job = run->job;

    run->shown = MAX(run->shown, frames / (job->count + 1));
    if (job->progress && !run->is_cancelled && !job->progress(run->shown, job->user_data))
        g_atomic_int_set(&run->is_cancelled, TRUE);
    return !run->is_cancelled;
}

static void read_frame(Run *run, int index, guint8 *pixels, int place)
{
    const SgLayer *layer = &run->job->frames[index].layer;
    const gsize stride_bytes = layer->width * sg_pixel_bytes(layer->format);

    for (int y = 0; y < layer->height && goes_on(run, place + (double)y / layer->height);
         y += STRIP_ROWS)
        layer->read((SgRect){0, y, layer->width, MIN(STRIP_ROWS, layer->height - y)},
                    pixels + y * stride_bytes, stride_bytes, layer->user_data);
}

static gpointer take_frame(gpointer data)
{
    Run *run = data;

    if (run->frame.pixels)
        sg_merger_add(run->merger, &run->frame, run->index, &run->error);
    else
        sg_merger_start(run->merger, &run->error);
    g_async_queue_push(run->ends, run);
    return NULL;
}

static void hand_over(Run *run, int index, guint8 *pixels)
{
    const SgLayer *layer = &run->job->frames[index].layer;

    run->frame = (SgHeldFrame){layer->width, layer->height, layer->format, pixels};
    run->index = index;
    run->thread = g_thread_try_new("stillgrain-stack", take_frame, run, NULL);
    if (!run->thread)
        take_frame(run);
}

static gboolean check_wanted(const Run *run, GError **error)
{
    if (run->is_cancelled)
        g_set_error_literal(error, SG_ERROR, SG_ERROR_CANCELLED, _("Denoising was canceled."));
    return !run->is_cancelled;
}

static gboolean await(Run *run, GError **error)
{
    while (!g_async_queue_timeout_pop(run->ends, PROGRESS_INTERVAL_US))
        goes_on(run, 0);
    g_clear_pointer(&run->thread, g_thread_join);
    if (!run->error)
        return check_wanted(run, error);
    g_propagate_error(error, g_steal_pointer(&run->error));
    return FALSE;
}

/* The nearest in time go first, since they differ least, and make the test of the others keener. */
static gboolean merge_others(Run *run, int reference, guint8 *room, gsize frame_bytes,
                             GError **error)
{
    int place = 1;

    hand_over(run, reference, NULL);
    for (int turn = 1; place < run->job->count; turn++) {
        const int index = reference + (turn % 2 ? (turn + 1) / 2 : -turn / 2);
        guint8 *pixels = room + place % 2 * frame_bytes;

        if (index < 0 || index >= run->job->count)
            continue;
        read_frame(run, index, pixels, place++);
        if (!await(run, error))
            return FALSE;
        hand_over(run, index, pixels);
    }
    return await(run, error);
}

static SgMerged *merge_onto(Run *run, int reference, GError **error)
{
    const SgStackJob *job = run->job;
    SgStackResult *result = sg_stack_result_new(job, reference, error);
    g_autoptr(SgMerged) merged = (SgMerged *)result;
    gsize frame_bytes = 0;

    if (!result)
        return NULL;
    for (const SgStackFrame *frame = job->frames; frame < job->frames + job->count; frame++)
        frame_bytes = MAX(frame_bytes, sg_pixel_bytes(frame->layer.format) * frame->layer.width *
                                           frame->layer.height);

    g_autoptr(SgMerger) merger = run->merger =
        sg_merger_new(result, run->device, job, &run->is_cancelled, error);
    g_autofree guint8 *room = merger ? sg_allocate(2 * frame_bytes, error) : NULL;
    if (!room)
        return NULL;
    read_frame(run, reference, result->reference.pixels, 0);
    if (!check_wanted(run, error) || !merge_others(run, reference, room, frame_bytes, error))
        return NULL;
    return g_steal_pointer(&merged);
}

/* The frames that could not be aligned, as bits. */
static guint64 find_unrelated(const SgMerged *merged)
{
    guint64 bits = 0;

    for (int i = 0; i < merged->count; i++)
        bits |= (guint64)(merged->frames[i].fate == SG_FATE_UNRELATED) << i;
    return bits;
}

static int pick_sharpest(const float *sharpness, int count, guint64 candidates)
{
    int best = -1;

    for (int i = 0; i < count; i++) {
        if ((candidates >> i & 1) && (best < 0 || sharpness[i] > sharpness[best]))
            best = i;
    }
    return best;
}

/* The sharpest frame may be the one that does not belong. If most others cannot be aligned with it,
 * the sharpest of those gets its turn. */
static SgMerged *merge_onto_sharpest(Run *run, GError **error)
{
    const int count = run->job->count;
    float sharpness[SG_MAX_FRAMES];
    guint64 candidates = G_MAXUINT64;
    int best = 0, fewest_unrelated = count;

    for (int i = 0; i < count && goes_on(run, 0); i++) {
        if (!sg_measure_sharpness(&run->job->frames[i].layer, &sharpness[i], error))
            return NULL;
    }
    for (int attempt = 0; attempt < MOST_ATTEMPTS && candidates; attempt++) {
        if (!check_wanted(run, error))
            return NULL;

        const int reference = pick_sharpest(sharpness, count, candidates);
        g_autoptr(SgMerged) merged = merge_onto(run, reference, error);
        if (!merged)
            return NULL;

        const int unrelated = __builtin_popcountll(find_unrelated(merged));
        if (2 * unrelated <= count)
            return g_steal_pointer(&merged);
        best = unrelated < fewest_unrelated ? reference : best;
        fewest_unrelated = MIN(fewest_unrelated, unrelated);
        candidates &= find_unrelated(merged);
    }
    return merge_onto(run, best, error);
}

SgMerged *sg_stack_merge(SgDevice *device, const SgStackJob *job, GError **error)
{
    g_autoptr(GAsyncQueue) ends = g_async_queue_new();
    Run run = {job, device, .ends = ends};

    if (!check(job, error))
        return NULL;

    g_autoptr(SgMerged) merged = job->reference > 0 ? merge_onto(&run, job->reference - 1, error)
                                                    : merge_onto_sharpest(&run, error);
    SgStackResult *result = (SgStackResult *)merged;
    if (!merged)
        return NULL;
    sg_mean_undo_clipping(&result->mean, &result->reference);
    return sg_stack_result_measure_noise(result, error) ? g_steal_pointer(&merged) : NULL;
}
