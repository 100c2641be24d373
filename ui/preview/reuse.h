/* Above 100, Luminance noise and Color noise each need a run of the method. While one of them is
 * moved, the other's run can come from the cells that were finished last. */
#pragma once

#include "engine/engine.h"
#include "ui/preview/cell.h"

typedef struct {
    SgRecipe recipe;
    SgRecipe rest; /* stands for all but the two sliders */
    double luminance, color;
} SgVersion;

typedef enum {
    SG_REUSE_NOTHING,
    SG_REUSE_LUMA,
    SG_REUSE_CHROMA,
} SgReuse;

SgReuse sg_reuse_between(const SgVersion *finished, const SgVersion *wanted);

/* Turns off what need not be computed. */
void sg_reuse_trim_settings(SgReuse reuse, SgSettings *settings);

/* Completes a cell that was made with such settings. */
void sg_reuse_complete_cell(SgReuse reuse, const SgCell *finished, SgCell *cell);
