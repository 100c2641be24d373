#pragma once

#include "stages/backend.h"

extern const SgBackendKind sg_cuda_kind;
