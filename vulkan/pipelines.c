#include "vulkan/pipelines.h"

#include "stages/program.h"
#include "vulkan/cache-file.h"

#define BINDINGS 2

static const VkDescriptorType binding_types[BINDINGS] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                                         VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC};

static gboolean make_bindings(SgVulkanPipelines *pipelines, GError **error)
{
    const SgVulkan *vulkan = pipelines->vulkan;
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    VkDescriptorPoolSize sizes[BINDINGS];
    const VkDescriptorSetLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = BINDINGS,
        .pBindings = bindings};
    const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1, .poolSizeCount = BINDINGS,
                                             .pPoolSizes = sizes};

    for (uint32_t i = 0; i < BINDINGS; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, binding_types[i], 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
        sizes[i] = (VkDescriptorPoolSize){binding_types[i], 1};
    }
    if (!SG_VULKAN_MAKE(vkCreateDescriptorSetLayout, &layout, &pipelines->bindings) ||
        !SG_VULKAN_MAKE(vkCreateDescriptorPool, &pool, &pipelines->pool))
        return FALSE;

    const VkDescriptorSetAllocateInfo set = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pipelines->pool,
        .descriptorSetCount = 1, .pSetLayouts = &pipelines->bindings};
    return SG_VULKAN_TRY(vkAllocateDescriptorSets, vulkan->device, &set, &pipelines->set);
}

gboolean sg_vulkan_pipelines_init(SgVulkanPipelines *pipelines, GError **error)
{
    const SgVulkan *vulkan = pipelines->vulkan;
    g_autoptr(GBytes) saved = sg_vulkan_cache_load(pipelines->card);
    const VkPipelineCacheCreateInfo cache = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                             .initialDataSize = g_bytes_get_size(saved),
                                             .pInitialData = g_bytes_get_data(saved, NULL)};
    const VkPushConstantRange first_row = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(int)};
    const VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
        .pSetLayouts = &pipelines->bindings, .pushConstantRangeCount = 1,
        .pPushConstantRanges = &first_row};

    pipelines->made = g_ptr_array_new_with_free_func(g_free);
    pipelines->loaded_bytes = cache.initialDataSize;
    return make_bindings(pipelines, error) &&
           SG_VULKAN_MAKE(vkCreatePipelineLayout, &layout, &pipelines->layout) &&
           SG_VULKAN_MAKE(vkCreatePipelineCache, &cache, &pipelines->cache);
}

static void save_cache(const SgVulkanPipelines *pipelines)
{
    const SgVulkan *vulkan = pipelines->vulkan;
    size_t bytes = 0;

    if (vulkan->vkGetPipelineCacheData(vulkan->device, pipelines->cache, &bytes, NULL) !=
            VK_SUCCESS ||
        bytes <= pipelines->loaded_bytes)
        return;

    g_autofree void *data = g_try_malloc(bytes);
    if (data && vulkan->vkGetPipelineCacheData(vulkan->device, pipelines->cache, &bytes, data) ==
                    VK_SUCCESS)
        sg_vulkan_cache_save(pipelines->card, data, bytes);
}

void sg_vulkan_pipelines_clear(SgVulkanPipelines *pipelines)
{
    const SgVulkan *vulkan = pipelines->vulkan;

    if (!pipelines->made)
        return;
    if (pipelines->made->len > 0)
        save_cache(pipelines);
    for (guint i = 0; i < pipelines->made->len; i++) {
        const SgVulkanPipeline *pipeline = pipelines->made->pdata[i];
        vulkan->vkDestroyPipeline(vulkan->device, pipeline->handle, NULL);
    }
    g_ptr_array_unref(pipelines->made);
    vulkan->vkDestroyPipelineCache(vulkan->device, pipelines->cache, NULL);
    vulkan->vkDestroyPipelineLayout(vulkan->device, pipelines->layout, NULL);
    vulkan->vkDestroyDescriptorPool(vulkan->device, pipelines->pool, NULL);
    vulkan->vkDestroyDescriptorSetLayout(vulkan->device, pipelines->bindings, NULL);
}

void sg_vulkan_pipelines_bind(SgVulkanPipelines *pipelines, VkBuffer memory, VkBuffer commands)
{
    const VkDescriptorBufferInfo buffers[BINDINGS] = {
        {memory, 0, VK_WHOLE_SIZE}, {commands, 0, sg_memory_align(sizeof(SgCommand))}};
    VkWriteDescriptorSet writes[BINDINGS];

    for (uint32_t i = 0; i < BINDINGS; i++)
        writes[i] = (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = pipelines->set,
                                           .dstBinding = i,
                                           .descriptorCount = 1,
                                           .descriptorType = binding_types[i],
                                           .pBufferInfo = &buffers[i]};
    pipelines->vulkan->vkUpdateDescriptorSets(pipelines->vulkan->device, BINDINGS, writes, 0, NULL);
}

static gboolean compile(const SgVulkanPipelines *pipelines, VkShaderModule module,
                        SgVulkanPipeline *pipeline, GError **error)
{
    const SgVulkan *vulkan = pipelines->vulkan;
    const SgVulkanVariant *variant = &pipeline->variant;
    VkSpecializationMapEntry entries[SG_VULKAN_CONSTANTS];
    const VkSpecializationInfo constants = {SG_VULKAN_CONSTANTS, entries, sizeof variant->constants,
                                            variant->constants};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = pipelines->traits->subgroup_size};
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = pipelines->layout};

    for (uint32_t i = 0; i < SG_VULKAN_CONSTANTS; i++)
        entries[i] = (VkSpecializationMapEntry){i, i * sizeof(int), sizeof(int)};
    if (variant->uses_subgroups) {
        info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
        info.stage.pNext = pipelines->traits->must_ask_for_it ? &size : NULL;
    }
    return SG_VULKAN_TRY(vkCreateComputePipelines, vulkan->device, pipelines->cache, 1, &info, NULL,
                         &pipeline->handle);
}

SgVulkanPipeline *sg_vulkan_pipelines_get(SgVulkanPipelines *pipelines,
                                          const SgVulkanVariant *variant, GError **error)
{
    const SgVulkan *vulkan = pipelines->vulkan;
    const SgShader *shader = &sg_shaders[variant->shader];
    const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = shader->bytes, .pCode = shader->code};
    SgVulkanPipeline made = {.variant = *variant};
    VkShaderModule module = VK_NULL_HANDLE;

    for (guint i = 0; i < pipelines->made->len; i++) {
        SgVulkanPipeline *pipeline = pipelines->made->pdata[i];
        if (memcmp(&pipeline->variant, variant, sizeof *variant) == 0)
            return pipeline;
    }
    g_assert(shader->code);
    if (!SG_VULKAN_MAKE(vkCreateShaderModule, &info, &module))
        return NULL;

    const gboolean ok = compile(pipelines, module, &made, error);
    vulkan->vkDestroyShaderModule(vulkan->device, module, NULL);
    if (!ok)
        return NULL;
    g_ptr_array_add(pipelines->made, g_memdup2(&made, sizeof made));
    return pipelines->made->pdata[pipelines->made->len - 1];
}
