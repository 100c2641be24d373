/* The directories of TIFF and BigTIFF, which Exif uses too. */
#pragma once

#include "batch/formats/bytes/reader.h"

enum {
    SG_TIFF_SUBFILE_TYPE = 254,
    SG_TIFF_OLD_SUBFILE_TYPE = 255,
    SG_TIFF_WIDTH = 256,
    SG_TIFF_HEIGHT = 257,
    SG_TIFF_BITS = 258,
    SG_TIFF_COMPRESSION = 259,
    SG_TIFF_MODEL = 262,
    SG_TIFF_FILL_ORDER = 266,
    SG_TIFF_DESCRIPTION = 270,
    SG_TIFF_MAKE = 271,
    SG_TIFF_STRIP_OFFSETS = 273,
    SG_TIFF_ORIENTATION = 274,
    SG_TIFF_SAMPLES = 277,
    SG_TIFF_STRIP_ROWS = 278,
    SG_TIFF_STRIP_LENGTHS = 279,
    SG_TIFF_PLANES = 284,
    SG_TIFF_FAX_3_OPTIONS = 292,
    SG_TIFF_FAX_4_OPTIONS = 293,
    SG_TIFF_ARTIST = 315,
    SG_TIFF_PREDICTOR = 317,
    SG_TIFF_PALETTE = 320,
    SG_TIFF_TILE_WIDTH = 322,
    SG_TIFF_TILE_HEIGHT = 323,
    SG_TIFF_TILE_OFFSETS = 324,
    SG_TIFF_TILE_LENGTHS = 325,
    SG_TIFF_SUBDIRECTORIES = 330,
    SG_TIFF_INK_SET = 332,
    SG_TIFF_EXTRA_SAMPLES = 338,
    SG_TIFF_SAMPLE_FORMAT = 339,
    SG_TIFF_JPEG_TABLES = 347,
    SG_TIFF_OLD_JPEG = 512, /* up to here, tags on JPEG and YCbCr: */
    SG_TIFF_YCBCR_RANGE = 532,
    SG_TIFF_XMP = 700,
    SG_TIFF_FIRST_PRIVATE = 32768,
    SG_TIFF_VOLUME_DEPTH = 32997,
    SG_TIFF_COPYRIGHT = 33432,
    SG_TIFF_METAMORPH_PLANES = 33629,
    SG_TIFF_IPTC = 33723,
    SG_TIFF_EXIF = 34665,
    SG_TIFF_PROFILE = 34675,
    SG_TIFF_GPS = 34853,
    SG_TIFF_MAKER_NOTES = 37500,
    SG_TIFF_PHOTOSHOP_LAYERS = 37724,
    SG_TIFF_DNG_VERSION = 50706,
    SG_TIFF_SKETCHBOOK_LAYERS = 50784,
};

/* The values of SG_TIFF_SAMPLE_FORMAT. */
enum {
    SG_TIFF_UNSIGNED = 1,
    SG_TIFF_SIGNED = 2,
    SG_TIFF_FLOAT = 3,
    SG_TIFF_UNTYPED = 4,
};

/* The type of an entry's unsigned numbers of 2, 4 or 8 bytes. */
static inline int sg_tiff_type_of(int value_bytes)
{
    return value_bytes == 2 ? 3 : value_bytes == 4 ? 4 : 16;
}

typedef struct {
    SgReader *reader;
    int word_bytes; /* of an offset */
    int count_bytes, entry_bytes;
    guint64 first_directory;
} SgTiff;

/* All zeros for an entry that is not there. */
typedef struct {
    int tag, value_bytes;
    guint64 count, offset; /* of its values */
} SgTiffEntry;

/* Sets the reader's byte order. */
SgTiff sg_tiff_open(SgReader *reader);

/* The bytes of its entries. The offset of the next directory follows them. */
SgExtent sg_tiff_locate_entries(const SgTiff *tiff, guint64 directory);
SgTiffEntry sg_tiff_read_entry(const SgTiff *tiff, guint64 at);
SgTiffEntry sg_tiff_find(const SgTiff *tiff, guint64 directory, int tag);

/* 0 past the entry's count. */
guint64 sg_tiff_value(const SgTiff *tiff, SgTiffEntry entry, guint64 index);
SgExtent sg_tiff_extent(SgTiffEntry entry);

gboolean sg_tiff_has_maker_notes(const SgTiff *tiff, guint64 directory);
