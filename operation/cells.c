#include "operation/cells.h"

typedef struct {
    int x, y;
    GBytes *pixels;
    GHashTable *table; /* that holds it */
    GList link;        /* in `by_age` */
} Cell;

struct SgCells {
    GHashTable *table;
};

static GMutex lock;
static GQueue by_age; /* the oldest first */
static gsize held_bytes;

static guint hash_cell(gconstpointer data)
{
    const Cell *cell = data;
    return (guint)(cell->y / SG_CELL_PX) << 16 ^ (guint)(cell->x / SG_CELL_PX);
}

static gboolean is_same_place(gconstpointer a, gconstpointer b)
{
    const Cell *one = a, *other = b;
    return one->x == other->x && one->y == other->y;
}

static void free_cell(gpointer data)
{
    Cell *cell = data;
    held_bytes -= g_bytes_get_size(cell->pixels);
    g_queue_unlink(&by_age, &cell->link);
    g_bytes_unref(cell->pixels);
    g_free(cell);
}

SgCells *sg_cells_new(void)
{
    SgCells *cells = g_new(SgCells, 1);
    cells->table = g_hash_table_new_full(hash_cell, is_same_place, free_cell, NULL);
    return cells;
}

void sg_cells_free(SgCells *cells)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_hash_table_unref(cells->table);
    g_free(cells);
}

GBytes *sg_cells_get(SgCells *cells, int x, int y)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Cell *cell = g_hash_table_lookup(cells->table, &(Cell){.x = x, .y = y});

    if (!cell)
        return NULL;
    g_queue_unlink(&by_age, &cell->link);
    g_queue_push_tail_link(&by_age, &cell->link);
    return g_bytes_ref(cell->pixels);
}

void sg_cells_put(SgCells *cells, int x, int y, GBytes *pixels)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Cell *cell = g_new(Cell, 1);

    *cell = (Cell){x, y, g_bytes_ref(pixels), cells->table, {.data = cell}};
    g_hash_table_add(cells->table, cell);
    g_queue_push_tail_link(&by_age, &cell->link);
    held_bytes += g_bytes_get_size(pixels);
    while (held_bytes > SG_CELL_BUDGET_BYTES) {
        Cell *oldest = g_queue_peek_head(&by_age);
        g_hash_table_remove(oldest->table, oldest);
    }
}

static gboolean is_touched(gpointer key, G_GNUC_UNUSED gpointer value, gpointer rect)
{
    const Cell *cell = key;
    SgRect square = {cell->x, cell->y, SG_CELL_PX, SG_CELL_PX};
    return sg_rect_area(sg_rect_intersect(square, *(const SgRect *)rect)) > 0;
}

void sg_cells_drop(SgCells *cells, SgRect rect)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_hash_table_foreach_remove(cells->table, is_touched, &rect);
}
