/* The task of merging one aligned frame into the mean. Its inputs are the mean and the frame. */
#pragma once

#include "engine/run/tiling.h"
#include "engine/stack/align/aligner.h"

/* Differences are judged at this many sizes. The smaller ones show fainter ghosts. */
#define SG_TEST_LEVELS 3
/* The mean is read no further than this from a tile. */
#define SG_MERGE_HALO_PX 64

/* The mean square that noise gives the differences at each size. With 0, any passes. */
typedef struct {
    float values[SG_TEST_LEVELS][SG_MAX_COLORS];
} SgPowers;

typedef struct {
    SgTileTask task; /* its tables are the alignment's nodes */
    SgAlignment alignment;
    SgRamps noise;
    int width, height;
    float variance; /* of the frame's noise, where the reference's is 1 */
    SgPowers powers;
    /* The luma's differences at each size, over what the reference's noise foretells. */
    float excesses[SG_TEST_LEVELS];
    float loud_share; /* of the places, whose finest differences would get a penalty */
} SgMerging;

/* With a variance of 1, and no powers. It sets the nodes' noise. */
SgMerging sg_merging_new(const SgAlignment *alignment, const SgHeldFrame *reference,
                         const SgProfile *noise);

/* What of the frame the differences in `rect` read. */
SgRect sg_merging_frame_rect(const SgMerging *merging, SgRect rect);

typedef struct {
    SgPlanes differences[SG_TEST_LEVELS + 1], penalties[SG_TEST_LEVELS + 1], units;
} SgComparison;

/* Records the first half of the task, for all of `mean`. */
SgComparison sg_merging_record_comparison(const SgMerging *merging, SgProgram *program,
                                          SgPixels mean, SgPixels frame);
