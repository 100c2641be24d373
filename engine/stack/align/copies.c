#include "engine/stack/align/copies.h"

#include "base/share.h"
#include "stages/pixel-math.h"

#include <math.h>
#include <string.h>

#define MOST_PIXELS 1600000
#define TOP_SIDE_PX 96 /* the last level is the first that is no longer than this */
#define LEAST_SIDE_PX 24
#define MAX_SHIFT 7 /* a row's chunk must hold two pixels of the copy */
#define MAX_LEVEL 1e5F
#define LINEAR_TOE 0.5F /* in units; above it, linear light gives way to its root */

int sg_copies_shift(int width, int height)
{
    int shift = 0;

    while (shift < MAX_SHIFT && ((gint64)width * height >> 2 * shift) > MOST_PIXELS)
        shift++;
    return shift;
}

typedef struct {
    const SgHeldFrame *frame;
    int factor;
    SgImage planes[SG_MAX_COLORS];
    gint has_holes; /* atomic */
} Shrinking;

/* A tent, twice as wide as the step, keeps every star's centre where it is. A box would not. */
static float tent(int tap, int factor)
{
    return (float)(MIN(tap, 2 * factor - 1 - tap) * 2 + 1) / (float)(2 * factor * factor);
}

/* Sums the rows for `count` columns from `left`, repeating the frame's edges. */
static void sum_down(Shrinking *job, int left, int count, int y, float *restrict sums)
{
    const SgHeldFrame *frame = job->frame;
    const int channels = frame->format.colors + frame->format.has_alpha, factor = job->factor;
    const int first = MAX(-left, 0), end = MIN(count, frame->width - left);
    const int length = (end - first) * channels;
    float values[SG_ROW_CHUNK * (SG_MAX_COLORS + 1)];
    float *inner = sums + (gsize)first * channels;

    memset(inner, 0, length * sizeof *inner);
    for (int j = 0; j < 2 * factor; j++) {
        const int row = CLAMP(y * factor - factor / 2 + j, 0, frame->height - 1);
        const float weight = tent(j, factor);

        if (sg_samples_load(sg_held_pixel(frame, left + first, row), frame->format, end - first,
                            values))
            g_atomic_int_set(&job->has_holes, TRUE);
        for (int i = 0; i < length; i++)
            inner[i] += weight * values[i];
    }
    for (int i = first * channels - 1; i >= 0; i--)
        sums[i] = sums[i + channels];
    for (int i = end * channels; i < count * channels; i++)
        sums[i] = sums[i - channels];
}

static void shrink_rows(int first, int end, gpointer data)
{
    Shrinking *job = data;
    const SgFormat format = job->frame->format;
    const int channels = format.colors + format.has_alpha, factor = job->factor;
    const int width = job->planes[0].width, chunk = SG_ROW_CHUNK / factor - 1;
    float sums[SG_ROW_CHUNK * (SG_MAX_COLORS + 1) + 1] = {0}, taps[2 << MAX_SHIFT];
    typedef float Pixel __attribute__((vector_size(16), aligned(4), may_alias));

    for (int i = 0; i < 2 * factor; i++)
        taps[i] = tent(i, factor);
    for (int y = first; y < end; y++) {
        for (int start = 0; start < width; start += chunk) {
            const int count = MIN(chunk, width - start);

            sum_down(job, start * factor - factor / 2, (count + 1) * factor, y, sums);
            for (int x = 0; x < count; x++) {
                Pixel sum = {0};

                for (int i = 0; i < 2 * factor; i++)
                    sum += taps[i] * *(const Pixel *)&sums[(gsize)(x * factor + i) * channels];
                for (int c = 0; c < format.colors; c++)
                    sg_image_row(job->planes[c], y)[start + x] = sum[c];
            }
        }
    }
}

