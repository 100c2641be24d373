#include "operation/noise.h"

#include "base/i18n.h"
#include "gimp/own-noise.h"
#include "gimp/pixels.h"
#include "operation/log.h"

static void use_float(SgNoise *noise, int colors, gboolean is_linear)
{
    const char *gray = is_linear ? "YA float" : "Y'A float";
    const char *rgb = is_linear ? "RGBA float" : "R'G'B'A float";

    noise->format = babl_format_with_space(colors == 1 ? gray : rgb, noise->format);
    sg_pixels_describe(noise->format, &noise->description, NULL);
}

static void use_encoding(SgNoise *noise, gboolean is_linear)
{
    if (!is_linear != !noise->description.is_linear)
        use_float(noise, noise->description.colors, is_linear);
}

static gboolean read_profile(SgProfile *profile, const SgSettings *settings)
{
    g_autoptr(GError) error = NULL;

    if (!sg_settings_have_profile(settings))
        return FALSE;
    if (!sg_profile_from_settings(profile, settings, &error))
        sg_log_once(_("%s The filter measures the noise instead."), error->message);
    return !error;
}

void sg_noise_choose(SgNoise *noise, const SgSettings *settings, const Babl *source,
                     const Babl *origin)
{
    SgFormat original;

    /* The source's own format gives the plug-in's very pixels, and the smallest cells. */
    *noise = (SgNoise){.format = source};
    if (!source || !sg_pixels_describe(source, &noise->description, NULL))
        use_float(noise, SG_MAX_COLORS, FALSE);
    if (origin && sg_pixels_describe(origin, &original, NULL))
        use_encoding(noise, original.is_linear);

    /* The image may have been converted since the profile was stored. Another encoding can be
     * undone; gray and RGB have different noise. */
    noise->is_stored = read_profile(&noise->profile, settings);
    if (noise->is_stored)
        use_encoding(noise, noise->profile.is_linear);
    noise->is_stored &= sg_profile_check_format(&noise->profile, noise->description, NULL);

    if (settings->sigma > 0) {
        sg_profile_init_white(&noise->profile, noise->description, settings->sigma);
        noise->is_known = TRUE;
    }
}

gboolean sg_noise_complete(SgNoise *noise, const SgSettings *settings, const SgLayer *layer,
                           GError **error)
{
    SgProfile measured;

    if (noise->is_known)
        return TRUE;
    if (noise->is_stored && !sg_own_noise_fits(settings->profile_data, layer)) {
        noise->is_stored = FALSE;
        if (sg_own_noise_get_origin(settings->profile_data) == SG_NOISE_OF_AREA)
            sg_log_once(_("%s The filter measures the noise instead."),
                        _("The area was marked on another picture, or before this one was scaled "
                          "or turned."));
    }
    sg_log_debug("%s of %d x %d pixels of %s.",
                 noise->is_stored ? "Fitting the stored profile to the places"
                                  : "Measuring the noise",
                 layer->width, layer->height, babl_get_name(noise->format));
    if (!sg_profile_obtain(&measured, &(SgSettings){0}, layer, error))
        return FALSE;
    if (noise->is_stored)
        sg_profile_localize(&noise->profile, &measured);
    else
        noise->profile = measured;
    noise->is_known = noise->is_measured = TRUE;
    return TRUE;
}
