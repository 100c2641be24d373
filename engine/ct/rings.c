/* A column that reads too high or too low draws a ring. The object's own lines wander, so the arc
 * is cut into sectors, and only a stripe that all of them show counts. */
#include "engine/ct/sinogram.h"

#include <math.h>
#include <string.h>

#define SECTORS 8
#define REACH 4 /* of the medians, which remove stripes up to this wide */
#define WINDOW (2 * REACH + 1)
/* In standard errors. Once a sixth of the columns are that far off, the whole detector is uneven.
 */
#define CERTAIN 4.0F
#define LIKELY 1.0F
#define UNEVEN 3.0F
#define FAINTEST 2e-4F /* of the peak */
#define BROKEN 0.1F    /* likewise. Such a column's error is no mere offset */
/* How far the slope must turn, as a share of a stripe, for that to be the rim of a thing. */
#define SHARP_RIM 1.0F
#define CENTERED_RIM 0.03F
#define ALIKE 0.3F

typedef struct {
    float offset, error; /* the sectors' consensus, and its standard error */
    float bend;          /* how much the profile's slope turns there */
} Stripe;

/* The ends are mirrored. By ranks, which vectorizes. */
static void filter_median(const float *from, int count, float *restrict to)
{
    g_autofree float *padded = g_new(float, count + 2 * REACH);

    for (int i = 0; i < count + 2 * REACH; i++)
        padded[i] = from[sg_mirror(i - REACH, 0, count)];
    for (int x = 0; x < count; x++)
        to[x] = -G_MAXFLOAT;
    for (int k = 0; k < WINDOW; k++) {
        for (int x = 0; x < count; x++) {
            int below = 0;

            SG_UNROLL
            for (int j = 0; j < WINDOW; j++)
                below += padded[x + j] < padded[x + k];
            to[x] = ((below <= REACH) & (padded[x + k] > to[x])) ? padded[x + k] : to[x];
        }
    }
}

/* A median overlooks a stripe on a slope, so the slope goes first. */
static void find_sector_stripes(const SgSinogram *sinogram, int sector, float *stripes, Stripe *all)
{
    const int width = sinogram->width;
    const int first = sector * sinogram->views / SECTORS;
    const int end = (sector + 1) * sinogram->views / SECTORS;
    g_autofree float *profile = g_new0(float, width), *smooth = g_new(float, width);

    for (int view = first; view < end; view++) {
        for (int x = 0; x < width; x++)
            profile[x] += sinogram->values[view * width + x];
    }
    for (int x = 0; x + 1 < width; x++)
        profile[x] = (profile[x + 1] - profile[x]) / (float)(end - first);
    filter_median(profile, width - 1, smooth);
    stripes[0] = 0;
    for (int x = 0; x + 1 < width; x++) {
        stripes[x + 1] = stripes[x] + profile[x] - smooth[x];
        all[x].bend +=
            (smooth[MIN(x + REACH, width - 2)] - smooth[MAX(x - REACH - 1, 0)]) / SECTORS;
    }
    filter_median(stripes, width, smooth);
    for (int x = 0; x < width; x++)
        stripes[x] -= smooth[x];
}

static Stripe *find_stripes(const SgSinogram *sinogram)
{
    const int width = sinogram->width;
    g_autofree float *sectors = g_new(float, SECTORS *width);
    Stripe *stripes = g_new0(Stripe, width);

    for (int sector = 0; sector < SECTORS; sector++)
        find_sector_stripes(sinogram, sector, sectors + (gsize)sector * width, stripes);
    for (int x = 0; x < width; x++) {
        float values[SECTORS];

        for (int sector = 0; sector < SECTORS; sector++)
            values[sector] = sectors[sector * width + x];

        const float low = sg_quantile(values, SECTORS, 0.15F);
        const float high = sg_quantile(values, SECTORS, 0.85F);
        stripes[x].offset = -low - high;
        for (int sector = 0; sector < SECTORS; sector++)
            stripes[x].offset += CLAMP(values[sector], low, high);
        stripes[x].offset /= SECTORS - 2;
        /* In Gaussian noise, those two lie 1.7 deviations apart. */
        stripes[x].error = (high - low) / 1.7F / sqrtf(SECTORS - 2);
    }

    /* So few sectors may agree by chance, so the neighbours have a say in the error. */
    for (int x = 0; x < width; x++)
        sectors[x] = stripes[x].error;
    filter_median(sectors, width, sectors + width);
    for (int x = 0; x < width; x++)
        stripes[x].error = (stripes[x].error + sectors[width + x]) / 2;

    /* The stripes themselves bend the profile a little, everywhere. */
    for (int x = 0; x < width; x++)
        sectors[x] = fabsf(stripes[x].bend);
    const float usual_bend = sg_quantile(sectors, width, 0.5F);
    for (int x = 0; x < width; x++)
        stripes[x].bend = fmaxf(fabsf(stripes[x].bend) - 3 * usual_bend, 0);
    return stripes;
}

static gboolean is_uneven(const Stripe *stripes, int width)
{
    int count = 0;

    for (int x = 0; x < width; x++)
        count += fabsf(stripes[x].offset) > UNEVEN * stripes[x].error;
    return 6 * count > width;
}

static gboolean is_alike(const Stripe *stripes, int width, int x, int other)
{
    return other >= 0 && other < width && stripes[other].offset / stripes[x].offset > ALIKE;
}

/* A round thing on the axis draws stripes too, but on both sides of it. They lie at a bend, unless
 * the thing is as thin as a wire. */
static gboolean is_object(const Stripe *stripes, int width, int x, double center)
{
    const float bend = stripes[x].bend / fabsf(stripes[x].offset);
    const int opposite = (int)floor(2 * center - x);
    const gboolean is_wire = fabs(x - center) < REACH && (is_alike(stripes, width, x, x - 1) ||
                                                          is_alike(stripes, width, x, x + 1));

    if (is_alike(stripes, width, x, opposite) || is_alike(stripes, width, x, opposite + 1))
        return is_wire || bend > CENTERED_RIM;
    return bend > SHARP_RIM;
}

int sg_rings_remove(SgSinogram *sinogram, double center)
{
    const int width = sinogram->width;
    g_autofree Stripe *stripes = find_stripes(sinogram);
    g_autofree float *offsets = g_new0(float, width);
    const float least = is_uneven(stripes, width) ? LIKELY : CERTAIN;
    gboolean has_broken = FALSE;
    int count = 0;

    for (int x = REACH; x < width - REACH; x++) {
        const float size = fabsf(stripes[x].offset);

        if (size <= least * stripes[x].error || size <= FAINTEST * sinogram->peak ||
            is_object(stripes, width, x, center))
            continue;
        offsets[x] = stripes[x].offset;
        count++;
        for (int view = 0; size > BROKEN * sinogram->peak && view < sinogram->views; view++)
            has_broken = sinogram->is_missing[view * width + x] = TRUE;
    }
    for (int view = 0; count > 0 && view < sinogram->views; view++) {
        for (int x = 0; x < width; x++)
            sinogram->values[view * width + x] -= offsets[x];
    }
    if (has_broken)
        sg_sinogram_fill_gaps(sinogram);
    return count;
}
