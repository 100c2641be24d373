#include "engine/run/measure.h"

#include "engine/files/profile-file.h"
#include "engine/methods/network/estimator.h"
#include "engine/noise/estimate.h"

typedef struct {
    SgProfile *profile;
    const SgSample *sample;
    GError *error;
} Measuring;

/* The reader knows the range of every number. */
static gboolean is_in_range(const SgProfile *profile)
{
    g_autofree char *text = sg_profile_to_text(profile);
    SgProfile copy;
    return sg_profile_from_text(&copy, text, NULL);
}

static gpointer estimate(gpointer data)
{
    Measuring *measuring = data;
    SgProfile *profile = measuring->profile;

    /* In a drawing, the network would find a little noise along the edges. */
    if (sg_estimate_profile(profile, measuring->sample, &measuring->error) &&
        profile->typical_deviation[0] + profile->typical_deviation[1] > 0)
        sg_estimate_network_noise(&profile->network, measuring->sample, &measuring->error);
    /* Only what looks nothing like noise drives a fit that far. */
    if (!measuring->error && !is_in_range(profile))
        sg_profile_init_white(profile, measuring->sample->format, 0);
    return NULL;
}

static gboolean measure(SgProfile *profile, const SgLayer *layer, SgChore chore, GError **error)
{
    g_autofree SgSample *sample = sg_sample_read(layer, error);

    Measuring measuring = {profile, sample, NULL};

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

gboolean sg_profile_obtain_beside(SgProfile *profile, const SgSettings *settings,
                                  const SgLayer *layer, SgChore chore, GError **error)
{
    if (!sg_settings_check(settings, error) || !sg_layer_check(layer, error))
        return FALSE;
    if (!sg_settings_have_profile(settings) && settings->sigma == 0)
        return measure(profile, layer, chore, error);

    if (settings->sigma > 0)
        sg_profile_init_white(profile, layer->format, settings->sigma);
    else if (!sg_profile_from_settings(profile, settings, error) ||
             !sg_profile_check_format(profile, layer->format, error))
        return FALSE;
    if (chore.run)
        chore.run(chore.data);
    return TRUE;
}

gboolean sg_profile_obtain(SgProfile *profile, const SgSettings *settings, const SgLayer *layer,
                           GError **error)
{
    return sg_profile_obtain_beside(profile, settings, layer, (SgChore){0}, error);
}
