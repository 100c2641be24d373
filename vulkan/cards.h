/* The devices that Vulkan finds, and their names. */
#pragma once

#include "vulkan/loader.h"

#define SG_VULKAN_MAX_CARDS 32

typedef struct {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
} SgVulkanCard;

/* Returns SgVulkanCard by their numbers: separate cards, then integrated ones, then software.
 * `hardware_count` counts all but the software. */
GArray *sg_vulkan_find_cards(const SgVulkan *vulkan, guint *hardware_count, GError **error);
