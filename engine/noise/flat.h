/* Tells the blocks that hold only noise from those that hold picture too. */
#pragma once

#include "engine/noise/blocks.h"

#define SG_MIN_BLOCKS 16

typedef float SgRings[SG_RINGS];

typedef struct {
    const SgBlock *blocks;
    int count; /* at least SG_MIN_BLOCKS */
    int channel;
    int scale;
    const float *variances; /* what each block's energies are divided by; NULL for 1 */
} SgBlockSet;

typedef struct {
    float variance; /* of the flat blocks, relative to the expected rings; above 0 */
    SgRings rings;  /* their mean energies; above 0 */
} SgFlat;

/* `expected` is the noise's shape, as far as it is known. */
SgFlat sg_find_flat(const SgBlockSet *set, const SgRings expected);
