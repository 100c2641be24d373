/* GIMP asks for its canvas in chunks as small as a tile, where a method's halo would cost more than
 * the chunk. So work is done in regions of many cells, and chunks are served from the cells. */
#pragma once

#include "operation/cells.h"
#include "operation/runner.h"

/* The regions that `rect` touches. With sg_halo_px() around it, all that may be read for it. */
SgRect sg_regions_around(const SgLayer *layer, SgRect rect);

/* Writes every pixel of the job's rectangle, and computes only what `cells` lacks. */
gboolean sg_regions_render(SgCells cells, SgRunner *runner, const SgJob *job, GError **error);
