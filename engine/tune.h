#pragma once
#include <stdlib.h>
static inline float sg_tune(const char *n, float d) { const char *v = getenv(n); return v ? strtof(v, NULL) : d; }
#define T(n, d) sg_tune("T_" #n, d)
