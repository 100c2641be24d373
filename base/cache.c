#include "ui/preview/cache.h"

#include <string.h>

/* Twenty different results for a view of 800x600. */
#define USUAL_BYTES ((gsize)256 << 20)
#define CELL_OVERHEAD_BYTES 192 /* most of a cell that is shrunk to a few pixels */

struct SgCache {
    GQueue cells;      /* the one used last is at the head */
    GHashTable *links; /* of that queue, by key */
    gsize bytes, budget_bytes;
};

static guint hash_key(gconstpointer pointer)
{
    const SgCellKey *key = pointer;
    return ((key->recipe * 8 + key->level) * 4099 + key->column) * 4099 + key->row;
}

static gboolean are_keys_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(SgCellKey)) == 0;
}

SgCache *sg_cache_new(void)
{
    SgCache *cache = g_new0(SgCache, 1);

    cache->links = g_hash_table_new(hash_key, are_keys_equal);
    cache->budget_bytes = USUAL_BYTES;
    return cache;
}

void sg_cache_free(SgCache *cache)
{
    g_hash_table_unref(cache->links);
    g_queue_clear_full(&cache->cells, (GDestroyNotify)sg_cell_free);
    g_free(cache);
}

void sg_cache_reserve(SgCache *cache, gsize bytes)
{
    cache->budget_bytes = MAX(USUAL_BYTES, bytes + USUAL_BYTES / 4);
}

static void drop(SgCache *cache, GList *link)
{
    g_autoptr(SgCell) cell = link->data;

    cache->bytes -= cell->bytes + CELL_OVERHEAD_BYTES;
    g_hash_table_remove(cache->links, &cell->key);
    g_queue_delete_link(&cache->cells, link);
}

void sg_cache_add(SgCache *cache, SgCell *cell)
{
    GList *twin = g_hash_table_lookup(cache->links, &cell->key);

    if (twin)
        drop(cache, twin);
    while (cache->bytes > cache->budget_bytes)
        drop(cache, cache->cells.tail);
    g_queue_push_head(&cache->cells, cell);
    g_hash_table_insert(cache->links, &cell->key, cache->cells.head);
    cache->bytes += cell->bytes + CELL_OVERHEAD_BYTES;
}

const SgCell *sg_cache_find(SgCache *cache, SgCellKey key)
{
    GList *link = g_hash_table_lookup(cache->links, &key);

    if (link) {
        g_queue_unlink(&cache->cells, link);
        g_queue_push_head_link(&cache->cells, link);
        return link->data;
    }
    for (SgCellKey finer = key; key.recipe != SG_RECIPE_ORIGINAL && finer.level-- > 0;) {
        link = g_hash_table_lookup(cache->links, &finer);
        if (link) {
            SgCell *cell = sg_cell_shrink_changes(link->data, key.level);
            sg_cache_add(cache, cell);
            return cell;
        }
    }
    return NULL;
}
