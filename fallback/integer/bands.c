/* Cuts a part into bands. Two layers go down it together, so that the rows between them stay in the
 * cache. */
#include "fallback/integer/integer.h"

#include <string.h>

G_STATIC_ASSERT(SG_BAND_SCRATCH_BYTES +
                    sizeof(int16_t[SG_TILE_SIDE][SG_BAND_WIDTH][SG_MAX_PAIRED_CHANNELS]) <=
                SG_SCRATCH_BYTES);

static SgFixedView view_of(const SgWorker *worker, const SgTensor *tensor)
{
    return (SgFixedView){tensor->channels ? (int16_t *)(worker->memory + tensor->offset) : NULL,
                         tensor->rect, tensor->channels};
}

static SgBandArgs resolve(const SgWorker *worker, const SgIntegerLayer *layer)
{
    return (SgBandArgs){.layer = layer,
                        .input = view_of(worker, &layer->input),
                        .output = view_of(worker, &layer->output),
                        .addend = view_of(worker, &layer->addend),
                        .weights = worker->memory + layer->weights,
                        .factors = (const float *)(worker->memory + layer->factors),
                        .biases = (const float *)(worker->memory + layer->biases),
                        .scratch = worker->scratch};
}

static SgRect take_rows(SgRect rect, int y, int height)
{
    return sg_rect_intersect(rect, (SgRect){rect.x, y, rect.width, height});
}

static void add_rows(SgLookAhead *ahead, const SgFixedView *view, SgRect rect)
{
    rect = sg_rect_intersect(rect, view->rect);
    for (int y = sg_rect_bottom(rect) - 1; y >= rect.y && rect.width > 0; y--, ahead->count++) {
        ahead->rows[ahead->count].start = (const uint8_t *)sg_view_at(view, rect.x, y);
        ahead->rows[ahead->count].end = (const uint8_t *)sg_view_at(view, sg_rect_right(rect), y);
    }
}

/* The rows between a pair's layers end with this band, so none of them are asked for. */
static void convolve_band(SgBandArgs args, SgRect band, SgBandFunc *convolve)
{
    const SgConvolution kind = args.layer->kind;
    const SgRect next = {band.x, sg_rect_bottom(band), band.width, SG_BAND_HEIGHT};
    const SgRect written = sg_rect_multiply(next, kind == SG_CONVOLUTION_UP ? 2 : 1);
    SgRect read = sg_rect_multiply(next, kind == SG_CONVOLUTION_DOWN ? 2 : 1);
    SgLookAhead ahead = {0};

    read.y += kind == SG_CONVOLUTION_3X3;
    add_rows(&ahead, &args.output, written);
    if (kind != SG_CONVOLUTION_3X3) /* a residual block has just read its addend */
        add_rows(&ahead, &args.addend, written);
    add_rows(&ahead, &args.input, read);
    args.ahead = &ahead;
    convolve(&args, band);
}

/* The second layer's band at y reads the rows from y - 1. The band before has left the first two.
 */
static void convolve_pair(const SgWorker *worker, const SgIntegerLayer *layers, SgRect part,
                          SgBandFunc *convolve)
{
    SgBandArgs first = resolve(worker, &layers[0]), second = resolve(worker, &layers[1]);
    const SgRect between = sg_rect_intersect(sg_rect_grow(part, 1), first.output.rect);
    const gsize row = between.width * first.output.channels;
    int16_t *rows = (int16_t *)((uint8_t *)worker->scratch + SG_BAND_SCRATCH_BYTES);

    for (int y = part.y - 2; y < sg_rect_bottom(part); y += SG_BAND_HEIGHT) {
        const SgRect fresh = take_rows(between, y + 1, SG_BAND_HEIGHT);

        if (y > part.y)
            memcpy(rows, rows + SG_BAND_HEIGHT * row, 2 * row * sizeof *rows);
        first.output.rect = take_rows(between, y - 1, SG_TILE_SIDE);
        first.output.values = rows + (first.output.rect.y - (y - 1)) * row;
        second.input = first.output;
        if (fresh.height > 0)
            convolve_band(first, fresh, convolve);
        convolve_band(second, take_rows(part, y, SG_BAND_HEIGHT), convolve);
    }
}

void sg_convolve_in_bands(const SgWorker *worker, const SgCommand *command, SgRect part,
                          SgBandFunc *convolve)
{
    if (command->integers.count == 2) {
        convolve_pair(worker, command->integers.layers, part, convolve);
        return;
    }
    const SgBandArgs args = resolve(worker, command->integers.layers);

    for (int y = part.y; y < sg_rect_bottom(part); y += SG_BAND_HEIGHT)
        convolve_band(args, take_rows(part, y, SG_BAND_HEIGHT), convolve);
}
