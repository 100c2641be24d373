/* Finished cells. When it is full, those that were used longest ago make room. */
#pragma once

#include "ui/preview/cell.h"

typedef struct SgCache SgCache;

SgCache *sg_cache_new(void);
void sg_cache_free(SgCache *cache);

/* Tells it how much is on view, which must fit whatever its usual size. */
void sg_cache_reserve(SgCache *cache, gsize bytes);

/* Takes the cell. Cells last through the next call of this function at least. */
void sg_cache_add(SgCache *cache, SgCell *cell);

/* NULL if it is not there. Changes that are there at a finer level are shrunk. */
const SgCell *sg_cache_find(SgCache *cache, SgCellKey key);
