/* Pictures in memory: making them from a seed, and measuring them. */
#pragma once

#include "base/geometry.h"

#include <glib.h>

#define LEVEL (1.0 / 255)

typedef struct {
    int width, height;
    SgFormat format;
    void *samples;
} Picture;

/* Float, and black. */
Picture *picture_new(int width, int height, int colors, gboolean has_alpha);
void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

Picture *picture_convert(const Picture *picture, SgSampleType type);
SgRect picture_bounds(const Picture *picture);
gsize picture_bytes(const Picture *picture);

/* For any type; white is 1. */
float picture_get(const Picture *picture, int x, int y, int channel);

/* The rest takes float pictures. */
float *picture_at(const Picture *picture, int x, int y);
void picture_fill(Picture *picture, SgRect rect, float value);
void picture_paste(Picture *picture, const Picture *from, int left, int top);
Picture *picture_crop(const Picture *picture, SgRect rect);

/* A scene of shaded discs, some with stripes, on a sky. */
Picture *picture_new_photo(int width, int height, int colors);

/* White Gaussian noise, in each colour; white is 1. */
void picture_add_noise(Picture *picture, SgRect rect, double deviation, guint32 seed);
Picture *picture_new_noisy(const Picture *clean, double deviation, guint32 seed);

/* These take any types. */
double picture_psnr(const Picture *a, const Picture *b);
double picture_largest_difference(const Picture *a, const Picture *b);

typedef struct {
    double mean, deviation;
} Moments;

Moments picture_moments(const Picture *picture, SgRect rect, int channel);

#define assert_between(value, low, high)                                                           \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_assert_cmpfloat(value, >=, low);                                                         \
        g_assert_cmpfloat(value, <=, high);                                                        \
    }                                                                                              \
    G_STMT_END

#define assert_same_bits(a, b)                                                                     \
    g_assert_cmpmem((a)->samples, picture_bytes(a), (b)->samples, picture_bytes(b))
