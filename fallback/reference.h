#pragma once

#include "fallback/cpu-stages.h"

SgStageFunc sg_reference_match, sg_reference_filter, sg_reference_resolve, sg_reference_nlm,
    sg_reference_convolve;
