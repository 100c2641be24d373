#include "ui/preview/cell.h"

#include "engine/engine.h"
#include "stages/pixel-math.h"

SgRect sg_cell_rect(const SgLayer *layer, int column, int row)
{
    return sg_rect_intersect(sg_rect_multiply((SgRect){column, row, 1, 1}, SG_CELL_PX),
                             (SgRect){0, 0, layer->width, layer->height});
}

static gsize area_of(const SgCell *cell)
{
    return (gsize)cell->width * cell->height;
}

static SgCell *cell_new(SgCellKey key, int width, int height, SgFormat format)
{
    SgCell *cell = g_new(SgCell, 1);
    gboolean is_original = key.recipe == SG_RECIPE_ORIGINAL;

    *cell = (SgCell){.key = key, .width = width, .height = height, .format = format};
    cell->bytes = area_of(cell) * (is_original ? sg_pixel_bytes(format) : sg_change_bytes(format));
    cell->data = g_malloc(cell->bytes);
    return cell;
}

static SgCell *cell_new_shrunk(const SgCell *large, int level)
{
    const int factor = 1 << (level - large->key.level);
    SgCellKey key = {large->key.recipe, level, large->key.column, large->key.row};
    SgFormat format = large->format;

    format.type = SG_SAMPLE_FLOAT;
    return cell_new(key, sg_divide_up(large->width, factor), sg_divide_up(large->height, factor),
                    format);
}

/* The pixels of `large` that make one pixel of `small`. */
static SgRect box_of(const SgCell *large, const SgCell *small, gsize index)
{
    SgRect pixel = {(int)(index % small->width), (int)(index / small->width), 1, 1};
    return sg_rect_intersect(sg_rect_multiply(pixel, 1 << (small->key.level - large->key.level)),
                             (SgRect){0, 0, large->width, large->height});
}

static void average_floats(const SgCell *large, const float *from, const SgCell *small, float *to,
                           gsize channels)
{
    for (gsize i = 0; i < area_of(small); i++) {
        SgRect box = box_of(large, small, i);

        for (gsize c = 0; c < channels; c++) {
            float sum = 0;
            for (gsize y = box.y; y < (gsize)sg_rect_bottom(box); y++) {
                for (int x = box.x; x < sg_rect_right(box); x++)
                    sum += from[(y * large->width + x) * channels + c];
            }
            *to++ = sum / (float)sg_rect_area(box);
        }
    }
}

/* Colours count by their alpha, and those that are no usable number do not count. */
static void average_pixels(const SgCell *large, SgRect box, float *mean)
{
    const SgFormat format = large->format;
    float sums[SG_MAX_COLORS] = {0}, weight = 0;

    for (gsize y = box.y; y < (gsize)sg_rect_bottom(box); y++) {
        for (int x = box.x; x < sg_rect_right(box); x++) {
            const guint8 *pixel =
                (const guint8 *)large->data + (y * large->width + x) * sg_pixel_bytes(format);
            float alpha = format.has_alpha ? sg_load_sample(pixel, format.type, format.colors) : 1;
            float unused[SG_MAX_COLORS];

            if (format.type >= SG_SAMPLE_HALF && !sg_load_opponent(pixel, format, unused))
                continue;
            for (int c = 0; c < MIN(format.colors, SG_MAX_COLORS); c++)
                sums[c] += alpha * sg_load_sample(pixel, format.type, c);
            weight += alpha;
        }
    }
    for (int c = 0; c < MIN(format.colors, SG_MAX_COLORS); c++)
        mean[c] = weight > 0 ? sums[c] / weight : 0;
    if (format.has_alpha)
        mean[format.colors] = weight / (float)sg_rect_area(box);
}

static void add_selection(SgCell *cell)
{
    cell->selection = g_new(float, area_of(cell));
    cell->bytes += area_of(cell) * sizeof(float);
}

SgCell *sg_cell_read_original(const SgSubject *subject, int level, int column, int row)
{
    const SgLayer *layer = subject->layer, *selection = subject->selection;
    SgRect rect = sg_cell_rect(layer, column, row);
    g_autoptr(SgCell) large = cell_new((SgCellKey){SG_RECIPE_ORIGINAL, 0, column, row}, rect.width,
                                       rect.height, layer->format);

    layer->read(rect, large->data, rect.width * sg_pixel_bytes(layer->format), layer->user_data);
    if (selection) {
        add_selection(large);
        selection->read(rect, large->selection, rect.width * sizeof(float), selection->user_data);
    }
    if (level == 0)
        return g_steal_pointer(&large);

    SgCell *small = cell_new_shrunk(large, level);
    for (gsize i = 0; i < area_of(small); i++)
        average_pixels(large, box_of(large, small, i),
                       (float *)small->data + i * (layer->format.colors + layer->format.has_alpha));
    if (selection) {
        add_selection(small);
        average_floats(large, large->selection, small, small->selection, 1);
    }
    return small;
}

SgCell *sg_cell_new_changes(const SgLayer *layer, SgRecipe recipe, int column, int row)
{
    SgRect rect = sg_cell_rect(layer, column, row);
    return cell_new((SgCellKey){recipe, 0, column, row}, rect.width, rect.height, layer->format);
}

SgCell *sg_cell_shrink_changes(const SgCell *changes, int level)
{
    SgCell *small = cell_new_shrunk(changes, level);

    average_floats(changes, changes->data, small, small->data,
                   sg_change_bytes(changes->format) / sizeof(float));
    return small;
}

void sg_cell_apply(const SgCell *original, const SgCell *changes, double grain, void *result)
{
    sg_changes_apply(original->format, original->data, changes->data, grain, (int)area_of(original),
                     result);
}

void sg_cell_free(SgCell *cell)
{
    g_free(cell->data);
    g_free(cell->selection);
    g_free(cell);
}
