/* The procedure behind Filters > Enhance > Stillgrain Denoise. */
#pragma once

#include <libgimp/gimp.h>

GimpProcedure *sg_filter_new(GimpPlugIn *plug_in);
