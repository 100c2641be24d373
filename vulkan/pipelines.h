/* The shaders as a card has compiled them, each when it is first needed. All have the same two
 * bindings: the memory, and one command. */
#pragma once

#include "vulkan/launch.h"

typedef struct {
    SgVulkanVariant variant;
    VkPipeline handle;
    double seconds_per_work; /* as last measured; 0 before that */
} SgVulkanPipeline;

typedef struct {
    const SgVulkan *vulkan;
    const SgVulkanCard *card;
    const SgVulkanTraits *traits;
    VkDescriptorSetLayout bindings;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipelineCache cache;
    gsize loaded_bytes; /* of the cache */
    GPtrArray *made;    /* SgVulkanPipeline */
} SgVulkanPipelines;

/* The caller sets the first three members, and clears the pipelines even if this fails. */
gboolean sg_vulkan_pipelines_init(SgVulkanPipelines *pipelines, GError **error);
/* Saves the cache, if it has grown. */
void sg_vulkan_pipelines_clear(SgVulkanPipelines *pipelines);

/* Nothing may be in flight. */
void sg_vulkan_pipelines_bind(SgVulkanPipelines *pipelines, VkBuffer memory, VkBuffer commands);

SgVulkanPipeline *sg_vulkan_pipelines_get(SgVulkanPipelines *pipelines,
                                          const SgVulkanVariant *variant, GError **error);
