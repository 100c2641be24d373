/* Getting the noise profile for a job. */
#pragma once

#include "engine/noise/profile.h"
#include "engine/settings/settings.h"

/* The profile that the settings ask for: `profile-data`, `profile`, `sigma`, or else measured from
 * a bounded sample of the layer. A stored profile needs that measurement too, for
 * sg_profile_localize(); only `sigma` reads no pixels. */
gboolean sg_profile_obtain(SgProfile *profile, const SgSettings *settings, const SgLayer *layer,
                           GError **error);

/* Measures an area that the user has marked as even. All that it shows is then noise, even if it
 * looks like texture. */
gboolean sg_profile_measure_even(SgProfile *profile, const SgLayer *area, GError **error);

/* What `profile-data`, `profile` or `sigma` say by themselves; with none of them, no noise. It
 * checks the settings, and needs no pixels. */
gboolean sg_profile_read_given(SgProfile *profile, const SgSettings *settings, SgFormat format,
                               GError **error);

typedef struct {
    void (*run)(gpointer data); /* NULL for none */
    gpointer data;
} SgChore;

/* As sg_profile_obtain(). Unless that fails first, it runs the chore once on the caller's thread,
 * while another thread measures. */
gboolean sg_profile_obtain_beside(SgProfile *profile, const SgSettings *settings,
                                  const SgLayer *layer, SgChore chore, GError **error);
