#include "gimp/apply.h"

#include "base/error.h"
#include "base/i18n.h"
#include "engine/engine.h"
#include "gimp/pixels.h"

/* A plug-in inherits the size of GIMP's tile cache, and would fill it with a second copy of the
 * image. Each tile passes through once, so a small cache loses nothing. */
#define TILE_CACHE_BYTES ((guint64)8 << 20)

SgNoiseFigures sg_noise_figures_of(const SgProfile *profile)
{
    return (SgNoiseFigures){sg_profile_luminance_noise(profile), sg_profile_color_noise(profile),
                            profile->lacks_even_area};
}

void sg_apply_start_gegl(void)
{
    gegl_init(NULL, NULL);
    g_object_set(gegl_config(), "tile-cache-size", TILE_CACHE_BYTES, NULL);
}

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

/* Waits for the device's start. */
static gboolean show_device(SgDevice *device, GError **error)
{
    SgDeviceStatus status;
    if (!sg_device_get_status(device, &status, error))
        return FALSE;
    gimp_progress_set_text_printf(_("Denoising on %s. %s"), status.name,
                                  status.note ? status.note : "");
    return TRUE;
}

typedef struct {
    SgSource *source;
    SgRect rect;
} Reading;

static void read_ahead(gpointer data)
{
    const Reading *reading = data;
    sg_source_read_ahead(reading->source, reading->rect);
}

gboolean sg_apply_render(GimpDrawable *drawable, SgRect rect, const SgSettings *settings,
                         SgDevice *device, SgNoiseFigures *noise, GError **error)
{
    g_auto(SgSource) source;
    SgProfile profile;

    gimp_progress_init(_("Measuring the noise"));
    if (!sg_source_open(&source, gimp_drawable_get_buffer(drawable), error))
        return FALSE;
    sg_device_expect(device, source.layer.format);
    /* A card is still starting and another thread measures, so this time is free. */
    SgChore chore = {read_ahead, &(Reading){&source, rect}};
    if (!sg_profile_obtain_beside(&profile, settings, &source.layer, chore, error) ||
        !show_device(device, error))
        return FALSE;
    *noise = sg_noise_figures_of(&profile);

    g_autoptr(GeglBuffer) shadow = gimp_drawable_get_shadow_buffer(drawable);
    SgJob job = {
        .settings = settings,
        .profile = &profile,
        .layer = &source.layer,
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
        g_set_error(error, SG_ERROR, SG_ERROR_LAYER, _("GIMP did not take the denoised pixels: %s"),
                    gimp_pdb_get_last_error(gimp_get_pdb()));
        return FALSE;
    }
    gimp_drawable_update(drawable, rect.x, rect.y, rect.width, rect.height);
    return TRUE;
}
