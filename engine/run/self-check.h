#pragma once

#include "engine/backend.h"
#include "engine/settings.h"

/* Denoises a tiny known picture, to catch a driver that reports success but computes nothing. */
gboolean sg_self_check(SgBackend *backend, SgMethodId method, GError **error);
