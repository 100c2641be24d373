#pragma once

#include "stages/backend.h"

extern const SgBackendKind sg_vulkan_kind;
