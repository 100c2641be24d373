/* How the noise differs from place to place: a coarse grid of factors on a profile's levels, the
 * same for all channels. It belongs to one picture, and is never stored. */
#pragma once

#include "stages/stages.h"

#include <glib.h>

#define SG_MAX_GAIN_CELLS 4096
#define SG_GAIN_STEP_PX 16 /* a cell's side is a multiple of this */
#define SG_MAX_GAIN 64.0F  /* and its inverse is the least */

/* What merging a stack has left of one frame's noise, on a far finer grid. */
typedef struct {
    const float *variances; /* of at most 1, row by row; NULL for a picture that is no stack */
    int columns, rows, cell_px;
    guint serial; /* tells one merge from another at the same address */
} SgResidual;

/* All zeros mean a gain of 1 everywhere. */
typedef struct {
    int columns, rows; /* from the layer's origin; the last ones may stick out */
    int cell_px;
    float values[SG_MAX_GAIN_CELLS]; /* at the cells' centres, row by row */
    /* The share of the noise that all frames have alike, which merging leaves. It is a little below
     * 0 where they have none, since interpolation smooths. */
    float shared_variance;
    SgResidual residual; /* further gains, which only the stages' map holds */
    /* Above 0 where the levels are those of a noisy subject, on a ground with other noise. */
    float ground_gain;
    float faint_gain; /* below which the noise is too faint to matter */
} SgGains;

/* The finest grid that covers such a layer, with gains of 1. */
void sg_gains_init(SgGains *gains, int width, int height);

/* The values for the stages. */
gsize sg_gains_table_bytes(const SgGains *gains);
void sg_gains_fill_table(const SgGains *gains, float *table);

/* For the stages, which find the values at `values` and work after `scale` halvings. */
SgGainMap sg_gains_map(const SgGains *gains, SgOffset values, int scale);

/* As sg_gain_at(), without the residual. */
float sg_gains_at(const SgGains *gains, float x, float y);

float sg_gains_highest(const SgGains *gains);

/* Turns gains on the picture's own levels into gains on levels that someone chose, and which are
 * `ratio` times lower. A place then leaves the chosen level only as far as it differs both from
 * that level and from the rest of the picture. */
void sg_gains_rebase(SgGains *gains, float ratio);
