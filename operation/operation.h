/* The GEGL operation stillgrain:denoise. Whatever fails, it gives a picture and says why once. */
#pragma once

#include <gegl-plugin.h>

#define SG_TYPE_OPERATION (sg_operation_get_type())
GType sg_operation_get_type(void);
