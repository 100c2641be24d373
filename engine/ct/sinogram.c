#include "engine/ct/sinogram.h"

#include "base/allocate.h"
#include "stages/pixel-math.h"

#include <string.h>

#define STRIP_ROWS 64
#define SIDE_SHARE 64        /* of the width, at each side, that is taken for air */
#define LEAST_SIDE_COLUMNS 3 /* so that a dead one is outvoted */
#define AIR_OVER_MEAN 0.97F  /* in transmission at least 1, less the detector's unevenness */
#define SIDE_SAMPLES 512
#define SECTORS 8
#define MOST_DRIFT 1.05F /* of the beam */
#define CUT_SHARE 0.05F  /* of the peak */
#define CUT_VIEWS 8      /* that are averaged, against noise */

static gsize count_values(const SgSinogram *sinogram)
{
    return (gsize)sinogram->width * sinogram->views;
}

SG_INLINE void convert(const uint8_t *restrict pixels, SgFormat format, gsize count,
                       float *restrict values, guint8 *restrict is_missing)
{
    for (gsize i = 0; i < count; i++) {
        float opponent[SG_MAX_COLORS];
        const int is_usable =
            sg_load_opponent(pixels + i * sg_pixel_bytes(format), format, opponent);
        uint32_t bits = 0;

        memcpy(&bits, opponent, sizeof bits);
        bits &= -(uint32_t)is_usable; /* a choice between floats would not vectorize */
        memcpy(&values[i], &bits, sizeof bits);
        is_missing[i] = !is_usable;
    }
}

static gboolean read_values(SgSinogram *sinogram, const SgLayer *layer, GError **error)
{
    const SgFormat format = layer->format, plain = {SG_SAMPLE_FLOAT, .colors = 1};
    const gsize row_bytes = layer->width * sg_pixel_bytes(format);
    g_autofree uint8_t *strip = sg_allocate(STRIP_ROWS * row_bytes, error);

    for (int y = 0; strip && y < layer->height; y += STRIP_ROWS) {
        const SgRect rect = {0, y, layer->width, MIN(STRIP_ROWS, layer->height - y)};
        const gsize first = (gsize)y * layer->width;

        layer->read(rect, strip, row_bytes, layer->user_data);
        if (format.type == plain.type && !format.has_alpha) /* which then vectorizes */
            convert(strip, plain, sg_rect_area(rect), sinogram->values + first,
                    sinogram->is_missing + first);
        else
            convert(strip, format, sg_rect_area(rect), sinogram->values + first,
                    sinogram->is_missing + first);
    }
    return strip != NULL;
}

/* The median of the outermost columns, in the views from `first` up to `end`. */
static float measure_side(const SgSinogram *sinogram, int side, int first, int end)
{
    const int columns = MAX(sinogram->width / SIDE_SHARE, LEAST_SIDE_COLUMNS);
    const int stride = MAX((end - first) * columns / SIDE_SAMPLES, 1);
    g_autofree float *band = g_new(float, (gsize)((end - first) / stride + 1) * columns);
    int count = 0;

    /* Inwards, past a border that is missing altogether. */
    for (int depth = 0; depth < sinogram->width && (depth < columns || count == 0); depth++) {
        const int x = side ? sinogram->width - 1 - depth : depth;

        for (int view = first; view < end; view += stride) {
            band[count] = sinogram->values[view * sinogram->width + x];
            count += !sinogram->is_missing[view * sinogram->width + x];
        }
    }
    return sg_quantile(band, count, 0.5F);
}

static void measure_sides(SgSinogram *sinogram)
{
    for (int side = 0; side < 2; side++)
        sinogram->sides[side] = measure_side(sinogram, side, 0, sinogram->views);
}

/* A wide object may leave room for air in only a part of the arc. */
static float measure_air(const SgSinogram *sinogram)
{
    const float usual = fmaxf(fmaxf(sinogram->sides[0], sinogram->sides[1]), G_MINFLOAT);
    float brightest = 0;

    for (int i = 0; i < 2 * SECTORS; i++)
        brightest =
            fmaxf(brightest, measure_side(sinogram, i % 2, i / 2 * sinogram->views / SECTORS,
                                          (i / 2 + 1) * sinogram->views / SECTORS));
    return brightest > MOST_DRIFT * usual ? brightest : usual;
}

