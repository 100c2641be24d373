/* Compares a small piece of an aligned frame with the reference, on the CPU. */
#pragma once

#include "engine/stack/merging.h"

typedef struct {
    SgProgram *program;
    SgPixels mean, frame; /* the mean is the reference alone */
    SgComparison planes;
    uint8_t *memory; /* that they lie in, once it has run */
} SgPiece;

/* `rect` starts on the smallest level's grid. The caller frees the program. */
SgPiece sg_piece_record(const SgMerging *merging, SgFormat frame_format, SgRect rect);

/* `scratch` has SG_SCRATCH_BYTES and then the program's peak, which starts with the tables. */
void sg_piece_run(SgPiece *piece, const SgHeldFrame *reference, const SgHeldFrame *frame,
                  uint8_t *scratch);
