#pragma once

#include "fallback/cpu-stages.h"
#include "stages/backend.h"

/* The best stages that this processor has, on all its cores. Opening never fails. */
extern const SgBackendKind sg_cpu_kind;

/* Its results do not depend on the number of threads. */
SgBackend *sg_cpu_backend_new(const SgCpuStages *stages, int threads);
