#include "engine/stack/hot-pixels.h"

#include "base/allocate.h"
#include "base/share.h"
#include "stages/stack-math.h"

#define RING_PX 2 /* demosaicing spreads a hot pixel over all that lies inside it */
#define BAND_ROWS 16
#define COLUMNS_PER_SPIKE 6    /* that a band has room for; the Milky Way has many stars */
#define LEAST_STAR_COLOR 0.25F /* of its brightest one */
#define LEAST_DEVIATIONS 5.0F
#define LEAST_MOVE_PX 2.5F
#define PIXEL_NANOSECONDS 2

typedef struct {
    int x, y, color;
    float height; /* 0 ends a band's list, and less marks one that is mended */
    float noise;
} Spike;

struct SgSpikes {
    const SgHeldFrame *reference;
    const SgProfile *noise;
    int bands, band_length;
    Spike list[]; /* and after all bands, room for as many hot pixels */
};

typedef struct {
    float value, lowest, highest, mean; /* the last three of the ring */
} Peak;

static Peak measure(const SgHeldFrame *frame, int x, int y, int color)
{
    Peak peak = {sg_held_sample(frame, x, y, color), G_MAXFLOAT, -G_MAXFLOAT, 0};

    for (int i = 0; i < 9; i++) {
        const float value =
            sg_held_sample(frame, x + (i % 3 - 1) * RING_PX, y + (i / 3 - 1) * RING_PX, color);

        if (i == 4)
            continue;
        peak.lowest = MIN(peak.lowest, value);
        peak.highest = MAX(peak.highest, value);
        peak.mean += value / 8;
    }
    return peak;
}

static Spike examine(const SgSpikes *spikes, int x, int y, int color)
{
    const Peak peak = measure(spikes->reference, x, y, color);
    const float noise = sg_level_at(&spikes->noise->levels, 0, peak.mean);
    const float height = peak.value - peak.highest;

    if (!(height > LEAST_DEVIATIONS * noise && height > peak.highest - peak.lowest &&
          fabsf(peak.mean) + height < SG_MAX_VALUE))
        return (Spike){0};
    for (int i = 0; i < 9; i++) {
        const int column = x + i % 3 - 1, row = y + i / 3 - 1;
        const float value = sg_held_sample(spikes->reference, column, row, color);

        /* Of equal ones, only the last counts. */
        if (value > peak.value || (i > 4 && value == peak.value))
            return (Spike){0};
    }
    return (Spike){x, y, color, height, noise};
}

static void search_band(SgSpikes *spikes, int band, float least_height)
{
    const SgHeldFrame *frame = spikes->reference;
    const int channels = frame->format.colors + frame->format.has_alpha, step = RING_PX * channels;
    Spike *next = &spikes->list[(gsize)band * spikes->band_length];
    const Spike *last = next + spikes->band_length - 1;
    float values[SG_ROW_CHUNK * (SG_MAX_COLORS + 1)];

    for (int y = band * BAND_ROWS; y < MIN((band + 1) * BAND_ROWS, frame->height); y++) {
        for (int x = 0; x < frame->width - 2 * RING_PX; x += SG_ROW_CHUNK - 2 * RING_PX) {
            const int count = MIN(SG_ROW_CHUNK, frame->width - x);

            sg_samples_load(sg_held_pixel(frame, x, y), frame->format, count, values);
            for (int i = step; i < count * channels - step; i++) {
                if (values[i] - MAX(values[i - step], values[i + step]) > least_height &&
                    i % channels < frame->format.colors && next < last) {
                    *next = examine(spikes, x + i / channels, y, i % channels);
                    next += next->height > 0;
                }
            }
        }
    }
    next->height = 0;
}

static void search_bands(int first, int end, gpointer data)
{
    SgSpikes *spikes = data;
    const SgLevels *levels = &spikes->noise->levels;
    float least = G_MAXFLOAT;

    for (int i = 0; i < levels->count; i++)
        least = MIN(least, levels->deviation[0][i]);
    for (int band = first; band < end; band++)
        search_band(spikes, band, LEAST_DEVIATIONS * least);
}

SgSpikes *sg_spikes_find(const SgHeldFrame *reference, const SgProfile *noise, GError **error)
{
    const int bands = sg_divide_up(reference->height, BAND_ROWS);
    const int band_length = reference->width / COLUMNS_PER_SPIKE + 2;
    SgSpikes *spikes = sg_allocate(
        sizeof *spikes + (sizeof(Spike) + sizeof(SgHotPixel)) * bands * band_length, error);

    if (!spikes)
        return NULL;
    *spikes = (SgSpikes){reference, noise, bands, band_length};
    sg_share(bands, (gsize)PIXEL_NANOSECONDS * BAND_ROWS * reference->width, search_bands, spikes);
    return spikes;
}

