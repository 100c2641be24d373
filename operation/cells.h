/* Finished squares of a layer. All layers of the process share one budget, and the cells that were
 * used longest ago make room. Any thread may call these. */
#pragma once

#include "base/geometry.h"

#include <glib.h>

#define SG_CELL_PX 128
#define SG_CELL_BUDGET_BYTES ((gsize)256 << 20)

typedef struct SgCells SgCells;

SgCells *sg_cells_new(void);
void sg_cells_free(SgCells *cells);

/* A cell is named by its top left pixel. Returns a new reference, or NULL. */
GBytes *sg_cells_get(SgCells *cells, int x, int y);
void sg_cells_put(SgCells *cells, int x, int y, GBytes *pixels);

/* Drops every cell that `rect` touches. */
void sg_cells_drop(SgCells *cells, SgRect rect);
