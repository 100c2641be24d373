/* One file of a batch, and what became of it. */
#pragma once

#include "batch/formats/file-format.h"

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

    SgOutcome outcome;
    char *reason;     /* why it is skipped, ignored or failed */
    GPtrArray *notes; /* what its output lacks, or has otherwise than the input */
    double luminance_noise, color_noise, seconds;
};

SgItem *sg_item_new(const char *input);
void sg_item_free(SgItem *item);

void sg_item_settle(SgItem *item, SgOutcome outcome, const char *format, ...) G_GNUC_PRINTF(3, 4);
void sg_item_note(SgItem *item, const char *format, ...) G_GNUC_PRINTF(2, 3);
