#include "engine/stack/align/samples.h"

#include "stages/pixel-math.h"

static int mirror(int position, int length)
{
    return MAX(length - 1 - ABS(length - 1 - ABS(position)), 0);
}

float sg_held_sample(const SgHeldFrame *frame, int x, int y, int color)
{
    return sg_load_sample(sg_held_pixel(frame, mirror(x, frame->width), mirror(y, frame->height)),
                          frame->format.type, color);
}

SG_INLINE void load(const void *restrict samples, SgSampleType type, int count,
                    float *restrict values)
{
    for (int i = 0; i < count; i++)
        values[i] = sg_load_sample(samples, type, i);
}

static gboolean may_have_missing(const float *values, SgFormat format, int count)
{
    const int channels = format.colors + format.has_alpha;
    int doubts = 0;

    for (int i = 0; format.type >= SG_SAMPLE_HALF && i < count * channels; i++)
        doubts += !(fabsf(values[i]) < SG_MAX_VALUE / SG_MAX_COLORS);
    for (int i = 0; format.has_alpha && i < count; i++)
        doubts += !(values[i * channels + format.colors] > 0);
    return doubts > 0;
}

gboolean sg_samples_load(const void *pixels, SgFormat format, int count, float *values)
{
    const int channels = format.colors + format.has_alpha;
    const SgFormat floats = {SG_SAMPLE_FLOAT, format.colors, format.has_alpha, format.is_linear};
    gboolean has_missing = FALSE;

    if (format.type == SG_SAMPLE_U8)
        load(pixels, SG_SAMPLE_U8, count * channels, values);
    else if (format.type == SG_SAMPLE_U16)
        load(pixels, SG_SAMPLE_U16, count * channels, values);
    else
        load(pixels, format.type, count * channels, values);
    if (!may_have_missing(values, format, count))
        return FALSE;
    for (float *pixel = values; pixel < values + (gsize)count * channels; pixel += channels) {
        float unused[SG_MAX_COLORS];

        if (sg_load_opponent(pixel, floats, unused))
            continue;
        for (int c = 0; c < format.colors; c++)
            pixel[c] = NAN;
        has_missing = TRUE;
    }
    return has_missing;
}
