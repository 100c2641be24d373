#include "engine/run/tiling.h"

#include "base/error.h"
#include "base/i18n.h"

#include <string.h>

#define TILE_GRID_PX 128 /* GIMP's own tiles; it is fastest to write whole ones */
#define MAX_SHARED_BYTES ((gsize)128 << 20)

/* The device's memory: the tables, each slot's inputs and output, then scratch. */
typedef struct {
    gsize table_bytes;
    gsize starts[SG_MAX_INPUTS + 1]; /* within a slot: of each input, then of the output */
    gsize slot_bytes, shared_bytes, total_bytes;
} Layout;

typedef struct {
    SgBackend *backend;
    SgWork *work;
    Layout layout;
    uint8_t *host;
    SgProgram *programs[SG_SLOTS];
} Stream;

/* Of the input `part` of the tile `index`, or after the last input, of its output. */
static SgOffset locate(const Layout *layout, guint index, int part)
{
    return layout->table_bytes + index % SG_SLOTS * layout->slot_bytes + layout->starts[part];
}

/* Fills `parts` with the tile's inputs, then its output. */
static void find_parts(const SgWork *work, const Layout *layout, SgRect tile, guint index,
                       SgPixels *parts)
{
    const int count = work->input_count;

    for (int i = 0; i < count; i++)
        parts[i] = (SgPixels){locate(layout, index, i), work->task->input_rect(work->task, i, tile),
                              work->inputs[i].format};
    parts[count] = (SgPixels){locate(layout, index, count), tile, work->task->output_format};
}

static gsize bytes_of(SgPixels pixels)
{
    return sg_rect_area(pixels.rect) * sg_pixel_bytes(pixels.format);
}

/* The end of the piece that starts at `start`, when `length` is cut into even pieces. */
static int piece_end(int start, int first, int length, int tile_px)
{
    int side = sg_divide_up(length, sg_divide_up(length, tile_px));
    int end = start + side;
    if (tile_px >= TILE_GRID_PX)
        end =
            (start + sg_divide_up(side, TILE_GRID_PX) * TILE_GRID_PX) / TILE_GRID_PX * TILE_GRID_PX;
    return first + length - start <= tile_px ? first + length : end;
}

static GArray *cut_tiles(const GArray *rects, int tile_px)
{
    GArray *tiles = g_array_new(FALSE, FALSE, sizeof(SgRect));

    for (guint i = 0; i < rects->len; i++) {
        SgRect rect = g_array_index(rects, SgRect, i);
        for (int y = rect.y, bottom = 0; y < sg_rect_bottom(rect); y = bottom) {
            bottom = piece_end(y, rect.y, rect.height, tile_px);
            for (int x = rect.x, right = 0; x < sg_rect_right(rect); x = right) {
                right = piece_end(x, rect.x, rect.width, tile_px);
                SgRect tile = sg_rect_intersect(sg_rect_between(x, y, right, bottom), rect);
                g_array_append_val(tiles, tile);
            }
        }
    }
    return tiles;
}

static Layout find_layout(const SgWork *work, const GArray *tiles)
{
    Layout layout = {.table_bytes = work->task->table_bytes};
    gsize largest[SG_MAX_INPUTS + 1] = {0}, scratch_bytes = 0;
    SgPixels parts[SG_MAX_INPUTS + 1];

    for (guint index = 0; index < tiles->len; index++) {
        g_autoptr(SgProgram) program = sg_program_new(0);

        find_parts(work, &layout, g_array_index(tiles, SgRect, index), index, parts);
        work->task->record(work->task, program, parts, parts[work->input_count]);
        scratch_bytes = MAX(scratch_bytes, program->peak);
        for (int i = 0; i <= work->input_count; i++)
            largest[i] = MAX(largest[i], bytes_of(parts[i]));
    }
    for (int i = 0; i <= work->input_count; i++) {
        layout.starts[i] = layout.slot_bytes;
        layout.slot_bytes += sg_memory_align(largest[i]);
    }
    layout.shared_bytes = layout.table_bytes + MIN(tiles->len, SG_SLOTS) * layout.slot_bytes;
    layout.total_bytes = layout.shared_bytes + scratch_bytes;
    return layout;
}

