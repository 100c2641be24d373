/* Replacing a library that GIMP may have loaded. */
#pragma once

#include <glib.h>

/* Makes the file if it is missing, and leaves it as it was on failure. Windows lets a loaded
 * library only be renamed, so there the old one stays as PATH.old, which GEGL passes over. */
gboolean sg_replace_running_file(const char *path, GBytes *contents, GError **error);
