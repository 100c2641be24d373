/* A run that replaces outputs cannot tell by their marks how far it has come. So until its end, a
 * hidden file in the output folder holds a checksum of the request, and the date of the newest
 * output that the run found. */
#pragma once

#include "batch/work/plan.h"

/* That date, if the same request was stopped. Otherwise 0. */
gint64 sg_resume_find(const SgBatchPlan *plan, const SgRequest *request);

/* Whether the file was written since then. */
gboolean sg_resume_covers(const SgBatchPlan *plan, const char *output);

void sg_resume_begin(const SgBatchPlan *plan, const SgRequest *request);
void sg_resume_end(const SgBatchPlan *plan, const SgRequest *request);
