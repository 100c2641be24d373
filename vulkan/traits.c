#include "vulkan/traits.h"

#include "base/error.h"
#include "base/i18n.h"
#include "stages/stages.h"

#define MAX_QUEUE_FAMILIES 16
#define MAX_MATRIX_SHAPES 64
#define LEAST_THREADS 256
#define LEAST_SHARED_BYTES 32768

/* Other programs met crashes and slowdowns with the matrices of Intel's drivers and of AMD's own,
 * so a driver must be listed here. */
static gboolean trusts_matrices(VkDriverId driver, uint32_t chip, int subgroup_size)
{
    switch (driver) {
    case VK_DRIVER_ID_NVIDIA_PROPRIETARY:
        /* Not the GTX 16 series' chips TU117 and TU116, which have no tensor cores. */
        return (chip & ~0x7fU) != 0x1f80 && (chip & ~0x7fU) != 0x2180;
    case VK_DRIVER_ID_MESA_RADV: /* offers them from RDNA 3 on, which has the units */
        return TRUE;
    case VK_DRIVER_ID_MESA_LLVMPIPE: /* also offers them for larger subgroups, and crashes */
        return subgroup_size == 8;
    default:
        return FALSE;
    }
}

static gboolean has_extension(const VkExtensionProperties *extensions, uint32_t count,
                              const char *name)
{
    for (uint32_t i = 0; i < count; i++) {
        if (g_str_equal(extensions[i].extensionName, name))
            return TRUE;
    }
    return FALSE;
}

static gboolean find_extensions(const SgVulkan *vulkan, const SgVulkanCard *card,
                                gboolean *has_budget, gboolean *has_matrices, GError **error)
{
    uint32_t count = 0;

    if (!SG_VULKAN_TRY(vkEnumerateDeviceExtensionProperties, card->handle, NULL, &count, NULL))
        return FALSE;

    g_autofree VkExtensionProperties *extensions = g_new(VkExtensionProperties, count + 1);
    if (!SG_VULKAN_TRY(vkEnumerateDeviceExtensionProperties, card->handle, NULL, &count,
                       extensions))
        return FALSE;
    *has_budget = has_extension(extensions, count, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    *has_matrices = has_extension(extensions, count, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
    return TRUE;
}

static gboolean sums_halves(const VkCooperativeMatrixPropertiesKHR *shape, VkComponentTypeKHR type)
{
    return shape->scope == VK_SCOPE_SUBGROUP_KHR && !shape->saturatingAccumulation &&
           shape->AType == VK_COMPONENT_TYPE_FLOAT16_KHR && shape->BType == shape->AType &&
           shape->CType == type && shape->ResultType == type;
}

/* The shader sums in single precision, and converts to sums of that size in half precision. */
static gboolean suits_shader(const VkCooperativeMatrixPropertiesKHR *shape,
                             const VkCooperativeMatrixPropertiesKHR *all, uint32_t count)
{
    const uint32_t sides[] = {shape->MSize, shape->NSize, shape->KSize};
    gboolean converts = FALSE;

    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++) {
        if (sides[i] != SG_BLOCK && sides[i] != SG_BLOCK / 2)
            return FALSE;
    }
    for (uint32_t i = 0; i < count; i++)
        converts |= sums_halves(&all[i], VK_COMPONENT_TYPE_FLOAT16_KHR) &&
                    all[i].MSize == shape->MSize && all[i].NSize == shape->NSize;
    return converts && sums_halves(shape, VK_COMPONENT_TYPE_FLOAT32_KHR);
}

/* Takes the largest shape. */
static gboolean find_matrix(const SgVulkan *vulkan, const SgVulkanCard *card,
                            SgVulkanTraits *traits, GError **error)
{
    VkCooperativeMatrixPropertiesKHR shapes[MAX_MATRIX_SHAPES];
    uint32_t count = MAX_MATRIX_SHAPES, largest = 0;

    for (uint32_t i = 0; i < count; i++)
        shapes[i] = (VkCooperativeMatrixPropertiesKHR){
            .sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
    if (!SG_VULKAN_TRY(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR, card->handle, &count,
                       shapes))
        return FALSE;
    for (const VkCooperativeMatrixPropertiesKHR *shape = shapes; shape < shapes + count; shape++) {
        if (suits_shader(shape, shapes, count) &&
            shape->MSize * shape->NSize * shape->KSize > largest) {
            largest = shape->MSize * shape->NSize * shape->KSize;
            traits->matrix.m = (int)shape->MSize;
            traits->matrix.n = (int)shape->NSize;
            traits->matrix.k = (int)shape->KSize;
        }
    }
    return TRUE;
}

/* One that does no graphics, if there is one, so that the desktop need not wait for it. */
static gboolean find_queue(const SgVulkan *vulkan, const SgVulkanCard *card, SgVulkanTraits *traits)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;

    vulkan->vkGetPhysicalDeviceQueueFamilyProperties(card->handle, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        const VkQueueFlags flags = families[i].queueFlags;

        if (!(flags & VK_QUEUE_COMPUTE_BIT) || families[i].timestampValidBits == 0)
            continue;
        traits->queue_family = i;
        traits->clock_mask = G_MAXUINT64 >> (64 - families[i].timestampValidBits);
        if (!(flags & VK_QUEUE_GRAPHICS_BIT))
            break;
    }
    return traits->clock_mask != 0;
}

/* Returns whether the card has the properties that the shaders need. */
static gboolean read_properties(const SgVulkan *vulkan, const SgVulkanCard *card,
                                SgVulkanTraits *traits, gboolean *may_use_matrices)
{
    const VkPhysicalDeviceLimits *limits = &card->properties.limits;
    VkPhysicalDeviceVulkan13Properties three = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    VkPhysicalDeviceVulkan12Properties two = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, .pNext = &three};
    VkPhysicalDeviceVulkan11Properties one = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, .pNext = &two};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &one};

    vulkan->vkGetPhysicalDeviceProperties2(card->handle, &all);

    g_autofree char *version = g_strconcat(two.driverName, " ", two.driverInfo, NULL);
    traits->driver = g_utf8_make_valid(version, -1);
    traits->shared_bytes = (int)MIN(limits->maxComputeSharedMemorySize, G_MAXINT);
    traits->largest_buffer = MIN(limits->maxStorageBufferRange, one.maxMemoryAllocationSize);
    traits->must_ask_for_it = three.minSubgroupSize != three.maxSubgroupSize;
    /* The smallest leaves a thread the most registers. */
    if (!traits->must_ask_for_it || three.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT)
        traits->subgroup_size = (int)three.minSubgroupSize;
    /* The variable lets tests, benchmarks and owners run what other cards run. */
    if (g_getenv("STILLGRAIN_PLAIN_KERNELS"))
        traits->subgroup_size = 0;
    *may_use_matrices =
        traits->subgroup_size > 0 && two.shaderRoundingModeRTEFloat16 &&
        trusts_matrices(two.driverID, card->properties.deviceID, traits->subgroup_size);
    /* RADV would run out of registers, and lavapipe would compile for minutes. */
    traits->matrix.has_room = two.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    return two.shaderSignedZeroInfNanPreserveFloat32 &&
           one.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT &&
           MIN(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]) >=
               LEAST_THREADS &&
           traits->shared_bytes >= LEAST_SHARED_BYTES;
}

