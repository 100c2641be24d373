/* The reference's copies, cut into patches of 8 by 8, and how a frame's pixels compare with one. */
#pragma once

#include "engine/stack/align/homography.h"
#include "stages/stages.h"

typedef struct {
    /* These three are without their means. */
    float values[SG_PATCH_AREA];
    float slopes[2][SG_PATCH_AREA]; /* along the directions */
    float directions[2][2];         /* that of the steepest slopes, and the one across it */
    float strengths[2];             /* the slopes' sums of squares */
    float energy;                   /* the values'; NaN if a pixel is missing */
    int x, y;
} SgPatch;

typedef struct {
    SgGauge gauge;
    int columns, rows;
    SgPatch *patches;
    float noise; /* the strength that noise alone gives a patch, or somewhat more */
    int anchor_count;
    const SgPatch **anchors; /* the most distinct patch of each neighbourhood */
} SgPatchLevel;

/* `finer` is the level before, or NULL. */
SgPatchLevel sg_patch_level_new(SgImage image, SgGauge gauge, const SgPatchLevel *finer,
                                SgArena *arena);

/* Whether it shows far more than noise. */
gboolean sg_patch_is_distinct(const SgPatchLevel *level, const SgPatch *patch);

/* Whether they reach across the picture, as a sky or a landscape does, and a subject does not. */
gboolean sg_patches_are_spread(const SgPatchLevel *level, const SgPatch **patches, int count);

/* Brightness is left out of it. All is NaN if a pixel is missing. */
typedef struct {
    float cost;     /* the sum of the squared differences */
    float energy;   /* of the frame's pixels */
    float pulls[2]; /* the differences' sums along the slopes */
} SgFit;

SgFit sg_patch_fit(const SgPatch *patch, const float values[SG_PATCH_AREA]);
float sg_fit_correlation(const SgPatch *patch, SgFit fit);

/* What is usual for the fits of one frame at one level. */
typedef struct {
    float cost, noise;
} SgUsualFit;

/* Reorders the costs. */
SgUsualFit sg_usual_fit(const SgPatchLevel *level, float *costs, gsize count);

/* One step of Lucas and Kanade's method along that direction. The precision is 0 for no clue. */
SgClue sg_fit_clue(const SgPatch *patch, SgFit fit, SgUsualFit usual, int direction);
