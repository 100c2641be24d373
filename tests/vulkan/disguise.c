#include "tests/vulkan/disguise.h"

#include <gmodule.h>

/* No function that is used has a float or more arguments than these, so one type forwards all. */
#define ARGUMENTS 10
typedef void *Word;
typedef VkResult (*Function)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

#define ALL_FUNCTIONS(X)                                                                           \
    X(vkCreateInstance)                                                                            \
    SG_VULKAN_FUNCTIONS(X)                                                                         \
    X(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)

#define INDEX(name) name##_index,
typedef enum {
    ALL_FUNCTIONS(INDEX) FUNCTION_COUNT
} Index;

#define NAME(name) #name,
static const char *const names[] = {ALL_FUNCTIONS(NAME)};

static Disguise state;
static PFN_vkGetInstanceProcAddr find_real;
static Function real[FUNCTION_COUNT];
static VkPhysicalDevice real_card;
static const DisguisedCard *started; /* last */
static GHashTable *messengers;       /* by instance */

Disguise *disguise_reset(void)
{
    state = (Disguise){.failure = VK_ERROR_DEVICE_LOST, .instances = state.instances};
    started = NULL;
    return &state;
}

static VkBool32 complain(G_GNUC_UNUSED VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                         G_GNUC_UNUSED VkDebugUtilsMessageTypeFlagsEXT type,
                         const VkDebugUtilsMessengerCallbackDataEXT *message,
                         G_GNUC_UNUSED void *data)
{
    /* The layer knows the real shapes. */
    if (!state.matrix_side || !strstr(message->pMessageIdName, "CooperativeMatrix"))
        g_error("%s", message->pMessage);
    return VK_FALSE;
}

/* A machine with a card may lack the layer. scripts/test provides it, and sets the variable. */
static VkResult create_instance(const VkInstanceCreateInfo *given, VkInstance *instance)
{
    const char *const layer = "VK_LAYER_KHRONOS_validation";
    const char *const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkValidationFeatureEnableEXT hazards =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT features = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                              .enabledValidationFeatureCount = 1,
                                              .pEnabledValidationFeatures = &hazards};
    const VkDebugUtilsMessengerCreateInfoEXT listening = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, .pfnUserCallback = complain};
    const VkInstanceCreateInfo info = {
        given->sType, &features, 0, given->pApplicationInfo, 1, &layer, 1, &extension};
    const PFN_vkCreateInstance create = (PFN_vkCreateInstance)find_real(NULL, "vkCreateInstance");
    VkResult result = create(&info, NULL, instance);
    VkDebugUtilsMessengerEXT messenger = NULL;

    if (result == VK_ERROR_LAYER_NOT_PRESENT && !g_getenv("STILLGRAIN_LAVAPIPE"))
        return create(given, NULL, instance);
    g_assert_cmpint(result, !=, VK_ERROR_LAYER_NOT_PRESENT);
    if (result == VK_SUCCESS) {
        ((PFN_vkCreateDebugUtilsMessengerEXT)find_real(
            *instance, "vkCreateDebugUtilsMessengerEXT"))(*instance, &listening, NULL, &messenger);
        g_hash_table_insert(messengers, *instance, messenger);
    }
    return result;
}

static void stop_listening(VkInstance instance)
{
    if (g_hash_table_contains(messengers, instance))
        ((PFN_vkDestroyDebugUtilsMessengerEXT)find_real(instance,
                                                        "vkDestroyDebugUtilsMessengerEXT"))(
            instance, g_hash_table_lookup(messengers, instance), NULL);
    g_hash_table_remove(messengers, instance);
}

static void show_cards(uint32_t *count, VkPhysicalDevice *handles)
{
    real_card = handles[0];
    for (*count = 0; state.cards[*count].name; ++*count)
        handles[*count] = (VkPhysicalDevice)&state.cards[*count];
}

static void change_properties(const DisguisedCard *card, VkPhysicalDeviceProperties *properties)
{
    g_strlcpy(properties->deviceName, card->name, sizeof properties->deviceName);
    properties->deviceType = card->type;
    properties->limits.timestampPeriod *= (float)card->time_factor;
    if (card->is_old)
        properties->apiVersion = VK_API_VERSION_1_2;
    if (state.range_bytes)
        properties->limits.maxStorageBufferRange = state.range_bytes;
}

static void change_budget(VkPhysicalDeviceMemoryBudgetPropertiesEXT *use)
{
    g_assert_nonnull(use);
    for (gsize i = 0; i < VK_MAX_MEMORY_HEAPS; i++)
        use->heapBudget[i] = use->heapUsage[i] + state.budget_bytes;
}

