/* The file formats that a batch reads and writes. */
#pragma once

#include "batch/formats/bytes/reader.h"

/* The numbers are public, as the ids of the choice `format`: append, never renumber. */
typedef enum {
    SG_FILE_JPEG = 1,
    SG_FILE_PNG = 2,
    SG_FILE_TIFF = 3,
    SG_FILE_WEBP = 4,
    SG_FILE_AVIF = 5,
    SG_FILE_HEIF = 6,
    SG_FILE_JXL = 7,
    SG_FILE_EXR = 8,
    SG_FILE_XCF = 9,
    SG_FILE_BMP = 10,
    SG_FILE_PNM = 11,
} SgFileFormatId;

/* The value of `format` that keeps each file's own. */
#define SG_FILE_FORMAT_SOURCE "source"

typedef enum {
    SG_FILE_HAS_PROFILE = 1 << 0,
    SG_FILE_HAS_CODE_POINTS = 1 << 1, /* which name an HDR curve */
    /* Its own metadata is copied as bytes, with the orientation, so the pixels must not turn. */
    SG_FILE_COPIES_METADATA = 1 << 2,
} SgFileTraits;

typedef struct {
    const char *name; /* as `format` takes it */
    const char *label;
    const char *extensions[5]; /* the first is for new names; ends with NULL */
    const char *signature;     /* a pattern for the first bytes */
    const char *exporter;      /* GIMP's procedure */
    SgFileFormatId id;
    int max_bits; /* of a sample */
    int max_side_px;
    SgFileTraits traits;
} SgFileFormat;

extern const SgFileFormat sg_file_formats[];
extern const gsize sg_file_format_count;

/* These three give NULL if no format fits. */
const SgFileFormat *sg_file_format_named(const char *name);
const SgFileFormat *sg_file_format_of_extension(const char *path);
const SgFileFormat *sg_file_format_of_content(SgReader *reader);

/* From the last dot of the last part on, or "". Points into `path`. */
const char *sg_file_extension(const char *path);

/* Whether the extension is that of a picture's format that is none of ours, and not raw. */
gboolean sg_file_is_other_picture(const char *path);

gboolean sg_file_is_named_dicom(const char *path);

/* Whether the extension is that of a camera's raw file, many of which pass for TIFF. */
gboolean sg_file_is_raw(const char *path);
const char *sg_file_explain_raw(void);

/* "jpeg, png, ..." or ".jpg, .png, ...", for messages. */
char *sg_file_format_list(gboolean as_extensions);
