/* Streams a rectangle through one back end, tile by tile. It knows nothing of denoising. */
#pragma once

#include "engine/run/pipeline.h"
#include "stages/backend.h"

#define SG_MAX_INPUTS 64

/* What to compute for a tile. It is the first member of a structure that holds the rest. */
typedef struct SgTileTask SgTileTask;
struct SgTileTask {
    uint8_t *tables; /* go to offset 0 of the device's memory, once */
    gsize table_bytes;
    SgFormat output_format;
    /* The pixels of that input which `tile` depends on, inside the input. */
    SgRect (*input_rect)(const SgTileTask *task, int input, SgRect tile);
    /* Adds the commands that turn those pixels into the tile's, which is `output.rect`. */
    void (*record)(const SgTileTask *task, SgProgram *program, const SgPixels *inputs,
                   SgPixels output);
};

/* The state of a job, which may pass from one back end to another. */
typedef struct {
    const SgJob *job; /* for its rectangle, tile size, writer and progress */
    const SgTileTask *task;
    const SgLayer *inputs;
    int input_count;
    GArray *remaining; /* SgRect: what is not yet written */
    guint64 written_pixels;
    SgJobCost cost;
} SgWork;

/* Takes from `remaining` what it writes. On failure the rest stays there. */
gboolean sg_tiling_run(SgBackend *backend, SgWork *work, GError **error);

/* Reserves about as much as a job with one input will share with the device. */
void sg_tiling_reserve_ahead(SgBackend *backend, guint64 job_pixels, gsize pixel_bytes);
