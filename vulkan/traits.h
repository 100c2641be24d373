/* What a card can do, and which of that Stillgrain uses. */
#pragma once

#include "vulkan/cards.h"

typedef struct {
    int subgroup_size;        /* 0 where the driver may choose one for each shader */
    gboolean must_ask_for_it; /* the card has several */
    int shared_bytes;
    struct {
        int m, n, k;       /* 0 where none are used */
        gboolean has_room; /* in its registers, for the tallest tiles and an unrolled loop */
    } matrix;
    gboolean has_budget; /* the driver tells how much memory is free */
    gsize largest_buffer;
    uint32_t queue_family;
    uint64_t clock_mask;
    char *driver; /* its name and version */
} SgVulkanTraits;

/* Fills `traits`, and makes vulkan->device. Fails with SG_ERROR_WEAK_CARD if the card lacks what
 * the shaders need. The caller frees `driver`. */
gboolean sg_vulkan_start_card(SgVulkan *vulkan, const SgVulkanCard *card, SgVulkanTraits *traits,
                              GError **error);
