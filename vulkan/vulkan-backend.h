#pragma once

#include "stages/backend.h"

/* On an H200, a test program took 0.27 s for the instance and the device, and 16 to 33 ms for a
 * pipeline. */
#define SG_VULKAN_START_SECONDS 0.3

extern const SgBackendKind sg_vulkan_kind;