/* Air at the sides is then brighter than the object, and the light is not negative. */
static gboolean looks_like_transmission(const SgSinogram *sinogram)
{
    const gsize stride = (count_values(sinogram) >> 14) | 1;
    double sum = 0, count = 0, negative = 0;

    for (gsize i = 0; i < count_values(sinogram); i += stride) {
        sum += sinogram->values[i];
        count += !sinogram->is_missing[i];
        negative += sinogram->values[i] < 0;
    }
    return sum > 0 && negative < count / 8 &&
           (sinogram->sides[0] + sinogram->sides[1]) / 2 > AIR_OVER_MEAN * sum / count;
}

static void take_logarithms(SgSinogram *sinogram)
{
    for (gsize i = 0; i < count_values(sinogram); i++)
        sinogram->is_missing[i] = sinogram->values[i] <= 0; /* as those that were missing are */
    measure_sides(sinogram);

    const float open = logf(measure_air(sinogram));
    for (gsize i = 0; i < count_values(sinogram); i++)
        sinogram->values[i] = sinogram->is_missing[i] ? 0 : open - logf(sinogram->values[i]);
    measure_sides(sinogram);
}

/* By the bits, whose order is that of the magnitudes, since compilers vectorize that. */
float sg_find_peak(const float *values, gsize count)
{
    int32_t largest = 0;
    float peak = 0;

    for (gsize i = 0; i < count; i++) {
        int32_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        largest = sg_max(largest, bits & G_MAXINT32);
    }
    memcpy(&peak, &largest, sizeof peak);
    return peak;
}

gboolean sg_sinogram_read(SgSinogram *sinogram, const SgLayer *layer, double arc, int kind,
                          GError **error)
{
    *sinogram = (SgSinogram){layer->width, layer->height, .arc = arc};
    sinogram->values = sg_allocate(count_values(sinogram) * sizeof(float), error);
    sinogram->is_missing = sinogram->values ? sg_allocate(count_values(sinogram), error) : NULL;
    if (!sinogram->is_missing || !read_values(sinogram, layer, error))
        return FALSE;
    sg_sinogram_mark_black_border(sinogram, 0);
    sg_sinogram_mark_black_border(sinogram, 1);
    measure_sides(sinogram);
    sinogram->is_transmission =
        kind == SG_VALUES_AUTO ? looks_like_transmission(sinogram) : kind == SG_VALUES_TRANSMISSION;
    if (sinogram->is_transmission)
        take_logarithms(sinogram);
    else
        sg_sinogram_mark_dropouts(sinogram, sg_find_peak(sinogram->values, count_values(sinogram)));
    sg_sinogram_mark_stuck_columns(sinogram);
    sg_sinogram_fill_gaps(sinogram);
    sinogram->peak = sg_find_peak(sinogram->values, count_values(sinogram));
    return TRUE;
}

void sg_sinogram_clear(SgSinogram *sinogram)
{
    g_free(sinogram->values);
    g_free(sinogram->is_missing);
}

gboolean sg_sinogram_is_cut(const SgSinogram *sinogram, int left, int right)
{
    for (int first = 0; first + CUT_VIEWS <= sinogram->views; first += CUT_VIEWS / 2) {
        float sums[2] = {0, 0};

        /* The lesser of two columns, since one may be faulty. */
        for (int view = first; view < first + CUT_VIEWS; view++) {
            const float *row = sinogram->values + (gsize)view * sinogram->width;
            sums[0] += MIN(row[left], row[left + 1]);
            sums[1] += MIN(row[right], row[right - 1]);
        }
        if (MAX(sums[0], sums[1]) > CUT_VIEWS * CUT_SHARE * sinogram->peak)
            return TRUE;
    }
    return FALSE;
}
