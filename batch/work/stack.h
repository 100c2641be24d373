/* The plan of `--stack`: one item, which has all the pictures as its frames. */
#pragma once

#include "batch/work/plan.h"

/* `found` holds an item for each file among the inputs. Those that are no frames go into the plan
 * as they are. Fails if one cannot be read, since a stack without it would not be what was asked
 * for. */
gboolean sg_stack_plan(SgBatchPlan *plan, const SgRequest *request, GPtrArray *found,
                       const char *output, GError **error);

/* What the mark of these frames' output has as its source, in whatever order they come. */
gboolean sg_stack_fingerprint(GStrv frames, guint64 *fingerprint, GError **error);

/* Says what to do with a file of several layers or pages. Returns FALSE. */
gboolean sg_stack_refuse_pages(GError **error);