static void split_rows(int first, int end, gpointer data)
{
    Shrinking *job = data;
    const SgHeldFrame *frame = job->frame;
    const gsize channels = frame->format.colors + frame->format.has_alpha;
    float values[SG_ROW_CHUNK * (SG_MAX_COLORS + 1)];

    for (int y = first; y < end; y++) {
        for (int start = 0; start < frame->width; start += SG_ROW_CHUNK) {
            const int count = MIN(SG_ROW_CHUNK, frame->width - start);

            if (sg_samples_load(sg_held_pixel(frame, start, y), frame->format, count, values))
                g_atomic_int_set(&job->has_holes, TRUE);
            for (int c = 0; c < frame->format.colors; c++) {
                float *to = sg_image_row(job->planes[c], y) + start;
                for (int x = 0; x < count; x++)
                    to[x] = values[x * channels + c];
            }
        }
    }
}

/* What a pixel at `position` has given to the copy's pixel `index`. */
static float share_of(int position, int index, int factor)
{
    const int tap = position + factor / 2 - index * factor;
    return factor == 1 ? (float)(tap == 0) : tent(tap, factor);
}

static void take_back(SgImage plane, int factor, int x, int y, float amount)
{
    for (int k = 0; k < 4; k++) {
        const int column = (x + factor / 2) / factor - k % 2,
                  row = (y + factor / 2) / factor - k / 2;

        if (sg_rect_contains((SgRect){0, 0, plane.width, plane.height}, column, row))
            sg_image_row(plane, row)[column] -=
                amount * share_of(x, column, factor) * share_of(y, row, factor);
    }
}

/* With its neighbours, which demosaicing has spread it over. */
static void erase(const Shrinking *job, SgHotPixel hot)
{
    float around[8];

    for (int i = 0; i < 8; i++) {
        const int k = i + i / 4;
        around[i] =
            sg_held_sample(job->frame, hot.x + k % 3 * 2 - 2, hot.y + k / 3 * 2 - 2, hot.color);
        if (!(fabsf(around[i]) < SG_MAX_VALUE))
            return;
    }

    const float sky = sg_quantile(around, 8, 0.5F);
    for (int i = 0; i < 9; i++) {
        const int x = hot.x + i % 3 - 1, y = hot.y + i / 3 - 1;

        if (sg_rect_contains((SgRect){0, 0, job->frame->width, job->frame->height}, x, y))
            take_back(job->planes[hot.color], job->factor, x, y,
                      sg_held_sample(job->frame, x, y, hot.color) - sky);
    }
}

typedef struct {
    const Shrinking *shrunk;
    SgImage from, to;
    float unit;
} Step;

static void find_brightness(int first, int end, gpointer data)
{
    const Step *step = data;
    const SgFormat format = step->shrunk->frame->format;
    const SgImage *planes = step->shrunk->planes;
    const float *red = planes[0].values, *green = planes[format.colors / 2].values,
                *blue = planes[format.colors - 1].values;
    const gsize start = (gsize)first * step->to.width, stop = (gsize)end * step->to.width;
    const float factor = 1 / (3 * step->unit);
    float *restrict to = step->to.values;

    for (gsize i = start; i < stop; i++) {
        const float value = factor * (red[i] + green[i] + blue[i]);
        to[i] = value > MAX_LEVEL ? MAX_LEVEL : value < -MAX_LEVEL ? -MAX_LEVEL : value;
    }
    /* Or a few lamps would outweigh all the rest. */
    for (gsize i = start; format.is_linear && i < stop; i++)
        to[i] /= sqrtf(fabsf(to[i]) + LINEAR_TOE);
}

