#include "operation/regions.h"

#include "base/allocate.h"

/* Two CPU cores take about 0.15 s for it with the default method, while GIMP's window waits. */
#define REGION_PX 512

typedef struct {
    SgRect rect;
    gsize pixel_bytes;
    guint8 *pixels;
} Piece;

/* Lower for a layer so wide that a row of regions would push itself out of the cache. */
static int region_height(const SgLayer *layer)
{
    gsize cell_row_bytes = (gsize)layer->width * SG_CELL_PX * sg_pixel_bytes(layer->format);
    gsize cell_rows = SG_CACHE_BYTES / 2 / cell_row_bytes;
    return SG_CELL_PX * (int)CLAMP(cell_rows, 1, REGION_PX / SG_CELL_PX);
}

static SgRect inside(const SgLayer *layer, SgRect rect)
{
    return sg_rect_intersect(rect, (SgRect){0, 0, layer->width, layer->height});
}

SgRect sg_regions_around(const SgLayer *layer, SgRect rect)
{
    int height = region_height(layer);
    return inside(layer, sg_rect_between(rect.x / REGION_PX * REGION_PX, rect.y / height * height,
                                         sg_divide_up(sg_rect_right(rect), REGION_PX) * REGION_PX,
                                         sg_divide_up(sg_rect_bottom(rect), height) * height));
}

static void write_piece(SgRect rect, const void *pixels, gsize stride_bytes, gpointer user_data)
{
    const Piece *piece = user_data;
    sg_raster_copy((SgRaster){piece->rect, piece->pixels, 0},
                   (SgRaster){rect, pixels, stride_bytes}, piece->pixel_bytes);
}

/* Hands on what the job wants of the piece. */
static void deliver(const SgJob *job, const Piece *piece)
{
    SgRect wanted = sg_rect_intersect(piece->rect, job->rect);
    gsize first = (gsize)(wanted.y - piece->rect.y) * piece->rect.width + wanted.x - piece->rect.x;

    if (sg_rect_area(wanted) > 0)
        job->write(wanted, piece->pixels + first * piece->pixel_bytes,
                   piece->rect.width * piece->pixel_bytes, job->user_data);
}

/* Without memory for a cell, it is only computed again. */
static void keep_cells(SgCells cells, const Piece *piece)
{
    for (int y = piece->rect.y; y < sg_rect_bottom(piece->rect); y += SG_CELL_PX) {
        for (int x = piece->rect.x; x < sg_rect_right(piece->rect); x += SG_CELL_PX) {
            SgRect rect = sg_rect_intersect((SgRect){x, y, SG_CELL_PX, SG_CELL_PX}, piece->rect);
            gsize bytes = sg_rect_area(rect) * piece->pixel_bytes;
            Piece cell = {rect, piece->pixel_bytes, g_try_malloc(bytes)};
            if (!cell.pixels)
                return;
            write_piece(piece->rect, piece->pixels, 0, &cell);
            g_autoptr(GBytes) pixels = g_bytes_new_take(cell.pixels, bytes);
            sg_cells_put(cells, x, y, pixels);
        }
    }
}

static gboolean compute(SgCells cells, SgRunner *runner, const SgJob *job, SgRect rect,
                        GError **error)
{
    gsize pixel_bytes = sg_pixel_bytes(job->layer->format);
    g_autofree guint8 *pixels = sg_allocate(sg_rect_area(rect) * pixel_bytes, error);
    Piece piece = {rect, pixel_bytes, pixels};
    SgJob part = *job;

    if (!pixels)
        return FALSE;
    part.rect = rect;
    part.write = write_piece;
    part.user_data = &piece;
    if (!sg_runner_denoise(runner, &part, error))
        return FALSE;
    deliver(job, &piece);
    keep_cells(cells, &piece);
    return TRUE;
}

/* After a brush stroke, a region lacks only a few cells. */
static gboolean render_region(SgCells cells, SgRunner *runner, const SgJob *job, SgRect region,
                              GError **error)
{
    SgRect missing = {0};

    for (int y = region.y; y < sg_rect_bottom(region); y += SG_CELL_PX) {
        for (int x = region.x; x < sg_rect_right(region); x += SG_CELL_PX) {
            SgRect rect = sg_rect_intersect((SgRect){x, y, SG_CELL_PX, SG_CELL_PX}, region);
            g_autoptr(GBytes) pixels = sg_cells_get(cells, x, y);
            if (pixels)
                deliver(job, &(Piece){rect, sg_pixel_bytes(job->layer->format),
                                      (guint8 *)g_bytes_get_data(pixels, NULL)});
            else
                missing = missing.width ? sg_rect_bounding(missing, rect) : rect;
        }
    }
    return sg_rect_area(sg_rect_intersect(missing, job->rect)) == 0 ||
           compute(cells, runner, job, missing, error);
}

gboolean sg_regions_render(SgCells cells, SgRunner *runner, const SgJob *job, GError **error)
{
    SgRect regions = sg_regions_around(job->layer, job->rect);
    int height = region_height(job->layer);

    for (int y = regions.y; y < sg_rect_bottom(regions); y += height) {
        for (int x = regions.x; x < sg_rect_right(regions); x += REGION_PX) {
            if (!render_region(cells, runner, job,
                               inside(job->layer, (SgRect){x, y, REGION_PX, height}), error))
                return FALSE;
        }
    }
    return TRUE;
}
