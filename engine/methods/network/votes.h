/* Turns what the estimator saw in each patch into levels, gains and a code. */
#pragma once

#include "engine/methods/network/model.h"
#include "engine/noise/profile.h"
#include "engine/noise/sample.h"

#define SG_VOTE_PATCH 16 /* pixels a side */
#define SG_LEAST_ACTIVITY 1e-12F

typedef struct {
    float x, y; /* of the centre, in the layer */
    float brightness;
    float activity;  /* the mean of its features, to which its votes are in proportion */
    gboolean varies; /* bars and clipped skies have one value, and get no say */
    gboolean has_chroma;
    float embedding[SG_DENSE_WIDTH];
} SgVoter;

/* `count` is above 0. */
gboolean sg_pool_votes(const SgVoter *voters, int count, const SgSample *sample,
                       SgNetworkNoise *noise, SgGains *gains, GError **error);
