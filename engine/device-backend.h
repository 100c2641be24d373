/* The engine's own view of a device. */
#pragma once

#include "engine/backend.h"
#include "engine/device.h"

/* A device that is the given back end, which it takes over. */
SgDevice *sg_device_new_for_backend(SgBackend *backend);

/* Waits for the start. The device keeps the back end. */
SgBackend *sg_device_get_backend(SgDevice *device, GError **error);

/* Moves to the CPU if `auto` chose a card and `failure` is the card's. Says whether it did. */
gboolean sg_device_fall_back(SgDevice *device, const GError *failure);
