#include "base/layer.h"

#include "base/error.h"
#include "base/i18n.h"

#include <string.h>

gboolean sg_layer_check(const SgLayer *layer, GError **error)
{
    if (MAX(layer->width, layer->height) <= SG_MAX_SIDE_PX &&
        (double)layer->width * layer->height <= 1e6 * SG_MAX_MEGAPIXELS)
        return TRUE;
    g_set_error(error, SG_ERROR, SG_ERROR_LAYER,
                _("The layer has %d x %d pixels. Stillgrain takes at most %d a side, and %d "
                  "megapixels in all."),
                layer->width, layer->height, SG_MAX_SIDE_PX, SG_MAX_MEGAPIXELS);
    return FALSE;
}

static guint8 *locate(SgRaster raster, int x, int y, gsize pixel_bytes)
{
    gsize stride_bytes =
        raster.stride_bytes ? raster.stride_bytes : raster.rect.width * pixel_bytes;
    return (guint8 *)raster.pixels + (y - raster.rect.y) * stride_bytes +
           (x - raster.rect.x) * pixel_bytes;
}

void sg_raster_copy(SgRaster to, SgRaster from, gsize pixel_bytes)
{
    SgRect both = sg_rect_intersect(to.rect, from.rect);

    for (int y = both.y; both.width && y < sg_rect_bottom(both); y++)
        memcpy(locate(to, both.x, y, pixel_bytes), locate(from, both.x, y, pixel_bytes),
               both.width * pixel_bytes);
}
