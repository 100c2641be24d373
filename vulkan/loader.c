#include "vulkan/loader.h"

#include "base/error.h"
#include "base/i18n.h"

#include <gmodule.h>

#ifdef G_OS_WIN32
#define LIBRARY "vulkan-1.dll"
#else
#define LIBRARY "libvulkan.so.1"
#endif

gboolean sg_vulkan_check(const SgVulkan *vulkan, VkResult result, const char *function,
                         GError **error)
{
    const gboolean lacks_memory = result == VK_ERROR_OUT_OF_HOST_MEMORY ||
                                  result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
                                  result == VK_ERROR_MEMORY_MAP_FAILED;

    /* A list that is cut short is still a list. */
    if (result == VK_SUCCESS || result == VK_INCOMPLETE)
        return TRUE;
    g_set_error(error, SG_ERROR, lacks_memory ? SG_ERROR_MEMORY : SG_ERROR_DEVICE,
                /* TRANSLATORS: a card, one of the next three reasons, a number and a function */
                _("%s failed: %s (Vulkan error %d in %s)."), vulkan->subject,
                lacks_memory                     ? _("out of memory")
                : result == VK_ERROR_DEVICE_LOST ? _("the card stopped responding")
                                                 : _("the driver reported a fault"),
                result, function);
    return FALSE;
}

static gboolean fail_without_driver(GError **error)
{
    g_set_error_literal(error, SG_ERROR, SG_ERROR_NO_DRIVER, _("No Vulkan driver is installed."));
    return FALSE;
}

gboolean sg_vulkan_open(SgVulkan *vulkan, GError **error)
{
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pApplicationName = "Stillgrain",
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application};
    GModule *library = g_module_open(LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    PFN_vkGetInstanceProcAddr find = NULL;
    VkInstance instance = NULL;

    *vulkan = (SgVulkan){.subject = _("The Vulkan driver")};
    /* A loader of Vulkan 1.0 lacks the second, and some of the functions below. */
    if (!library || !g_module_symbol(library, "vkGetInstanceProcAddr", (gpointer *)&find) ||
        !find(NULL, "vkEnumerateInstanceVersion"))
        return fail_without_driver(error);

    VkResult result =
        ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(&info, NULL, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return fail_without_driver(error);
    if (!sg_vulkan_check(vulkan, result, "vkCreateInstance", error))
        return FALSE;
    vulkan->instance = instance;
#define FIND(name) vulkan->name = (PFN_##name)find(instance, #name);
    SG_VULKAN_FUNCTIONS(FIND)
    FIND(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)
    return TRUE;
}

void sg_vulkan_close(SgVulkan *vulkan)
{
    if (vulkan->device)
        vulkan->vkDestroyDevice(vulkan->device, NULL);
    if (vulkan->instance)
        vulkan->vkDestroyInstance(vulkan->instance, NULL);
}
