#include "ui/preview/noise.h"

#include "base/error.h"
#include "base/i18n.h"

typedef struct {
    const SgLayer *layer;
    SgRect area;
} Crop;

static void read_crop(SgRect rect, void *pixels, gsize stride_bytes, gpointer user_data)
{
    const Crop *crop = user_data;

    rect.x += crop->area.x;
    rect.y += crop->area.y;
    crop->layer->read(rect, pixels, stride_bytes, crop->layer->user_data);
}

gboolean sg_noise_measure_area(SgProfile *profile, const SgLayer *layer, SgRect area,
                               GError **error)
{
    Crop crop = {layer, sg_rect_intersect(area, (SgRect){0, 0, layer->width, layer->height})};
    SgLayer cropped = {crop.area.width, crop.area.height, layer->format, read_crop, &crop};

    if (MIN(cropped.width, cropped.height) < SG_MIN_AREA_PX) {
        g_set_error(error, SG_ERROR, SG_ERROR_PROFILE,
                    _("That area is too small to measure. Mark at least %d by %d pixels."),
                    SG_MIN_AREA_PX, SG_MIN_AREA_PX);
        return FALSE;
    }
    if (!sg_profile_measure_even(profile, &cropped, error))
        return FALSE;
    if (sg_profile_luminance_noise(profile) + sg_profile_color_noise(profile) > 0)
        return TRUE;
    g_set_error_literal(error, SG_ERROR, SG_ERROR_PROFILE,
                        _("That area shows no noise. Mark one that is not pure black, pure white "
                          "or transparent."));
    return FALSE;
}
