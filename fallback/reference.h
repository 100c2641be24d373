#pragma once

#include "fallback/cpu-stages.h"

SgStageFunc sg_reference_match, sg_reference_filter, sg_reference_resolve, sg_reference_nlm,
    sg_reference_convolve, sg_reference_convolve_integers, sg_reference_ramp, sg_reference_sweep;
extern const SgNetworkFormat sg_reference_integers;

void sg_reference_enter_cell(uint8_t *memory, const SgEnterArgs *args, int i, int j);
void sg_reference_leave_pixel(uint8_t *memory, const SgLeaveArgs *args, int x, int y);
