/* The procedure behind Filters > Enhance > Stillgrain Batch, scripts' batches and the command. */
#pragma once

#include <libgimp/gimp.h>

#define SG_BATCH_NAME "plug-in-stillgrain-batch"

GimpProcedure *sg_batch_procedure_new(GimpPlugIn *plug_in);
