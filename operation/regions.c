#include "operation/blocks.h"

#include "base/allocate.h"

#include <string.h>

/* Two CPU cores take about 0.15 s for it with the default method, while GIMP's window waits. */
#define BLOCK_PX 512

typedef struct {
    SgRect rect;
    gsize pixel_bytes;
    guint8 *pixels;
} Patch;

/* Lower for a layer so wide that a row of blocks would push itself out of the cache. */
static int block_height(const SgLayer *layer)
{
    gsize cell_row_bytes = (gsize)layer->width * SG_CELL_PX * sg_pixel_bytes(layer->format);
    gsize cell_rows = SG_CELL_BUDGET_BYTES / 2 / cell_row_bytes;
    return SG_CELL_PX * (int)CLAMP(cell_rows, 1, BLOCK_PX / SG_CELL_PX);
}

static SgRect inside(const SgLayer *layer, SgRect rect)
{
    return sg_rect_intersect(rect, (SgRect){0, 0, layer->width, layer->height});
}

SgRect sg_blocks_around(const SgLayer *layer, SgRect rect)
{
    int height = block_height(layer);
    return inside(layer, sg_rect_between(rect.x / BLOCK_PX * BLOCK_PX, rect.y / height * height,
                                         sg_divide_up(sg_rect_right(rect), BLOCK_PX) * BLOCK_PX,
                                         sg_divide_up(sg_rect_bottom(rect), height) * height));
}

static guint8 *locate(const Patch *patch, int x, int y)
{
    gsize index = (gsize)(y - patch->rect.y) * patch->rect.width + (x - patch->rect.x);
    return patch->pixels + index * patch->pixel_bytes;
}

static void write_patch(SgRect rect, const void *pixels, gsize stride_bytes, gpointer user_data)
{
    const Patch *patch = user_data;
    for (int row = 0; row < rect.height; row++)
        memcpy(locate(patch, rect.x, rect.y + row), (const guint8 *)pixels + row * stride_bytes,
               rect.width * patch->pixel_bytes);
}

/* Hands on what the job wants of the patch. */
static void deliver(const SgJob *job, const Patch *patch)
{
    SgRect wanted = sg_rect_intersect(patch->rect, job->rect);
    if (sg_rect_area(wanted) > 0)
        job->write(wanted, locate(patch, wanted.x, wanted.y),
                   patch->rect.width * patch->pixel_bytes, job->user_data);
}

/* Without memory for a cell, it is only computed again. */
static void keep_cells(SgCells *cells, const Patch *patch)
{
    for (int y = patch->rect.y; y < sg_rect_bottom(patch->rect); y += SG_CELL_PX) {
        for (int x = patch->rect.x; x < sg_rect_right(patch->rect); x += SG_CELL_PX) {
            SgRect rect = sg_rect_intersect((SgRect){x, y, SG_CELL_PX, SG_CELL_PX}, patch->rect);
            gsize bytes = sg_rect_area(rect) * patch->pixel_bytes;
            Patch cell = {rect, patch->pixel_bytes, g_try_malloc(bytes)};
            if (!cell.pixels)
                return;
            write_patch(rect, locate(patch, x, y), patch->rect.width * patch->pixel_bytes, &cell);
            g_autoptr(GBytes) pixels = g_bytes_new_take(cell.pixels, bytes);
            sg_cells_put(cells, x, y, pixels);
        }
    }
}

static gboolean compute(SgCells *cells, SgRunner *runner, const SgJob *job, SgRect rect,
                        GError **error)
{
    gsize pixel_bytes = sg_pixel_bytes(job->layer->format);
    g_autofree guint8 *pixels = sg_allocate(sg_rect_area(rect) * pixel_bytes, error);
    Patch patch = {rect, pixel_bytes, pixels};
    SgJob part = *job;

    if (!pixels)
        return FALSE;
    part.rect = rect;
    part.write = write_patch;
    part.user_data = &patch;
    if (!sg_runner_denoise(runner, &part, error))
        return FALSE;
    deliver(job, &patch);
    keep_cells(cells, &patch);
    return TRUE;
}

/* After a brush stroke, a block lacks only a few cells. */
static gboolean render_block(SgCells *cells, SgRunner *runner, const SgJob *job, SgRect block,
                             GError **error)
{
    SgRect missing = {0};

    for (int y = block.y; y < sg_rect_bottom(block); y += SG_CELL_PX) {
        for (int x = block.x; x < sg_rect_right(block); x += SG_CELL_PX) {
            SgRect rect = sg_rect_intersect((SgRect){x, y, SG_CELL_PX, SG_CELL_PX}, block);
            g_autoptr(GBytes) pixels = sg_cells_get(cells, x, y);
            if (pixels)
                deliver(job, &(Patch){rect, sg_pixel_bytes(job->layer->format),
                                      (guint8 *)g_bytes_get_data(pixels, NULL)});
            else
                missing = missing.width ? sg_rect_bounding(missing, rect) : rect;
        }
    }
    return sg_rect_area(sg_rect_intersect(missing, job->rect)) == 0 ||
           compute(cells, runner, job, missing, error);
}

gboolean sg_blocks_render(SgCells *cells, SgRunner *runner, const SgJob *job, GError **error)
{
    SgRect blocks = sg_blocks_around(job->layer, job->rect);
    int height = block_height(job->layer);

    for (int y = blocks.y; y < sg_rect_bottom(blocks); y += height) {
        for (int x = blocks.x; x < sg_rect_right(blocks); x += BLOCK_PX) {
            if (!render_block(cells, runner, job,
                              inside(job->layer, (SgRect){x, y, BLOCK_PX, height}), error))
                return FALSE;
        }
    }
    return TRUE;
}
