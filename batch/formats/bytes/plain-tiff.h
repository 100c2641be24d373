/* Writes a TIFF that holds gray pages and nothing else. */
#pragma once

#include "batch/formats/bytes/writer.h"

typedef struct {
    SgWriter *writer;
    int word_bytes; /* of an offset */
    guint64 link;   /* where the next directory's offset goes */
} SgPlainTiff;

typedef struct {
    guint64 width, height;
    int bits;
    int sample_format; /* SG_TIFF_UNSIGNED and so on */
    gboolean is_inverted;
} SgPlainPage;

/* `bytes` is what all pages' samples will take. */
SgPlainTiff sg_plain_tiff_begin(SgWriter *writer, guint64 bytes);

/* Write the page's samples next, in the machine's byte order. */
void sg_plain_tiff_add_page(SgPlainTiff *tiff, SgPlainPage page);
