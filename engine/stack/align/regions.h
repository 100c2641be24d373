/* A part of the scene that moves as a whole, and otherwise than the rest: the sky over a landscape,
 * or the landscape under the sky. Patches alone would follow its bright stars, and lose the faint.
 */
#pragma once

#include "engine/stack/align/whole.h"

typedef enum {
    SG_REGION_STILL,
    SG_REGION_SKY,
    SG_REGION_KINDS
} SgRegionKind;

typedef struct {
    SgWholeFit fit;
    int columns, rows;
    float *votes; /* for each patch of level 0, above 0 if it belongs */
} SgRegion;

/* Whether the fit leaves so much unexplained that a search is worth its time. */
gboolean sg_may_have_regions(const SgTemplate *reference, const SgCopies *frame,
                             const SgWholeFit *whole);

/* FALSE if there is none of that kind. */
gboolean sg_region_find(SgRegion *region, SgRegionKind kind, const SgTemplate *reference,
                        const SgCopies *frame, const SgWholeFit *whole, SgArena *arena);

/* As for the nearest patch. */
gboolean sg_region_contains(const SgRegion *region, int column, int row);
