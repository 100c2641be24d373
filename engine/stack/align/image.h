/* Small pictures of floats, and the memory that they lie in. NaN marks where there is no picture.
 */
#pragma once

#include "base/geometry.h"
#include "base/quantile.h"

#include <glib.h>

/* One allocation, handed out as a stack: to free all that was taken since, set `next` back. */
typedef struct {
    guint8 *start, *next, *end;
} SgArena;

gboolean sg_arena_init(SgArena *arena, gsize bytes, GError **error);
/* Not cleared. There must be room. */
void *sg_arena_take(SgArena *arena, gsize bytes);
#define SG_ARENA_NEW(arena, type, count)                                                           \
    ((type *)sg_arena_take(arena, sizeof(type) * (gsize)(count)))

/* Pixel n reaches from n to n + 1, so halving a picture halves all positions. */
typedef struct {
    int width, height;
    float *values; /* rows without padding */
} SgImage;

SgImage sg_image_new(SgArena *arena, int width, int height);

static inline gsize sg_image_area(SgImage image)
{
    return (gsize)image.width * image.height;
}

static inline float *sg_image_row(SgImage image, int y)
{
    return image.values + (gsize)y * image.width;
}

/* The nearest pixel that there is. */
static inline float sg_image_get(SgImage image, int x, int y)
{
    return sg_image_row(image, CLAMP(y, 0, image.height - 1))[CLAMP(x, 0, image.width - 1)];
}

/* Bilinear, and NaN well beyond the edge. */
float sg_image_sample(SgImage image, float x, float y);

/* Binomial filters. They give NaN only where most of what they take is NaN. */
void sg_image_halve(SgImage from, SgImage to);
void sg_image_smooth(SgImage from, SgImage to);

/* Replaces each of `channels` interleaved values by its sum over a box, which ends at the edges. */
void sg_sum_boxes(float *values, int width, int height, int channels, int radius_x, int radius_y,
                  SgArena *arena);
