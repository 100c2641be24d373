/* Measures how a frame's noise compares with the reference's, from their differences in a sample.
 * No single frame tells that as exactly, least of all for the coarse noise that ghosts hide in. */
#pragma once

#include "engine/stack/merging.h"

#define SG_SIGNATURE_LENGTH 2048

/* The frame's differences from the reference at fixed places, in units of their noise. NaN where
 * there is none to be had. */
typedef struct {
    float values[SG_SIGNATURE_LENGTH];
} SgSignature;

/* From the reference's noise alone. */
void sg_foretell_powers(const SgProfile *noise, SgPowers *powers);

/* Sets the variance, the powers, the excesses and the loud share. */
gboolean sg_merging_calibrate(SgMerging *merging, const SgHeldFrame *reference,
                              const SgHeldFrame *frame, const SgPowers *foretold,
                              SgSignature *signature, GError **error);

/* Whether two frames have the same noise. The reference's own signature is all zeros. */
gboolean sg_signatures_match(const SgSignature *a, const SgSignature *b);
