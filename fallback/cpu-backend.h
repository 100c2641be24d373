#pragma once

#include "fallback/cpu-stages.h"
#include "stages/backend.h"

/* Its results do not depend on the number of threads. */
SgBackend *sg_cpu_backend_new(const SgCpuStages *stages, int threads);
