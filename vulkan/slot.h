/* One program on its way through the card. Slots share the queue, and so compute in order. */
#pragma once

#include "stages/program.h"
#include "vulkan/memory.h"
#include "vulkan/pacing.h"

typedef struct {
    SgVulkanPipelines *pipelines;
    const SgVulkanMemory *memory;
    VkCommandPool pool;
    VkFence fence;
    VkQueryPool clock; /* read at each submission's start, and after each dispatch */
    guint clock_size, readings;
    GArray *buffers;    /* VkCommandBuffer, one for each submission */
    GArray *dispatches; /* SgVulkanDispatch */
} SgVulkanSlot;

/* The caller sets the first two members, and clears the slot even if this fails. */
gboolean sg_vulkan_slot_init(SgVulkanSlot *slot, GError **error);
void sg_vulkan_slot_clear(SgVulkanSlot *slot);

/* After a failure, the device must become idle before the slot is used again. */
gboolean sg_vulkan_slot_submit(SgVulkanSlot *slot, const SgProgram *program, GError **error);

/* Waits, times the dispatches, and adds the time from the first to the last. */
gboolean sg_vulkan_slot_finish(SgVulkanSlot *slot, double *seconds, GError **error);
