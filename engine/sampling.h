/* Reads a bounded sample of a layer and describes its 8x8 blocks by their DCT energies. */
#pragma once

#include "engine/layer.h"
#include "engine/stages.h"

#define SG_SAMPLE_WINDOW 128 /* one of GIMP's tiles */
#define SG_RINGS 5           /* bands of DCT coefficients, by rising frequency */
#define SG_SAMPLE_SCALES 3   /* full, half and quarter size */

/* A block's coefficients fall into two halves, by whether u + v is even. By symmetry the noise in
 * one half is independent of that in the other, however it is correlated in space. So one half can
 * tell that a block is flat without biasing what the other half measures. */
#define SG_HALVES 2

typedef struct {
    float brightness;
    float energy[SG_MAX_COLORS][SG_HALVES][SG_RINGS]; /* the coefficients' mean square */
} SgBlock;

/* The sample: windows spread over the layer. Those at its right and bottom may be smaller. */
int sg_sample_window_count(const SgLayer *layer);
SgRect sg_sample_window(const SgLayer *layer, int index);

/* Fills each array with the SgBlock of one scale. It leaves out blocks that touch missing pixels,
 * or an area of one value: bars, clipped skies and drawings have no noise to measure. */
void sg_sample_blocks(const SgLayer *layer, GArray *blocks[SG_SAMPLE_SCALES]);

/* Averages 64 values, one for each coefficient, in the way that blocks do. */
void sg_average_rings(const float *values, float averages[SG_HALVES][SG_RINGS]);
