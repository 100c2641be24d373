/* A library that takes the place of NVIDIA's driver. It serves each launch with that stage's C
 * reference, and fails as a test tells it to. Linking it makes the engine find it. */
#pragma once

#include "cuda/driver.h"

#define STAND_IN_NAME "Stand-in card"

typedef struct StandIn {
    /* What the test sets. */
    int version; /* as cuDriverGetVersion() gives it */
    int card_count;
    const char *name;
    int capability;
    gsize memory_bytes;
    gsize told_bytes; /* that it says are free, if not 0 */
    gboolean refuses_kernels;
    gboolean computes_nothing;
    int download_error; /* is added to every byte that the host gets back */
    gboolean is_fast;   /* serves launches with the vector stages, for jobs of a real size */
    int failing_call;   /* counted from 1; 0 for none */
    gboolean stays_failed;
    SgCuResult failure;
    void (*on_init)(struct StandIn *driver);

    /* What the driver counts. */
    int calls;
    GPtrArray *log; /* if the test sets it, gets each call's name, or for a launch its kernel's */
    gsize held_bytes;
} StandIn;

/* Returns the driver's state, reset to a sound card. */
StandIn *stand_in_reset(void);
