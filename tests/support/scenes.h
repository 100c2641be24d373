/* Ways to spoil a float picture as real sources do, and to judge parts of a result. */
#pragma once

#include "tests/support/picture.h"

/* A value for each place; white is 1. */
typedef double (*Field)(int x, int y);

/* Every channel gets the field's value. */
Picture *picture_new_drawn(int width, int height, int colors, Field value);

/* The same draw for any field of deviations. */
Picture *picture_new_unevenly_noisy(const Picture *clean, Field deviation);

/* Adds `factor` times a picture of the same size. A grey one is added to every colour. */
void picture_add(Picture *picture, const Picture *other, double factor);

/* Gaussian, with mirrored edges. */
Picture *picture_new_blurred(const Picture *picture, double radius_px);

/* As coarse as a camera's. With one colour it is the same in all of the picture's. */
void picture_add_blurred_noise(Picture *picture, int colors, double radius_px, double deviation);

/* By Catmull-Rom's cubic, or by repeating pixels. */
Picture *picture_new_enlarged(const Picture *picture, int across, int down, gboolean is_smooth);

/* The root mean square of the difference in one channel. It takes any types. */
double picture_error(const Picture *a, const Picture *b, SgRect rect, int channel);

/* Over all channels. */
double picture_psnr_in(const Picture *a, const Picture *b, SgRect rect);
