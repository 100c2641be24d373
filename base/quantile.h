#pragma once

#include <glib.h>

/* The value that `share` of them lie below, or 0 if there are none. Reorders them. */
float sg_quantile(float *values, gsize count, float share);
