#pragma once

#include "engine/backend.h"
#include "fallback/cpu-stages.h"

/* Its results do not depend on the number of threads. */
SgBackend *sg_cpu_backend_new(const SgCpuStages *stages, int threads);
