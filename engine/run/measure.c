#include "engine/run/measure.h"

#include "engine/files/profile-file.h"
#include "engine/methods/network/estimator.h"
#include "engine/noise/cross-check.h"
#include "engine/noise/estimate.h"
#include "engine/noise/quiet-color.h"

typedef struct {
    SgProfile *profile;
    const SgSample *sample;
    gboolean is_even; /* someone has said that the layer shows only noise */
    GError *error;
} Measuring;

/* The reader knows the range of every number. */
static gboolean is_in_range(const SgProfile *profile)
{
    g_autofree char *text = sg_profile_to_text(profile);
    SgProfile copy;
    return sg_profile_from_text(&copy, text, NULL);
}

/* Where the fit and the network disagree so much that one of them has measured the wrong thing. */
static gboolean refit(SgProfile *profile, const SgSample *sample, GError **error)
{
    const SgNetworkNoise network = profile->network;
    const SgGains gains = profile->gains;
    const SgVerdict verdict = sg_cross_check(profile, sample);

    if (verdict == SG_VERDICT_SOUND)
        return TRUE;
    /* Nothing that a misled network found holds, so the fit is made without its gains. */
    if (verdict == SG_VERDICT_NETWORK_MISLED)
        return sg_estimate_profile(profile, sample, &(SgGains){0}, sample->is_screened, error);
    /* This fit counts the pattern as noise, until it is cut down to the network's levels. */
    if (!sg_estimate_profile(profile, sample, &gains, FALSE, error))
        return FALSE;
    profile->network = network;
    profile->gains = gains;
    return TRUE;
}

static gpointer estimate(gpointer data)
{
    Measuring *measuring = data;
    SgProfile *profile = measuring->profile;
    const SgSample *sample = measuring->sample;
    SgNetworkNoise network;
    SgGains gains;

    if (!sg_estimate_network_noise(&network, &gains, sample, &measuring->error) ||
        !sg_estimate_profile(profile, sample, &gains, sample->is_screened, &measuring->error))
        return NULL;
    /* In a drawing, the network finds a little noise along the edges. */
    if (profile->typical_deviation[0] + profile->typical_deviation[1] > 0) {
        profile->network = network;
        profile->gains = gains;
        if (!refit(profile, sample, &measuring->error))
            return NULL;
        sg_measure_color_shares(profile, sample);
        if (measuring->is_even) {
            sg_profile_overrule_network(profile);
        } else {
            profile->lacks_even_area = sg_lacks_even_area(profile, sample);
            sg_profile_follow_network(profile);
        }
    }
    /* Only what looks nothing like noise drives a fit that far. */
    if (!is_in_range(profile))
        sg_profile_init_white(profile, sample->format, 0);
    return NULL;
}

static gboolean measure(SgProfile *profile, const SgLayer *layer, gboolean is_even, SgChore chore,
                        GError **error)
{
    g_autofree SgSample *sample = sg_sample_read(layer, error);

    Measuring measuring = {profile, sample, is_even, NULL};

    if (!sample)
        return FALSE;
    GThread *thread =
        chore.run ? g_thread_try_new("stillgrain-measure", estimate, &measuring, NULL) : NULL;
    if (chore.run)
        chore.run(chore.data);
    if (thread)
        g_thread_join(thread);
    else
        estimate(&measuring);
    if (measuring.error)
        g_propagate_error(error, measuring.error);
    return !measuring.error;
}

gboolean sg_profile_measure_even(SgProfile *profile, const SgLayer *area, GError **error)
{
    return sg_layer_check(area, error) && measure(profile, area, TRUE, (SgChore){0}, error);
}

gboolean sg_profile_read_given(SgProfile *profile, const SgSettings *settings, SgFormat format,
                               GError **error)
{
    if (!sg_settings_check(settings, error))
        return FALSE;
    if (sg_settings_have_profile(settings))
        return sg_profile_from_settings(profile, settings, error) &&
               sg_profile_check_format(profile, format, error);
    sg_profile_init_white(profile, format, settings->sigma);
    return TRUE;
}

gboolean sg_profile_obtain_beside(SgProfile *profile, const SgSettings *settings,
                                  const SgLayer *layer, SgChore chore, GError **error)
{
    SgProfile measured;

    if (!sg_layer_check(layer, error) ||
        !sg_profile_read_given(profile, settings, layer->format, error))
        return FALSE;
    if (settings->sigma > 0) {
        if (chore.run)
            chore.run(chore.data);
        return TRUE;
    }
    if (!measure(&measured, layer, FALSE, chore, error))
        return FALSE;
    if (sg_settings_have_profile(settings))
        sg_profile_localize(profile, &measured);
    else
        *profile = measured;
    return TRUE;
}

gboolean sg_profile_obtain(SgProfile *profile, const SgSettings *settings, const SgLayer *layer,
                           GError **error)
{
    return sg_profile_obtain_beside(profile, settings, layer, (SgChore){0}, error);
}
