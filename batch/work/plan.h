/* From the files and folders that were named to a list of inputs and their outputs. */
#pragma once

#include "batch/work/item.h"
#include "batch/work/request.h"

typedef struct {
    GPtrArray *items; /* those that are not settled yet are the work */
    gboolean replaces;
    gboolean reconstructs;
    gboolean has_one_output; /* which was named */
    gint64 resumes_from_us;  /* see resume.h */
} SgBatchPlan;

/* Writes nothing. Fails only on what spoils the whole request. */
gboolean sg_batch_plan_init(SgBatchPlan *plan, const SgRequest *request, GError **error);
void sg_batch_plan_clear(SgBatchPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgBatchPlan, sg_batch_plan_clear)

/* The items, with an input that may be another's output after that other. */
GPtrArray *sg_batch_plan_order(const SgBatchPlan *plan);

void sg_batch_plan_fail_as_clash(SgItem *item, const SgItem *other);
