/* Comes between the back end and Vulkan's loader. It turns the validation layer on, and fails the
 * test at its first word. It can also show the first real device as any cards, and make calls fail.
 * Linking with --wrap=g_module_symbol makes the engine find it. */
#pragma once

#include "vulkan/loader.h"

typedef struct {
    const char *name; /* NULL ends the list */
    VkPhysicalDeviceType type;
    double time_factor; /* on the times that it reports */
    gboolean is_old, computes_nothing;
} DisguisedCard;

typedef struct {
    /* What the test sets. */
    DisguisedCard cards[6]; /* without any, the real devices show as they are */
    gboolean hides_loader;
    int matrix_side; /* to offer in place of the real one, if not 0 */
    VkDeviceSize budget_bytes, memory_bytes, range_bytes; /* 0 for the real ones */
    int failing_call;                                     /* counted from 1; 0 for none */
    gboolean stays_failed;
    VkResult failure;

    /* What is counted. */
    int calls;      /* that can fail */
    GPtrArray *log; /* if the test sets it, gets their names */
    int instances;  /* that are open */
    int devices, submissions, copies;
    gsize largest_allocation, loaded_cache_bytes;
} Disguise;

/* Returns the state, reset to the real devices. */
Disguise *disguise_reset(void);
