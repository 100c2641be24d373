#include "engine/stack/merger.h"

#include "base/allocate.h"
#include "base/error.h"
#include "base/i18n.h"
#include "engine/run/device-backend.h"
#include "engine/run/measure.h"
#include "engine/stack/calibration.h"
#include "engine/stack/hot-pixels.h"
#include "engine/stack/pair.h"
#include "fallback/cpu-backend.h"
#include "stages/pixel-math.h"

#define TILE_PX 1024
#define LEAST_SHARPNESS 0.6F
#define UNRELATED_EXCESS 6
#define DOUBTED_EXCESS 0.7F
#define MOST_ADDED_LOUD_SHARE 0.15F
#define REFUTING_RATIO 2.0F
#define LEAST_HOT_PIXELS 3 /* that could mislead the alignment */
#define MOST_TALLIES 40000
#define CHECK_PX 32
#define MOST_CHECK_ERROR 1e-4 /* mean square, in units of the noise or of the range */

struct SgMerger {
    SgStackResult *result;
    SgDevice *device;
    SgMethodId method;
    int tile_px;
    const gint *is_cancelled;
    SgAligner *aligner;
    SgSpikes *spikes;
    SgPowers foretold;
    gboolean is_card_checked, knows_hot_pixels;
    guint64 merged_frames; /* a bit for each, with the reference */
    SgSignature signatures[SG_MAX_FRAMES];

    /* Of the frame at work. */
    float variance;
    double weights, places;
};

SgMerger *sg_merger_new(SgStackResult *result, SgDevice *device, const SgStackJob *job,
                        const gint *is_cancelled, GError **error)
{
    SgMerger *merger = sg_allocate(sizeof *merger, error);

    if (!merger)
        return NULL;
    memset(merger, 0, sizeof *merger);
    merger->result = result;
    merger->device = device;
    merger->method = job->settings->method;
    merger->tile_px = job->tile_px > 0 ? job->tile_px : TILE_PX;
    merger->is_cancelled = is_cancelled;
    merger->merged_frames = (guint64)1 << result->merged.reference;
    return merger;
}

void sg_merger_free(SgMerger *merger)
{
    g_clear_pointer(&merger->aligner, sg_aligner_free);
    g_free(merger->spikes);
    g_free(merger);
}

typedef struct {
    SgMerger *merger;
    GError *error;
} Preparing;

static void prepare(gpointer data)
{
    Preparing *job = data;
    SgMerger *merger = job->merger;
    SgStackResult *result = merger->result;

    if (sg_mean_init(&result->mean, &result->reference, merger->tile_px + SG_MERGE_HALO_PX,
                     &job->error))
        merger->aligner = sg_aligner_new(&result->reference, &job->error);
}

/* Whatever noise the user has given, since that only says how much to remove. */
gboolean sg_merger_start(SgMerger *merger, GError **error)
{
    SgMerged *merged = &merger->result->merged;
    Preparing preparing = {merger, NULL};
    g_auto(SgSettings) automatic;

    sg_settings_init(&automatic);
    if (!sg_profile_obtain_beside(&merged->noise, &automatic, &merged->original,
                                  (SgChore){prepare, &preparing}, error)) {
        g_clear_error(&preparing.error);
        return FALSE;
    }
    sg_foretell_powers(&merged->noise, &merger->foretold);
    merger->result->own_noise = merged->noise;
    if (preparing.error)
        g_propagate_error(error, preparing.error);
    else
        merger->spikes = sg_spikes_find(&merger->result->reference, &merged->noise, error);
    return merger->spikes != NULL;
}

/* A pixel's weight shows in how far its variance fell. */
static void tally(SgMerger *merger, SgRect rect, const guint8 *pixels, gsize stride_bytes)
{
    const SgMean *mean = &merger->result->mean;
    const SgFormat format = mean->layer.format;
    const gsize pixel_bytes = sg_pixel_bytes(format);
    int spacing = 1;

    while ((gint64)(mean->layer.width / spacing) * (mean->layer.height / spacing) > MOST_TALLIES)
        spacing *= 2;
    for (int y = -rect.y & (spacing - 1); y < rect.height; y += spacing) {
        const guint8 *old = sg_mean_pixel(mean, rect.x, rect.y + y),
                     *next = pixels + y * stride_bytes;

        for (int x = -rect.x & (spacing - 1); x < rect.width; x += spacing) {
            const float before = sg_mean_variance(format, old + x * pixel_bytes);
            const float after = sg_mean_variance(format, next + x * pixel_bytes);

            merger->weights +=
                after > 0 ? (before - after) / (before * after) * merger->variance : 0;
            merger->places += after > 0;
        }
    }
}

