/* Vulkan's loader, which is opened at run time, and an instance of it. */
#pragma once

#define VK_NO_PROTOTYPES
#include <glib.h>
#include <vulkan/vulkan_core.h>

/* Those that can fail. */
#define SG_VULKAN_CALLS(X)                                                                         \
    X(vkEnumeratePhysicalDevices)                                                                  \
    X(vkEnumerateDeviceExtensionProperties)                                                        \
    X(vkCreateDevice)                                                                              \
    X(vkDeviceWaitIdle)                                                                            \
    X(vkCreateBuffer)                                                                              \
    X(vkAllocateMemory)                                                                            \
    X(vkBindBufferMemory)                                                                          \
    X(vkMapMemory)                                                                                 \
    X(vkCreateDescriptorSetLayout)                                                                 \
    X(vkCreateDescriptorPool)                                                                      \
    X(vkAllocateDescriptorSets)                                                                    \
    X(vkCreatePipelineLayout)                                                                      \
    X(vkCreatePipelineCache)                                                                       \
    X(vkGetPipelineCacheData)                                                                      \
    X(vkCreateShaderModule)                                                                        \
    X(vkCreateComputePipelines)                                                                    \
    X(vkCreateCommandPool)                                                                         \
    X(vkResetCommandPool)                                                                          \
    X(vkAllocateCommandBuffers)                                                                    \
    X(vkBeginCommandBuffer)                                                                        \
    X(vkEndCommandBuffer)                                                                          \
    X(vkCreateQueryPool)                                                                           \
    X(vkGetQueryPoolResults)                                                                       \
    X(vkCreateFence)                                                                               \
    X(vkResetFences)                                                                               \
    X(vkWaitForFences)                                                                             \
    X(vkQueueSubmit)

#define SG_VULKAN_FUNCTIONS(X)                                                                     \
    X(vkDestroyInstance)                                                                           \
    SG_VULKAN_CALLS(X)                                                                             \
    X(vkGetPhysicalDeviceProperties)                                                               \
    X(vkGetPhysicalDeviceProperties2)                                                              \
    X(vkGetPhysicalDeviceFeatures2)                                                                \
    X(vkGetPhysicalDeviceMemoryProperties2)                                                        \
    X(vkGetPhysicalDeviceQueueFamilyProperties)                                                    \
    X(vkGetDeviceQueue)                                                                            \
    X(vkGetBufferMemoryRequirements)                                                               \
    X(vkUpdateDescriptorSets)                                                                      \
    X(vkCmdBindDescriptorSets)                                                                     \
    X(vkCmdBindPipeline)                                                                           \
    X(vkCmdCopyBuffer)                                                                             \
    X(vkCmdDispatch)                                                                               \
    X(vkCmdPipelineBarrier)                                                                        \
    X(vkCmdPushConstants)                                                                          \
    X(vkCmdResetQueryPool)                                                                         \
    X(vkCmdUpdateBuffer)                                                                           \
    X(vkCmdWriteTimestamp)                                                                         \
    X(vkDestroyBuffer)                                                                             \
    X(vkDestroyCommandPool)                                                                        \
    X(vkDestroyDescriptorPool)                                                                     \
    X(vkDestroyDescriptorSetLayout)                                                                \
    X(vkDestroyDevice)                                                                             \
    X(vkDestroyFence)                                                                              \
    X(vkDestroyPipeline)                                                                           \
    X(vkDestroyPipelineCache)                                                                      \
    X(vkDestroyPipelineLayout)                                                                     \
    X(vkDestroyQueryPool)                                                                          \
    X(vkDestroyShaderModule)                                                                       \
    X(vkFreeMemory)

typedef struct {
#define SG_VULKAN_MEMBER(name) PFN_##name name;
    SG_VULKAN_FUNCTIONS(SG_VULKAN_MEMBER)
    /* NULL if no driver has the extension. */
    SG_VULKAN_MEMBER(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)
    VkInstance instance;
    VkDevice device;     /* once a card has been started */
    const char *subject; /* what has failed, in a message: the driver, or the card */
} SgVulkan;

/* Fails with SG_ERROR_NO_DRIVER where there is no loader or no driver. */
gboolean sg_vulkan_open(SgVulkan *vulkan, GError **error);
/* Also after a failure to open. All that was made on the device must be gone. */
void sg_vulkan_close(SgVulkan *vulkan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgVulkan, sg_vulkan_close)

/* A lack of memory becomes SG_ERROR_MEMORY, and any other failure SG_ERROR_DEVICE. */
gboolean sg_vulkan_check(const SgVulkan *vulkan, VkResult result, const char *function,
                         GError **error);

/* For a function that has `vulkan` and `error`. */
#define SG_VULKAN_TRY(function, ...)                                                               \
    sg_vulkan_check(vulkan, vulkan->function(__VA_ARGS__), #function, error)

/* The same for a function that makes an object from `info`. A failed call may leave anything in
 * `handle`, so that is cleared. */
#define SG_VULKAN_MAKE(function, info, handle)                                                     \
    sg_vulkan_keep_if(SG_VULKAN_TRY(function, vulkan->device, info, NULL, handle), handle)

static inline gboolean sg_vulkan_keep_if(gboolean is_made, void *handle)
{
    if (!is_made)
        memset(handle, 0, sizeof(uint64_t)); /* their size on every platform */
    return is_made;
}
