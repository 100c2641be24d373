/* Which kernel runs a command, and on what grid. */
#pragma once

#include "cuda/blocks.h"

typedef struct {
    char kernel[32];
    int grid[3];
    int block[2];
    int shared_bytes;
} SgLaunch;

SgLaunch sg_launch_for(const SgCommand *command);
