/* Keeps finished cells, which are the squares of a grid from the layer's origin, up to a number of
 * bytes. Those that were used longest ago make room. One thread at a time may use a cache. */
#pragma once

#include "base/geometry.h"

#include <glib.h>

#define SG_MAX_LEVEL 7
#define SG_CELL_PX (1 << SG_MAX_LEVEL) /* also the side of GIMP's tiles */

/* Twenty results for a view of 800x600, or a whole photo of 64 MP in 8 bits. */
#define SG_CACHE_BYTES ((gsize)256 << 20)

typedef struct {
    guint recipe; /* the user's number for all else that decides the contents */
    int level;    /* of halvings */
    int column, row;
} SgCellKey;

typedef struct SgCache SgCache;

/* It starts with a budget of SG_CACHE_BYTES. */
SgCache *sg_cache_new(GDestroyNotify free_cell);
void sg_cache_free(SgCache *cache);
void sg_cache_set_budget(SgCache *cache, gsize bytes);

/* Takes the cell. One that was just added or found lasts through the next addition at least. */
void sg_cache_add(SgCache *cache, SgCellKey key, gpointer cell, gsize bytes);

/* NULL if it is not there. */
gpointer sg_cache_find(SgCache *cache, SgCellKey key);

/* Drops the cells of this recipe that `rect`, in pixels, touches. */
void sg_cache_drop(SgCache *cache, guint recipe, SgRect rect);
