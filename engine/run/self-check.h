#pragma once

#include "engine/settings/settings.h"
#include "stages/backend.h"

/* Denoises a tiny known picture, to catch a driver that reports success but computes nothing. */
gboolean sg_self_check(SgBackend *backend, SgMethodId method, GError **error);
