/* Prepares blocks for a fit that expects the same noise in every place. */
#pragma once

#include "engine/noise/blocks.h"
#include "engine/noise/gains.h"

/* Divides each block by the gain at its place. Where enough others remain, it drops those whose
 * gain is in doubt: the fit trusts the quietest blocks, so a gain that is too high misleads it. */
void sg_level_blocks(SgBlocks blocks[SG_SAMPLE_SCALES], const SgGains *gains);
