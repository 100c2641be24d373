#pragma once

#include "engine/settings/settings.h"
#include "stages/backend.h"

/* Denoises a tiny picture on the back end and on the CPU, and fails if the two differ. That catches
 * a driver which reports success but computes nothing, or something else. */
gboolean sg_self_check(SgBackend *backend, SgMethodId method, GError **error);
