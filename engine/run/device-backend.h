/* The engine's own view of a device. */
#pragma once

#include "engine/run/tiling.h"

/* A device that is the given back end, which it takes over. */
SgDevice *sg_device_new_for_backend(SgBackend *backend);

/* Opens what a value of the setting `device` names, and for `auto` the CPU. */
SgBackend *sg_device_open_untested(const char *name, GError **error);

/* Waits for the start, and tests a card before its first job with that method, quality and type
 * of sample. The device keeps the back end. */
SgBackend *sg_device_get_backend_for(SgDevice *device, const SgJob *job, GError **error);
/* At the quality that the device was made for. */
SgBackend *sg_device_get_backend(SgDevice *device, SgMethodId method, GError **error);

/* For that back end. The device keeps the last plan, since a preview asks for it tile by tile. */
const SgTileTask *sg_device_get_task(SgDevice *device, const SgJob *job, GError **error);

/* Moves to the CPU if `auto` chose a card and `failure` is the card's. Says whether it did. */
gboolean sg_device_fall_back(SgDevice *device, const GError *failure);
