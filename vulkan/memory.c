#include "vulkan/memory.h"

#include "stages/program.h"
#include "vulkan/blocks.h"

#define MOST_BYTES ((gsize)768 << 20) /* larger tiles gain nothing */
/* What integrated graphics count as having. The host's memory, which they name, is not all theirs.
 */
#define BORROWED_BYTES ((guint64)4 << 30)

#define ON_CARD VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
#define MAPPED (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
/* The host reads results, which is very slow past its caches. */
#define CACHED (MAPPED | VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
#define COPIED (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)

/* Drivers list the plainest and fastest first. Returns -1 if there is none. */
static int find_kind(const SgVulkanMemory *memory, uint32_t allowed, VkMemoryPropertyFlags flags)
{
    for (uint32_t i = 0; i < memory->kinds.memoryTypeCount; i++) {
        if (allowed >> i & 1 && (memory->kinds.memoryTypes[i].propertyFlags & flags) == flags)
            return (int)i;
    }
    return -1;
}

static void clear_buffer(const SgVulkan *vulkan, SgVulkanBuffer *buffer)
{
    if (buffer->handle) {
        vulkan->vkDestroyBuffer(vulkan->device, buffer->handle, NULL);
        vulkan->vkFreeMemory(vulkan->device, buffer->memory, NULL);
    }
    *buffer = (SgVulkanBuffer){0};
}

static gboolean fill_buffer(const SgVulkanMemory *memory, SgVulkanBuffer *buffer,
                            VkMemoryPropertyFlags flags, GError **error)
{
    const SgVulkan *vulkan = memory->vulkan;
    VkMemoryRequirements needs;

    vulkan->vkGetBufferMemoryRequirements(vulkan->device, buffer->handle, &needs);

    /* Vulkan promises each buffer a kind that is on the card, and one that can be mapped. */
    const int best = find_kind(memory, needs.memoryTypeBits, flags);
    const VkMemoryAllocateInfo info = {
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
        .memoryTypeIndex = best >= 0 ? best : find_kind(memory, needs.memoryTypeBits, MAPPED)};

    return SG_VULKAN_MAKE(vkAllocateMemory, &info, &buffer->memory) &&
           SG_VULKAN_TRY(vkBindBufferMemory, vulkan->device, buffer->handle, buffer->memory, 0) &&
           (!(flags & MAPPED) || SG_VULKAN_TRY(vkMapMemory, vulkan->device, buffer->memory, 0,
                                               VK_WHOLE_SIZE, 0, &buffer->mapped));
}

/* Leaves a buffer that is large enough as it is, and none at all if it fails. */
static gboolean grow_buffer(const SgVulkanMemory *memory, SgVulkanBuffer *buffer, gsize bytes,
                            VkBufferUsageFlags usage, VkMemoryPropertyFlags flags, GError **error)
{
    const SgVulkan *vulkan = memory->vulkan;
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = sg_memory_align(bytes), .usage = usage};

    if (bytes <= buffer->bytes)
        return TRUE;
    clear_buffer(vulkan, buffer);
    /* The shaders could not address more. */
    if (!sg_vulkan_check(vulkan,
                         info.size > memory->traits->largest_buffer ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                                                    : VK_SUCCESS,
                         "vkCreateBuffer", error) ||
        !SG_VULKAN_MAKE(vkCreateBuffer, &info, &buffer->handle) ||
        !fill_buffer(memory, buffer, flags, error)) {
        clear_buffer(vulkan, buffer);
        return FALSE;
    }
    buffer->bytes = info.size;
    return TRUE;
}

static VkMemoryPropertyFlags own_flags(const SgVulkanMemory *memory)
{
    return memory->is_shared ? ON_CARD | CACHED : ON_CARD;
}

gboolean sg_vulkan_memory_init(SgVulkanMemory *memory, GError **error)
{
    const VkPhysicalDeviceType type = memory->card->properties.deviceType;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT use = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                             .pNext = memory->traits->has_budget ? &use : NULL};

    memory->vulkan->vkGetPhysicalDeviceMemoryProperties2(memory->card->handle, &all);
    memory->kinds = all.memoryProperties;
    memory->is_shared =
        (type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU || type == VK_PHYSICAL_DEVICE_TYPE_CPU) &&
        find_kind(memory, G_MAXUINT32, ON_CARD | CACHED) >= 0;

    /* Beyond its budget, a driver need not fail: it may swap, and crawl. The rest is for the
     * desktop, and for another Stillgrain. */
    const uint32_t heap =
        memory->kinds.memoryTypes[find_kind(memory, G_MAXUINT32, own_flags(memory))].heapIndex;
    const VkDeviceSize free_bytes =
        memory->traits->has_budget
            ? use.heapBudget[heap] - MIN(use.heapUsage[heap], use.heapBudget[heap])
            : memory->kinds.memoryHeaps[heap].size / 2;
    memory->budget_bytes = MIN(free_bytes / 4 * 3, MIN(memory->traits->largest_buffer, MOST_BYTES));
    memory->card_bytes = type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? free_bytes : BORROWED_BYTES;

    return grow_buffer(memory, &memory->commands,
                       SG_VULKAN_COMMANDS * sg_memory_align(sizeof(SgCommand)),
                       VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | COPIED, ON_CARD, error);
}

void sg_vulkan_memory_clear(SgVulkanMemory *memory)
{
    clear_buffer(memory->vulkan, &memory->own);
    clear_buffer(memory->vulkan, &memory->staging);
    clear_buffer(memory->vulkan, &memory->commands);
}

uint8_t *sg_vulkan_memory_reserve(SgVulkanMemory *memory, gsize shared_bytes, gsize total_bytes,
                                  GError **error)
{
    if (!grow_buffer(memory, &memory->own, total_bytes + SG_VK_SLACK_BYTES,
                     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | COPIED, own_flags(memory), error))
        return NULL;
    if (memory->is_shared)
        return memory->own.mapped;
    if (grow_buffer(memory, &memory->staging, shared_bytes, COPIED, CACHED, error))
        return memory->staging.mapped;
    clear_buffer(memory->vulkan, &memory->own); /* a smaller tile may need the room */
    return NULL;
}
