#include "base/cache.h"

#include <string.h>

typedef struct {
    SgCellKey key;
    gpointer cell;
    gsize bytes;
    GList link; /* in `by_age` */
} Entry;

struct SgCache {
    GQueue by_age; /* the one used last is at the head */
    GHashTable *entries;
    GDestroyNotify free_cell;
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

static void drop(SgCache *cache, Entry *entry)
{
    cache->bytes -= entry->bytes;
    cache->free_cell(entry->cell);
    g_queue_unlink(&cache->by_age, &entry->link);
    g_hash_table_remove(cache->entries, &entry->key);
}

SgCache *sg_cache_new(GDestroyNotify free_cell)
{
    SgCache *cache = g_new0(SgCache, 1);

    cache->entries = g_hash_table_new_full(hash_key, are_keys_equal, NULL, g_free);
    cache->free_cell = free_cell;
    cache->budget_bytes = SG_CACHE_BYTES;
    return cache;
}

void sg_cache_free(SgCache *cache)
{
    while (cache->by_age.head)
        drop(cache, cache->by_age.head->data);
    g_hash_table_unref(cache->entries);
    g_free(cache);
}

void sg_cache_set_budget(SgCache *cache, gsize bytes)
{
    cache->budget_bytes = bytes;
}

void sg_cache_add(SgCache *cache, SgCellKey key, gpointer cell, gsize bytes)
{
    Entry *twin = g_hash_table_lookup(cache->entries, &key), *entry = g_new(Entry, 1);

    if (twin)
        drop(cache, twin);
    while (cache->bytes + bytes > cache->budget_bytes && cache->by_age.length > 1)
        drop(cache, cache->by_age.tail->data);
    *entry = (Entry){key, cell, bytes, {.data = entry}};
    g_queue_push_head_link(&cache->by_age, &entry->link);
    g_hash_table_insert(cache->entries, &entry->key, entry);
    cache->bytes += bytes;
}

gpointer sg_cache_find(SgCache *cache, SgCellKey key)
{
    Entry *entry = g_hash_table_lookup(cache->entries, &key);

    if (!entry)
        return NULL;
    g_queue_unlink(&cache->by_age, &entry->link);
    g_queue_push_head_link(&cache->by_age, &entry->link);
    return entry->cell;
}

void sg_cache_drop(SgCache *cache, guint recipe, SgRect rect)
{
    for (GList *link = cache->by_age.head; link;) {
        Entry *entry = link->data;
        SgRect square =
            sg_rect_multiply((SgRect){entry->key.column, entry->key.row, 1, 1}, SG_CELL_PX);

        link = link->next;
        if (entry->key.recipe == recipe && sg_rect_area(sg_rect_intersect(square, rect)) > 0)
            drop(cache, entry);
    }
}
