/* Turns what the estimator saw in each patch into levels, gains and a code. */
#pragma once

#include "engine/methods/network/model.h"
#include "engine/noise/profile.h"
#include "engine/noise/sample/sample.h"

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

typedef struct {
    float deviation[2]; /* luma and chroma */
    float for_levels, for_gain, for_code;
    float place; /* on the levels' axis */
    float ratio; /* to the levels */
    float gain;
} SgVote;

typedef struct {
    const SgSample *sample;
    const SgVoter *voters;
    SgVote *votes; /* room for one of each voter */
    int count;     /* above 0 */
    SgNetworkNoise *noise;
    SgGains *gains;
    gboolean has_chroma;
    float typical; /* the length of the votes' mean */
} SgPoll;

/* There are the rounds 0 and 1. The second knows the result of the first. */
void sg_poll_hold(SgPoll *poll, int round);

/* Makes the gains again, from the votes and the levels as they stand. */
void sg_poll_fit_gains(const SgPoll *poll);
