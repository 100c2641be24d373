/* Which cells to compute next: from the centre outwards, in regions, since each job pays a halo. */
#pragma once

#include "base/geometry.h"

#include <glib.h>

/* `is_missing` has an entry for each cell of a grid, row by row. Returns a region of at most
 * `most_cells` missing cells that holds the one nearest to the centre, or an empty one. */
SgRect sg_order_next_region(const guint8 *is_missing, int columns, int rows, int most_cells);

/* For sorting. It is 0 at the grid's centre. */
int sg_order_distance(SgRect region, int columns, int rows);
