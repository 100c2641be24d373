/* Getting the noise profile while the caller does something else. */
#pragma once

#include "engine/profile.h"

typedef struct {
    void (*run)(gpointer data); /* NULL for none */
    gpointer data;
} SgChore;

/* As sg_profile_obtain(). Unless that fails first, it runs the chore once on the caller's thread,
 * while another thread measures. */
gboolean sg_profile_obtain_beside(SgProfile *profile, const SgSettings *settings,
                                  const SgLayer *layer, SgChore chore, GError **error);
