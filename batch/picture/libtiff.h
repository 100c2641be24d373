/* Asking libtiff about a compression that we cannot follow ourselves. */
#pragma once

#include <glib.h>

/* Whether all pixels of all pages unpack without an error. FALSE too where there is no libtiff. */
gboolean sg_libtiff_can_unpack(const char *path);