static void write_mean(SgRect rect, const void *pixels, gsize stride_bytes, gpointer data)
{
    SgMerger *merger = data;

    tally(merger, rect, pixels, stride_bytes);
    sg_mean_write_next(&merger->result->mean, (SgRaster){rect, pixels, stride_bytes});
}

static gboolean goes_on(G_GNUC_UNUSED double fraction, gpointer data)
{
    return !g_atomic_int_get(((const SgMerger *)data)->is_cancelled);
}

static SgWork new_work(const SgJob *job, const SgMerging *merging, const SgLayer *inputs,
                       GArray *remaining)
{
    g_array_append_val(remaining, job->rect);
    return (SgWork){job, &merging->task, inputs, 2, .remaining = remaining};
}

typedef struct {
    SgFormat format;
    float values[CHECK_PX * CHECK_PX * (SG_MAX_COLORS + 1)];
} Check;

static void write_check(SgRect rect, const void *pixels, G_GNUC_UNUSED gsize stride_bytes,
                        gpointer data)
{
    Check *check = data;

    for (int i = 0; i < rect.width * rect.height * (check->format.colors + 1); i++)
        check->values[i] = sg_load_sample(pixels, check->format.type, i);
}

static gboolean run_check(SgBackend *backend, const SgMerging *merging, const SgLayer *inputs,
                          Check *check, GError **error)
{
    const SgRect bounds = {0, 0, merging->width, merging->height};
    const SgRect middle = {bounds.width / 2, bounds.height / 2, CHECK_PX, CHECK_PX};
    const SgJob job = {
        .rect = sg_rect_intersect(middle, bounds), .write = write_check, .user_data = check};
    g_autoptr(GArray) remaining = g_array_new(FALSE, FALSE, sizeof(SgRect));
    SgWork work = new_work(&job, merging, inputs, remaining);

    *check = (Check){.format = merging->task.output_format};
    return sg_tiling_run(backend, &work, error);
}

/* As sg_self_check() does for a method, with a corner of the real work. */
static gboolean check_card(SgBackend *card, const SgMerging *merging, const SgLayer *inputs,
                           GError **error)
{
    g_autoptr(SgBackend) cpu = sg_cpu_backend_new(sg_cpu_stages_get(0), 1);
    g_autofree Check *checks = g_new(Check, 2);
    double misses = 0, squares = 0;

    if (!run_check(cpu, merging, inputs, &checks[0], error) ||
        !run_check(card, merging, inputs, &checks[1], error))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(checks->values); i++) {
        misses += pow((double)checks[1].values[i] - checks[0].values[i], 2);
        squares += pow(checks[0].values[i], 2);
    }
    if (misses <= MOST_CHECK_ERROR * squares)
        return TRUE;
    g_set_error(
        error, SG_ERROR, SG_ERROR_DEVICE,
        _("%s gave a wrong result in a test. Restart the computer, or reinstall the driver."),
        card->name);
    return FALSE;
}