/* Cuts the remaining work into the largest tiles that the device has room for. */
static gboolean reserve(Stream *stream, GError **error)
{
    SgBackend *backend = stream->backend;
    SgWork *work = stream->work;
    int tile_px = work->job->tile_px > 0 ? work->job->tile_px : backend->tile_px;

    for (;; tile_px = MAX(tile_px * 3 / 4 / TILE_GRID_PX, 1) * TILE_GRID_PX) {
        g_autoptr(GArray) tiles = cut_tiles(work->remaining, tile_px);
        g_autoptr(GError) failure = NULL;
        gboolean is_smallest = tile_px <= TILE_GRID_PX;
        Layout layout = find_layout(work, tiles);

        if (!is_smallest &&
            (layout.total_bytes > backend->budget_bytes || layout.shared_bytes > MAX_SHARED_BYTES))
            continue;
        stream->host = backend->reserve(backend, layout.shared_bytes, layout.total_bytes, &failure);
        if (stream->host) {
            stream->layout = layout;
            work->cost.device_bytes = MAX(work->cost.device_bytes, layout.total_bytes);
            g_array_set_size(work->remaining, 0);
            g_array_append_vals(work->remaining, tiles->data, tiles->len);
            return TRUE;
        }
        if (is_smallest || !g_error_matches(failure, SG_ERROR, SG_ERROR_MEMORY)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
    }
}

void sg_tiling_reserve_ahead(SgBackend *backend, guint64 job_pixels, gsize pixel_bytes)
{
    const guint64 pixels = MIN(job_pixels, (guint64)SG_SLOTS * backend->tile_px * backend->tile_px);
    const gsize most = MIN(MAX_SHARED_BYTES, backend->budget_bytes);
    const gsize pixels_bytes = 2 * pixels * pixel_bytes;            /* in and out */
    const gsize bytes = MIN(pixels_bytes + pixels_bytes / 3, most); /* with halos and tables */

    /* Beyond the most, tiles will be smaller. A failure is for the job to meet and to report. */
    if (pixels_bytes <= most)
        backend->reserve(backend, bytes, bytes, NULL);
}

/* Reading from GIMP is the slowest part of a GPU job, so the columns that the tile before also
 * needed, which are in `left`, come from its slot. */
static void read_input(uint8_t *host, const SgLayer *layer, SgPixels pixels, SgPixels left)
{
    const gsize pixel_bytes = sg_pixel_bytes(layer->format);
    const SgRect rect = pixels.rect, overlap = sg_rect_intersect(left.rect, rect);
    const gboolean is_beside =
        left.rect.y == rect.y && left.rect.height == rect.height && overlap.x == rect.x;
    const int known = is_beside ? overlap.width : 0;

    if (is_beside)
        sg_raster_copy((SgRaster){rect, host + pixels.offset, 0},
                       (SgRaster){left.rect, host + left.offset, 0}, pixel_bytes);
    if (known < rect.width)
        layer->read((SgRect){rect.x + known, rect.y, rect.width - known, rect.height},
                    host + pixels.offset + known * pixel_bytes, rect.width * pixel_bytes,
                    layer->user_data);
}

static gboolean start_tile(Stream *stream, guint index, GError **error)
{
    const SgWork *work = stream->work;
    const SgRect *tiles = &g_array_index(work->remaining, SgRect, 0);
    const int slot = (int)(index % SG_SLOTS), count = work->input_count;
    SgPixels parts[SG_MAX_INPUTS + 1] = {0}, before[SG_MAX_INPUTS + 1] = {0};

    find_parts(work, &stream->layout, tiles[index], index, parts);
    if (index > 0)
        find_parts(work, &stream->layout, tiles[index - 1], index - 1, before);
    for (int i = 0; i < count; i++)
        read_input(stream->host, &work->inputs[i], parts[i], before[i]);

    SgProgram *program = sg_program_new(stream->layout.shared_bytes);
    SgOffset first = index == 0 ? 0 : parts[0].offset; /* the tables travel with the first tile */
    program->upload = (SgSpan){first, parts[count - 1].offset + bytes_of(parts[count - 1]) - first};
    program->download = (SgSpan){parts[count].offset, bytes_of(parts[count])};
    work->task->record(work->task, program, parts, parts[count]);

    g_clear_pointer(&stream->programs[slot], sg_program_free);
    stream->programs[slot] = program;
    return stream->backend->submit(stream->backend, slot, program, error);
}

static gboolean write_tile(Stream *stream, guint index, GError **error)
{
    SgWork *work = stream->work;
    int slot = (int)(index % SG_SLOTS);
    SgRect tile = g_array_index(work->remaining, SgRect, index);

    if (!stream->backend->finish(stream->backend, slot, &work->cost.kernel_seconds, error))
        return FALSE;
    work->job->write(tile, stream->host + locate(&stream->layout, index, work->input_count),
                     tile.width * sg_pixel_bytes(work->task->output_format), work->job->user_data);
    work->written_pixels += sg_rect_area(tile);
    return TRUE;
}

static gboolean report_progress(const SgWork *work, GError **error)
{
    const SgJob *job = work->job;
    double fraction = (double)work->written_pixels / (double)sg_rect_area(job->rect);

    if (!job->progress || job->progress(fraction, job->user_data))
        return TRUE;
    g_set_error_literal(error, SG_ERROR, SG_ERROR_CANCELLED, _("Denoising was canceled."));
    return FALSE;
}

gboolean sg_tiling_run(SgBackend *backend, SgWork *work, GError **error)
{
    Stream stream = {.backend = backend, .work = work};
    guint started = 0, written = 0;
    gboolean ok = report_progress(work, error) && reserve(&stream, error);

    if (ok)
        memcpy(stream.host, work->task->tables, work->task->table_bytes);
    while (ok && written < work->remaining->len) {
        if (started < work->remaining->len && started - written < SG_SLOTS) {
            ok = start_tile(&stream, started++, error);
        } else {
            ok = write_tile(&stream, written, error);
            written += ok;
            ok = ok && report_progress(work, error);
        }
    }
    if (!ok)
        backend->abandon(backend);
    for (int slot = 0; slot < SG_SLOTS; slot++)
        g_clear_pointer(&stream.programs[slot], sg_program_free);
    g_array_remove_range(work->remaining, 0, written);
    return ok;
}
