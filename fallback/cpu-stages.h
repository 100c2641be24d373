/* The stages of stages/stages.h as functions for a CPU. */
#pragma once

#include "stages/weights.h"

#include <glib.h>

#define SG_CACHE_LINE 64
#define SG_SCRATCH_BYTES ((gsize)1280 << 10)
#define SG_ROW_LOCKS 64

/* The most that one call may be given, in units of the command's domain. Each keeps a stage's
 * working set in the second-level cache. */
#define SG_PIXEL_PART_WIDTH 1024
#define SG_PIXEL_PART_HEIGHT 24
#define SG_MAP_PART_WIDTH 256
#define SG_MAP_PART_HEIGHT 4
#define SG_PATCH_PART_WIDTH 32
#define SG_PATCH_PART_HEIGHT 12
#define SG_NLM_PART_WIDTH 60
#define SG_NLM_PART_HEIGHT 32
#define SG_CONVOLVE_PART_WIDTH 48
#define SG_CONVOLVE_PART_HEIGHT 8
#define SG_SWEEP_PART_WIDTH 128
#define SG_SWEEP_PART_HEIGHT 64

typedef struct {
    _Alignas(SG_CACHE_LINE) GMutex mutex;
} SgRowLock;

typedef struct SgLookAhead SgLookAhead;

typedef struct {
    uint8_t *memory;
    void *scratch;      /* this thread's own; it starts and ends on a cache line */
    SgRowLock *locks;   /* SG_ROW_LOCKS, shared by all threads, for adding to sums */
    SgOffset windows;   /* this thread's own, behind all that programs use: see fallback/chain.h */
    SgLookAhead *ahead; /* NULL outside a chain */
} SgWorker;

/* Computes `part` of the command's domain. No element's bits depend on how that was cut. */
typedef void SgStageFunc(const SgWorker *worker, const SgCommand *command, SgRect part);

typedef struct {
    const char *name;
    const SgNetworkFormat *format;
    SgStageFunc *run[SG_STAGE_COUNT];
} SgCpuStages;

#define SG_WINOGRAD_TAPS 16
extern const SgNetworkFormat sg_winograd_squares; /* of the vector versions, without integers */
size_t sg_winograd_bytes(const SgWeightBlock *block);
void sg_winograd_pack(const SgWeightBlock *block, void *packed);

/* Plain C that follows the definitions. It is slow, and serves to test the others. */
extern const SgCpuStages sg_reference_stages;

/* The vector versions that this processor can run, fastest first; NULL past the last. */
const SgCpuStages *sg_cpu_stages_get(int rank);

/* How a command is shared among `threads`. A part may be empty. */
int sg_cpu_part_count(const SgCommand *command, int threads);
SgRect sg_cpu_part(const SgCommand *command, int threads, int index);

/* Runs all parts on the calling thread. */
void sg_cpu_run(const SgCpuStages *stages, const SgWorker *worker, const SgCommand *command);
