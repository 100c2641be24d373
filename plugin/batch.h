/* The procedure behind Filters > Enhance > Stillgrain Batch, scripts' batches and the command. */
#pragma once

#include <libgimp/gimp.h>

GimpProcedure *sg_batch_procedure_new(GimpPlugIn *plug_in);
