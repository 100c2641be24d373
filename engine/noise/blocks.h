/* Describes a sample's 8x8 blocks by their DCT energies. */
#pragma once

#include "engine/noise/sample/sample.h"
#include "stages/stages.h"

#define SG_RINGS 5         /* bands of DCT coefficients, by rising frequency */
#define SG_SAMPLE_SCALES 3 /* full, half and quarter size */

/* A block's coefficients fall into two halves, by whether u + v is even. By symmetry the noise in
 * one half is independent of that in the other, however it is correlated in space. So one half can
 * tell that a block is flat without biasing what the other half measures. */
#define SG_HALVES 2

typedef struct {
    float brightness;
    float x, y;                                       /* its centre in the layer */
    float energy[SG_MAX_COLORS][SG_HALVES][SG_RINGS]; /* the coefficients' mean square */
} SgBlock;

typedef struct {
    SgBlock *items;
    int count;
} SgBlocks;

/* Describes the sample's usable blocks at each scale. Returns the memory that holds them, for
 * g_free(). Blocks that touch missing pixels or an area of one value are not usable: bars, clipped
 * skies and drawings have no noise to measure. */
void *sg_sample_blocks(const SgSample *sample, SgBlocks blocks[SG_SAMPLE_SCALES], GError **error);

/* Averages 64 values, one for each coefficient, in the way that blocks do. */
void sg_average_rings(const float *values, float averages[SG_HALVES][SG_RINGS]);
