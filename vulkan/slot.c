#include "vulkan/slot.h"

#define SHADERS VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
#define COPIES VK_PIPELINE_STAGE_TRANSFER_BIT
#define COMMAND_BYTES sg_memory_align(sizeof(SgCommand))

gboolean sg_vulkan_slot_init(SgVulkanSlot *slot, GError **error)
{
    const SgVulkan *vulkan = slot->memory->vulkan;
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = slot->memory->traits->queue_family};
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};

    slot->buffers = g_array_new(FALSE, FALSE, sizeof(VkCommandBuffer));
    slot->dispatches = g_array_new(FALSE, FALSE, sizeof(SgVulkanDispatch));
    return SG_VULKAN_MAKE(vkCreateCommandPool, &pool, &slot->pool) &&
           SG_VULKAN_MAKE(vkCreateFence, &fence, &slot->fence);
}

void sg_vulkan_slot_clear(SgVulkanSlot *slot)
{
    if (!slot->buffers)
        return;

    const SgVulkan *vulkan = slot->memory->vulkan;
    vulkan->vkDestroyQueryPool(vulkan->device, slot->clock, NULL);
    vulkan->vkDestroyFence(vulkan->device, slot->fence, NULL);
    vulkan->vkDestroyCommandPool(vulkan->device, slot->pool, NULL);
    g_array_unref(slot->buffers);
    g_array_unref(slot->dispatches);
}

static gboolean list_dispatches(SgVulkanSlot *slot, const SgProgram *program, GError **error)
{
    g_array_set_size(slot->dispatches, 0);
    for (guint i = 0; i < program->commands->len; i++) {
        const SgCommand *command = &g_array_index(program->commands, SgCommand, i);
        SgVulkanDispatch whole = {i, .launch = sg_vulkan_launch_for(command, slot->memory->traits)};

        whole.pipeline = sg_vulkan_pipelines_get(slot->pipelines, &whole.launch.variant, error);
        if (!whole.pipeline)
            return FALSE;
        sg_vulkan_pace(slot->dispatches, whole);
    }
    return TRUE;
}

static gboolean grow_clock(SgVulkanSlot *slot, GError **error)
{
    const SgVulkan *vulkan = slot->memory->vulkan;
    const VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = 2 * slot->dispatches->len};

    if (info.queryCount <= slot->clock_size)
        return TRUE;
    vulkan->vkDestroyQueryPool(vulkan->device, slot->clock, NULL);
    slot->clock_size = 0;
    if (!SG_VULKAN_MAKE(vkCreateQueryPool, &info, &slot->clock))
        return FALSE;
    slot->clock_size = info.queryCount;
    return TRUE;
}

static VkCommandBuffer begin_buffer(SgVulkanSlot *slot, guint index, GError **error)
{
    const SgVulkan *vulkan = slot->memory->vulkan;
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = slot->pool, .commandBufferCount = 1};
    const VkCommandBufferBeginInfo once = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VkCommandBuffer buffer = NULL;

    if (index == slot->buffers->len) {
        if (!SG_VULKAN_TRY(vkAllocateCommandBuffers, vulkan->device, &info, &buffer))
            return NULL;
        g_array_append_val(slot->buffers, buffer);
    }
    buffer = g_array_index(slot->buffers, VkCommandBuffer, index);
    return SG_VULKAN_TRY(vkBeginCommandBuffer, buffer, &once) ? buffer : NULL;
}

