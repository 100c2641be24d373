#include "vulkan/cards.h"

#include "base/i18n.h"

/* Drivers add trademarks, and their own name for the chip: "Intel(R) UHD Graphics 620 (KBL GT2)".
 * Brackets that hold words stay, since some drivers put the card's name there. */
static void name_card(SgVulkanCard *card)
{
    g_autofree char *given = g_utf8_make_valid(card->properties.deviceName, -1);
    g_autoptr(GRegex) additions =
        g_regex_new(" ?\\((?i:R|TM)\\)| \\((LLVM[^()]*|[^a-z()]*)\\)", 0, 0, NULL);
    g_autofree char *name = g_regex_replace_literal(additions, given, -1, 0, "", 0, NULL);

    if (card->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        g_snprintf(card->name, sizeof card->name, _("%s (Vulkan in software, slow)"), name);
    else
        g_snprintf(card->name, sizeof card->name, "%s (Vulkan)", name);
}

static int rank_of(const SgVulkanCard *card)
{
    switch (card->properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return 0;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return 2;
    default:
        return 1;
    }
}

static int compare_cards(gconstpointer a, gconstpointer b)
{
    return rank_of(a) - rank_of(b);
}

GArray *sg_vulkan_find_cards(const SgVulkan *vulkan, guint *hardware_count, GError **error)
{
    VkPhysicalDevice handles[SG_VULKAN_MAX_CARDS];
    uint32_t count = SG_VULKAN_MAX_CARDS;
    const VkResult result = vulkan->vkEnumeratePhysicalDevices(vulkan->instance, &count, handles);

    /* The loader's answer when drivers are installed, but none finds a card of its own. */
    if (result == VK_ERROR_INITIALIZATION_FAILED)
        count = 0;
    else if (!sg_vulkan_check(vulkan, result, "vkEnumeratePhysicalDevices", error))
        return NULL;

    GArray *cards = g_array_new(FALSE, FALSE, sizeof(SgVulkanCard));
    *hardware_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        SgVulkanCard card = {.handle = handles[i]};

        vulkan->vkGetPhysicalDeviceProperties(card.handle, &card.properties);
        name_card(&card);
        *hardware_count += card.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
        g_array_append_val(cards, card);
    }
    g_array_sort(cards, compare_cards);
    return cards;
}
