#include "plugin/apply.h"

#include "engine/error.h"
#include "engine/pipeline.h"
#include "plugin/pixels.h"

gboolean sg_apply_get_rect(GimpDrawable *drawable, SgRect *rect)
{
    return gimp_drawable_mask_intersect(drawable, &rect->x, &rect->y, &rect->width, &rect->height);
}

/* Never cancels: GIMP's Cancel button ends the process, and the drawable is still untouched. */
static gboolean show_progress(double fraction, G_GNUC_UNUSED gpointer user_data)
{
    gimp_progress_update(fraction);
    return TRUE;
}

gboolean sg_apply_render(GimpDrawable *drawable, SgRect rect, const SgSettings *settings,
                         SgDevice *device, SgNoiseFigures *noise, GError **error)
{
    g_autoptr(GeglBuffer) source = gimp_drawable_get_buffer(drawable);
    SgLayer layer;
    SgProfile profile;

    gimp_progress_init("Denoising");
    if (!sg_pixels_as_layer(source, &layer, error) ||
        !sg_profile_obtain(&profile, settings, &layer, error))
        return FALSE;
    noise->luminance = sg_profile_luminance_noise(&profile);
    noise->color = sg_profile_color_noise(&profile);

    g_autoptr(GeglBuffer) shadow = gimp_drawable_get_shadow_buffer(drawable);
    SgJob job = {
        .settings = settings,
        .profile = &profile,
        .layer = &layer,
        .rect = rect,
        .write = sg_pixels_write,
        .progress = show_progress,
        .user_data = shadow,
    };
    if (!sg_denoise(device, &job, NULL, error)) {
        g_clear_object(&shadow);
        gimp_drawable_free_shadow(drawable);
        return FALSE;
    }
    gegl_buffer_flush(shadow);
    return TRUE;
}

gboolean sg_apply_commit(GimpDrawable *drawable, SgRect rect, GError **error)
{
    if (!gimp_drawable_merge_shadow(drawable, TRUE)) {
        g_set_error(error, SG_ERROR, SG_ERROR_LAYER, "GIMP did not take the denoised pixels: %s",
                    gimp_pdb_get_last_error(gimp_get_pdb()));
        return FALSE;
    }
    gimp_drawable_update(drawable, rect.x, rect.y, rect.width, rect.height);
    return TRUE;
}