/* What follows in the stages `to` waits for all before in `from`, also in earlier submissions. */
static void add_barrier(const SgVulkan *vulkan, VkCommandBuffer buffer, VkPipelineStageFlags from,
                        VkPipelineStageFlags to)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER};

    barrier.srcAccessMask = (from & SHADERS ? VK_ACCESS_SHADER_WRITE_BIT : 0) |
                            (from & COPIES ? VK_ACCESS_TRANSFER_WRITE_BIT : 0);
    if (to & SHADERS)
        barrier.dstAccessMask |= VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                                 (from & COPIES ? VK_ACCESS_UNIFORM_READ_BIT : 0);
    if (to & COPIES)
        barrier.dstAccessMask |= VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    if (to & VK_PIPELINE_STAGE_HOST_BIT)
        barrier.dstAccessMask |= VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT;
    vulkan->vkCmdPipelineBarrier(buffer, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static void add_copy(const SgVulkanMemory *memory, VkCommandBuffer buffer,
                     const SgVulkanBuffer *from, const SgVulkanBuffer *to, SgSpan span)
{
    const VkBufferCopy region = {span.offset, span.offset, span.bytes};

    if (!memory->is_shared && span.bytes > 0)
        memory->vulkan->vkCmdCopyBuffer(buffer, from->handle, to->handle, 1, &region);
}

/* The commands from `first` on, as far as the card holds them. The pixels go with the first. */
static void add_upload(const SgVulkanSlot *slot, VkCommandBuffer buffer, const SgProgram *program,
                       guint first)
{
    const SgVulkanMemory *memory = slot->memory;
    const guint count = MIN(program->commands->len - first, SG_VULKAN_COMMANDS);
    g_autofree uint8_t *commands = g_malloc0(count * COMMAND_BYTES);

    for (guint i = 0; i < count; i++)
        memcpy(commands + i * COMMAND_BYTES,
               &g_array_index(program->commands, SgCommand, first + i), sizeof(SgCommand));
    add_barrier(memory->vulkan, buffer, SHADERS | COPIES, COPIES);
    memory->vulkan->vkCmdUpdateBuffer(buffer, memory->commands.handle, 0, count * COMMAND_BYTES,
                                      commands);
    if (first == 0) {
        memory->vulkan->vkCmdResetQueryPool(buffer, slot->clock, 0, slot->clock_size);
        add_copy(memory, buffer, &memory->staging, &memory->own, program->upload);
    }
    add_barrier(memory->vulkan, buffer, SHADERS | COPIES, SHADERS);
}
G_STATIC_ASSERT(SG_VULKAN_COMMANDS * (sizeof(SgCommand) + SG_MEMORY_ALIGNMENT) <= 65536);

static void add_download(const SgVulkanMemory *memory, VkCommandBuffer buffer, SgSpan span)
{
    add_barrier(memory->vulkan, buffer, SHADERS, COPIES);
    add_copy(memory, buffer, &memory->own, &memory->staging, span);
    add_barrier(memory->vulkan, buffer, SHADERS | COPIES, VK_PIPELINE_STAGE_HOST_BIT);
}

static void add_dispatch(SgVulkanSlot *slot, VkCommandBuffer buffer, const SgProgram *program,
                         guint index)
{
    const SgVulkan *vulkan = slot->memory->vulkan;
    const SgVulkanPipelines *pipelines = slot->pipelines;
    const SgVulkanDispatch *dispatch = &g_array_index(slot->dispatches, SgVulkanDispatch, index);
    const uint32_t offset = dispatch->command % SG_VULKAN_COMMANDS * COMMAND_BYTES;
    const int *grid = dispatch->launch.grid;

    if (offset == 0 && dispatch->first_row == 0)
        add_upload(slot, buffer, program, dispatch->command);
    else
        add_barrier(vulkan, buffer, SHADERS, SHADERS);
    vulkan->vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch->pipeline->handle);
    vulkan->vkCmdBindDescriptorSets(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines->layout, 0, 1,
                                    &pipelines->set, 1, &offset);
    vulkan->vkCmdPushConstants(buffer, pipelines->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                               sizeof dispatch->first_row, &dispatch->first_row);
    if (dispatch->starts_submission)
        vulkan->vkCmdWriteTimestamp(buffer, SHADERS, slot->clock, slot->readings++);
    vulkan->vkCmdDispatch(buffer, grid[0], dispatch->rows, grid[2]);
    vulkan->vkCmdWriteTimestamp(buffer, SHADERS, slot->clock, slot->readings++);
}

gboolean sg_vulkan_slot_submit(SgVulkanSlot *slot, const SgProgram *program, GError **error)
{
    const SgVulkan *vulkan = slot->memory->vulkan;
    VkQueue queue = NULL;

    if (!list_dispatches(slot, program, error) || !grow_clock(slot, error) ||
        !SG_VULKAN_TRY(vkResetCommandPool, vulkan->device, slot->pool, 0) ||
        !SG_VULKAN_TRY(vkResetFences, vulkan->device, 1, &slot->fence))
        return FALSE;
    vulkan->vkGetDeviceQueue(vulkan->device, slot->memory->traits->queue_family, 0, &queue);

    const SgVulkanDispatch *dispatches = &g_array_index(slot->dispatches, SgVulkanDispatch, 0);
    const guint count = slot->dispatches->len;
    slot->readings = 0;
    for (guint next = 0, submitted = 0; next < count; submitted++) {
        VkCommandBuffer buffer = begin_buffer(slot, submitted, error);
        const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                   .pCommandBuffers = &buffer};
        if (!buffer)
            return FALSE;
        do
            add_dispatch(slot, buffer, program, next++);
        while (next < count && !dispatches[next].starts_submission);
        if (next == count)
            add_download(slot->memory, buffer, program->download);
        if (!SG_VULKAN_TRY(vkEndCommandBuffer, buffer) ||
            !SG_VULKAN_TRY(vkQueueSubmit, queue, 1, &info,
                           next == count ? slot->fence : VK_NULL_HANDLE))
            return FALSE;
    }
    return TRUE;
}

gboolean sg_vulkan_slot_finish(SgVulkanSlot *slot, double *seconds, GError **error)
{
    const SgVulkan *vulkan = slot->memory->vulkan;
    const double tick_seconds = 1e-9 * slot->memory->card->properties.limits.timestampPeriod;
    const uint64_t mask = slot->memory->traits->clock_mask;
    const gsize count = slot->readings;
    g_autofree uint64_t *ticks = g_new(uint64_t, count);

    if (!SG_VULKAN_TRY(vkWaitForFences, vulkan->device, 1, &slot->fence, VK_TRUE, G_MAXUINT64) ||
        !SG_VULKAN_TRY(vkGetQueryPoolResults, vulkan->device, slot->clock, 0, count,
                       count * sizeof *ticks, ticks, sizeof *ticks,
                       VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT))
        return FALSE;
    for (guint i = 0, end = 0; i < slot->dispatches->len; i++, end++) {
        SgVulkanDispatch *dispatch = &g_array_index(slot->dispatches, SgVulkanDispatch, i);

        end += dispatch->starts_submission;
        dispatch->seconds = tick_seconds * (double)((ticks[end] - ticks[end - 1]) & mask);
    }
    *seconds += tick_seconds * (double)((ticks[count - 1] - ticks[0]) & mask);
    sg_vulkan_learn_pace(slot->dispatches);
    return TRUE;
}
