#include "engine/run/changes.h"

#include "stages/pixel-math.h"

gsize sg_change_bytes(SgFormat format)
{
    return sg_pixel_bytes(sg_change_format(format));
}

void sg_changes_apply(SgFormat format, const void *pixels, const void *changes, double grain,
                      int count, void *result)
{
    const gsize pixel_bytes = sg_pixel_bytes(format), floats = format.colors + 1;

    for (gsize i = 0; i < (gsize)count; i++) {
        const float *stored = (const float *)changes + i * floats;
        SgChange change = {.fine_luma = stored[format.colors]};

        for (int c = 0; c < format.colors; c++)
            change.opponent[c] = stored[c];
        sg_apply_change((const uint8_t *)pixels + i * pixel_bytes,
                        (uint8_t *)result + i * pixel_bytes, format, change, (float)grain / 100);
    }
}
