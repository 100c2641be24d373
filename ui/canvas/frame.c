#include "ui/canvas/frame.h"

#include "ui/preview/order.h"

#include <string.h>

typedef enum {
    CELL_BLANK,
    CELL_STALE, /* sharp, but of an earlier look, or the original in place of the result */
    CELL_CURRENT,
} CellState;

void sg_frame_clear(SgFrame *frame)
{
    g_clear_pointer(&frame->surface, cairo_surface_destroy);
    g_clear_pointer(&frame->states, g_free);
}

void sg_frame_paint(const SgFrame *frame, cairo_t *cr)
{
    double side = 1 << frame->level, unused = 0;

    if (!frame->surface)
        return;
    cairo_save(cr);
    cairo_translate(cr, frame->cells.x * SG_CELL_PX, frame->cells.y * SG_CELL_PX);
    cairo_scale(cr, side, side);
    cairo_set_source_surface(cr, frame->surface, 0, 0);
    cairo_user_to_device_distance(cr, &side, &unused);
    /* Enlarged pixels stay square, so that grain can be judged. */
    gboolean is_square = frame->level == 0 && side >= 1;
    cairo_pattern_set_filter(cairo_get_source(cr),
                             is_square ? CAIRO_FILTER_NEAREST : CAIRO_FILTER_BILINEAR);
    cairo_rectangle(cr, 0, 0, cairo_image_surface_get_width(frame->surface),
                    cairo_image_surface_get_height(frame->surface));
    cairo_fill(cr);
    cairo_restore(cr);
}

static void inherit(SgFrame *frame, const SgFrame *old, const SgFrame *backdrop)
{
    const SgRect cells = frame->cells, kept = sg_rect_intersect(cells, old->cells);
    cairo_t *cr = cairo_create(frame->surface);

    cairo_set_operator(cr, CAIRO_OPERATOR_SOURCE);
    cairo_scale(cr, 1.0 / (1 << frame->level), 1.0 / (1 << frame->level));
    cairo_translate(cr, -cells.x * SG_CELL_PX, -cells.y * SG_CELL_PX);
    if (backdrop)
        sg_frame_paint(backdrop, cr);
    sg_frame_paint(old, cr);
    cairo_destroy(cr);

    for (int y = kept.y; old->level == frame->level && kept.width && y < sg_rect_bottom(kept); y++)
        memcpy(&frame->states[(y - cells.y) * cells.width + kept.x - cells.x],
               &old->states[(y - old->cells.y) * old->cells.width + kept.x - old->cells.x],
               kept.width);
}

void sg_frame_place(SgFrame *frame, SgRect rect, int level, const SgFrame *backdrop)
{
    const SgRect cells = sg_rect_divide(rect, SG_CELL_PX);
    const int side = SG_CELL_PX >> level;
    SgFrame old = *frame;

    if (old.surface && old.level == level && memcmp(&old.cells, &cells, sizeof cells) == 0)
        return;
    frame->cells = cells;
    frame->level = level;
    frame->surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, cells.width * side, cells.height * side);
    frame->states = g_malloc0(sg_rect_area(cells));
    inherit(frame, &old, backdrop);
    sg_frame_clear(&old);
}

static gboolean is_same_look(const SgLook *a, const SgLook *b)
{
    return a->recipe == b->recipe && a->grain == b->grain && a->removed_gain == b->removed_gain &&
           a->is_stretched == b->is_stretched && a->monitor == b->monitor;
}

static int compare_distance(gconstpointer a, gconstpointer b, gpointer data)
{
    const SgRect *cells = data;
    return sg_order_distance(*(const SgRect *)a, cells->width, cells->height) -
           sg_order_distance(*(const SgRect *)b, cells->width, cells->height);
}

static void render_cell(SgFrame *frame, SgEditor *editor, SgDisplay *display, int x, int y)
{
    const int side = SG_CELL_PX >> frame->level;
    const int stride_bytes = cairo_image_surface_get_stride(frame->surface);
    SgCellKey key = {frame->look.recipe, frame->level, frame->cells.x + x, frame->cells.y + y};
    SgRect rect = sg_cell_rect(editor->subject.layer, key.column, key.row);
    gboolean has_changes = key.recipe != SG_RECIPE_ORIGINAL &&
                           sg_rect_area(sg_rect_intersect(rect, editor->subject.bounds)) > 0;
    const SgCell *changes = has_changes ? sg_preview_get_cell(editor->preview, key) : NULL;
    guint8 *state = &frame->states[y * frame->cells.width + x];

    if (has_changes && !changes && *state == CELL_STALE)
        return;
    key.recipe = SG_RECIPE_ORIGINAL;
    sg_display_render(display, &frame->look, sg_preview_get_cell(editor->preview, key), changes,
                      cairo_image_surface_get_data(frame->surface) +
                          (gsize)side * ((gsize)y * stride_bytes + x * sizeof(guint32)),
                      stride_bytes);
    *state = has_changes && !changes ? CELL_STALE : CELL_CURRENT;
}

gboolean sg_frame_render(SgFrame *frame, SgEditor *editor, SgDisplay *display, SgLook look,
                         gint64 deadline_us)
{
    g_autoptr(GArray) due = g_array_new(FALSE, FALSE, sizeof(SgRect));
    gboolean is_new = !is_same_look(&frame->look, &look);
    /* Other settings give a like picture; another kind of view does not. */
    gboolean is_unlike = look.is_stretched != frame->look.is_stretched ||
                         (look.removed_gain > 0) != (frame->look.removed_gain > 0);
    guint done = 0;

    frame->look = look;
    for (int i = 0; i < frame->cells.width * frame->cells.height; i++) {
        SgRect cell = {i % frame->cells.width, i / frame->cells.width, 1, 1};
        if (is_new)
            frame->states[i] = is_unlike ? CELL_BLANK : MIN(frame->states[i], CELL_STALE);
        if (frame->states[i] != CELL_CURRENT)
            g_array_append_val(due, cell);
    }
    if (due->len == 0)
        return TRUE;
    g_array_sort_with_data(due, compare_distance, &frame->cells);
    cairo_surface_flush(frame->surface);
    for (; done < due->len && g_get_monotonic_time() < deadline_us; done++) {
        SgRect cell = g_array_index(due, SgRect, done);
        render_cell(frame, editor, display, cell.x, cell.y);
    }
    cairo_surface_mark_dirty(frame->surface);
    return done == due->len;
}
