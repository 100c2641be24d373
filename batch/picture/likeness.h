/* Knowing an output that has no mark by what it shows. */
#pragma once

#include "batch/disk/claim.h"
#include "engine/engine.h"

/* Whether `output` shows the same shot as `input`, with less noise if there was any and the
 * settings ask for that. Loads both. */
gboolean sg_looks_denoised(const char *input, const char *output, const SgSettings *settings,
                           const SgClaim *claim);