static void trim_hot_pixels(int first, int end, gpointer data)
{
    const Step *step = data;
    const SgImage from = step->from;

    for (int y = first; y < end; y++) {
        const float *row = sg_image_row(from, y), *above = sg_image_row(from, MAX(y - 1, 0)),
                    *below = sg_image_row(from, MIN(y + 1, from.height - 1));
        float *restrict to = sg_image_row(step->to, y);

        memcpy(to, row, from.width * sizeof *to);
        for (int x = 1; x < from.width - 1; x++) {
            const float across = MAX(row[x - 1], row[x + 1]), down = MAX(above[x], below[x]);
            const float upper = MIN(above[x - 1], above[x + 1]);
            const float lower = MIN(below[x - 1], below[x + 1]);
            const float beside = MAX(across, down), sky = MIN(upper, lower);
            const float most = beside + SG_STEEPEST_STAR * fabsf(beside - sky);

            to[x] = row[x] > most ? most : row[x];
        }
    }
}

static float find_unit(SgImage image)
{
    double sum = 0, count = 0;

    for (gsize i = 0; i < sg_image_area(image); i++) {
        sum += isnan(image.values[i]) ? 0 : fabsf(image.values[i]);
        count += !isnan(image.values[i]);
    }
    return (float)(sum / MAX(count, 1));
}

static SgImage new_half(SgArena *arena, SgImage image)
{
    return sg_image_new(arena, sg_divide_up(image.width, 2), sg_divide_up(image.height, 2));
}

static void lay_out(SgCopies *copies, const SgHeldFrame *frame, SgArena *arena)
{
    const SgRect base =
        sg_rect_divide((SgRect){0, 0, frame->width, frame->height}, 1 << copies->shift);
    const SgRect small = sg_rect_divide(base, 1 << SG_COLOR_HALVINGS);
    SgImage level = sg_image_new(arena, base.width, base.height);

    copies->levels[copies->count++] = level;
    while (copies->count < SG_MAX_COPY_LEVELS && MAX(level.width, level.height) > TOP_SIDE_PX &&
           MIN(level.width, level.height) >= 2 * LEAST_SIDE_PX)
        copies->levels[copies->count++] = level = new_half(arena, level);
    for (int c = 0; c < copies->color_count; c++)
        copies->colors[c] = sg_image_new(arena, small.width, small.height);
}

SgCopies sg_copies_make(const SgHeldFrame *frame, SgHotPixels hot, float unit, SgArena *arena)
{
    SgCopies copies = {sg_copies_shift(frame->width, frame->height),
                       .color_count = frame->format.colors, .unit = unit};
    Shrinking shrunk = {frame, .factor = 1 << copies.shift};

    lay_out(&copies, frame, arena);
    guint8 *mark = arena->next;
    const SgImage base = copies.levels[0], half = new_half(arena, base);
    for (int c = 0; c < copies.color_count; c++)
        shrunk.planes[c] = sg_image_new(arena, base.width, base.height);
    sg_share(base.height, (gsize)frame->width * 3 << copies.shift,
             copies.shift > 0 ? shrink_rows : split_rows, &shrunk);
    copies.has_holes = shrunk.has_holes;
    for (int i = 0; i < hot.count; i++)
        erase(&shrunk, hot.list[i]);
    for (int c = 0; c < copies.color_count; c++) {
        sg_image_halve(shrunk.planes[c], half);
        sg_image_halve(half, copies.colors[c]);
        copies.unit += unit > 0 ? 0 : find_unit(copies.colors[c]) / (float)copies.color_count;
    }
    copies.unit = MAX(copies.unit, 1e-20F);

    SgImage sharp = shrunk.planes[0];
    sg_share(base.height, base.width, find_brightness,
             &(Step){&shrunk, .to = base, .unit = copies.unit});
    sg_share(base.height, base.width, trim_hot_pixels, &(Step){.from = base, .to = sharp});
    for (int i = 0; i < copies.count; i++) {
        sg_image_smooth(sharp, copies.levels[i]);
        if (i + 1 < copies.count) {
            const SgImage next = new_half(arena, sharp);
            sg_image_halve(sharp, next);
            sharp = next;
        }
    }
    arena->next = mark;
    return copies;
}
