/* A chain is a run of a network's commands, where each gives its tensor only to the next two. They
 * go down a part together, a few rows at a time, so those tensors never leave the thread's cache.
 * stages/weights.h tells how a program marks one. */
#pragma once

#include "fallback/cpu-stages.h"

#define SG_CHAIN_WINDOW_BYTES ((gsize)1792 << 10) /* for each thread, at SgWorker.windows */

typedef struct {
    const SgCommand *commands;
    int count; /* 0 for none */
} SgChain;

/* The chain that starts with `command`. Any command in integers is at least a chain of one. */
SgChain sg_chain_find(const SgCpuStages *stages, const SgCommand *command);

/* How it is shared among `threads`. */
int sg_chain_part_count(SgChain chain, int threads);
SgRect sg_chain_part(SgChain chain, int threads, int index);

void sg_chain_run(const SgCpuStages *stages, const SgWorker *worker, SgChain chain, SgRect part);
