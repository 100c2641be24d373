/* The commands that denoise one tile, and the memory that they use. Recording touches no device. */
#pragma once

#include "stages/stages.h"

#include <glib.h>

#define SG_MEMORY_ALIGNMENT 256

typedef struct {
    gsize offset, bytes;
} SgSpan;

typedef struct {
    GArray *commands; /* SgCommand, run in order */
    SgSpan upload;    /* what the host wrote for the commands */
    SgSpan download;  /* what the host reads afterwards */
    /* Memory is a stack: to free all that was allocated since, set `used` back. */
    gsize used, peak;
} SgProgram;

/* Allocations start at `first_free`. */
SgProgram *sg_program_new(gsize first_free);
void sg_program_free(SgProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgProgram, sg_program_free)

gsize sg_memory_align(gsize bytes);
uint8_t *sg_memory_align_pointer(uint8_t *pointer);
SgOffset sg_program_allocate(SgProgram *program, gsize bytes);
SgPlanes sg_program_new_planes(SgProgram *program, SgRect rect, int channels);
/* The channels from `first` up to `end`, in the same memory. */
SgPlanes sg_planes_take(SgPlanes planes, int first, int end);
void sg_program_add(SgProgram *program, SgCommand command);
