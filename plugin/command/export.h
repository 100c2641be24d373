/* The formats that the command writes. */
#pragma once

#include <glib.h>

/* The Script-Fu expression that writes `image` to the file `output`, in the format of the extension
 * of `name`. Fails on an extension that it does not know. */
const char *sg_export_expression(const char *name, GError **error);
