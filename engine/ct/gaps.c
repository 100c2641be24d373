/* Values that were never measured: finding those that pass for numbers, and filling them in. */
#include "engine/ct/sinogram.h"

#include <math.h>
#include <string.h>

#define LONGEST_DROPOUT 3
#define CLIFF 0.25F           /* a smooth edge steps by at least 0.41 of its first value */
#define LOWEST_CLIFF 0.02F    /* of the peak */
#define BORDER_CLIFF 0.75F    /* of a row's peak */
#define BORDER_REACH 5        /* past the peak of a thin tube's wall */
#define STUCK_SHARE 16        /* of the width: the widest band of stuck columns */
#define FAINTEST_ZINGER 0.02F /* of the peak */
#define ZINGER_OVER_NOISE 5

/* What `is_missing` holds where it is not 0. */
enum {
    OPEN = TRUE,
    BRIDGED
};

static gboolean is_cliff(float top, float behind, float peak)
{
    return top > LOWEST_CLIFF * peak && fabsf(behind - top) < CLIFF * top;
}

static gboolean has_zero(const float *values, int count)
{
    int found = FALSE;

    for (int i = 0; i < count; i++)
        found |= values[i] == 0;
    return found;
}

/* In attenuation, 0 is air too. It is a fault only as a whole row, or a narrow slot in the object.
 */
void sg_sinogram_mark_dropouts(SgSinogram *sinogram, float peak)
{
    const int width = sinogram->width;

    for (int view = 0; view < sinogram->views; view++) {
        const float *row = sinogram->values + (gsize)view * width;
        guint8 *gaps = sinogram->is_missing + (gsize)view * width;

        for (int start = has_zero(row, width) ? 0 : width, end = 0; start < width;
             start = end + 1) {
            for (end = start; end < width && row[end] == 0 && !gaps[end];)
                end++;
            if (end - start == width ||
                (end > start && end - start <= LONGEST_DROPOUT && start >= 2 && end + 1 < width &&
                 (gaps[start - 1] || gaps[end] || is_cliff(row[start - 1], row[start - 2], peak) ||
                  is_cliff(row[end], row[end + 1], peak))))
                memset(gaps + start, TRUE, end - start);
        }
    }
}

static gboolean is_constant(const SgSinogram *sinogram, int x)
{
    const float *first = NULL;

    for (int at = x; at < sinogram->views * sinogram->width; at += sinogram->width) {
        if (sinogram->is_missing[at])
            continue;
        if (first && *first != sinogram->values[at])
            return FALSE;
        first = &sinogram->values[at];
    }
    return TRUE;
}

/* Zeros from one side on would pass for air, unless the brightest values follow at once. */
void sg_sinogram_mark_black_border(SgSinogram *sinogram, int side)
{
    const int width = sinogram->width, step = side ? -1 : 1;
    const float *middle = sinogram->values + (gsize)sinogram->views / 2 * width;
    const float bright = BORDER_CLIFF * sg_find_peak(middle, width);
    int x = side ? width - 1 : 0, depth = 0;

    for (; depth < width / 4 && middle[x] == 0 && is_constant(sinogram, x); x += step)
        depth++;
    if (depth == 0 || middle[x] <= bright ||
        middle[x + step * MIN(BORDER_REACH, width / 2)] <= bright)
        return;
    for (int view = 0; view < sinogram->views; view++)
        memset(sinogram->is_missing + (gsize)view * width + (side ? x + 1 : 0), TRUE, depth);
}

/* Columns that never change, between columns that do. */
void sg_sinogram_mark_stuck_columns(SgSinogram *sinogram)
{
    const int width = sinogram->width;

    for (int start = 0, end = 0; start < width; start = end + 1) {
        for (end = start; end < width && is_constant(sinogram, end);)
            end++;
        if (start == end || start == 0 || end == width || end - start > MAX(width / STUCK_SHARE, 1))
            continue;
        for (int view = 0; view < sinogram->views; view++)
            memset(sinogram->is_missing + (gsize)view * width + start, TRUE, end - start);
    }
}

/* The neighbours' extremes do not count, since a zinger may cover two pixels. */
static gboolean is_zinger(const float *const rows[3], int x, const SgDose *dose)
{
    float around[] = {rows[0][x - 1], rows[0][x],     rows[0][x + 1], rows[1][x - 1],
                      rows[1][x + 1], rows[2][x - 1], rows[2][x],     rows[2][x + 1]};
    const float low = sg_quantile(around, G_N_ELEMENTS(around), 0.15F);
    const float high = sg_quantile(around, G_N_ELEMENTS(around), 0.85F), depth = low - rows[1][x];

    return depth > high - low && depth > ZINGER_OVER_NOISE * expf(dose->start + dose->slope * low);
}

void sg_sinogram_mark_zingers(SgSinogram *sinogram, const SgDose *dose)
{
    const int width = sinogram->width;
    const float faintest = FAINTEST_ZINGER * sinogram->peak;

    for (int view = 0; view < sinogram->views; view++) {
        const float *rows[3];

        for (int i = 0; i < 3; i++)
            rows[i] = sinogram->values + (gsize)sg_mirror(view + i - 1, 0, sinogram->views) * width;
        for (int x = 1; x < width - 1; x++) {
            if (rows[1][x] + faintest < MIN(rows[0][x], rows[2][x]) && is_zinger(rows, x, dose))
                sinogram->is_missing[view * width + x] = OPEN;
        }
    }
}

/* Along one row or column. */
static void bridge_gaps(float *values, guint8 *gaps, int count, gsize stride, int longest)
{
    for (int start = 0, end = 0; start < count; start = end + 1) {
        for (end = start; end < count && gaps[end * stride] == OPEN;)
            end++;
        if (start == end || end - start == count || end - start > longest)
            continue;

        const float before = values[(start > 0 ? start - 1 : end) * stride];
        const float after = values[(end < count ? end : start - 1) * stride];
        for (int i = start; i < end; i++) {
            values[i * stride] =
                before + (after - before) * (float)(i - start + 1) / (float)(end - start + 1);
            gaps[i * stride] = BRIDGED;
        }
    }
}

/* The narrowest first, in whichever direction that is. */
void sg_sinogram_fill_gaps(SgSinogram *sinogram)
{
    const int width = sinogram->width;
    const gsize count = (gsize)width * sinogram->views;
    guint8 *gaps = sinogram->is_missing;

    for (int longest = 2; longest <= 4 * SG_MAX_SINOGRAM_PX && memchr(gaps, OPEN, count);
         longest *= 2) {
        for (int view = 0; view < sinogram->views; view++)
            bridge_gaps(sinogram->values + (gsize)view * width, gaps + (gsize)view * width, width,
                        1, longest);
        for (int x = 0; x < width; x++)
            bridge_gaps(sinogram->values + x, gaps + x, sinogram->views, width, longest);
    }
}
