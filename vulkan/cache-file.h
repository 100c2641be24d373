/* A card's compiled pipelines on disk. Drivers may crash on a damaged cache, so each file starts
 * with a checksum over its contents, the card, the driver and the shaders. */
#pragma once

#include "vulkan/cards.h"

/* Returns no bytes if the file is missing, damaged or stale. */
GBytes *sg_vulkan_cache_load(const SgVulkanCard *card);

/* A failure only costs the next start some time, and is not reported. */
void sg_vulkan_cache_save(const SgVulkanCard *card, const void *data, gsize bytes);
