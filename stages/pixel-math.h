/* Between stored pixels and opponent planes. Both gcc and nvcc compile this header. */
#pragma once

#include "stages/stages.h"

#include <math.h>

#ifdef __CUDACC__
#include <cuda_fp16.h>
typedef __half SgHalf;
#else
typedef _Float16 SgHalf;
#endif

#define SG_MAX_HALF 65504.0F

/* Larger values count as missing, like NaN: sums of their squares must fit a float. */
#define SG_MAX_VALUE 1e12F

#define SG_FILL_RADIUS 2  /* how far unpacking looks to fill a missing pixel */
#define SG_GRAIN_RADIUS 2 /* noise finer than this box is grain */

/* The opponent transform is orthonormal, so white noise keeps its deviation in every channel. */
#define SG_LUMA_GAIN 0.57735027F
#define SG_RED_BLUE_GAIN 0.70710678F
#define SG_GREEN_GAIN 0.40824829F

/* From the first plane's value to the mean of the stored channels. */
SG_INLINE float sg_brightness(float luma, int colors)
{
    return colors == 1 ? luma : luma * SG_LUMA_GAIN;
}

SG_INLINE float sg_clamp(float value, float low, float high)
{
    return value > low ? (value < high ? value : high) : low;
}

/* Never fused with a sum, so that sg_changes_apply() on the host rounds as every device does. The
 * CPU's code is compiled to the same end. */
SG_INLINE float sg_product(float a, float b)
{
#ifdef __CUDACC__
    return __fmul_rn(a, b);
#else
    return a * b;
#endif
}

SG_INLINE float sg_load_sample(const void *pixel, SgSampleType type, int index)
{
    switch (type) {
    case SG_SAMPLE_U8:
        return sg_product(((const uint8_t *)pixel)[index], 1.0F / UINT8_MAX);
    case SG_SAMPLE_U16:
        return sg_product(((const uint16_t *)pixel)[index], 1.0F / UINT16_MAX);
    case SG_SAMPLE_U32:
        return (float)((const uint32_t *)pixel)[index] * (1.0F / (float)UINT32_MAX);
    case SG_SAMPLE_HALF:
        return (float)((const SgHalf *)pixel)[index];
    case SG_SAMPLE_FLOAT:
        return ((const float *)pixel)[index];
    default:
        return (float)((const double *)pixel)[index];
    }
}

/* Adding in the stored precision keeps every bit where nothing was removed. */
SG_INLINE void sg_add_to_sample(const void *from, void *to, SgSampleType type, int index,
                                float change)
{
    switch (type) {
    case SG_SAMPLE_U8: {
        float value = (float)((const uint8_t *)from)[index] + sg_product(change, UINT8_MAX);
        ((uint8_t *)to)[index] = (uint8_t)sg_clamp(value + 0.5F, 0, UINT8_MAX);
        break;
    }
    case SG_SAMPLE_U16: {
        float value = (float)((const uint16_t *)from)[index] + sg_product(change, UINT16_MAX);
        ((uint16_t *)to)[index] = (uint16_t)sg_clamp(value + 0.5F, 0, UINT16_MAX);
        break;
    }
    case SG_SAMPLE_U32: {
        /* An exact product, for the reason of sg_product(). */
        double value = ((const uint32_t *)from)[index] + (double)change * 0x1p32;
        ((uint32_t *)to)[index] = (uint32_t)fmin(fmax(value + 0.5, 0.0), (double)UINT32_MAX);
        break;
    }
    case SG_SAMPLE_HALF: {
        float value = (float)((const SgHalf *)from)[index] + change;
        ((SgHalf *)to)[index] = (SgHalf)sg_clamp(value, -SG_MAX_HALF, SG_MAX_HALF);
        break;
    }
    case SG_SAMPLE_FLOAT:
        ((float *)to)[index] = ((const float *)from)[index] + change;
        break;
    default:
        ((double *)to)[index] = ((const double *)from)[index] + change;
    }
}

SG_INLINE void sg_to_opponent(float red, float green, float blue, float opponent[SG_MAX_COLORS])
{
    opponent[0] = sg_product(red + green + blue, SG_LUMA_GAIN);
    opponent[1] = sg_product(red - blue, SG_RED_BLUE_GAIN);
    opponent[2] = sg_product((red - green) + (blue - green), SG_GREEN_GAIN);
}

/* Returns 0 for a missing pixel: one that is fully transparent or not a usable number. */
SG_INLINE int sg_load_opponent(const void *pixel, SgFormat format, float opponent[SG_MAX_COLORS])
{
    float red = sg_load_sample(pixel, format.type, 0);
    float magnitude = fabsf(red);

    opponent[0] = red;
    opponent[1] = opponent[2] = 0;
    if (format.colors == 3) {
        float green = sg_load_sample(pixel, format.type, 1);
        float blue = sg_load_sample(pixel, format.type, 2);
        magnitude += fabsf(green) + fabsf(blue);
        sg_to_opponent(red, green, blue, opponent);
    }
    float alpha = format.has_alpha ? sg_load_sample(pixel, format.type, format.colors) : 1;
    return (magnitude < SG_MAX_VALUE) & (alpha > 0);
}

SG_INLINE uint8_t *sg_pixel_at(uint8_t *memory, const SgPixels *pixels, int x, int y)
{
    size_t index = (size_t)(y - pixels->rect.y) * pixels->rect.width + (x - pixels->rect.x);
    return memory + pixels->offset + index * sg_pixel_bytes(pixels->format);
}

