/* Measuring the noise in an area that the user marks. */
#pragma once

#include "engine/engine.h"

#define SG_MIN_AREA_PX 48

typedef struct {
    SgRect rect;
    SgProfile profile;
    gboolean is_even; /* it shows nothing but a smooth slope and that noise */
} SgArea;

/* Measures inside `area->rect`. Fails if that is too small, or holds no noise. */
gboolean sg_noise_measure_area(SgArea *area, const SgLayer *layer, GError **error);
