/* Where headless GIMP 3 is. */
#pragma once

#include <glib.h>

/* The words of the command that starts it. */
GStrv sg_find_gimp(GError **error);
