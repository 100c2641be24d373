/* The pictures of a TIFF, and where their pixels lie. */
#pragma once

#include "batch/formats/bytes/tiff-directory.h"
#include "batch/formats/container.h"

enum {
    SG_TIFF_UNCOMPRESSED = 1,
    SG_TIFF_LZW = 5,
    SG_TIFF_IN_OLD_JPEG = 6,
    SG_TIFF_IN_JPEG = 7,
    SG_TIFF_DEFLATE = 8,
    SG_TIFF_PACKBITS = 32773,
    SG_TIFF_OLD_DEFLATE = 32946,
};

enum {
    SG_TIFF_WHITE_IS_ZERO = 0,
    SG_TIFF_BLACK_IS_ZERO = 1,
    SG_TIFF_RGB = 2,
    SG_TIFF_INDEXED = 3,
    SG_TIFF_CMYK = 5,
    SG_TIFF_YCBCR = 6,
    SG_TIFF_SENSOR = 32803,
};

typedef struct {
    guint64 directory;
    guint64 width, height;
    int bits, samples, colors, model, sample_format, compression, orientation;
    SgAlpha alpha;
    gboolean is_thumbnail; /* or a level of a pyramid */
    gboolean is_tiled, has_planes;
    /* Microscopes' programs write one directory for a stack, with the slices one after another. */
    guint64 slice_count;
    guint64 piece_width, piece_height; /* of its strips or tiles */
    SgTiffEntry offsets, lengths;
} SgTiffPage;

/* Of SgTiffPage. Sizes and counts are not checked yet. */
GArray *sg_tiff_list_pages(const SgTiff *tiff);

/* The rest needs a page within the limits. */
guint64 sg_tiff_count_pieces(const SgTiffPage *page);
guint64 sg_tiff_count_slice_bytes(const SgTiffPage *page);
/* What a whole piece unpacks to, and what it must: the last strip can be shorter. */
guint64 sg_tiff_count_full_bytes(const SgTiffPage *page);
guint64 sg_tiff_count_needed_bytes(const SgTiffPage *page, guint64 piece);

/* Of SgExtent: the page's strips or tiles, or all of a stack as one. */
GArray *sg_tiff_locate_pixels(const SgTiff *tiff, const SgTiffPage *page);

/* Whether GIMP makes RGB of it. */
gboolean sg_tiff_becomes_rgb(const SgTiffPage *page);
