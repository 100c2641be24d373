/* What to do where a file is in an output's place. Nothing is replaced unasked but our own output
 * for the same input, and nothing counts as done but that. */
#pragma once

#include "batch/disk/claim.h"
#include "batch/plan.h"
#include "engine/engine.h"

/* Both settle the item, or return TRUE. The first leaves open what only loading can tell. */
gboolean sg_existing_screen(const SgBatchPlan *plan, SgItem *item);
/* TRUE means that the output is to be written. */
gboolean sg_existing_decide(const SgBatchPlan *plan, SgItem *item, const SgSettings *settings,
                            const SgClaim *claim);
