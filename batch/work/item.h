/* One file of a batch, and what became of it. */
#pragma once

#include "batch/formats/file-format.h"
#include "engine/engine.h"

typedef enum {
    SG_OUTCOME_DENOISED,
    SG_OUTCOME_SKIPPED, /* its output exists */
    SG_OUTCOME_IGNORED, /* it is no picture */
    SG_OUTCOME_FAILED,
    SG_OUTCOME_NOT_TRIED,
    SG_OUTCOME_COUNT
} SgOutcome;

typedef struct SgItem SgItem;
struct SgItem {
    char *input;  /* absolute */
    char *output; /* NULL if it gets none */
    const SgFileFormat *output_format;
    guint64 input_bytes;
    const SgItem *twin; /* an earlier item whose output's name differs only in case */
    gboolean is_in_place;
    gboolean output_is_input; /* of another item */
    const SgItem *maker;      /* the item whose output this one's input would be */
    gboolean may_be_output;   /* of any input, by its name or its place */

    /* Of a stack. Its `input` is the first frame, and in the end the one that `reference` names. */
    GStrv frames;
    int reference; /* from 1: the one asked for, or 0; then the one used, or that failed */
    GVariant *frame_reports; /* a dictionary for each, once they are merged */

    guint64 pixels, picture_bytes; /* 0 until it is weighed */
    guint place;                   /* in the queue, at the start */
    gint64 retry_us;
    double progress;
    gboolean is_finished;

    SgOutcome outcome;
    char *reason;        /* why it is skipped, ignored or failed */
    GPtrArray *notes;    /* what its output lacks, or has otherwise than the input */
    GPtrArray *warnings; /* GIMP's, which only the command hears */
    double luminance_noise, color_noise, seconds;
    double center;         /* above 0 if it was reconstructed: the axis of its middle page */
    const char *device_id; /* interned; NULL unless a device has worked on it */
    SgDeviceStatus device;
    gboolean dooms_the_rest;
};

SgItem *sg_item_new(const char *input);
void sg_item_free(SgItem *item);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgItem, sg_item_free)

/* From the size of its file alone. The time is that of one core. */
guint64 sg_item_guess_pixels(const SgItem *item);
double sg_item_guess_seconds(const SgItem *item);

/* By its files' names. Only JPEG and PNG are known to pass through GIMP as they are stored. */
gboolean sg_item_may_convert_pixels(const SgItem *item);

/* Reads its file, once, to learn how large the picture is in GIMP with the setting `depth`. Returns
 * the most memory that GIMP, its loader and its exporter then need for it. */
guint64 sg_item_weigh(SgItem *item, int depth);

void sg_item_settle(SgItem *item, SgOutcome outcome, const char *format, ...) G_GNUC_PRINTF(3, 4);
void sg_item_note(SgItem *item, const char *format, ...) G_GNUC_PRINTF(2, 3);
