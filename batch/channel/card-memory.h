/* The size of a card, which bounds how many jobs may share it. */
#pragma once

#include "engine/engine.h"

/* `device` is the value of that setting under which this process has started what `status` tells
 * of. Gives 0 for the CPU, and a small card's size where no driver tells it. */
guint64 sg_card_measure_memory(const char *device, SgDeviceStatus status);
