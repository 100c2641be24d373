#include "engine/ct/sinogram.h"

#include "base/allocate.h"

#include <math.h>
#include <string.h>

#define CUT_MARGIN 4 /* a share of the width: how far an object is followed beyond the detector */
#define EDGE_COLUMNS 3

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

/* Within 6%, and at most 1. Unlike exp2f(), it vectorizes. */
static float rough_exp2(float power)
{
    const int32_t steps = sg_min(sg_max((int)(power * 256), -60 * 256), 0);
    const int32_t bits = (127 * 256 + steps) << 15;
    float result = 0;

    memcpy(&result, &bits, sizeof result);
    return result;
}

/* Trust is the inverse of the noise's variance, and 1 for the object's thinner parts. It goes by
 * the neighbours, or rays whose noise is positive would count less, and bias the means. */
static void copy_row(const SgScaledScan *scaled, const SgSinogram *sinogram, SgDose dose, int view,
                     float *restrict values, float *restrict trust)
{
    const int width = sinogram->width;
    const float *row = sinogram->values + (gsize)view * width, per_unit = 1 / scaled->unit;
    const guint8 *gaps = sinogram->is_missing + (gsize)view * width;
    const float halvings = dose.slope / (float)G_LN2;

    for (int x = 0; x < width; x++)
        values[x] = row[x] * per_unit;
    for (int x = 1; x < width - 1; x++)
        trust[x] =
            (float)!gaps[x] * rough_exp2(halvings * (2 * dose.thin - row[x - 1] - row[x + 1]));
    trust[0] = trust[1];
    trust[width - 1] = trust[width - 2];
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
    scaled->noise_power = dose->trusted_power / sinogram->peak / sinogram->peak * width / rays;
    for (int view = 0; view < scan->views; view++) {
        const gsize first = (gsize)view * rays + first_column;

        copy_row(scaled, sinogram, *dose, view, scan->values + first, scan->trust + first);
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
