/* How the noise differs from place to place: a coarse grid of factors on a profile's levels, the
 * same for all channels. It belongs to one picture, and is never stored. */
#pragma once

#include "stages/stages.h"

#define SG_MAX_GAIN_CELLS 4096
#define SG_GAIN_STEP_PX 16 /* a cell's side is a multiple of this */
#define SG_MAX_GAIN 64.0F  /* and its inverse is the least */

/* All zeros mean a gain of 1 everywhere. */
typedef struct {
    int columns, rows; /* from the layer's origin; the last ones may stick out */
    int cell_px;
    float values[SG_MAX_GAIN_CELLS]; /* at the cells' centres, row by row */
} SgGains;

/* The finest grid that covers such a layer, with gains of 1. */
void sg_gains_init(SgGains *gains, int width, int height);

/* For the stages, which find the values at `values` and work after `scale` halvings. */
SgGainMap sg_gains_map(const SgGains *gains, SgOffset values, int scale);

/* As sg_gain_at(). */
float sg_gains_at(const SgGains *gains, float x, float y);

float sg_gains_highest(const SgGains *gains);

/* Turns gains on the picture's own levels into gains on levels that someone chose, and which are
 * `ratio` times lower. A place then leaves the chosen level only as far as it differs both from
 * that level and from the rest of the picture. */
void sg_gains_rebase(SgGains *gains, float ratio);
