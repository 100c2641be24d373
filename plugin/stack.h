/* Filters > Enhance > Stillgrain Merge Frames. */
#pragma once

#include <libgimp/gimp.h>

GimpProcedure *sg_stack_procedure_new(GimpPlugIn *plug_in);