static void change_shapes(uint32_t count, VkCooperativeMatrixPropertiesKHR *shapes)
{
    for (uint32_t i = 0; i < count; i++)
        shapes[i].MSize = shapes[i].NSize = shapes[i].KSize = state.matrix_side;
}

static gboolean is_failing(Index index)
{
#define CASE(name) case name##_index:
    switch (index) {
        SG_VULKAN_CALLS(CASE)
        CASE(vkCreateInstance)
        CASE(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)
        break;
    default:
        return FALSE;
    }
    if (state.log)
        g_ptr_array_add(state.log, (gpointer)names[index]);
    state.calls++;
    return state.failing_call > 0 && (state.stays_failed ? state.calls >= state.failing_call
                                                         : state.calls == state.failing_call);
}

/* Returns VK_SUCCESS if the call is to go on. */
static VkResult before(Index index, const Word *a)
{
    if (index == vkAllocateMemory_index) {
        const gsize bytes = ((const VkMemoryAllocateInfo *)a[1])->allocationSize;

        if (state.memory_bytes && bytes > state.memory_bytes)
            return VK_ERROR_OUT_OF_DEVICE_MEMORY;
        state.largest_allocation = MAX(state.largest_allocation, bytes);
    }
    if (index == vkCreatePipelineCache_index)
        state.loaded_cache_bytes = ((const VkPipelineCacheCreateInfo *)a[1])->initialDataSize;
    if (index == vkDestroyInstance_index)
        stop_listening(a[0]);
    return index == vkCmdDispatch_index && started && started->computes_nothing ? VK_INCOMPLETE
                                                                                : VK_SUCCESS;
}

static void after(Index index, const DisguisedCard *card, const Word *a, VkResult result)
{
    state.instances += index == vkCreateInstance_index && result == VK_SUCCESS;
    state.instances -= index == vkDestroyInstance_index;
    state.devices += index == vkCreateDevice_index;
    state.submissions += index == vkQueueSubmit_index;
    state.copies += index == vkCmdCopyBuffer_index;
    if (index == vkCreateDevice_index)
        started = card;
    if (index == vkEnumeratePhysicalDevices_index && state.cards[0].name)
        show_cards(a[1], a[2]);
    if (index == vkGetPhysicalDeviceProperties_index && card)
        change_properties(card, a[1]);
    if (index == vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR_index && state.matrix_side)
        change_shapes(*(uint32_t *)a[1], a[2]);
    if (index == vkGetPhysicalDeviceMemoryProperties2_index && state.budget_bytes)
        change_budget(((VkPhysicalDeviceMemoryProperties2 *)a[1])->pNext);
}

static VkResult forward(Index index, const Word *a)
{
    const gboolean is_card = (gsize)a[0] - (gsize)state.cards < sizeof state.cards;
    const gboolean fails = is_failing(index);
    /* A lost device is idle, so the real one must be too. */
    const gboolean waits = index == vkDeviceWaitIdle_index || index == vkWaitForFences_index;
    VkResult result = fails && !waits ? state.failure : before(index, a);

    if (result != VK_SUCCESS)
        return result;
    result = index == vkCreateInstance_index
                 ? create_instance(a[0], a[2])
                 : real[index](is_card ? real_card : a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7],
                               a[8], a[9]);
    after(index, is_card ? a[0] : NULL, a, result);
    return fails ? state.failure : result;
}

#define WRAPPER(name)                                                                              \
    static VkResult wrap_##name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h,    \
                                Word i, Word j)                                                    \
    {                                                                                              \
        return forward(name##_index, (Word[ARGUMENTS]){a, b, c, d, e, f, g, h, i, j});             \
    }
ALL_FUNCTIONS(WRAPPER)

static PFN_vkVoidFunction find(VkInstance instance, const char *name)
{
#define ADDRESS(name) wrap_##name,
    static const Function wrappers[] = {ALL_FUNCTIONS(ADDRESS)};
    const PFN_vkVoidFunction found = find_real(instance, name);

    for (int i = 0; i < FUNCTION_COUNT && found; i++) {
        if (g_str_equal(name, names[i])) {
            real[i] = (Function)found;
            return (PFN_vkVoidFunction)wrappers[i];
        }
    }
    return found;
}

gboolean __real_g_module_symbol(GModule *module, const char *name, gpointer *symbol);

gboolean __wrap_g_module_symbol(GModule *module, const char *name, gpointer *symbol)
{
    if (!g_str_equal(name, "vkGetInstanceProcAddr"))
        return __real_g_module_symbol(module, name, symbol);
    if (!messengers)
        messengers = g_hash_table_new(NULL, NULL);
    *symbol = find;
    return !state.hides_loader && __real_g_module_symbol(module, name, (gpointer *)&find_real);
}
