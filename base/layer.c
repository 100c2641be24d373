#include "base/layer.h"

#include "base/error.h"
#include "base/i18n.h"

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
