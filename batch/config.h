/* The arguments of the batch's procedure as a request. */
#pragma once

#include "batch/work/request.h"

#include <libgimp/gimp.h>

/* Into an initialised request. Fails on a misspelt choice, and leaves the rest to the plan. */
gboolean sg_request_read_config(SgRequest *request, GimpProcedureConfig *config, GError **error);
