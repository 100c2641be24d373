/* The finished cells of every layer in the process, in one cache. Any thread may call these. */
#pragma once

#include "base/cache.h"

/* The number of one layer's cells. To give them back, drop them all. */
typedef guint SgCells;
SgCells sg_cells_new(void);

/* A cell is named by its top left pixel. Returns a new reference, or NULL. */
GBytes *sg_cells_get(SgCells cells, int x, int y);
void sg_cells_put(SgCells cells, int x, int y, GBytes *pixels);

/* Drops every cell that `rect` touches. */
void sg_cells_drop(SgCells cells, SgRect rect);
