#include "engine/run/tiling.h"

#include "base/error.h"
#include "base/i18n.h"

#include <string.h>

#define TILE_GRID_PX 128 /* GIMP's own tiles; it is fastest to write whole ones */
#define MAX_SHARED_BYTES ((gsize)128 << 20)

/* The device's memory: the plan's tables, each slot's input and output, then scratch. */
typedef struct {
    gsize table_bytes, input_bytes, output_bytes;
    gsize shared_bytes, total_bytes;
} Layout;

typedef struct {
    SgBackend *backend;
    SgWork *work;
    Layout layout;
    uint8_t *host;
    SgProgram *programs[SG_SLOTS];
} Stream;

static SgOffset input_offset(const Layout *layout, int slot)
{
    return layout->table_bytes + slot * (layout->input_bytes + layout->output_bytes);
}

static SgOffset output_offset(const Layout *layout, int slot)
{
    return input_offset(layout, slot) + layout->input_bytes;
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

static Layout find_layout(const SgPlan *plan, const GArray *tiles)
{
    gsize pixel_bytes = sg_pixel_bytes(plan->format), scratch_bytes = 0;
    Layout layout = {.table_bytes = plan->table_bytes};

    for (guint i = 0; i < tiles->len; i++) {
        SgRect tile = g_array_index(tiles, SgRect, i);
        gsize input_bytes = sg_rect_area(sg_plan_input_rect(plan, tile)) * pixel_bytes;
        g_autoptr(SgProgram) program = sg_program_new(0);

        sg_plan_record(plan, program, tile, 0, 0);
        scratch_bytes = MAX(scratch_bytes, program->peak);
        layout.input_bytes = MAX(layout.input_bytes, sg_memory_align(input_bytes));
        layout.output_bytes =
            MAX(layout.output_bytes,
                sg_memory_align(sg_rect_area(tile) * sg_pixel_bytes(plan->output_format)));
    }
    layout.shared_bytes = input_offset(&layout, MIN((int)tiles->len, SG_SLOTS));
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
        Layout layout = find_layout(work->plan, tiles);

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

/* Reading from GIMP is the slowest part of a GPU job, so take the columns that the tile to the
 * left also needed from its slot. Returns how many those were. */
static int copy_overlap(const Stream *stream, guint index, SgRect rect, uint8_t *pixels)
{
    const SgWork *work = stream->work;
    gsize pixel_bytes = sg_pixel_bytes(work->plan->format);

    if (index == 0)
        return 0;
    SgRect left = sg_plan_input_rect(work->plan, g_array_index(work->remaining, SgRect, index - 1));
    SgRect overlap = sg_rect_intersect(left, rect);
    if (left.y != rect.y || left.height != rect.height || overlap.x != rect.x || !overlap.width)
        return 0;

    const uint8_t *from = stream->host + input_offset(&stream->layout, (int)(index - 1) % SG_SLOTS);
    for (gsize row = 0; row < (gsize)rect.height; row++)
        memcpy(pixels + row * rect.width * pixel_bytes,
               from + (row * left.width + rect.x - left.x) * pixel_bytes,
               overlap.width * pixel_bytes);
    return overlap.width;
}

static gboolean start_tile(Stream *stream, guint index, GError **error)
{
    const SgPlan *plan = stream->work->plan;
    const SgLayer *layer = stream->work->job->layer;
    int slot = (int)(index % SG_SLOTS);
    gsize pixel_bytes = sg_pixel_bytes(plan->format);
    SgRect tile = g_array_index(stream->work->remaining, SgRect, index);
    SgRect rect = sg_plan_input_rect(plan, tile);
    SgOffset input = input_offset(&stream->layout, slot);
    SgOffset output = output_offset(&stream->layout, slot);

    int known = copy_overlap(stream, index, rect, stream->host + input);
    if (known < rect.width)
        layer->read((SgRect){rect.x + known, rect.y, rect.width - known, rect.height},
                    stream->host + input + known * pixel_bytes, rect.width * pixel_bytes,
                    layer->user_data);

    SgProgram *program = sg_program_new(stream->layout.shared_bytes);
    SgOffset first_byte = index == 0 ? 0 : input; /* the tables travel with the first tile */
    program->upload = (SgSpan){first_byte, input - first_byte + sg_rect_area(rect) * pixel_bytes};
    program->download = (SgSpan){output, sg_rect_area(tile) * sg_pixel_bytes(plan->output_format)};
    sg_plan_record(plan, program, tile, input, output);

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
    work->job->write(tile, stream->host + output_offset(&stream->layout, slot),
                     tile.width * sg_pixel_bytes(work->plan->output_format), work->job->user_data);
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
        memcpy(stream.host, work->plan->tables, work->plan->table_bytes);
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
