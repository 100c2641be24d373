#include "engine/stack/piece.h"

#include "engine/stack/mean.h"
#include "fallback/cpu-stages.h"

SgPiece sg_piece_record(const SgMerging *merging, SgFormat frame_format, SgRect rect)
{
    SgPiece piece = {sg_program_new(merging->task.table_bytes),
                     {0, rect, merging->task.output_format},
                     .frame = {0, sg_merging_frame_rect(merging, rect), frame_format}};

    piece.mean.offset =
        sg_program_allocate(piece.program, sg_rect_area(rect) * sg_pixel_bytes(piece.mean.format));
    piece.frame.offset = sg_program_allocate(piece.program, sg_rect_area(piece.frame.rect) *
                                                                sg_pixel_bytes(frame_format));
    piece.planes = sg_merging_record_comparison(merging, piece.program, piece.mean, piece.frame);
    return piece;
}

void sg_piece_run(SgPiece *piece, const SgHeldFrame *reference, const SgHeldFrame *frame,
                  uint8_t *scratch)
{
    const SgWorker worker = {.memory = scratch + SG_SCRATCH_BYTES, .scratch = scratch};
    const GArray *commands = piece->program->commands;

    piece->memory = worker.memory;
    sg_mean_convert(reference, piece->mean.rect, worker.memory + piece->mean.offset,
                    piece->mean.rect.width * sg_pixel_bytes(piece->mean.format));
    sg_raster_copy((SgRaster){piece->frame.rect, worker.memory + piece->frame.offset, 0},
                   (SgRaster){{0, 0, frame->width, frame->height}, frame->pixels, 0},
                   sg_pixel_bytes(frame->format));
    for (guint k = 0; k < commands->len; k++)
        sg_cpu_run(sg_cpu_stages_get(0), &worker, &g_array_index(commands, SgCommand, k));
}
