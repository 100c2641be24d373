#include "ui/preview/order.h"

int sg_order_distance(SgRect region, int columns, int rows)
{
    int across = 2 * region.x + region.width - columns, down = 2 * region.y + region.height - rows;
    return across * across + down * down;
}

static gboolean is_all_missing(const guint8 *is_missing, SgRect grid, SgRect region)
{
    if (sg_rect_area(sg_rect_intersect(region, grid)) != sg_rect_area(region))
        return FALSE;
    for (int y = region.y; y < sg_rect_bottom(region); y++) {
        for (int x = region.x; x < sg_rect_right(region); x++) {
            if (!is_missing[y * grid.width + x])
                return FALSE;
        }
    }
    return TRUE;
}

/* Squares have the least halo, so shape comes before place. */
static gboolean is_better(SgRect a, SgRect b, SgRect grid)
{
    int a_side = MAX(a.width, a.height), b_side = MAX(b.width, b.height);

    if (a_side != b_side)
        return a_side < b_side;
    return sg_order_distance(a, grid.width, grid.height) <
           sg_order_distance(b, grid.width, grid.height);
}

static gboolean grow(SgRect *region, const guint8 *is_missing, SgRect grid, int most_cells)
{
    const SgRect old = *region;
    const SgRect choices[] = {{old.x - 1, old.y, old.width + 1, old.height},
                              {old.x, old.y, old.width + 1, old.height},
                              {old.x, old.y - 1, old.width, old.height + 1},
                              {old.x, old.y, old.width, old.height + 1}};
    gboolean has_grown = FALSE;

    for (gsize i = 0; i < G_N_ELEMENTS(choices); i++) {
        if (sg_rect_area(choices[i]) <= (gsize)most_cells &&
            is_all_missing(is_missing, grid, choices[i]) &&
            (!has_grown || is_better(choices[i], *region, grid))) {
            *region = choices[i];
            has_grown = TRUE;
        }
    }
    return has_grown;
}

SgRect sg_order_next_region(const guint8 *is_missing, int columns, int rows, int most_cells)
{
    const SgRect grid = {0, 0, columns, rows};
    SgRect region = {0};

    for (int i = 0; i < columns * rows; i++) {
        SgRect cell = {i % columns, i / columns, 1, 1};
        if (is_missing[i] && (!region.width || is_better(cell, region, grid)))
            region = cell;
    }
    for (gboolean may_grow = region.width > 0; may_grow;)
        may_grow = grow(&region, is_missing, grid, most_cells);
    return region;
}
