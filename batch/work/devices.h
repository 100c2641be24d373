/* A batch's `device`, which may also be `all` or a list with commas. */
#pragma once

#include <glib.h>

#define SG_ALL_DEVICES "all"

/* The cards need not be there. */
gboolean sg_devices_check(const char *text, GError **error);

/* Of a text that has passed: one or more values that sg_device_new() takes. */
GStrv sg_devices_expand(const char *text);
