#include "engine/ct/sinogram.h"

#include "base/allocate.h"

#include <math.h>

#define CUT_MARGIN 4 /* a share of the width: how far an object is followed beyond the detector */
#define EDGE_COLUMNS 3
#define LEVELS 64 /* of the table of trust */

/* What lies beyond the detector is known if the other side saw it half a turn away. NaN otherwise.
 */
static float read_opposite(const SgSinogram *sinogram, int view, double column)
{
    const double half_turn = sinogram->views * 180 / sinogram->arc;
    const int later = (int)(view + half_turn + 0.5), earlier = (int)floor(view - half_turn + 0.5);
    const int other = later < sinogram->views ? later : earlier, left = (int)floor(column);

    if (other < 0 || left < 0 || left + 1 >= sinogram->width)
        return NAN;

    const float *pair = sinogram->values + (gsize)other * sinogram->width + left;
    return pair[0] + (float)(column - left) * (pair[1] - pair[0]);
}

/* From the row's `edge` outwards to `end`. A cut object fades out, or its edge would ring. That is
 * a guess, which no iteration follows. */
static void continue_row(const SgScaledScan *scaled, const SgSinogram *sinogram, int view,
                         int first_column, int edge, int end)
{
    const SgScan *scan = &scaled->scan;
    const int step = end > edge ? 1 : -1;
    const gboolean is_cut = scan->side > sinogram->width;
    float *values = scan->values + (gsize)view * scan->rays,
          *trust = scan->trust + (gsize)view * scan->rays;
    int ray = edge + step;

    for (; ray != end; ray += step) {
        const float seen = read_opposite(sinogram, view, 2.0 * scan->center - ray - first_column);
        if (isnan(seen))
            break;
        values[ray] = seen / scaled->unit;
        trust[ray] = 0;
    }

    const int last = ray - step, length = MIN(ABS(end - last), sinogram->width / CUT_MARGIN);
    float level = 0;
    for (int k = 0; k < EDGE_COLUMNS; k++)
        level += values[last - k * step] / EDGE_COLUMNS;
    for (; ray != end; ray += step) {
        const float share = MIN((float)ABS(ray - last) / (float)length, 1);
        values[ray] = level * (1 - share * share * (3 - 2 * share));
        trust[ray] = is_cut ? 0 : 1;
    }
}

/* Trust is the inverse of the noise's variance, and 1 for the object's thinner parts. */
static void copy_rows(SgScaledScan *scaled, const SgSinogram *sinogram, const SgDose *dose,
                      int first_column)
{
    const SgScan *scan = &scaled->scan;
    const int width = sinogram->width, stride = width / 32 + 1;
    const float per_unit = 1 / scaled->unit;
    float trusts[LEVELS + 1], powers[LEVELS + 1];
    double count = 0;

    for (int level = 0; level <= LEVELS; level++) {
        const float value = scaled->unit * ((float)level + 0.5F) / LEVELS;
        const float deviation = expf(dose->start + dose->slope * value) * per_unit;

        trusts[level] = fminf(expf(2 * dose->slope * (dose->thin - value)), 1);
        powers[level] = trusts[level] * deviation * deviation;
    }
    for (int view = 0; view < scan->views; view++) {
        const float *row = sinogram->values + (gsize)view * width;
        const guint8 *gaps = sinogram->is_missing + (gsize)view * width;
        float *values = scan->values + (gsize)view * scan->rays + first_column;
        float *trust = scan->trust + (gsize)view * scan->rays + first_column;

        for (int x = 0; x < width; x++)
            values[x] = row[x] * per_unit;
        /* By the neighbours, or rays whose noise is positive would count less, and bias the means.
         */
        for (int x = 0; x < width; x++) {
            const float around = values[x > 0 ? x - 1 : 1] + values[x + 1 < width ? x + 1 : x - 1];
            trust[x] =
                gaps[x] ? 0 : trusts[sg_min(sg_max((int)(around * (LEVELS / 2.0F)), 0), LEVELS)];
        }
        for (int x = view % stride; x < width; x += stride, count++)
            scaled->noise_power += powers[sg_min(sg_max((int)(values[x] * LEVELS), 0), LEVELS)];
    }
    scaled->noise_power *= width / (count * scan->rays);
}

gboolean sg_scan_init(SgScaledScan *scaled, const SgSinogram *sinogram, double center,
                      const SgDose *dose, GError **error)
{
    const int width = sinogram->width, half = width / 2, axis = (int)(center + 0.5);
    const gboolean is_cut =
        sg_sinogram_is_cut(sinogram, MAX(axis - half, 0), MIN(axis + half, width - 1));
    /* The slice grows to hold all that the rays cross, or that would pile up on its rim. */
    const int radius = is_cut ? MAX(axis, width - axis) + width / CUT_MARGIN : half;
    const int first_column = MAX(radius + 2 - axis, 1);
    const int rays = first_column + MAX(axis + radius + 3, width + 1);
    const gsize bytes = sizeof(float) * rays * sinogram->views;
    SgScan *scan = &scaled->scan;

    *scaled = (SgScaledScan){{sinogram->views, rays, width + 2 * (radius - half), sinogram->arc,
                              .center = (float)(center + first_column)},
                             .unit = sinogram->peak};
    scan->values = sg_allocate(bytes, error);
    scan->trust = scan->values ? sg_allocate(bytes, error) : NULL;
    if (!scan->trust)
        return FALSE;
    copy_rows(scaled, sinogram, dose, first_column);
    for (int view = 0; view < scan->views; view++) {
        continue_row(scaled, sinogram, view, first_column, first_column, -1);
        continue_row(scaled, sinogram, view, first_column, first_column + width - 1, rays);
    }
    return TRUE;
}

void sg_scan_clear(SgScaledScan *scaled)
{
    g_free(scaled->scan.values);
    g_free(scaled->scan.trust);
}