/* A bright place alone does not do, since any texture has many. */
static gboolean is_on_sensor(const Spike *spike, const SgHeldFrame *frame)
{
    const Peak own = measure(frame, spike->x, spike->y, spike->color);
    return own.value - own.highest > spike->height / 2;
}

/* It is too steep for a star, or in one colour alone, as demosaicing leaves a hot pixel. */
static gboolean is_unlike_star(const Spike *spike, const SgHeldFrame *frame)
{
    const Peak peak = measure(frame, spike->x, spike->y, spike->color);
    float beside = -G_MAXFLOAT;
    int colors = 0;

    for (int i = 1; i < 9; i += 2)
        beside = MAX(beside, sg_held_sample(frame, spike->x + i % 3 - 1, spike->y + i / 3 - 1,
                                            spike->color));
    for (int c = 0; c < frame->format.colors; c++) {
        const Peak other = measure(frame, spike->x, spike->y, c);
        colors += other.value - other.mean > LEAST_STAR_COLOR * (peak.value - peak.mean);
    }
    return peak.value - beside > SG_STEEPEST_STAR * (beside - peak.mean) ||
           (frame->format.colors > 1 && colors == 1);
}

SgHotPixels sg_spikes_list_hot(SgSpikes *spikes, const SgHeldFrame *frame)
{
    SgHotPixels hot = {(SgHotPixel *)&spikes->list[(gsize)spikes->bands * spikes->band_length], 0};

    for (gsize band = 0; band < (gsize)spikes->bands; band++) {
        for (const Spike *spike = &spikes->list[band * spikes->band_length]; spike->height != 0;
             spike++) {
            if (is_on_sensor(spike, frame) && is_unlike_star(spike, spikes->reference))
                hot.list[hot.count++] = (SgHotPixel){spike->x, spike->y, spike->color};
        }
    }
    return hot;
}

static gboolean keeps_to_sensor(const Spike *spike, const SgHeldFrame *frame,
                                const SgAlignment *alignment)
{
    const SgMesh mesh = {0, alignment->columns, alignment->shift};
    const SgMeshNode node =
        sg_mesh_at((const uint8_t *)alignment->nodes, &mesh, spike->x, spike->y);
    const int x = spike->x + sg_floor(node.dx + 0.5F), y = spike->y + sg_floor(node.dy + 0.5F);

    if (MAX(fabsf(node.dx), fabsf(node.dy)) < LEAST_MOVE_PX || !is_on_sensor(spike, frame))
        return FALSE;

    const float sky = MIN(measure(frame, x, y, spike->color).mean,
                          measure(frame, spike->x, spike->y, spike->color).mean);
    for (int i = 0; i < 9; i++) {
        if (!(sg_held_sample(frame, x + i % 3 - 1, y + i / 3 - 1, spike->color) - sky <
              spike->height / 2))
            return FALSE;
    }
    return TRUE;
}

static void mend(const Spike *spike, const SgHeldFrame *reference, const SgMean *mean)
{
    const SgFormat format = mean->layer.format;
    const float around = measure(reference, spike->x, spike->y, spike->color).mean;

    for (int i = 0; i < 9; i++) {
        const int x = spike->x + i % 3 - 1,
                  y = CLAMP(spike->y + i / 3 - 1, 0, reference->height - 1);
        guint8 *pixel = sg_mean_pixel(mean, x, y);
        const float excess = sg_load_sample(pixel, format.type, spike->color) - around;

        if (excess > 2 * spike->noise)
            sg_add_to_sample(pixel, pixel, format.type, spike->color, -excess);
    }
}

void sg_spikes_mend(SgSpikes *spikes, const SgHeldFrame *frame, const SgAlignment *alignment,
                    const SgMean *mean)
{
    for (gsize band = 0; band < (gsize)spikes->bands; band++) {
        for (Spike *spike = &spikes->list[band * spikes->band_length]; spike->height != 0;
             spike++) {
            if (spike->height > 0 && keeps_to_sensor(spike, frame, alignment)) {
                mend(spike, spikes->reference, mean);
                spike->height = -1;
            }
        }
    }
}
