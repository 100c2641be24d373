/* The back end's memory. A separate card has it to itself, and the host a copy of its start. A card
 * that is integrated into the CPU shares it, if both can reach it at full speed. */
#pragma once

#include "vulkan/traits.h"

#define SG_VULKAN_COMMANDS 64 /* that the card holds at a time */

typedef struct {
    VkBuffer handle;
    VkDeviceMemory memory;
    gsize bytes;
    void *mapped;
} SgVulkanBuffer;

typedef struct {
    const SgVulkan *vulkan;
    const SgVulkanCard *card;
    const SgVulkanTraits *traits;
    VkPhysicalDeviceMemoryProperties kinds;
    gboolean is_shared;
    gsize budget_bytes;
    guint64 card_bytes; /* as in SgBackend */
    SgVulkanBuffer own, staging, commands;
} SgVulkanMemory;

/* The caller sets the first three members, and clears the memory even if this fails. */
gboolean sg_vulkan_memory_init(SgVulkanMemory *memory, GError **error);
void sg_vulkan_memory_clear(SgVulkanMemory *memory);

/* As SgBackend's `reserve`. */
uint8_t *sg_vulkan_memory_reserve(SgVulkanMemory *memory, gsize shared_bytes, gsize total_bytes,
                                  GError **error);
