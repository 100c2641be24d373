/* Gives a frame the reference's exposure and white balance, and takes out flicker. */
#pragma once

#include "engine/stack/align/aligner.h"
#include "engine/stack/align/copies.h"

/* Reads the nodes' shifts, and fills in their gains and offsets, and the tone curves. */
void sg_match_tones(const SgCopies *reference, const SgCopies *frame, gboolean is_linear,
                    SgAlignment *alignment, SgArena *arena);
