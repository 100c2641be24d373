#include "engine/run/changes.h"

#include "stages/pixel-math.h"

gsize sg_change_bytes(SgFormat format)
{
    return sg_pixel_bytes(sg_change_format(format));
}

SG_INLINE void apply(SgFormat format, const void *restrict pixels, const void *restrict changes,
                     float grain, int count, void *restrict result)
{
    const gsize pixel_bytes = sg_pixel_bytes(format), floats = format.colors + 1;

    for (gsize i = 0; i < (gsize)count; i++) {
        const float *stored = (const float *)changes + i * floats;
        SgChange change = {.fine_luma = stored[format.colors]};

        for (int c = 0; c < format.colors; c++)
            change.opponent[c] = stored[c];
        sg_apply_change((const uint8_t *)pixels + i * pixel_bytes,
                        (uint8_t *)result + i * pixel_bytes, format, change, grain);
    }
}

/* With the usual format as a constant, the loop is several times as fast. */
void sg_changes_apply(SgFormat format, const void *pixels, const void *changes, double grain,
                      int count, void *result)
{
    if (format.type == SG_SAMPLE_U8 && format.colors == SG_MAX_COLORS && !format.has_alpha)
        apply((SgFormat){SG_SAMPLE_U8, .colors = SG_MAX_COLORS}, pixels, changes,
              (float)grain / 100, count, result);
    else
        apply(format, pixels, changes, (float)grain / 100, count, result);
}

void sg_changes_copy_part(SgFormat format, const void *from, gboolean is_chroma, int count,
                          void *to)
{
    const gsize floats = format.colors + 1;

    for (gsize i = 0; i < count * floats; i++) {
        const gboolean holds_chroma = i % floats > 0 && i % floats < floats - 1;

        if (holds_chroma == is_chroma)
            ((float *)to)[i] = ((const float *)from)[i];
    }
}
