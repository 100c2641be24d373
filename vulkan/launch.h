/* Which shader runs a command, and on what grid. */
#pragma once

#include "vulkan/shaders.h"
#include "vulkan/traits.h"

#define SG_VULKAN_CONSTANTS 10

/* All that makes one pipeline differ from another. */
typedef struct {
    int shader;
    int constants[SG_VULKAN_CONSTANTS]; /* by constant_id; the first is a work group's threads */
    gboolean uses_subgroups;            /* whole ones, of the traits' size */
} SgVulkanVariant;

typedef struct {
    SgVulkanVariant variant;
    char name[32]; /* as CUDA's kernels are named */
    int grid[3];
    /* Of one row of the grid, in about a multiplication and an addition each. It need only be in
     * proportion to the time among the launches of one variant. */
    double row_work;
} SgVulkanLaunch;

SgVulkanLaunch sg_vulkan_launch_for(const SgCommand *command, const SgVulkanTraits *traits);