/* The mean of the usable pixels nearby, so that a missing one draws no edge. */
SG_INLINE void sg_fill_missing(uint8_t *memory, const SgPixels *input, int x, int y,
                               float opponent[SG_MAX_COLORS])
{
    SgRect around = sg_rect_intersect(
        sg_rect_grow(sg_rect_between(x, y, x + 1, y + 1), SG_FILL_RADIUS), input->rect);
    float sum[SG_MAX_COLORS] = {0, 0, 0};
    int count = 0;

    for (int row = around.y; row < sg_rect_bottom(around); row++) {
        for (int column = around.x; column < sg_rect_right(around); column++) {
            if (!sg_load_opponent(sg_pixel_at(memory, input, column, row), input->format, opponent))
                continue;
            for (int c = 0; c < SG_MAX_COLORS; c++)
                sum[c] += opponent[c];
            count++;
        }
    }
    for (int c = 0; c < SG_MAX_COLORS; c++)
        opponent[c] = sum[c] / (float)sg_max(count, 1);
}

SG_INLINE void sg_unpack_pixel(uint8_t *memory, const SgUnpackArgs *args, int x, int y)
{
    float opponent[SG_MAX_COLORS];

    if (!sg_load_opponent(sg_pixel_at(memory, &args->input, x, y), args->input.format, opponent))
        sg_fill_missing(memory, &args->input, x, y, opponent);
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c < args->output.channels)
            *sg_at(memory, &args->output, c, x, y) = opponent[c];
    }
}

SG_INLINE float sg_coarse_luma_change(uint8_t *memory, const SgPackArgs *args, int x, int y)
{
    const SgRect rect = args->denoised.rect;
    float sum = 0;

    for (int dy = -SG_GRAIN_RADIUS; dy <= SG_GRAIN_RADIUS; dy++) {
        int row = sg_mirror(y + dy, rect.y, rect.height);
        for (int dx = -SG_GRAIN_RADIUS; dx <= SG_GRAIN_RADIUS; dx++) {
            int column = sg_mirror(x + dx, rect.x, rect.width);
            sum += *sg_at(memory, &args->denoised, 0, column, row) -
                   *sg_at(memory, &args->noisy, 0, column, row);
        }
    }
    return sg_product(sum, 1.0F / ((2 * SG_GRAIN_RADIUS + 1) * (2 * SG_GRAIN_RADIUS + 1)));
}

SG_INLINE void sg_copy_bytes(const uint8_t *from, uint8_t *to, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        to[i] = from[i];
}

typedef struct {
    float opponent[SG_MAX_COLORS];
    float fine_luma; /* the part of the first that is grain */
} SgChange;

/* How changes are stored: as pixels with the fine luma in alpha's place. */
SG_INLINE SgFormat sg_change_format(SgFormat format)
{
    SgFormat result = {SG_SAMPLE_FLOAT, format.colors, 1, format.is_linear};
    return result;
}

SG_INLINE void sg_store_change(SgChange change, int colors, float *to)
{
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c < colors)
            to[c] = change.opponent[c];
    }
    to[colors] = change.fine_luma;
}

/* A pixel stays as it is, rather than take a change that is no usable number. */
SG_INLINE float sg_usable_change(float change)
{
    return fabsf(change) < 4 * SG_MAX_VALUE ? change : 0;
}

/* What to add to each stored colour. */
SG_INLINE void sg_change_to_samples(SgChange change, int colors, float grain, float *samples)
{
    float luma = change.opponent[0] - (grain > 0 ? sg_product(grain, change.fine_luma) : 0);

    if (colors == 1) {
        samples[0] = sg_usable_change(luma);
        return;
    }
    float grey = sg_product(luma, SG_LUMA_GAIN);
    float red_blue = sg_product(change.opponent[1], SG_RED_BLUE_GAIN);
    float magenta = sg_product(change.opponent[2], SG_GREEN_GAIN);
    samples[0] = sg_usable_change(grey + magenta + red_blue);
    samples[1] = sg_usable_change(grey - 2 * magenta);
    samples[2] = sg_usable_change(grey + magenta - red_blue);
}

SG_INLINE void sg_apply_change(const uint8_t *__restrict from, uint8_t *__restrict to,
                               SgFormat format, SgChange change, float grain)
{
    float unused[SG_MAX_COLORS], samples[SG_MAX_COLORS] = {0, 0, 0};

    if (!sg_load_opponent(from, format, unused)) {
        sg_copy_bytes(from, to, 0, sg_pixel_bytes(format));
        return;
    }
    sg_change_to_samples(change, format.colors, grain, samples);
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c < format.colors)
            sg_add_to_sample(from, to, format.type, c, samples[c]);
    }
    sg_copy_bytes(from, to, format.colors * sg_sample_bytes(format.type), sg_pixel_bytes(format));
}

SG_INLINE void sg_pack_pixel(uint8_t *memory, const SgPackArgs *args, int x, int y)
{
    const SgFormat format = args->input.format;
    uint8_t *to = sg_pixel_at(memory, &args->output, x, y);
    SgChange change = {{0, 0, 0}, 0};

    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c < format.colors)
            change.opponent[c] =
                *sg_at(memory, &args->denoised, c, x, y) - *sg_at(memory, &args->noisy, c, x, y);
    }
    if (args->grain > 0)
        change.fine_luma = change.opponent[0] - sg_coarse_luma_change(memory, args, x, y);

    if (args->writes_changes)
        sg_store_change(change, format.colors, (float *)to);
    else
        sg_apply_change(sg_pixel_at(memory, &args->input, x, y), to, format, change, args->grain);
}