typedef struct {
    VkPhysicalDeviceFeatures2 all;
    VkPhysicalDeviceVulkan11Features one;
    VkPhysicalDeviceVulkan12Features two;
    VkPhysicalDeviceVulkan13Features three;
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices;
} Features;

/* Those that the shaders need. */
static void list_features(Features *features, VkBool32 with_matrices)
{
    *features = (Features){
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &features->one},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &features->two,
         .storageBuffer16BitAccess = VK_TRUE},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &features->three,
         .storageBuffer8BitAccess = VK_TRUE, .shaderFloat16 = with_matrices,
         .vulkanMemoryModel = with_matrices, .vulkanMemoryModelDeviceScope = with_matrices},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
         with_matrices ? &features->matrices : NULL, .subgroupSizeControl = VK_TRUE,
         .computeFullSubgroups = VK_TRUE, .maintenance4 = VK_TRUE},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
         .cooperativeMatrix = VK_TRUE},
    };
}

static gboolean make_device(SgVulkan *vulkan, const SgVulkanCard *card,
                            const SgVulkanTraits *traits, GError **error)
{
    const float priority = 0.5F;
    const char *const extension = VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME;
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = traits->queue_family,
                                           .queueCount = 1, .pQueuePriorities = &priority};
    Features features;
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     &features.all,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = traits->matrix.m > 0,
                                     .ppEnabledExtensionNames = &extension};
    VkDevice device = NULL;

    list_features(&features, traits->matrix.m > 0);
    if (!SG_VULKAN_TRY(vkCreateDevice, card->handle, &info, NULL, &device))
        return FALSE;
    vulkan->device = device;
    return TRUE;
}

static gboolean refuse(const SgVulkanCard *card, GError **error)
{
    g_set_error(error, SG_ERROR, SG_ERROR_WEAK_CARD,
                _("%s or its driver is too old. Stillgrain needs Vulkan 1.3, with storage of 8 and "
                  "16 bits."),
                card->name);
    return FALSE;
}

gboolean sg_vulkan_start_card(SgVulkan *vulkan, const SgVulkanCard *card, SgVulkanTraits *traits,
                              GError **error)
{
    gboolean may_use_matrices = FALSE, has_matrices = FALSE;
    Features has;

    if (card->properties.apiVersion < VK_API_VERSION_1_3 ||
        !read_properties(vulkan, card, traits, &may_use_matrices) ||
        !find_queue(vulkan, card, traits))
        return refuse(card, error);
    if (!find_extensions(vulkan, card, &traits->has_budget, &has_matrices, error))
        return FALSE;
    list_features(&has, has_matrices);
    vulkan->vkGetPhysicalDeviceFeatures2(card->handle, &has.all);
    if (!has.one.storageBuffer16BitAccess || !has.two.storageBuffer8BitAccess)
        return refuse(card, error);
    if (may_use_matrices && has_matrices && has.matrices.cooperativeMatrix &&
        has.two.shaderFloat16 && !find_matrix(vulkan, card, traits, error))
        return FALSE;
    return make_device(vulkan, card, traits, error);
}
