/* Makes a tile's finished planes from one or more runs of a method, as the sliders ask. */
#pragma once

#include "engine/methods/method.h"

typedef struct {
    float amounts[2]; /* for luma and chroma; 1 removes the noise that was measured */
    SgLevels tones;   /* factors on those against brightness, in one channel */
    float coarse;     /* a further factor, for low frequencies */
    float sharpen;    /* 0 to 1 */
} SgSliders;

SgSliders sg_sliders_from(const SgSettings *settings, gboolean is_linear);

/* What a run must hold, for the finished pixels of `rect`. */
SgRect sg_sliders_source(const SgSliders *sliders, SgRect layer, SgRect rect);

/* How to run the method on one tile. */
typedef struct {
    SgProgram *program;
    SgRect layer;
    SgPlanes noisy[2];        /* at full size and, if `coarse` is above 1, at half of it */
    gboolean can_skip_chroma; /* a run on the luma alone gives the same luma */
    SgPlanes (*record)(gconstpointer data, const SgStrength *strength, int channels, int scale);
    gconstpointer data;
} SgRuns;

SgPlanes sg_sliders_record(const SgSliders *sliders, const SgRuns *runs, SgRect rect);
