/* From the files and folders that were named to a list of inputs and their outputs. */
#pragma once

#include "batch/item.h"

typedef struct {
    const char *const *inputs; /* paths or file: URIs; ends with NULL */
    gboolean is_recursive;
    const char *output;
    const SgFileFormat *format; /* NULL keeps each file's own */
    int export_quality;         /* 0 follows the source */
    gboolean replaces;
    const char *const *given_up; /* URIs of outputs not to try again; ends with NULL */
} SgRequest;

typedef struct {
    GPtrArray *items; /* those that are not settled yet are the work */
    gboolean replaces;
    gboolean has_one_output; /* which was named */
    gint64 resumes_from_us;  /* see resume.h */
} SgBatchPlan;

/* Writes nothing. Fails only on what spoils the whole request. */
gboolean sg_batch_plan_init(SgBatchPlan *plan, const SgRequest *request, GError **error);
void sg_batch_plan_clear(SgBatchPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgBatchPlan, sg_batch_plan_clear)

void sg_batch_plan_fail_as_clash(SgItem *item, const SgItem *other);
