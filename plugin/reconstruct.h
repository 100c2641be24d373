/* plug-in-stillgrain-reconstruct: a sinogram layer becomes a new image of its slice. */
#pragma once

#include <libgimp/gimp.h>

GimpProcedure *sg_reconstruct_procedure_new(GimpPlugIn *plug_in);
