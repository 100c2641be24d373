/* The noise that a finished mean has left, for the denoiser. */
#pragma once

#include "engine/stack/result.h"

/* Completes `merged.noise`, which so far is the reference's. */
gboolean sg_stack_result_measure_noise(SgStackResult *result, GError **error);
