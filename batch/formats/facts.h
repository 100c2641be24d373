/* What a file holds, as its structure tells, and what one file lacks of another. */
#pragma once

#include "batch/formats/bytes/mark.h"
#include "batch/formats/file-format.h"

/* What a file can hold besides plain pixels. */
typedef enum {
    SG_PART_OTHER_PICTURES = 1 << 0, /* that GIMP does not load; no thumbnails */
    SG_PART_GAIN_MAP = 1 << 1,
    SG_PART_DEPTH_MAP = 1 << 2,
    SG_PART_CLIP = 1 << 3,
    SG_PART_TRAILER = 1 << 4, /* other data after the picture */
    SG_PART_EXTRA_CHANNELS = 1 << 5,
    SG_PART_PALETTE = 1 << 6,
    SG_PART_CMYK = 1 << 7,
    SG_PART_SIGN = 1 << 8,
    SG_PART_FLOATS = 1 << 9,
    SG_PART_PROFILE = 1 << 10, /* in any form */
    SG_PART_LIGHT_LEVELS = 1 << 11,
    SG_PART_EXIF = 1 << 12,
    SG_PART_MAKER_NOTES = 1 << 13,
    SG_PART_XMP = 1 << 14,
    SG_PART_IPTC = 1 << 15,
    SG_PART_COMMENT = 1 << 16,
    SG_PART_OWN_METADATA = 1 << 17, /* which only this format has a place for */
} SgParts;

typedef enum {
    SG_ALPHA_NONE,
    SG_ALPHA_STRAIGHT,
    SG_ALPHA_PREMULTIPLIED,
    SG_ALPHA_SPARE, /* a channel that GIMP takes for alpha, and that is none */
} SgAlpha;

/* Code points of ITU-T H.273. */
enum {
    SG_PRIMARIES_SRGB = 1,
    SG_PRIMARIES_UNKNOWN = 2,
    SG_PRIMARIES_2020 = 9,
    SG_PRIMARIES_P3 = 12,
    SG_CURVE_UNKNOWN = 2,
    SG_CURVE_LINEAR = 8,
    SG_CURVE_SRGB = 13,
    SG_CURVE_PQ = 16,
    SG_CURVE_HLG = 18,
};

typedef struct {
    int primaries, curve; /* 0 where the file gives none */
} SgCodePoints;

typedef struct {
    double x, y;
} SgChromaticity;

typedef struct {
    const SgFileFormat *format; /* by content; NULL for any other, of which nothing is known */
    gboolean is_dicom;          /* which counts as any other, until it is loaded as a TIFF */
    guint64 width, height;      /* of its largest picture */
    int picture_count;          /* pages, slices or layers */
    int bits;                   /* of a sample */
    SgAlpha alpha;
    guint parts;

    gboolean has_icc_profile;
    SgCodePoints code_points;
    SgChromaticity primaries[3]; /* where GIMP's loader overlooks them, and otherwise 0 */
    gboolean is_loaded_as_srgb;  /* in floats, which reach past its gamut */

    gboolean is_lossy, is_uncompressed;
    gboolean has_quarter_color; /* 4:2:0 */
    gboolean is_inverted;       /* white is 0 */
    gboolean needs_stand_in;    /* see container.h */
    gboolean is_unchecked;      /* we cannot follow its compression */
    int orientation;            /* as in Exif, where GIMP does not learn it; otherwise 0 */

    /* The length and the checksum of its pixel data. New metadata does not change it. */
    guint64 fingerprint;
    SgMark mark;
} SgFileFacts;

gboolean sg_facts_have_hdr_curve(const SgFileFacts *facts);

/* Whether it is one of our outputs, with its pixels as we wrote them. */
gboolean sg_facts_are_as_marked(const SgFileFacts *facts);

/* Fails if `output` is not the same picture. Otherwise adds a sentence to `losses` for each thing
 * that it lacks, but for transparency, which only the pixels can tell of. */
gboolean sg_facts_compare(const SgFileFacts *input, const SgFileFacts *output, GPtrArray *losses,
                          GError **error);

/* For the code that fills them in. */
void sg_facts_add_pixel_data(SgFileFacts *facts, SgReader *reader, SgExtent extent);
void sg_facts_add_trailer(SgFileFacts *facts, SgReader *reader, SgExtent extent);
void sg_facts_set_code_points(SgFileFacts *facts, SgCodePoints code_points);
void sg_facts_set_primaries(SgFileFacts *facts, int code_point);

/* Refuses a picture that is past our limits. Returns whether to read on. */
gboolean sg_facts_set_size(SgFileFacts *facts, SgReader *reader, guint64 width, guint64 height);
void sg_refuse_animation(SgReader *reader);
