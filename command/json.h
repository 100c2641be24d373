/* JSON, without a library that a machine with GIMP in a Flatpak may lack. */
#pragma once

#include <glib.h>

/* Of strings, doubles, arrays and dictionaries with strings for keys. Ends with a new line. */
char *sg_json_from_variant(GVariant *value);
