/* The procedure behind Filters > Enhance > Stillgrain Denoise. */
#pragma once

#include <libgimp/gimp.h>

#define SG_FILTER_NAME "plug-in-stillgrain"

GimpProcedure *sg_filter_new(GimpPlugIn *plug_in);
