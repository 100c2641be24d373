/* A layer whose pixels lie in plain memory, and where its result goes. */
#pragma once

#include "engine/run/pipeline.h"

typedef struct {
    SgLayer layer;
    const void *input; /* rows without padding */
    void *output;      /* likewise, and not the same memory */
} SgMemoryLayer;

/* The structure must stay where it is afterwards. */
void sg_memory_layer_init(SgMemoryLayer *memory, int width, int height, SgFormat format,
                          const void *input, void *output);

/* A job for the whole layer. */
SgJob sg_memory_layer_job(SgMemoryLayer *memory, const SgSettings *settings,
                          const SgProfile *profile);