static gboolean merge(SgMerger *merger, const SgMerging *merging, const SgHeldFrame *frame,
                      GError **error)
{
    const SgLayer inputs[] = {merger->result->mean.layer, sg_held_frame_layer(frame)};
    const SgJob job = {.rect = {0, 0, frame->width, frame->height},
                       .write = write_mean,
                       .progress = goes_on,
                       .user_data = merger,
                       .tile_px = merger->tile_px};
    g_autoptr(GArray) remaining = g_array_new(FALSE, FALSE, sizeof(SgRect));
    SgWork work = new_work(&job, merging, inputs, remaining);

    merger->variance = merging->variance;
    merger->weights = merger->places = 0;
    while (remaining->len > 0) {
        g_autoptr(GError) failure = NULL;
        SgBackend *backend = sg_device_get_backend(merger->device, merger->method, error);
        if (!backend)
            return FALSE;

        const gboolean is_sound = !backend->is_gpu || merger->is_card_checked ||
                                  check_card(backend, merging, inputs, &failure);
        merger->is_card_checked = TRUE;
        if (!(is_sound && sg_tiling_run(backend, &work, &failure)) &&
            !sg_device_fall_back(merger->device, failure)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
    }
    sg_mean_advance(&merger->result->mean);
    merger->result->merged.kernel_seconds += work.cost.kernel_seconds;
    return TRUE;
}

/* -1 if the frame has noise of its own. */
static int find_original(const SgMerger *merger, int index)
{
    for (int i = 0; i < SG_MAX_FRAMES; i++) {
        if ((merger->merged_frames >> i & 1) &&
            sg_signatures_match(&merger->signatures[i], &merger->signatures[index]))
            return i;
    }
    return -1;
}

static gboolean calibrate(SgMerger *merger, const SgAlignment *alignment, const SgHeldFrame *frame,
                          int index, SgMerging *merging, GError **error)
{
    const SgStackResult *result = merger->result;

    *merging = sg_merging_new(alignment, &result->reference, &result->merged.noise);
    return sg_merging_calibrate(merging, &result->reference, frame, &merger->foretold,
                                &merger->signatures[index], error);
}

static float excess_of(const SgMerging *merging)
{
    return (merging->excesses[0] + merging->excesses[1]) / 2;
}

static gboolean adopt_noise(SgMerger *merger, const SgProfile *noise, const SgHeldFrame *frame,
                            int index, SgMerging *merging, GError **error)
{
    const SgAlignment alignment = merging->alignment;

    merger->result->merged.noise = *noise;
    sg_foretell_powers(noise, &merger->foretold);
    return calibrate(merger, &alignment, frame, index, merging, error);
}

/* If the first frame differs too little, the reference's texture has passed for noise. The pair's
 * measurement is given up where it fits the differences worse, as with sparse photons, or if a
 * later frame differs far more, so that the first only shared some of the reference's noise. */
static gboolean revise_noise(SgMerger *merger, const SgHeldFrame *frame, int index,
                             SgMerging *merging, GError **error)
{
    SgStackResult *result = merger->result;
    const float excess = excess_of(merging), loud_share = merging->loud_share;
    SgProfile pair;

    if (__builtin_popcountll(merger->merged_frames) == 1 && excess < DOUBTED_EXCESS) {
        if (!sg_pair_measure_noise(&pair, merging, &result->reference, frame, error) ||
            !adopt_noise(merger, &pair, frame, index, merging, error))
            return FALSE;
        result->pair_share = excess / MAX(excess_of(merging), excess);
        if (merging->loud_share < loud_share + MOST_ADDED_LOUD_SHARE && result->pair_share > 0)
            return TRUE;
    } else if (excess * result->pair_share <= REFUTING_RATIO * result->differing) {
        return TRUE;
    }
    result->pair_share = 0;
    return adopt_noise(merger, &result->own_noise, frame, index, merging, error);
}

/* Hot pixels may outnumber the stars, and would then hold the frames in place. */
static SgAlignment align(SgMerger *merger, const SgHeldFrame *frame)
{
    if (!merger->knows_hot_pixels && __builtin_popcountll(merger->merged_frames) == 1) {
        const SgHotPixels hot = sg_spikes_list_hot(merger->spikes, frame);

        merger->knows_hot_pixels = hot.count >= LEAST_HOT_PIXELS;
        if (merger->knows_hot_pixels)
            sg_aligner_ignore(merger->aligner, &merger->result->reference, hot);
    }
    return sg_aligner_align(merger->aligner, frame);
}

gboolean sg_merger_add(SgMerger *merger, const SgHeldFrame *frame, int index, GError **error)
{
    SgStackResult *result = merger->result;
    SgFrameReport *report = &result->merged.frames[index];
    const SgAlignment alignment = align(merger, frame);

    *report = (SgFrameReport){alignment.is_related ? SG_FATE_SHAKEN : SG_FATE_UNRELATED,
                              .shift_x = alignment.shift_x, .shift_y = alignment.shift_y,
                              .turn_degrees = alignment.radians * 180 / G_PI};
    if (!alignment.is_related || alignment.sharpness < LEAST_SHARPNESS)
        return TRUE;

    SgMerging merging;
    if (!calibrate(merger, &alignment, frame, index, &merging, error))
        return FALSE;
    report->original = find_original(merger, index);
    report->fate = report->original >= 0 ? SG_FATE_COPY : SG_FATE_MERGED;
    if (alignment.is_doubtful && merging.excesses[SG_TEST_LEVELS - 1] > UNRELATED_EXCESS)
        report->fate = SG_FATE_UNRELATED;
    if (report->fate != SG_FATE_MERGED)
        return TRUE;
    sg_spikes_mend(merger->spikes, frame, &alignment, &result->mean);
    if (!revise_noise(merger, frame, index, &merging, error) ||
        !merge(merger, &merging, frame, error))
        return FALSE;
    result->differing += (excess_of(&merging) * (result->pair_share > 0 ? result->pair_share : 1) -
                          result->differing) /
                         (float)__builtin_popcountll(merger->merged_frames);
    merger->merged_frames |= (guint64)1 << index;
    report->used = CLAMP(merger->weights / MAX(merger->places, 1), 0, 1);
    return TRUE;
}
