#include "engine/stack/align/image.h"

#include "base/allocate.h"
#include "base/share.h"

#include <math.h>
#include <string.h>

#define ALIGNMENT 64
#define MAX_TAPS 4
#define CHUNK 512
#define EDGE_TOLERANCE_PX 1.0F

gboolean sg_arena_init(SgArena *arena, gsize bytes, GError **error)
{
    guint8 *start = sg_allocate(bytes, error);

    *arena = (SgArena){start, start, start ? start + bytes : NULL};
    return start != NULL;
}

void *sg_arena_take(SgArena *arena, gsize bytes)
{
    guint8 *taken = arena->next + -(guintptr)arena->next % ALIGNMENT;

    arena->next = taken + bytes;
    g_assert(arena->next <= arena->end);
    return taken;
}

SgImage sg_image_new(SgArena *arena, int width, int height)
{
    return (SgImage){width, height, SG_ARENA_NEW(arena, float, (gsize)width *height)};
}

float sg_image_sample(SgImage image, float x, float y)
{
    if (!(x > -EDGE_TOLERANCE_PX && x < (float)image.width + EDGE_TOLERANCE_PX &&
          y > -EDGE_TOLERANCE_PX && y < (float)image.height + EDGE_TOLERANCE_PX))
        return NAN;

    const int left = (int)(x + 1.5F) - 2, top = (int)(y + 1.5F) - 2;
    const float across = x - 0.5F - (float)left, down = y - 0.5F - (float)top;
    float rows[2];

    for (int j = 0; j < 2; j++)
        rows[j] = (1 - across) * sg_image_get(image, left, top + j) +
                  across * sg_image_get(image, left + 1, top + j);
    return rows[0] + down * (rows[1] - rows[0]);
}

/* Pixel x of `to` takes `step` + 2 pixels of `from`, starting at `step` * x - 1. */
typedef struct {
    SgImage from, to;
    int step;
    float taps[MAX_TAPS];
} Filter;

static float filter_carefully(const Filter *filter, int x, int y)
{
    float sum = 0, weights = 0;

    for (int j = 0; j < filter->step + 2; j++) {
        for (int i = 0; i < filter->step + 2; i++) {
            const float value =
                sg_image_get(filter->from, filter->step * x - 1 + i, filter->step * y - 1 + j);
            const float weight = isnan(value) ? 0 : filter->taps[i] * filter->taps[j];

            sum += weight > 0 ? weight * value : 0;
            weights += weight;
        }
    }
    return weights > 0.5F ? sum / weights : NAN;
}

/* Returns how many results are NaN. */
SG_INLINE int filter_by(const Filter *filter, int step, SgRect chunk)
{
    float *restrict to = sg_image_row(filter->to, chunk.y) + chunk.x;
    float taps[MAX_TAPS], columns[2 * CHUNK + MAX_TAPS];
    const float *rows[MAX_TAPS];
    const int left = step * chunk.x - 1, top = step * chunk.y - 1;
    int missing = 0;

    memcpy(taps, filter->taps, sizeof taps);
    for (int j = 0; j < step + 2; j++)
        rows[j] = sg_image_row(filter->from, CLAMP(top + j, 0, filter->from.height - 1)) + left;
    for (int x = 0; x < step * chunk.width + 2; x++) {
        float sum = 0;
        for (int j = 0; j < step + 2; j++)
            sum += taps[j] * rows[j][x];
        columns[x] = sum;
    }
    for (int x = 0; x < chunk.width; x++) {
        float sum = 0;
        for (int i = 0; i < step + 2; i++)
            sum += taps[i] * columns[step * x + i];
        to[x] = sum;
        missing += isnan(sum) ? 1 : 0;
    }
    return missing;
}

/* Inside the loops of its caller, GCC makes copies of this that it does not vectorise. */
G_NO_INLINE static int filter_chunk(const Filter *filter, SgRect chunk)
{
    return filter->step == 1 ? filter_by(filter, 1, chunk) : filter_by(filter, 2, chunk);
}

static void filter_row(const Filter *filter, int y)
{
    const int inner_end = MIN(filter->to.width, (filter->from.width - 1) / filter->step);
    float *to = sg_image_row(filter->to, y);
    int missing = 0;

    for (int x = 1; x < inner_end; x += CHUNK)
        missing += filter_chunk(filter, (SgRect){x, y, MIN(CHUNK, inner_end - x), 1});
    for (int x = 1; missing > 0 && x < inner_end; x++)
        to[x] = isnan(to[x]) ? filter_carefully(filter, x, y) : to[x];
    to[0] = filter_carefully(filter, 0, y);
    for (int x = MAX(inner_end, 1); x < filter->to.width; x++)
        to[x] = filter_carefully(filter, x, y);
}

static void filter_rows(int first, int end, gpointer data)
{
    for (int y = first; y < end; y++)
        filter_row(data, y);
}

void sg_image_halve(SgImage from, SgImage to)
{
    sg_share(to.height, from.width, filter_rows,
             &(Filter){from, to, 2, {0.125F, 0.375F, 0.375F, 0.125F}});
}

void sg_image_smooth(SgImage from, SgImage to)
{
    sg_share(to.height, from.width, filter_rows, &(Filter){from, to, 1, {0.25F, 0.5F, 0.25F}});
}

/* From running sums, which are doubles so that their differences stay exact enough. */
static void sum_line(float *values, int length, gsize spacing, gsize count, int radius,
                     double *restrict sums)
{
    memset(sums, 0, count * sizeof *sums);
    for (gsize i = 0; i < (gsize)length; i++) {
        for (gsize c = 0; c < count; c++)
            sums[(i + 1) * count + c] = sums[i * count + c] + values[i * spacing + c];
    }
    for (int i = 0; i < length; i++) {
        const double *before = sums + count * MAX(i - radius, 0);
        const double *after = sums + count * MIN(i + radius + 1, length);

        for (gsize c = 0; c < count; c++)
            values[i * spacing + c] = (float)(after[c] - before[c]);
    }
}

void sg_sum_boxes(float *values, int width, int height, int channels, int radius_x, int radius_y,
                  SgArena *arena)
{
    const gsize stride = (gsize)width * channels;
    guint8 *mark = arena->next;
    double *sums = SG_ARENA_NEW(arena, double, (stride + channels) * (height + 1));

    for (int y = 0; y < height && radius_x > 0; y++)
        sum_line(values + y * stride, width, channels, channels, radius_x, sums);
    if (radius_y > 0)
        sum_line(values, height, stride, stride, radius_y, sums);
    arena->next = mark;
}
