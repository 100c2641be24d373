/* What to do where a file is in an output's place. Nothing is replaced unasked but our own output
 * for the same input, and nothing counts as done but that. */
#pragma once

#include "batch/work/plan.h"

typedef enum {
    SG_VERDICT_WRITE,
    SG_VERDICT_SETTLED,
    SG_VERDICT_UNMARKED, /* the file may be an output that has lost its mark, or never had one */
} SgVerdict;

/* The item's maker and twin must have had their turn. */
SgVerdict sg_existing_judge(const SgBatchPlan *plan, SgItem *item);

/* At any time. Settles the item, or returns TRUE. */
gboolean sg_existing_screen(const SgBatchPlan *plan, SgItem *item);

/* After SG_VERDICT_UNMARKED, with what loading both files has shown. */
void sg_existing_settle_unmarked(SgItem *item, gboolean looks_denoised);

/* What a slice's mark has as its source, so that a denoised sinogram does not pass for the slice.
 */
guint64 sg_existing_mark_sinogram(guint64 fingerprint);
