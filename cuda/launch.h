/* Which kernel runs a command, and on what grid. */
#pragma once

#include "cuda/blocks.h"

#include <glib.h>

typedef struct {
    char kernel[32];
    int grid[3];
    int block[2];
    int shared_bytes; /* for a kernel that declares none */
    int commands;     /* that it takes */
} SgLaunch;

typedef struct {
    int processors;
    gboolean is_hopper; /* and has the kernels for that */
} SgChip;

/* For the first of a program's last `count` commands. */
SgLaunch sg_launch_for(const SgCommand *command, int count, SgChip chip);

/* As in SgNetworkFormat, for Hopper. */
gboolean sg_hopper_can_chain(const int *channels, int count);
