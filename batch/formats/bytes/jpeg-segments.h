/* A JPEG as the row of its segments. */
#pragma once

#include "batch/formats/bytes/reader.h"

enum {
    SG_JPEG_BASELINE = 0xC0,
    SG_JPEG_PROGRESSIVE = 0xC2,
    SG_JPEG_HUFFMAN_TABLES = 0xC4,
    SG_JPEG_ARITHMETIC = 0xC9,
    SG_JPEG_CONDITIONING = 0xCC,
    SG_JPEG_LAST_FRAME = 0xCF,
    SG_JPEG_RESTART = 0xD0, /* and seven more */
    SG_JPEG_START = 0xD8,
    SG_JPEG_END = 0xD9,
    SG_JPEG_SCAN = 0xDA,
    SG_JPEG_RESTART_INTERVAL = 0xDD,
    SG_JPEG_APP = 0xE0, /* and fifteen more */
    SG_JPEG_COMMENT = 0xFE,
    SG_JPEG_FILL = 0xFF,
};

typedef struct {
    int code;
    SgExtent whole;
    SgExtent data;  /* after the length */
    SgExtent coded; /* what follows a scan's header */
} SgJpegSegment;

/* What follows the start marker. */
SgExtent sg_jpeg_skip_start(SgExtent jpeg);

/* Takes the next segment off `rest`. Returns FALSE at the end marker, which it also takes, and
 * where the data ends without one. `code` then tells which it was. */
gboolean sg_jpeg_take_segment(SgReader *reader, SgExtent *rest, SgJpegSegment *segment);

gboolean sg_jpeg_is_frame(int code);
