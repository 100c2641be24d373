/* Which kernel runs a command, and on what grid. */
#pragma once

#include "cuda/blocks.h"

typedef struct {
    char kernel[32];
    int grid[3];
    int block[2];
    int shared_bytes;
} SgLaunch;

/* `hopper_processors` counts the multiprocessors of a card of sm_90, and is 0 for any other. */
SgLaunch sg_launch_for(const SgCommand *command, int hopper_processors);
