#pragma once

#include "engine/run/probe.h"

/* In squared levels. Devices agree within 55 dB, which is 0.2, and rounding to 8 bits adds to it.
 */
#define SG_MAX_DEVICE_DIFFERENCE 1

/* Denoises a made-up picture on the back end and on the CPU, and fails if the two differ. That
 * catches a driver which reports success but computes nothing, or something else. */
gboolean sg_self_check(SgBackend *backend, SgProbe probe, GError **error);
