#include "operation/cells.h"

static GMutex lock;
static SgCache *cache;

SgCells sg_cells_new(void)
{
    static SgCells count;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    if (!cache)
        cache = sg_cache_new((GDestroyNotify)g_bytes_unref);
    return count++;
}

GBytes *sg_cells_get(SgCells cells, int x, int y)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    GBytes *pixels = sg_cache_find(cache, (SgCellKey){cells, 0, x / SG_CELL_PX, y / SG_CELL_PX});
    return pixels ? g_bytes_ref(pixels) : NULL;
}

void sg_cells_put(SgCells cells, int x, int y, GBytes *pixels)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    sg_cache_add(cache, (SgCellKey){cells, 0, x / SG_CELL_PX, y / SG_CELL_PX}, g_bytes_ref(pixels),
                 g_bytes_get_size(pixels));
}

void sg_cells_drop(SgCells cells, SgRect rect)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    sg_cache_drop(cache, cells, rect);
}
