#pragma once

#include "engine/backend.h"

/* Runs a tiny job whose answer is known, since a broken driver can report success all the same. */
gboolean sg_self_check(SgBackend *backend, GError **error);
