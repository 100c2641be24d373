/* Getting the noise profile for a job. */
#pragma once

#include "engine/noise/profile.h"
#include "engine/settings/settings.h"

/* The profile that the settings ask for: `profile-data`, `profile`, `sigma`, or else measured from
 * a bounded sample of the layer. */
gboolean sg_profile_obtain(SgProfile *profile, const SgSettings *settings, const SgLayer *layer,
                           GError **error);

typedef struct {
    void (*run)(gpointer data); /* NULL for none */
    gpointer data;
} SgChore;

/* As sg_profile_obtain(). Unless that fails first, it runs the chore once on the caller's thread,
 * while another thread measures. */
gboolean sg_profile_obtain_beside(SgProfile *profile, const SgSettings *settings,
                                  const SgLayer *layer, SgChore chore, GError **error);
